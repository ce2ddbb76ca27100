title: Which traits of a female crab best predict satellites?

data: {file: data/crabs.csv, subjects: crabs}

variables:
  width: {label: carapace width, unit: cm}
  color: {label: colour, levels: {1: light, 2: medium, 3: medium dark, 4: dark}, reference: 4}
  spine: {label: spine condition, levels: {1: both good, 2: one worn, 3: both worn}, reference: 3}

response: {event: satellites > 0, label: having a satellite}

models:
  by p: {terms: (color + spine + width)^2, select: backward, by: p}
  by AIC: {terms: (color + spine + width)^2, select: backward, by: aic}

diagnostics:
  fit:
    partition: {width: [23.25, 24.25, 25.25, 26.25, 27.25, 28.25, 29.25]}
  classification: {cutoffs: [0.5, prevalence]}
  validation: {bootstrap: 100}
contrasts:
  middle colours: {from: {color: 3}, to: {color: 2}}
