# Headings and labels. LEVEL stands for the confidence level.

# Sections
contents: Contents
findings: Findings
sample: Sample
models: Models
estimates: Estimates
effects: Fitted values
fit: Fit
residuals: Residuals
prediction: Prediction
methods: Methods
analysis_of_deviance: Analysis of deviance
checks: Checks

# Captions
flow_caption: Rows of the data
deviance_caption: Analysis of deviance
comparisons_caption: Comparisons of models
fit_caption: Tests of fit
groups_caption: Hosmer–Lemeshow groups, from the lowest fitted values to the highest
residuals_caption: The largest residuals

# Columns and axes
aic: AIC
bic: BIC
change: Change
chi_square: χ²
coefficient: Coefficient
delta_aic: Change in AIC
delta_bic: Change in BIC
deviance: Deviance
deviance_residual: Deviance residual
df: df
estimate: Estimate
expected: Expected events
false_positive: 1 − specificity
first: First model
fitted_probability: Fitted probability
fitted_rank: Rank of the fitted odds
forest: Forest plot
group: Group
interval: LEVEL CI
mean_residual: Mean residual
model: Model
observed: Observed events
odds_ratio: Odds ratio
p: <i>p</i>
pearson_residual: Pearson residual
probability: Probability
profile_interval: Profile LEVEL CI
ratio: Likelihood ratio
ratio_p: LR <i>p</i>
row: Row
rows: Rows
score: Score
se: SE
second: Second model
size: Size
term: Term
terms: Terms
test: Test
true_positive: Sensitivity
wald: Wald
wald_interval: Wald LEVEL CI
wald_p: Wald <i>p</i>

# Cells
all_terms: All terms together
failed: Caution
hosmer_lemeshow: Hosmer–Lemeshow
passed: OK
pearson: Pearson
reference: reference
reported: reported model
rows_read: Read
rows_used: Analysed
sample_size: Sample size
undetermined: undetermined
unestimable: not estimable
