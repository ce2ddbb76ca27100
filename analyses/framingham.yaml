title: How did heart disease vary with blood pressure in Framingham?
exposure: blood_pressure

data: {file: data/framingham_bp.csv, subjects: men}

variables:
  blood_pressure: {label: systolic blood pressure, unit: mmHg, per: 10}

response: {events: disease, trials: total, label: heart disease}

models:
  logit: blood_pressure
  risk ratio: {terms: blood_pressure, link: log}
  risk difference: {terms: blood_pressure, link: identity}
final: logit
report: {show: [risk ratio, risk difference]}

sensitivity:
  without the second class: {where: blood_pressure != 121.5}
predictions:
  lowest class: {blood_pressure: 111.5}
  highest class: {blood_pressure: 191.5}
contrasts:
  extreme classes: {from: {blood_pressure: 111.5}, to: {blood_pressure: 191.5}}
