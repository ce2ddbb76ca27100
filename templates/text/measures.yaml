# The vocabulary of each link or family. An entry takes what it lacks from the one that it is `like`.
#
# A key of words.yaml replaces that word. `sentences` names files of families/, whose macro `findings_detail`
# replaces `detail` of findings.j2; the file for the kind of response comes after them. EVENT stands for the response,
# UNIT for its unit or its exposure, CHANGE for the unit of a difference, and LAST for its last category.
default:
  sentences: ""
  target: EVENT
  unit: ""
  meaning: ""
  mean: probability
  means: probabilities
  predicted: probability
  mean_unit: ""
  change_unit: percentage points
  percent: "yes"
  observed_mean: proportion
  variance: ""
  counts: binomial counts
  bound: exactly 0 or 1
  source: Agresti 2007
  groups_source: Hosmer and Lemeshow 1980
  influence_source: Pregibon 1981
  fitted_by: maximum likelihood
  information: expected
  likelihood: the log-likelihood of the individual outcomes, without binomial coefficients
  influence_measures: pearson deviance standardized_residual leverage c delta_chi_square delta_deviance
logit:
  regression: logistic regression
  measure: odds ratio
  a_measure: an odds ratio
  heading: Odds ratio
  quantity: odds
  scale: the log odds
  function: logit(<i>p</i>)
log:
  regression: log-binomial regression
  bound: exactly 1
  measure: risk ratio
  a_measure: a risk ratio
  heading: Risk ratio
  quantity: risk
  scale: the log risk
  function: log(<i>p</i>)
cloglog:
  regression: complementary log–log regression
  measure: rate ratio
  a_measure: a rate ratio
  heading: Rate ratio
  quantity: underlying rate
  scale: the log rate
  function: log(−log(1 − <i>p</i>))
  meaning: A rate ratio compares hazards, −log(1 − probability).
identity:
  regression: identity-link binomial regression
  measure: risk difference
  a_measure: a risk difference
  heading: Risk difference
  quantity: risk
  scale: the probability
  function: <i>p</i>
  unit: percentage points
  meaning: Differences are in percentage points.
probit:
  regression: probit regression
  measure: probit difference
  a_measure: a probit difference
  heading: Probit difference
  quantity: probability
  scale: the probit
  function: probit(<i>p</i>)
  meaning: A probit is a probability expressed as a standard normal deviate.
multinomial:
  like: logit
  sentences: multinomial
  regression: multinomial logistic regression
  groups_source: Fagerland et al. 2008
  influence_source: Lesaffre and Albert 1989
  quantity: distribution
  meaning: The odds are those of the first outcome in each pair relative to the second.
  counts: multinomial counts
  likelihood: the log-likelihood of the individual outcomes, without multinomial coefficients
  auc: Mean area under the ROC curve
  cells_caption: Cells that lack an outcome, or have only one
  observed: With it
ordinal:
  like: multinomial
  sentences: ordinal
  regression: proportional-odds regression
  source: McCullagh 1980
  groups_source: Fagerland and Hosmer 2013
  target: a higher category of EVENT
  quantity: odds
  meaning: An odds ratio above 1 means greater odds of a higher category (towards LAST).
  information: observed
  auc: Concordance
poisson:
  like: log
  sentences: poisson
  regression: Poisson regression
  measure: rate ratio
  a_measure: a rate ratio
  heading: Rate ratio
  quantity: expected number
  scale: the log of the mean
  function: log(μ)
  meaning: A rate ratio compares expected numbers.
  mean: expected number
  means: expected numbers
  predicted: expected number
  change_unit: ""
  percent: ""
  observed_mean: mean
  counts: Poisson counts
  likelihood: the full log-likelihood
  probability: Expected number
  fitted_probability: Fitted count
  observed: Total
  explained: Share of deviance accounted for
  cells_caption: Cells with a count of zero
rate:
  like: poisson
  quantity: rate
  scale: the log of the rate
  meaning: ""
  mean: rate
  means: rates
  mean_unit: UNIT
  change_unit: UNIT
  observed_mean: rate
  probability: Rate
linear:
  sentences: linear least_squares
  regression: linear regression
  source: ""
  influence_source: Cook 1977
  measure: mean difference
  a_measure: a mean difference
  heading: Mean difference
  quantity: mean
  scale: the mean
  function: μ
  unit: CHANGE
  mean: mean
  means: means
  predicted: mean
  mean_unit: UNIT
  change_unit: CHANGE
  percent: ""
  observed_mean: mean
  variance: estimated
  fitted_by: least squares
  likelihood: the normal log-likelihood, with the variance counted as a parameter
  influence_measures: standardized_residual leverage c
  probability: Mean
  fitted_probability: Fitted value
  observed: Total
  explained: <i>R</i>²
  analysis_of_deviance: Analysis of variance
  deviance_caption: Analysis of variance
  deviance: Residual SS
linear_probability:
  like: identity
  sentences: linear_probability least_squares
  regression: linear probability regression
  influence_source: Cook 1977
  variance: estimated
  fitted_by: least squares
  likelihood: the normal log-likelihood, with the variance counted as a parameter
  analysis_of_deviance: Analysis of variance
  deviance_caption: Analysis of variance
  deviance: Residual SS
  influence_measures: standardized_residual leverage c
