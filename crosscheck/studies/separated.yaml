title: Separation under quasi-likelihood
data: {file: plots.csv, derive: {count: events * (group != "c")}}
response: {count: count}
models:
  line: x
  groups: x + group
inference: {errors: quasi}
