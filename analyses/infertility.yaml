title: Prior abortions and secondary infertility
introduction: >
  Trichopoulos and others (1976) compared women who had become infertile with matched controls,
  two to a case in all but one set. Here a count of two stands for two or more.
design: case-control
exposure: [induced, spontaneous]

data: {file: data/infertility.csv, subjects: women}

variables:
  set: {label: matched set}
  induced: {label: induced abortion count, unit: abortions}
  spontaneous: {label: spontaneous abortion count, unit: abortions}

response: {event: case, label: infertility}

models:
  spontaneous: {terms: spontaneous, strata: set}
  both: {terms: spontaneous + induced, strata: set}
  interaction: {terms: spontaneous * induced, strata: set}
final: both
