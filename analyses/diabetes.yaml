title: Glucose, insulin and the severity of diabetes
introduction: >
  Reaven and Miller (Diabetologia, 1979) classed {{ sample.n }} volunteers by their glucose tolerance. A proportional-odds model
  treats the diagnoses as ordered and assumes the same odds ratio at each cut; a multinomial model makes neither assumption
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
