title: Prior abortions and secondary infertility
introduction: >
  Trichopoulos and others (British Journal of Obstetrics and Gynaecology, 1976) compared women who had become infertile with matched controls,
  two to a case in all but one set. Here a count of two stands for two or more.
design: case-control
exposure: [induced, spontaneous]

data: {file: data/infertility.csv, subjects: women}

variables:
  set: {label: matched set}
  induced: {label: number of induced abortions, unit: abortions}
  spontaneous: {label: number of miscarriages, unit: miscarriages}

response: {event: case, label: infertility}

models:
  spontaneous: {terms: spontaneous, strata: set}
  both: {terms: spontaneous + induced, strata: set}
  interaction: {terms: spontaneous * induced, strata: set}
final: both
