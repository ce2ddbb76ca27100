title: The sandwich over subjects, from events and trials with a frequency
data: {file: plots.csv, frequency: copies}
response: {events: events, trials: trials}
models:
  line: x
  curve: spline(x, 3) + group
  risks: {terms: x + group, link: log}
  straight: {terms: x, family: linear}
  groups: {terms: x + group, family: linear}
report: {show: [curve, risks]}
inference: {errors: robust}
sensitivity: {later: x > 2}
