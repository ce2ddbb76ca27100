# Headings and labels. LEVEL stands for the confidence level.

# Sections
contents: Contents
findings: Findings
sample: Sample
models: Models
estimates: Estimates
effects: Effects
fit: Fit
influence: Residuals and influence
prediction: Prediction
sensitivity_analyses: Sensitivity analyses
exact_test: Exact test
exact_tests: Exact tests
sample_sizes: Sample sizes
methods: Methods
analysis_of_deviance: Analysis of deviance
checks: Checks
references: References
reproduction: Reproducibility
analyst_notes: Notes for the analyst

# Captions
flow_caption: Flow of rows
missing_caption: Missing values
deviance_caption: Analysis of deviance
comparisons_caption: Comparisons of models
cells_caption: Cells with one outcome
fit_caption: Tests of fit
counts_caption: Counts in each cell
brant_caption: Tests of proportional odds
separate_caption: Odds ratios at each cut
rivals_caption: Classification by each model
linearity_caption: Tests of linearity
collinearity_caption: Collinearity
classification_caption: Classification
power_caption: Sample size and power
validation_caption: Bootstrap validation
subsets_caption: Rows used in each sensitivity analysis

# Columns and axes
accuracy: Accuracy
adjusted: Adjusted
aic: AIC
all: All
alternative: Alternative
analysis: Analysis
apparent: Apparent
at: At
average_slope: Average slope
axis_c: Displacement c
axis_delta_chi_square: Change in χ²
axis_deviance: Deviance residual
axis_dfbeta: Dfbeta
axis_margins: Residual / margin
axis_leverage: Leverage
axis_pearson: Pearson residual
axis_residual: Residual, in SDs
axis_standardized_residual: Standardised residual
bic: BIC
category: Category
cell: Cell
change: Change
chi_square: χ²
coefficient: Coefficient
comparison: Comparison
corrected: Corrected
crude: Crude
cumulative: At or below
cutoff: Cutoff
delta_aic: Change in AIC
delta_bic: Change in BIC
deviance: Deviance
df: df
difference: Difference
effect: Effect to detect
estimate: Estimate
expected: Expected
f: <i>F</i>
false_negatives: FN
false_positive: 1 − specificity
false_positives: FP
first: First model
first_row: First row of the set in the data
fitted: Fitted
fitted_probability: Fitted probability
fitted_rank: Rank of the fitted odds
forest: Forest plot
group: Group
gvif: GVIF
in_all: In all
interval: LEVEL CI
local_slope: Slope
mean_residual: Mean residual
method: Method
model: Model
monte_carlo_se: Monte Carlo SE
move: Change
observed: Events
normal_quantile: Normal quantile
observed_category: Observed
observed_others: Non-events
observed_share: Observed proportion
optimism: Optimism
outcome: Outcome
p: <i>p</i>
parameters: Parameters
per_group: Per group
plan: Plan
power: Power
probability: Probability
profile: Profile likelihood
rank: Rank
ratio: Likelihood ratio
resamples: Resamples
residual: Residual
risk_ratio: Ratio
row: Row
row_number: Row of the data
rows: Rows
rows_kept: Rows kept
score: Score
se: SE
second: Second model
sensitivity: Sensitivity
set: Set
share: Share
shift: Shift
short_auc: AUC
short_c: <i>c</i>
short_delta_chi_square: Δχ²
short_delta_deviance: Δ<i>G</i>²
short_deviance: Deviance
short_leverage: Leverage
short_pearson: Pearson
short_standardized_residual: Standardised
size: Size
specificity: Specificity
standardized: Standardised
step: Step
stratum: Stratum
term: Term
terms: Terms
test_of_step: Test of the step
test: Test
true_negatives: TN
true_positive: Sensitivity
true_positives: TP
variable: Variable
wald: Wald
wald_chi_square: Wald χ²
widening: Widening factor

# Cells
all_terms: All terms together
auc: Area under the ROC curve
breslow_day_row: Homogeneity (Breslow–Day–Tarone)
boundary: Boundary
calibration_slope: Calibration slope
cmh_row: Cochran–Mantel–Haenszel
collinearity: Collinearity
common: All strata
complete_rows: all complete rows
continued: Continued
dispersion: Dispersion
exact_row: Exact conditional
fisher_row: Fisher’s exact
extrapolation: extrapolation
failed: Caution
claims: Claims
holds: Holds
fails: Fails
hosmer_lemeshow: Hosmer–Lemeshow
in_sample: in sample
influence_check: Influence
leave_one_out: leave-one-out
linearity: Linearity
mh_row: Mantel–Haenszel
mean_and_sd: mean (SD)
median: median
quartiles: IQR
median_and_quartiles: median (IQR)
mid_p_row: Mid-<i>p</i>
nothing: All data kept
passed: OK
pearson: Pearson
proportional_odds: Proportional odds
reference: reference
reported: reported model
reversed: reversed
rows_read: Read
rows_used: Analysed
sample_size: Sample size
score_row: Score
separation: Separation
trend_row: Cochran–Armitage trend
undetermined: undetermined
unestimable: not estimable
variance_check: Variance
whole_sample: main analysis
zelen_row: Homogeneity (Zelen’s exact test)
lacking_glyphs: □ stands for a character that this PDF’s fonts lack. The HTML pages show it.
