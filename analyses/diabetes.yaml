title: Is chemical diabetes a stage between normal and overt?
introduction: >
  Reaven and Miller (Diabetologia, 1979) classed {{ sample.n }} volunteers by their glucose tolerance. If the diagnoses are stages of
  one scale, a proportional-odds model should serve; a multinomial model makes no such assumption
  (see section 12.8 of Chatterjee and Hadi’s Regression Analysis by Example).

data: {file: data/diabetes.csv, subjects: volunteers, id: patient}

variables:
  patient: {label: volunteer}
  sspg: {label: steady-state plasma glucose, per: 50}
  insulin_response: {per: 100}

response: {ordinal: diagnosis, order: [normal, chemical, overt], label: diabetes}

models:
  glucose: sspg
  ordered: sspg + insulin_response
  unordered: {terms: sspg + insulin_response, family: multinomial}
final: ordered

diagnostics:
  validation: {bootstrap: 200}
report: {show: unordered}
