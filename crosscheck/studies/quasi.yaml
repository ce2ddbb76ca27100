title: Overdispersed events and trials, with a selection
data: {file: plots.csv, frequency: copies, derive: {share: events / trials}, where: trials > 0}
response: {events: share * trials, trials: trials}
models:
  penalised: {terms: x, method: firth}
  firth: {terms: x + group, method: firth}
  probit: {terms: x + group, link: probit}
  line: x
  chosen: {terms: x * group + I(x^2), select: backward, by: p, keep: group}
report: {show: [firth, probit]}
sensitivity: {without a: group != "a"}
