title: Three urinary tract measurements and incontinence
introduction: >
  The three measurements together predict all {{ sample.n }} outcomes, though no single measurement does. As a result,
  the ordinary estimates are infinite; Firth’s method gives finite ones. The exact test is uninformative for a
  different reason: once measurements 1 and 2 are held fixed, its statistic can take only one value.

data: {file: data/incontinence.csv, subjects: patients}

variables:
  x1: {label: measurement 1}
  x2: {label: measurement 2}
  x3: {label: measurement 3, per: 10}

response: {event: incontinent, label: incontinence}

models:
  ordinary: x1 + x2 + x3
  second alone: {terms: x2, method: firth}
  firth: {terms: x1 + x2 + x3, method: firth}
exact:
  third measurement: {term: x3, given: x1 + x2}
