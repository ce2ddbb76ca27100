# The vocabulary of each link.
logit:
  regression: logistic regression
  measure: odds ratio
  a_measure: an odds ratio
  heading: Odds ratio
  quantity: odds
  it_was: they were
  scale: the log odds
  function: logit(p)
  unit: ""
  meaning: ""
log:
  regression: log-binomial regression
  measure: risk ratio
  a_measure: a risk ratio
  heading: Risk ratio
  quantity: risk
  it_was: it was
  scale: the log risk
  function: log(p)
  unit: ""
  meaning: ""
cloglog:
  regression: complementary log–log regression
  measure: rate ratio
  a_measure: a rate ratio
  heading: Rate ratio
  quantity: underlying rate
  it_was: it was
  scale: the log rate
  function: log(−log(1 − p))
  unit: ""
  meaning: A rate ratio compares hazards, −log(1 − probability).
identity:
  regression: identity-link binomial regression
  measure: risk difference
  a_measure: a risk difference
  heading: Risk difference
  quantity: risk
  it_was: it was
  scale: the probability
  function: p
  unit: percentage points
  meaning: Differences are in percentage points.
probit:
  regression: probit regression
  measure: probit difference
  a_measure: a probit difference
  heading: Probit difference
  quantity: probability
  it_was: it was
  scale: the probit
  function: probit(p)
  unit: ""
  meaning: A probit is a probability expressed as a standard normal deviate.
