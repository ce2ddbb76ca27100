title: Overdispersed count columns
data: {file: plots.csv, frequency: copies}
response: {ordinal: [none, some, events]}
models:
  line: x
  ordered: x + group
  unordered: {terms: x, family: multinomial}
report: {show: ordered}
