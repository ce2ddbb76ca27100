title: Matched sets of events and trials
data: {file: plots.csv, frequency: copies, derive: {first: group == "a"}, where: site < 6}
response: {events: floor(events / 3), trials: floor(trials / 3)}
models:
  none: {terms: 1, strata: site}
  sets: {terms: 0 + x + group + site, strata: site}
  shifted: {terms: x, strata: site, offset: x^2 / 50}
  pooled: x + group
report: {show: [sets, shifted]}
inference: {errors: model}
exact: {first group: {term: first, given: site}}
