title: How does severe pneumoconiosis vary with years at the coalface?
exposure: years

data: {file: data/pneumoconiosis.csv, subjects: miners}

variables:
  years: {label: time at the coalface, unit: years, per: 10}

response: {events: severe, trials: miners, label: severe pneumoconiosis}

models:
  linear: years
  quadratic: years + I(years^2)
report: {show: [linear]}
