title: Belief in an afterlife, by gender and race
introduction: Answers to the General Social Survey (Agresti 2007, section 6.1.4).

data: {file: data/afterlife.csv, subjects: respondents, frequency: count}

variables:
  gender: {reference: male}
  race: {reference: black}

response: {nominal: belief, order: [yes, undecided, no], baseline: no, label: belief in an afterlife}

models:
  race: race
  main: gender + race

predictions:
  white women: {race: white, gender: female}
  white men: {race: white, gender: male}
  black women: {race: black, gender: female}
  black men: {race: black, gender: male}
