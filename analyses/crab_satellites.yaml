title: How many satellite males does a female horseshoe crab attract?
introduction: >
  Brockmann (Ethology, 1996) counted the satellite males around each nesting female. The counts vary far more than
  Poisson counts would, and the intervals allow for this (Agresti 2007, section 3.3).

data: {file: data/crabs.csv, subjects: crabs}

variables:
  width: {label: carapace width, unit: cm}
  color: {label: colour, levels: {1: light, 2: medium, 3: medium dark, 4: dark}, reference: 4}

response: {count: satellites, label: satellites}

models:
  width: width
  color: width + color
final: width

predictions:
  average female: {width: 26.3}
