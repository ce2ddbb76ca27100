title: Was a defendant’s race associated with a death sentence?
introduction: >
  Radelet and Pierce (Florida Law Review, 1991) studied {{ sample.n }} defendants in Florida multiple-murder cases
  from 1976 to 1987. Each case was classified by the race of the defendant and that of the victims.
exposure: defendant

data: {file: data/death_penalty.csv, subjects: defendants}

variables:
  defendant: {label: the defendant’s race, reference: white}
  victim: {label: the victims’ race, reference: white}

response: {events: death, trials: death + no_death, label: a death sentence}

models:
  defendant: defendant
  victim: victim
  both: defendant + victim
comparisons: [[defendant, both], [victim, both]]
report: {show: [defendant]}
