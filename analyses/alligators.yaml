title: What do alligators of different lengths eat?
introduction: >
  The stomachs of {{ sample.n }} alligators from Lake George, Florida, were classed by the food that made up most of
  their contents (Agresti 2007, section 6.1.2).
exposure: length

data: {file: data/alligators.csv, subjects: alligators}

variables:
  length: {unit: metres}

response: {nominal: food, baseline: other, label: main food}

models:
  none: 1
  length: length

predictions:
  longest alligator: {length: 3.89}
