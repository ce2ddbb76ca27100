title: Links, offsets, splines and frequencies
data: {file: people.csv, frequency: copies}
response: {event: y == 1}
models:
  line: x + group
  curve: spline(x, 3) + group * spline(z, 2)
  probit: {terms: x + group, link: probit, offset: z / 2}
  cloglog: {terms: 0 + group + x, link: cloglog, offset: log(years)}
  log: {terms: x + sex, link: log}
  identity: {terms: x + sex, link: identity}
  aliased: x + z + I(x + z) + year + I(year^2)
  firth: {terms: x + z + I(x - z) + group, method: firth, offset: years / 4}
report: {show: [curve, probit, cloglog, log, identity, aliased]}
inference: {level: 0.9}
