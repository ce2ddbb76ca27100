title: Does a delay matter when infected rabbits are given penicillin?
exposure: delay

data: {file: data/penicillin.csv, subjects: rabbits}

variables:
  delay: {label: timing, reference: delayed}
  penicillin_level: {reference: 0.5}

response: {events: cured, trials: cured + died, label: cure}

models:
  level: penicillin_level
  timing: delay + penicillin_level
exact:
  timing within levels: {term: delay, given: penicillin_level}
