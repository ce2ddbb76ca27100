title: Prior abortions and secondary infertility
introduction: >
  Trichopoulos and others (British Journal of Obstetrics and Gynaecology, 1976) studied women who had become
  infertile. Of the 83 cases, 82 were matched with two controls each, and one with a single control. The abortion
  score is the number of induced abortions, with two or more scored as 2. The miscarriage score counts spontaneous
  abortions in the same way.
design: case-control
exposure: [induced, spontaneous]

data: {file: data/infertility.csv, subjects: women}

variables:
  set: {label: matched set}
  induced: {label: abortion score, unit: points}
  spontaneous: {label: miscarriage score, unit: points}

response: {event: case, label: infertility}

models:
  spontaneous: {terms: spontaneous, strata: set}
  both: {terms: spontaneous + induced, strata: set}
  interaction: {terms: spontaneous * induced, strata: set}
final: both
