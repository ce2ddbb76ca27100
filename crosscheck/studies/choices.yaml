title: The sandwich over sets
data: people.csv
response: {event: first}
models:
  small: {terms: x, strata: set}
  large: {terms: x + z + group, strata: set}
inference: {errors: robust}
sensitivity: {some sites: site > 2}
