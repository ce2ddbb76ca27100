title: Did a drug clear fungal infections in a five-centre trial?
introduction: >
  Two of the five centres saw no success in either arm, so their coefficients have no finite estimate.
  These two centres add nothing to the comparison of drug with placebo, which rests on the other three.
design: randomized
exposure: treatment

data: {file: data/fungal_trial.csv, subjects: patients}

variables:
  treatment: {reference: placebo}
  center: {label: centre, reference: 5}

response: {events: success, trials: success + failure, label: success}

models:
  centres: center
  treatment: treatment + center
exact:
  drug within centres: {term: treatment, given: center}
