title: A calendar year that is not centred
data: people.csv
response: y
models:
  firth: {terms: sex * year, method: firth}
  sets: {terms: sex * year, strata: site}
report: {show: [firth]}
