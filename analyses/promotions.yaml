title: Was race associated with promotion among computer specialists?
exposure: race

data: {file: data/promotions.csv, subjects: employees}

variables:
  race: {reference: white}
  month: {levels: {july: July, august: August, september: September}}

response: {events: promoted, trials: promoted + not_promoted, label: promotion}

models:
  month: month
  race: race + month
exact:
  any difference: {term: race, given: month}
  fewer promotions: {term: race, given: month, alternative: less}
