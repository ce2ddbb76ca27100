title: Rates and least squares in clusters
data: {file: people.csv, frequency: copies}
variables: {group: {reference: B}}
response: {count: visits}
models:
  small: {terms: x, offset: log(years)}
  rates: {terms: x * sex + group, offset: log(years)}
  means: {terms: x + group, family: linear}
final: rates
report: {show: means}
inference: {errors: {cluster: site}}
sensitivity: {some sites: site > 4}
predictions: {one: {x: 3, sex: T, group: c, years: 2}}
