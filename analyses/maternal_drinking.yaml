title: Are malformations more common when mothers drink more?
exposure: score

data: {file: data/maternal_drinking.csv, subjects: infants}

variables:
  score: {label: alcohol intake, unit: drinks a day}

response: {events: malformation, trials: malformation + no_malformation, label: malformation}

models:
  trend: score
sensitivity:
  without the heaviest drinkers: {where: score < 7}
exact:
  trend: {term: score}
