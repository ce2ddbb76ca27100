title: Does the labelling index predict remission of cancer?
exposure: labeling_index

data: {file: data/remission.csv, subjects: patients}

variables:
  labeling_index: {label: the labelling index}

response: {event: remission == 1, label: remission}

models:
  linear: labeling_index
  quadratic: labeling_index + I(labeling_index^2)
final: linear

diagnostics:
  validation: {bootstrap: 500}
predictions:
  low index: {labeling_index: 8}
  high index: {labeling_index: 26}
