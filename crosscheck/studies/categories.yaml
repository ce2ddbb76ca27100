title: Ordered and unordered categories with frequencies
data: {file: people.csv, frequency: copies}
response: {ordinal: stage, order: [low, mid, high, top], baseline: mid}
models:
  none: 1
  ordered: x + group + year
  shifted: {terms: x + I(2 * x) + sex, offset: z / 2}
  small: {terms: x + I(2 * x), family: multinomial}
  unordered: {terms: x + sex + year, family: multinomial}
report: {show: [ordered, shifted, small]}
sensitivity: {later: x > 2}
