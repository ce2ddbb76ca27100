title: Were women and men equally likely to be admitted to graduate school at Berkeley in 1973?
introduction: >
  Bickel, Hammel and O’Connell (Science, 1975) asked why men were admitted more often than women. The data cover the
  {{ sample.n }} applicants to the six largest departments.
exposure: gender

data: {file: data/berkeley_admissions.csv, subjects: applicants}

response: {events: admitted, trials: admitted + rejected, label: admission}

models:
  gender: gender
  department: department
  both: gender + department
comparisons: [[department, both], [gender, both]]

sensitivity:
  without department A: {where: department != "A"}
