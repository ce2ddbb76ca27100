title: Least squares, and the lowest BIC
data: {file: people.csv, frequency: copies}
response: {numeric: log(pressure)}
models:
  small: x
  large: {terms: (x + z + group)^2 - x:z}
  other: {terms: 0 + sex + z, offset: x / 100}
  chosen: {terms: x + z + group + sex + years, select: subsets, by: bic}
final: {lowest: bic}
report: {show: [large, other]}
predictions: {one: {x: 3, z: 1, group: a, sex: F, years: 1}}
