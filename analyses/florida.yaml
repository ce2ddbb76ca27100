title: Were women and men equally likely to be admitted to graduate school at the University of Florida?
exposure: gender

data: {file: data/florida_admissions.csv, subjects: applicants}

variables:
  gender: {reference: male}

response: {events: admitted, trials: admitted + rejected, label: admission}

models:
  gender: gender
  department: department
  both: gender + department
comparisons: [[department, both], [gender, both]]

sensitivity:
  without three departments:
    where: department not in ["astr", "geog", "psyc"]
