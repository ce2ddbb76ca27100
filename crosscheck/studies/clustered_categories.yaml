title: Categories in clusters
data: {file: people.csv, frequency: copies}
response: {ordinal: stage, order: [low, mid, high, top]}
models:
  shifted: {terms: x, offset: z / 2}
  ordered: {terms: x + group, offset: z / 2}
  small: {terms: x, family: multinomial}
  unordered: {terms: x + group, family: multinomial}
report: {show: ordered}
inference: {errors: {cluster: site}}
