title: The sandwich over subjects, from count columns
data: plots.csv
response: {ordinal: [none, some, events]}
models:
  ordered: spline(x, 2) + group
  unordered: {terms: x + group, family: multinomial}
report: {show: ordered}
inference: {errors: robust}
