title: Lymphocytic infiltration and three-year disease-free survival in osteosarcoma
exposure: infiltration

data: {file: data/osteosarcoma.csv, subjects: patients}

variables:
  infiltration: {label: lymphocytic infiltration, levels: [low, high]}
  osteoblastic: {label: osteoblastic pathology}

response: {events: disease_free, trials: disease_free + not_disease_free, label: staying free of disease}

models:
  ordinary: infiltration + sex + osteoblastic
  firth: {terms: infiltration + sex + osteoblastic, method: firth}
exact:
  infiltration: {term: infiltration, given: sex + osteoblastic}
report: {show: [ordinary]}
