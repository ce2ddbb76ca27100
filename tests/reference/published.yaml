# Textbook analyses, each with a spec and the figures that its results must hold. test_published.py runs them.
#
# The figures were recomputed from the sources' data, independently of reportgen, to eight digits. So they
# have more digits than the sources print, and include some that a source leaves as an exercise or misprints.
#
# Agresti                      An Introduction to Categorical Data Analysis, 2nd edition, 2007
# Slides                       lecture slides on chapter 4 of that book
# Chatterjee and Hadi          Regression Analysis by Example
# Montgomery, Peck and Vining  Introduction to Linear Regression Analysis
#
# Under `figures`, the two levels of keys join into a path through results.json. A step `*` takes every item,
# and one such as `exp()` is arithmetic from test_published.py. Where cells are too sparse for a fit test,
# reportgen withholds its `p`; `tail()` is then the p that the source's software would print.
# Data files are in tests/data or analyses/data.

crabs by weight:
  source: Slides 155-172; Agresti, problem 5.10
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {none: 1, main: weight, square: weight + I(weight^2)}
    final: main
    predictions:
      mean: {weight: 2.4371908}
      median effective + 0.1: {weight: 2.1354998}
      median effective + 1: {weight: 3.0354998}
      heaviest: {weight: 5.2}
      lower quartile: {weight: 2}
      upper quartile: {weight: 2.85}
      first crab: {weight: 3.05}
    contrasts: {one kg: {from: {weight: 2}, to: {weight: 3}}}
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -3.6947264, se: 0.88020545, z(): -4.1975727, wald_p: 2.6979101e-05, lower: -5.5059232,
       upper: -2.0396743}
    models/main/coefficients/weight:
      {estimate: 1.8151446, se: 0.37670002, z(): 4.8185412, wald_p: 1.4461166e-06, wald_lower: 1.0768261,
       lower: 1.1137782, wald_upper: 2.5534631, upper: 2.5972745}
    models/none: {deviance: 225.75852, df_residual: 172, loglik: -112.87926}
    models/main: {deviance: 195.73715, df_residual: 171, aic: 199.73715, loglik: -97.868575}
    models/main/tests/weight: {statistic: 30.021373, df: 1, p: 4.273103e-08, wald/statistic: 23.218339}
    predictions/mean:
      {estimate/logit(): 0.72912721, estimate: 0.67461372, lower: 0.59213313, upper: 0.74752655}
    models/main/median_effective: {estimate: 2.0354998, slope: 0.45378615}
    predictions/median effective + 0.1: {estimate: 0.54525443}
    predictions/median effective + 1: {estimate: 0.8599825}
    predictions/heaviest: {estimate: 0.99680837, slopes/weight: 0.0057747875}
    predictions/lower quartile: {estimate: 0.48389627}
    predictions/upper quartile: {estimate: 0.81433618}
    predictions/first crab: {estimate: 0.86312183, lower: 0.76605466, upper: 0.9239146}
    effects/weight/risks/2.85: {difference/estimate: 0.33043992}
    contrasts/one kg: {estimate: 6.1419642, lower: 3.0458445, upper: 13.427092}
    diagnostics: {roc/auc: 0.73793955}
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 12.68176, df: 8, p: 0.12327846, groups/*/n: [16, 16, 16, 19, 19, 18, 19, 20, 17, 13]}
    comparisons/main vs square: {statistic: 0.27669247, df: 1, p: 0.59887733}

crabs by weight, with Wald intervals:
  source: Slides 155-172; Agresti, problem 5.10
  spec:
    data: crabs.csv
    response: satellites > 0
    variables: {weight: {per: 0.1}}
    models: {main: weight}
    contrasts: {one kg: {from: {weight: 2}, to: {weight: 3}}}
    inference: {intervals: wald}
  figures:
    effects/weight/contrasts/per 0.1: {estimate: 1.1990319, lower: 1.1136942, upper: 1.2909086}
    contrasts/one kg: {lower: 2.9353483, upper: 12.851533}

crabs by colour and weight:
  source: Slides 176-191
  spec:
    data: crabs.csv
    response: satellites > 0
    variables: {color: {reference: 1}}
    models: {none: 1, main: color + weight, interaction: color * weight}
    final: main
    predictions:
      mean 1: {color: 1, weight: 2.4371908}
      mean 2: {color: 2, weight: 2.4371908}
      intercept 1: {color: 1, weight: 0}
      intercept 2: {color: 2, weight: 0}
      intercept 3: {color: 3, weight: 0}
      intercept 4: {color: 4, weight: 0}
    contrasts: {4 vs 2: {from: {color: 2}, to: {color: 4}}, 2 vs 4: {from: {color: 4}, to: {color: 2}}}
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -3.2571695, se: 1.1984795, z(): -2.7177516, wald_p: 0.0065727154}
    models/main/coefficients/color[2]:
      {estimate: 0.14483237, se: 0.73650366, z(): 0.19664854, wald_p: 0.84410258}
    models/main/coefficients/color[3]:
      {estimate: -0.18613477, se: 0.77497425, z(): -0.24018188, wald_p: 0.81018926}
    models/main/coefficients/color[4]:
      {estimate: -1.2694282, se: 0.84884582, z(): -1.4954756, wald_p: 0.13479036}
    models/main/coefficients/weight:
      {estimate: 1.6928277, se: 0.38884449, z(): 4.3534825, wald_p: 1.3399178e-05}
    models/none: {deviance: 225.75852, df_residual: 172}
    models/main: {deviance: 188.54225, df_residual: 168, aic: 198.54225, loglik: -94.271127}
    models/interaction: {deviance: 181.65625, df_residual: 165, aic: 197.65625}
    predictions:
      {mean 1/estimate: 0.70444899, mean 2/estimate: 0.73368635, intercept 1/estimate/logit(): -3.2571695,
       intercept 2/estimate/logit(): -3.1123372, intercept 3/estimate/logit(): -3.4433043,
       intercept 4/estimate/logit(): -4.5265978}
    effects: {color/contrasts/2 vs 1/estimate: 1.1558458, weight/contrasts/per 1/estimate: 5.4348271}
    contrasts: {4 vs 2/estimate/log(): -1.4142606, 4 vs 2/estimate: 0.2431053, 2 vs 4/estimate: 4.1134438}
    models/main/tests/color: {statistic: 7.1948955, df: 3, p: 0.065938521}
    models/main/tests/weight: {statistic: 23.518585, df: 1, p: 1.2371293e-06}
    comparisons/main vs interaction: {statistic: 6.8860027, df: 3, p: 0.075621393}

crabs by darkness and weight:
  source: Slides 185-188
  spec:
    data: {file: crabs.csv, derive: {dark: color == 4}}
    response: satellites > 0
    models: {none: 1, main: dark + weight, color: factor(color) + weight}
    final: main
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -3.3134451, se: 0.89845761, z(): -3.6879259, wald_p: 0.0002260895}
    models/main/coefficients/dark: {estimate: -1.2953677, se: 0.5221664, z(): -2.4807565, wald_p: 0.01311039}
    models/main/coefficients/weight:
      {estimate: 1.7291958, se: 0.38255592, z(): 4.5201126, wald_p: 6.180674e-06}
    models/none: {deviance: 225.75852, df_residual: 172}
    models/main: {deviance: 189.17149, df_residual: 170, aic: 195.17149}
    effects/dark/contrasts: {'*/estimate': [0.27379717]}
    comparisons/main vs color: {statistic: 0.62923403, df: 2, p: 0.73006843}

crabs by colour score and weight:
  source: Slides 192-196
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {none: 1, main: weight + color, color: factor(color) + weight}
    final: main
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -2.0315768, se: 1.1161462, z(): -1.8201709, wald_p: 0.068732985}
    models/main/coefficients/weight:
      {estimate: 1.6530517, se: 0.38246876, z(): 4.3220567, wald_p: 1.5458145e-05}
    models/main/coefficients/color:
      {estimate: -0.51418003, se: 0.22335187, z(): -2.3021075, wald_p: 0.021329108}
    models/none: {deviance: 225.75852, df_residual: 172}
    models/main: {deviance: 190.26878, df_residual: 170, aic: 196.26878}
    effects/color/contrasts/per 1: {estimate: 0.59799073}
    comparisons/main vs color: {statistic: 1.7265274, df: 2, p: 0.42178326}

crabs by width:
  source: Agresti, 5.1.7, 5.1.8, 5.2.1, 5.2.3, problems 4.35, 4.36
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {main: width, square: width + I(width^2)}
    final: main
  figures:
    models/main/coefficients/(Intercept): {estimate: -12.350818, se: 2.628731}
    models/main/coefficients/width: {estimate: 0.49723059, se: 0.10173607}
    models/main/median_effective: {estimate: 24.839216, slope: 0.12430765}
    diagnostics: {roc/auc: 0.74244406, calibration/correlation: 0.40197823}
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 5.2465482, df: 8, p: 0.73092897, groups/*/n: [19, 18, 17, 17, 16, 18, 16, 16, 16, 20]}
    models/square/coefficients/I(width^2): {estimate: 0.040473228, se: 0.045657905}
    comparisons/main vs square: {statistic: 0.82541913, df: 1, p: 0.36360049}

crabs without satellites by width:
  source: Agresti, 5.1.7, 5.1.8, 5.2.1, 5.2.3, problems 4.35, 4.36
  spec:
    data: crabs.csv
    response: satellites == 0
    models: {main: width}
  figures:
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 6.5602239, df: 8, p: 0.5847356, groups/*/n: [20, 19, 17, 15, 17, 20, 19, 18, 18, 10]}

crabs by width, probit:
  source: Agresti, problem 4.35
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {main: {terms: width, link: probit}}
  figures:
    models/main/coefficients/(Intercept): {estimate: -7.5019616, se: 1.5071259}
    models/main/coefficients/width: {estimate: 0.30201678, se: 0.05803636}
    models/main: {deviance: 194.03573}
    models/main/median_effective: {estimate: 24.839552, slope: 0.12048726}

crabs by colour and width:
  source: Agresti, 5.1.6-5.1.8, Table 5.3, 5.2.3, problems 4.26, 5.11
  spec:
    data: crabs.csv
    response: satellites > 0
    variables: {color: {reference: 4}}
    models: {main: color + width, interaction: color * width}
    final: main
    diagnostics:
      classification: {cutoffs: [0.5, 0.642]}
      fit: {partition: {width: [23.25, 24.25, 25.25, 26.25, 27.25, 28.25, 29.25]}}
  figures:
    models/main/coefficients/(Intercept): {estimate: -12.715112, se: 2.7617752}
    models/main/coefficients/color[1]: {estimate: 1.3299191, se: 0.85252638}
    models/main/coefficients/color[2]: {estimate: 1.4023361, se: 0.54844094}
    models/main/coefficients/color[3]: {estimate: 1.1061215, se: 0.59208347}
    models/main/coefficients/width: {estimate: 0.46795599, se: 0.10554637}
    effects/color/contrasts/3 vs 4: {estimate: 3.0226124}
    diagnostics: {roc/auc: 0.77136007, calibration/correlation: 0.45221309}
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 4.367093, df: 8, p: 0.82257807, groups/*/n: [17, 17, 17, 17, 19, 17, 17, 18, 17, 17]}
    diagnostics/classification/0.642/leave_one_out:
      {true_positives: 74, false_negatives: 37, false_positives: 20, true_negatives: 42,
       sensitivity: 0.66666667, specificity: 0.67741935, accuracy: 0.67052023}
    diagnostics/classification/0.5/leave_one_out:
      {true_positives: 94, false_negatives: 17, false_positives: 34, true_negatives: 28}
    diagnostics/classification/0.642:
      {true_positives: 75, false_negatives: 36, false_positives: 19, true_negatives: 43}
    diagnostics/classification/0.5:
      {true_positives: 96, false_negatives: 15, false_positives: 31, true_negatives: 31}
    comparisons/main vs interaction: {statistic: 4.376405, df: 3, p: 0.22358319}
    diagnostics/partition/width: {statistic: 7.4692493, df: 7, p: 0.38170743}

crabs by colour score and width:
  source: Agresti, problem 4.27
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {main: color + width}
  figures:
    models/main/coefficients/(Intercept): {estimate: -10.070839, se: 2.806862}
    models/main/coefficients/color: {estimate: -0.5090467, se: 0.22368274}
    models/main/coefficients/width: {estimate: 0.45830974, se: 0.10401938}
    effects: {color/standardized/estimate: -0.40822155, width/standardized/estimate: 0.96660318}

crabs by colour:
  source: Agresti, 5.1.7, 5.1.8
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {main: factor(color)}
  figures:
    diagnostics: {roc/auc: 0.63862249, calibration/correlation: 0.2852595}

crabs by darkness and width:
  source: Agresti, 5.1.7, 5.1.8
  spec:
    data: {file: crabs.csv, derive: {dark: color == 4}}
    response: satellites > 0
    models: {main: dark + width}
  figures:
    diagnostics: {roc/auc: 0.77201395, calibration/correlation: 0.44696877}

crabs by all main effects:
  source: Agresti, 5.1.2, Table 5.1
  spec:
    data: crabs.csv
    response: satellites > 0
    variables: {color: {reference: 4}, spine: {reference: 3}}
    models: {main: color + spine + weight + width}
  figures:
    models/main/coefficients/(Intercept): {estimate: -9.2733924, se: 3.8378295}
    models/main/coefficients/color[1]: {estimate: 1.6086658, se: 0.93554081}
    models/main/coefficients/color[2]: {estimate: 1.5057635, se: 0.56667244}
    models/main/coefficients/color[3]: {estimate: 1.1198016, se: 0.59329605}
    models/main/coefficients/spine[1]: {estimate: -0.40028678, se: 0.50271201}
    models/main/coefficients/spine[2]: {estimate: -0.4962677, se: 0.62916536}
    models/main/coefficients/weight: {estimate: 0.82578031, se: 0.70383623}
    models/main/coefficients/width: {estimate: 0.26312793, se: 0.19530123}
    models/main/overall: {statistic: 40.556523, df: 7, p: 9.8480263e-07}

crab models:
  source: Agresti, 5.1.4, 5.1.5, Tables 5.2 and 5.9, problem 5.3
  spec:
    data: {file: crabs.csv, derive: {C: factor(color), S: factor(spine), W: width, dark: color == 4}}
    response: satellites > 0
    models:
      {C*S*W: C*S*W, C*S+C*W+S*W: C*S + C*W + S*W, C*S+S*W: C*S + S*W, C*W+S*W: C*W + S*W, C*S+C*W: C*S + C*W,
       S+C*W: S + C*W, W+C*S: W + C*S, C+S+W: C + S + W, C+S: C + S, S+W: S + W, C+W: C + W, C: C, W: W,
       dark+W: dark + W, none: 1}
    final: C+W
    comparisons:
      [[C+S+W, C*S+C*W+S*W], [C+S, C+S+W], [S+W, C+S+W], [C+W, C+S+W], [C, C+W], [W, C+W], [dark+W, C+W],
       [none, dark+W], [S+C*W, C*S+C*W], [W+C*S, C*S+C*W]]
  figures:
    models/C*S*W: {deviance: 170.44041, df_residual: 152, aic: 212.44041}
    models/C*S+C*W+S*W: {deviance: 173.67376, df_residual: 155, aic: 209.67376}
    models/C*S+S*W: {deviance: 177.33574, df_residual: 158, aic: 207.33574}
    models/C*W+S*W: {deviance: 181.55882, df_residual: 161, aic: 205.55882}
    models/C*S+C*W: {deviance: 173.67647, df_residual: 157, aic: 205.67647}
    models/S+C*W: {deviance: 181.63701, df_residual: 163, aic: 201.63701}
    models/W+C*S: {deviance: 177.59664, df_residual: 160, aic: 203.59664}
    models/C+S+W: {deviance: 186.6119, df_residual: 166, aic: 200.6119}
    models/C+S: {deviance: 208.83379, df_residual: 167, aic: 220.83379}
    models/S+W: {deviance: 194.42483, df_residual: 169, aic: 202.42483}
    models/C+W: {deviance: 187.45703, df_residual: 168, aic: 197.45703}
    models/C: {deviance: 212.06084, df_residual: 169, aic: 220.06084}
    models/W: {deviance: 194.45266, df_residual: 171, aic: 198.45266}
    models/dark+W: {deviance: 187.95788, df_residual: 170, aic: 193.95788}
    models/none: {deviance: 225.75852, df_residual: 172, aic: 227.75852}
    comparisons/C+S+W vs C*S+C*W+S*W: {statistic: 12.938142, df: 11, p: 0.29738767}
    comparisons/C+S vs C+S+W: {statistic: 22.221894, df: 1, p: 2.4288826e-06}
    comparisons/S+W vs C+S+W: {statistic: 7.8129289, df: 3, p: 0.05004033}
    comparisons/C+W vs C+S+W: {statistic: 0.84513435, df: 2, p: 0.65536223}
    comparisons/C vs C+W: {statistic: 24.603807, df: 1, p: 7.0412487e-07}
    comparisons/W vs C+W: {statistic: 6.9956314, df: 3, p: 0.072037144}
    comparisons/dark+W vs C+W: {statistic: 0.50084691, df: 2, p: 0.77847106}
    comparisons/none vs dark+W: {statistic: 37.800644, df: 2, p: 6.1900547e-09}
    comparisons/S+C*W vs C*S+C*W: {statistic: 7.9605454, df: 6, p: 0.24100813}
    comparisons/W+C*S vs C*S+C*W: {statistic: 3.9201713, df: 3, p: 0.27021422}

crab model selection:
  source: Agresti, 5.1.4, 5.1.5, Tables 5.2 and 5.9, problem 5.3
  spec:
    data: {file: crabs.csv, derive: {C: factor(color), S: factor(spine), W: width}}
    response: satellites > 0
    models:
      by p: {terms: (C + S + W)^2, select: backward, by: p}
      by AIC: {terms: (C + S + W)^2, select: backward, by: aic}
      subsets: {terms: C + S + W, select: subsets, by: aic}
  figures:
    models/by p: {selection/path/*/term: [null, 'S:W', 'C:W', 'C:S', S, C], terms: W}
    models/by AIC: {selection/path/*/term: [null, 'C:S', 'S:W', S, 'C:W'], terms: C + W}
    models/subsets: {terms: C + W}

death penalty:
  source: Slides 197-203; Agresti, problems 4.37, 5.17
  spec:
    data: death_penalty.csv
    response: {events: death, trials: death + no_death}
    variables: {defendant: {reference: white}, victim: {reference: white}}
    models: {none: 1, defendant: defendant, victim: victim, main: defendant + victim}
    contrasts: {white victims: {from: {victim: black}, to: {victim: white}}}
    inference: {intervals: wald}
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -2.0594573, se: 0.14584557, z(): -14.120808, wald_p: 2.8273157e-45}
    models/main/coefficients/defendant[black]:
      {estimate: 0.86779668, se: 0.36707422, z(): 2.3640905, wald_p: 0.018074395, wald_lower: 0.14834444,
       wald_upper: 1.5872489}
    models/main/coefficients/victim[black]:
      {estimate: -2.4044434, se: 0.60061601, z(): -4.0032955, wald_p: 6.2466189e-05}
    models/none: {deviance: 22.26591, df_residual: 3}
    models/main: {deviance: 0.37983781, df_residual: 1}
    diagnostics/influence:
      {1/deviance: 0.026604443, 2/deviance: -0.60535029, 3/deviance: -0.062323917, 4/deviance: 0.093791049}
    effects/defendant/contrasts/black vs white:
      {estimate: 2.3816575, lower: 1.1599123, upper: 4.8902769, crude/estimate: 0.69146655}
    effects/victim/contrasts/black vs white: {estimate: 0.090315753}
    contrasts/white victims: {estimate: 11.072265}
    models/main/tests/defendant: {statistic: 5.0142012, df: 1, p: 0.025140226}
    models/main/tests/victim: {statistic: 20.349916, df: 1, p: 6.4495934e-06}
    models/victim: {deviance: 5.394039}
    models/defendant: {deviance: 20.729753}

AZT:
  source: Agresti, 5.2.2, Table 5.4
  spec:
    data: azt.csv
    response: {events: symptoms, trials: symptoms + no_symptoms}
    models: {main: azt + race}
    predictions: {white and immediate: {race: white, azt: immediate}}
    exact: {azt: {term: azt, given: race}}
  figures:
    exact/azt: {score/statistic: 6.7623567, score/p: 0.0093100724, mantel_haenszel: 0.48699555}
    models/main/coefficients/(Intercept): {estimate: -1.0735736, se: 0.26294071}
    models/main/coefficients/azt[immediate]: {estimate: -0.71945991, se: 0.27897911}
    models/main/coefficients/race[white]: {estimate: 0.055484525, se: 0.2886132}
    diagnostics/fit/deviance: {statistic: 1.3835301, df: 1, p: 0.23950076}
    diagnostics/fit/pearson: {statistic: 1.3910259, df: 1, p: 0.23823192}
    models/main: {deviance: 1.3835301, df_residual: 1}
    predictions/white and immediate: {estimate: 0.14962452}
    diagnostics/influence/1: {events(): 16.009824, others(): 90.990176}

Florida by department:
  source: Agresti, 5.2.5, Table 5.5
  spec:
    data: florida_admissions.csv
    response: {events: admitted, trials: admitted + rejected}
    models: {main: department}
    sensitivity: {without three: 'department not in ["astr", "geog", "psyc"]'}
    inference: {errors: model}
  figures:
    diagnostics/fit/deviance: {statistic: 44.735165, df: 23, p: null, tail(): 0.004282328}
    diagnostics/fit/pearson: {statistic: 40.852359, df: 23, p: null, tail(): 0.012310988}
    models/main: {deviance: 44.735165, df_residual: 23}
    sensitivity/without three: {deviance: 24.368751, pearson: 22.753639, df_residual: 20}
    diagnostics/influence:
      {4/standardized_residual: -2.8709623, 3/standardized_residual: 2.8709623,
       15/standardized_residual: 2.1664102, 35/standardized_residual: -2.2722154}

Florida by gender and department:
  source: Agresti, 5.2.5
  spec:
    data: florida_admissions.csv
    response: {events: admitted, trials: admitted + rejected}
    variables: {gender: {reference: male}}
    models: {main: gender + department}
    inference: {errors: model}
  figures:
    diagnostics/fit/deviance: {statistic: 42.360051, df: 22, p: null, tail(): 0.0056522221}
    diagnostics/fit/pearson: {statistic: 38.990802, df: 22, p: null, tail(): 0.01414625}
    models/main: {deviance: 42.360051, df_residual: 22}
    effects/gender/contrasts/female vs male: {estimate: 1.1888302, crude/estimate: 0.93591096}

Berkeley by department:
  source: Agresti, problem 5.19
  spec:
    data: berkeley_admissions.csv
    response: {events: admitted, trials: admitted + rejected}
    models: {main: department}
  figures:
    diagnostics/fit/deviance: {statistic: 21.735507, df: 6, p: 0.0013519927}
    diagnostics/fit/pearson: {statistic: 19.938413, df: 6, p: 0.0028401643}
    models/main: {deviance: 21.735507, df_residual: 6}
    diagnostics/influence:
      {2/standardized_residual: 4.1530728, 4/standardized_residual: 0.50370774,
       6/standardized_residual: -0.8680662, 8/standardized_residual: 0.54587324,
       10/standardized_residual: -1.0005342, 12/standardized_residual: 0.6197526}

Berkeley by gender and department:
  source: Agresti, problem 5.19
  spec:
    data: berkeley_admissions.csv
    response: {events: admitted, trials: admitted + rejected}
    models: {main: gender + department}
  figures:
    effects/gender/contrasts/male vs female: {estimate: 0.90495497, crude/estimate: 1.84108}

Framingham:
  source: Agresti, 5.2.7, Table 5.6
  spec:
    data: {file: framingham_bp.csv, id: blood_pressure}
    response: {events: disease, trials: total}
    models: {main: blood_pressure}
    sensitivity: {without the second: blood_pressure != 121.5}
  figures:
    models/main/coefficients/(Intercept): {estimate: -6.0820335, se: 0.72432016}
    models/main/coefficients/blood_pressure: {estimate: 0.024338245, se: 0.0048433675}
    diagnostics/fit/deviance: {statistic: 5.9091582, df: 6, p: 0.4334429}
    diagnostics/fit/pearson: {statistic: 6.2899402, df: 6, p: 0.39150678}
    models/main: {deviance: 5.9091582, df_residual: 6}
    diagnostics/influence/111.5:
      {events(): 5.1948585, standardized_residual: -1.105785, dfbeta/blood_pressure: 0.49239768,
       c: 0.33584065, delta_chi_square: 1.2227604, delta_deviance: 1.3906402, leverage: 0.2154757}
    diagnostics/influence/121.5:
      {events(): 10.60675, standardized_residual: 2.3746057, dfbeta/blood_pressure: -1.1431646, c: 2.2649327,
       delta_chi_square: 5.6387522, delta_deviance: 5.0387905, leverage: 0.28656667}
    diagnostics/influence/131.5:
      {events(): 15.072724, standardized_residual: -0.94527013, dfbeta/blood_pressure: 0.3284426,
       c: 0.31340252, delta_chi_square: 0.89353561, delta_deviance: 0.94092296, leverage: 0.25966743}
    diagnostics/influence/141.5:
      {events(): 18.081604, standardized_residual: -0.57274404, dfbeta/blood_pressure: 0.081641958,
       c: 0.091041607, delta_chi_square: 0.32803573, delta_deviance: 0.33775388, leverage: 0.21724297}
    diagnostics/influence/151.5:
      {events(): 11.616355, standardized_residual: 0.12608863, dfbeta/blood_pressure: 0.0078231669,
       c: 0.0023831843, delta_chi_square: 0.015898343, delta_deviance: 0.015762278, leverage: 0.13036024}
    diagnostics/influence/161.5:
      {events(): 8.856985, standardized_residual: -0.32607301, dfbeta/blood_pressure: -0.065132156,
       c: 0.015802914, delta_chi_square: 0.10632361, delta_deviance: 0.10909944, leverage: 0.12939789}
    diagnostics/influence/176.5:
      {events(): 14.208764, standardized_residual: 0.65195472, dfbeta/blood_pressure: 0.40086537,
       c: 0.2601845, delta_chi_square: 0.42504496, delta_deviance: 0.41638155, leverage: 0.37970419}
    diagnostics/influence/191.5:
      {events(): 8.3619604, standardized_residual: -0.1773473, dfbeta/blood_pressure: -0.12377299,
       c: 0.019407083, delta_chi_square: 0.031452064, delta_deviance: 0.031670052, leverage: 0.38158491}

complete separation:
  source: Agresti, 5.3.1, problem 5.22
  spec:
    data: separation_toy.csv
    response: y
    models: {main: x}
  figures:
    models/main/coefficients/x: {estimate: inf, lower: 0.058760544}
    models/main/coefficients/(Intercept): {estimate: -inf}

maternal drinking:
  source: Agresti, problems 5.20, 5.21, Table 2.7
  spec:
    data: maternal_drinking.csv
    response: {events: malformation, trials: malformation + no_malformation}
    models: {main: score}
    exact: {rising: {term: score, alternative: greater}}
  figures:
    exact/rising: {p: 0.016782951, cochran_armitage/statistic: 6.5701339, score/statistic: 6.5699322}
    models/main/coefficients/(Intercept): {estimate: -5.9604611, se: 0.11542946}
    models/main/coefficients/score: {estimate: 0.31656039, se: 0.1254469}
    diagnostics/fit/deviance: {statistic: 1.948721, df: 3, p: null, tail(): 0.58311777}
    diagnostics/fit/pearson: {statistic: 2.0522898, df: 3, p: null, tail(): 0.56162499}
    models/main: {deviance: 1.948721, df_residual: 3}
    models/main/tests/score: {statistic: 4.2532769, df: 1, p: 0.039174671, score/statistic: 6.5701339}
    diagnostics/influence/5: {n: 38}

maternal drinking, without the last malformation:
  source: Agresti, problems 5.20, 5.21, Table 2.7
  spec:
    data: {file: maternal_drinking.csv, derive: {cases: 'if_else(score == 7, 0, malformation)'}}
    response: {events: cases, trials: cases + no_malformation}
    models: {main: score}
  figures:
    models/main/tests/score: {statistic: 0.87871268, df: 1, p: 0.34855451}

maternal drinking, with equally spaced scores:
  source: Agresti, problems 5.20, 5.21, Table 2.7
  spec:
    data: maternal_drinking.csv
    response: {events: malformation, trials: malformation + no_malformation}
    variables: {drinks_per_day: {scores: {none: 1, under_1: 2, 1_to_2: 3, 3_to_5: 4, 6_or_more: 5}}}
    models: {main: drinks_per_day}
  figures:
    models/main/tests/drinks_per_day: {statistic: 1.7546818, df: 1, p: 0.18528925}

maternal drinking, the highest class:
  source: Agresti, problems 5.20, 5.21, Table 2.7
  spec:
    data: {file: maternal_drinking.csv, where: score == 7}
    response: {events: malformation, trials: malformation + no_malformation}
    models: {main: 1}
  figures:
    sample: {events: 1, n: 38}

remission:
  source: Agresti, problem 5.9
  spec:
    data: remission.csv
    response: remission
    models: {main: labeling_index}
  figures:
    models/main/coefficients/(Intercept): {estimate: -3.7771402, se: 1.3786284}
    models/main/coefficients/labeling_index: {estimate: 0.14486319, se: 0.059341151}
    diagnostics/fit/deviance: {statistic: 15.662206, df: 12}
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 6.621826, df: 6, p: 0.35723953, groups/*/n: [4, 3, 3, 3, 4, 3, 3, 4]}

remission, with the square:
  source: Agresti, problem 5.9
  spec:
    data: remission.csv
    response: remission
    models: {main: labeling_index + I(labeling_index^2)}
  figures:
    diagnostics/fit/deviance: {statistic: 11.813103}
    models/main/coefficients/(Intercept): {estimate: -13.096379}
    models/main/coefficients/labeling_index: {estimate: 0.96245148}
    models/main/coefficients/I(labeling_index^2): {estimate: -0.015996605, se: 0.0095123579}

sore throat:
  source: Agresti, problem 4.24, Table 4.19
  spec:
    data: sore_throat.csv
    response: sore_throat
    models: {main: duration + device, interaction: duration * device}
  figures:
    models/main/coefficients/(Intercept): {estimate: -1.4173413, se: 1.0945977}
    models/main/coefficients/duration: {estimate: 0.068677785, se: 0.026412315}
    models/main/coefficients/device[tracheal_tube]: {estimate: -1.6589491, se: 0.92286737}
    models/main: {deviance: 30.13794}
    comparisons/main vs interaction: {statistic: 1.8168856, df: 1, p: 0.17768444}

teen survey:
  source: Agresti, problem 4.29, Table 4.20
  spec:
    data: teen_survey.csv
    response: {events: intercourse, trials: intercourse + no_intercourse}
    variables: {race: {reference: white}}
    models: {main: race + gender}
  figures:
    models/main/coefficients/(Intercept): {estimate: -1.7689509, se: 0.19134542}
    models/main/coefficients/race[black]: {estimate: 1.3134601, se: 0.23777869}
    models/main/coefficients/gender[male]: {estimate: 0.64783139, se: 0.22503775}
    diagnostics/fit/deviance: {statistic: 0.058349147, df: 1, p: 0.80912447}
    diagnostics/fit/pearson: {statistic: 0.058313755, df: 1, p: 0.80918125}
    models/main: {deviance: 0.058349147, df_residual: 1}

NCAA graduation:
  source: Agresti, problem 4.30, Table 4.21
  spec:
    data: ncaa_graduation.csv
    response: {events: graduates, trials: athletes}
    variables: {gender: {reference: male}}
    models: {main: race + gender}
  figures:
    models/main/coefficients/(Intercept): {estimate: -0.85404798, se: 0.077893992}
    models/main/coefficients/race[white]: {estimate: 1.0154666, se: 0.087228465}
    models/main/coefficients/gender[female]: {estimate: 0.35244036, se: 0.08043982}
    diagnostics/fit/deviance: {statistic: 0.00019354552, df: 1, p: 0.98890014}
    diagnostics/fit/pearson: {statistic: 0.00019356472, df: 1, p: 0.98889959}
    models/main: {deviance: 0.00019354552, df_residual: 1}

missing persons:
  source: Agresti, problem 5.15
  spec:
    data: missing_persons.csv
    response: {events: still_missing, trials: reported}
    variables: {gender: {reference: male}}
    models: {main: age_group + gender}
  figures:
    models/main/coefficients/(Intercept): {estimate: -4.5647861, se: 0.1278289}
    models/main/coefficients/age_group[14_to_18]: {estimate: -0.19796695, se: 0.14240915}
    models/main/coefficients/age_group[19_or_more]: {estimate: 1.1278959, se: 0.13252177}
    models/main/coefficients/gender[female]: {estimate: 0.38027524, se: 0.086889377}
    diagnostics/fit/deviance: {statistic: 0.09874901, df: 2, p: 0.9518246}
    diagnostics/fit/pearson: {statistic: 0.098945798, df: 2, p: 0.95173095}
    models/main: {deviance: 0.09874901, df_residual: 2}
    sample: {n: 30475}

grouped toy:
  source: Agresti, problem 5.14
  spec:
    data: grouping_toy.csv
    response: {events: successes, trials: trials}
    models: {none: 1, main: x}
  figures:
    models/main/coefficients/(Intercept): {estimate: -1.5026665, se: 1.1813366}
    models/main/coefficients/x: {estimate: 2.060468, se: 1.1300884}
    diagnostics/fit/deviance: {statistic: 0.98439934, df: 1, p: null, tail(): 0.32111509}
    diagnostics/fit/pearson: {statistic: 0.73512975, df: 1, p: null, tail(): 0.39122547}
    models/main: {deviance: 0.98439934, df_residual: 1}
    models/none: {deviance: 6.2567798}
    models/main/tests/x: {statistic: 5.2723804, df: 1, p: 0.021666365}

pneumoconiosis, linear:
  source: Montgomery, Peck and Vining, Example 13.3
  spec:
    data: pneumoconiosis.csv
    response: {events: severe, trials: miners}
    models: {main: years}
  figures:
    models/main/coefficients/(Intercept): {estimate: -4.7964803, se: 0.56859464}
    models/main/coefficients/years: {estimate: 0.093462912, se: 0.015426115}
    models/main: {deviance: 6.0507748, df_residual: 6}

pneumoconiosis, quadratic:
  source: Montgomery, Peck and Vining, Example 13.3 and Table 13.4 (Minitab)
  spec:
    data: pneumoconiosis.csv
    response: {events: severe, trials: miners}
    models: {main: years + I(years^2)}
  figures:
    models/main/coefficients/(Intercept):
      {estimate: -6.7107913, se: 1.5352263, z(): -4.3712066, wald_p: 1.2356181e-05}
    models/main/coefficients/years:
      {estimate: 0.22760682, se: 0.092755962, z(): 2.4538242, wald_p: 0.014134606, estimate/exp(): 1.2555916,
       wald_lower/exp(): 1.0468739, wald_upper/exp(): 1.5059218}
    models/main/coefficients/I(years^2):
      {estimate: -0.0020788606, se: 0.0013612422, z(): -1.527179, wald_p: 0.1267165,
       estimate/exp(): 0.9979233, wald_lower/exp(): 0.9952644, wald_upper/exp(): 1.0005893}
    diagnostics/fit/deviance: {statistic: 3.2816411, df: 5, p: null, tail(): 0.65665357}
    diagnostics/fit/pearson: {statistic: 2.9448171, df: 5, p: null, tail(): 0.70849323}
    models/main: {deviance: 3.2816411, df_residual: 5, loglik: -108.27908}
    diagnostics/fit/hosmer_lemeshow:
      {statistic: 2.8026659, df: 5, p: 0.73037687, groups/*/n: [98, 54, 43, 48, 51, 38, 39],
       groups/*/others(): [97.585167, 52.776598, 40.483909, 42.396834, 41.063974, 27.508002, 25.185517],
       groups/6/observed: 15, groups/6/expected: 13.814483}
    sample: {events: 44, n: 371, others(): 327}
    models/main/overall: {statistic: 53.621124, df: 2, p: 2.2715422e-12}
    models/main/tests/I(years^2): {statistic: 2.7691337, df: 1, p: 0.096098158}

O-rings:
  source: Chatterjee and Hadi, exercise 12.3
  spec:
    data: orings.csv
    response: {events: damaged, trials: rings}
    models: {main: temperature}
    predictions: {Challenger: {temperature: 31}}
    sensitivity: {without flight 18: flight != 18}
  figures:
    models/main/coefficients/(Intercept): {estimate: 5.0849772, se: 3.0524856}
    models/main/coefficients/temperature: {estimate: -0.11560117, se: 0.047023846}
    diagnostics/fit/deviance: {statistic: 18.086327, df: 21, p: null, tail(): 0.64353486}
    diagnostics/fit/pearson: {statistic: 29.980294, df: 21, p: null, tail(): 0.092384702}
    models/main: {deviance: 18.086327, df_residual: 21}
    predictions/Challenger: {estimate: 0.81777441, extrapolated: true}
    sensitivity/without flight 18/coefficients/(Intercept): {estimate: 8.6615667}
    sensitivity/without flight 18/coefficients/temperature: {estimate: -0.17680483}

O-rings, without flight 18:
  source: Chatterjee and Hadi, exercise 12.3
  spec:
    data: {file: orings.csv, where: flight != 18}
    response: {events: damaged, trials: rings}
    models: {main: temperature}
    predictions: {Challenger: {temperature: 31}}
  figures:
    predictions/Challenger: {estimate: 0.9600983}

fungal trial:
  source: Agresti, 5.3.3, Table 5.7
  spec:
    data: fungal_trial.csv
    response: {events: success, trials: success + failure}
    variables: {treatment: {reference: placebo}, center: {reference: 5}}
    models: {main: treatment + center}
    exact: {drug: {term: treatment, given: center}}
  figures:
    exact/drug: {score/statistic: 5.0170053, score/p: 0.025099543, mantel_haenszel: 4.7150981}
    models/main/coefficients/center[1]: {estimate: -inf}
    models/main/coefficients/center[3]: {estimate: -inf}
    models/main/coefficients/treatment[drug]:
      {estimate: 1.5459963, se: 0.7016542, lower: 0.24294122, upper: 3.0440973}
    diagnostics/fit/deviance: {statistic: 0.50213617, df: 4, p: null, tail(): 0.97329269}
    models/main: {deviance: 0.50213617, df_residual: 4}

fungal trial, three centres merged:
  source: Agresti, 5.3.3, Table 5.7
  spec:
    data: {file: fungal_trial.csv, derive: {merged: 'if_else(center <= 3, 1, center)'}}
    response: {events: success, trials: success + failure}
    variables: {treatment: {reference: placebo}, merged: {reference: 5}}
    models: {main: treatment + merged}
  figures:
    models/main/coefficients/treatment[drug]: {estimate: 1.5588052, se: 0.69976211}

penicillin:
  source: Agresti, problems 5.23, 5.24, Table 5.13
  spec:
    data: penicillin.csv
    response: {events: cured, trials: cured + died}
    variables: {penicillin_level: {type: categorical}}
    models: {main: 0 + penicillin_level + delay}
    exact:
      both: {term: delay, given: penicillin_level}
      greater: {term: delay, given: penicillin_level, alternative: greater}
      less: {term: delay, given: penicillin_level, alternative: less}
  figures:
    exact: {both/p: 0.039944904, greater/p: 0.019972452, less/p: 0.99862259}
    exact/both:
      {score/statistic: 5.6571429, score/p: 0.01738442, mantel_haenszel: 7, odds_ratio/log(): 2.3380532,
       lower/log(): 0.074539374, upper/log(): 6.2757272, mid_p_lower/log(): 0.29194482, mid_p_upper/log(): 5.5855331}
    models/main/coefficients/penicillin_level[0.125]: {estimate: -inf}
    models/main/coefficients/penicillin_level[4]: {estimate: inf}
    models/main/coefficients/delay[immediate]: {estimate: 2.5496494, se: 1.1752138}
    models/main/tests/delay: {statistic: 6.7994365, df: 1, p: 0.0091186649}

osteosarcoma:
  source: Agresti, problem 5.25, Table 5.14
  spec:
    data: osteosarcoma.csv
    response: {events: disease_free, trials: disease_free + not_disease_free}
    variables: {infiltration: {reference: low}}
    models:
      {infiltration: infiltration, sex: sex, osteoblastic: osteoblastic,
       main: infiltration + sex + osteoblastic}
    report: {show: [infiltration, sex, osteoblastic]}
    exact:
      both: {term: infiltration, given: sex + osteoblastic}
      greater: {term: infiltration, given: sex + osteoblastic, alternative: greater}
      less: {term: infiltration, given: sex + osteoblastic, alternative: less}
  figures:
    exact: {both/p: 0.060642052, greater/p: 0.037090867, less/p: 1}
    exact/both: {odds_ratio: inf, lower/log(): -0.1614758, upper: inf, mid_p_lower/log(): 0.13183297, mid_p_upper: inf}
    models/main/coefficients/infiltration[high]: {estimate: inf}
    models/main/coefficients/(Intercept): {estimate: 2.1077438, se: 0.96733771}
    models/main/coefficients/sex[male]: {estimate: -1.6362045, se: 0.91229467}
    models/main/coefficients/osteoblastic[present]: {estimate: -1.2203772, se: 0.77118079}
    models/infiltration/overall: {statistic: 10.807168, df: 1, p: 0.0010110785}
    models/sex/overall: {statistic: 5.8795011, df: 1, p: 0.015318162}
    models/osteoblastic/overall: {statistic: 5.5349145, df: 1, p: 0.018640676}

incontinence:
  source: Agresti, problem 5.26, Table 5.15
  spec:
    data: incontinence.csv
    response: incontinent
    models: {x1: x1, x2: x2, x3: x3, firth: {terms: x1 + x2 + x3, method: firth}, main: x1 + x2 + x3}
    report: {show: firth}
    exact: {third: {term: x3, given: x1 + x2}}
  figures:
    exact/third: {statistic/points: 1, odds_ratio: null}
    models/firth/coefficients/x1: {estimate: -0.85274124, se: 0.64581815, p: 0.19870192}
    models/firth/coefficients/x2: {estimate: -0.33284502, se: 0.18621524, p: 0.0028767709}
    models/firth/coefficients/x3: {estimate: 0.10707678, se: 0.065935703, p: 0.036302466}
    models/main/coefficients/x1: {estimate: -inf}
    models/main/coefficients/x2: {estimate: -inf}
    models/main/coefficients/x3: {estimate: inf}
    models/x1/coefficients/(Intercept): {estimate: 0.19644501}
    models/x1/coefficients/x1: {estimate: -0.63828294}
    models/x2/coefficients/(Intercept): {estimate: -0.70386661}
    models/x2/coefficients/x2: {estimate: -0.30960318}
    models/x3/coefficients/(Intercept): {estimate: 0.59051697}
    models/x3/coefficients/x3: {estimate: 0.011712927}

smoking in China:
  source: Agresti, problem 5.18, Table 5.12
  spec:
    data: china_smoking.csv
    design: case-control
    response: {events: cancer, trials: cancer + no_cancer}
    models: {main: smoking + city}
    exact: {smoking: {term: smoking, given: city}}
  figures:
    exact/smoking: {score/statistic: 280.13754, score/p: 7.00849e-63, mantel_haenszel: 2.1744819}
    models/main/coefficients/(Intercept): {estimate: -0.54868217, se: 0.11802246}
    models/main/coefficients/smoking[smoker]: {estimate: 0.77706187, se: 0.046774655}
    models/main/coefficients/city[harbin]: {estimate: 0.018186712, se: 0.12947274}
    models/main/coefficients/city[nanchang]: {estimate: -0.054906025, se: 0.17099581}
    models/main/coefficients/city[nanjing]: {estimate: 0.0057641177, se: 0.14091073}
    models/main/coefficients/city[shanghai]: {estimate: 0.055618232, se: 0.11956991}
    models/main/coefficients/city[shenyang]: {estimate: -0.027739391, se: 0.1200715}
    models/main/coefficients/city[taiyuan]: {estimate: -0.7456831, se: 0.18551902}
    models/main/coefficients/city[zhengzhou]: {estimate: 0.028781648, se: 0.14475515}
    diagnostics/fit/deviance: {statistic: 5.1958023, df: 7, p: 0.63608218}
    diagnostics/fit/pearson: {statistic: 5.1998657, df: 7, p: 0.63558723}
    models/main: {deviance: 5.1958023, df_residual: 7}

promotions:
  source: Agresti, 5.4.3-5.4.5, Table 5.8
  spec:
    data: promotions.csv
    response: {events: promoted, trials: promoted + not_promoted}
    variables: {race: {reference: white}}
    models: {main: race + month}
    exact: {both: {term: race, given: month}, less: {term: race, given: month, alternative: less}}
  figures:
    sample: {n: 74}
    exact/both/statistic: {observed: 0, minimum: 0, maximum: 10}
    exact/less: {p: 0.025662123, mid_p: 0.012831062}
    exact/both:
      {p: 0.056254984, odds_ratio: 0, lower: 0, upper: 1.0090309, upper/log(): 0.00899034, mid_p_lower: 0,
       mid_p_upper: 0.77949606, score/statistic: 4.5905692, score/p: 0.032148335, mantel_haenszel: 0}

complete separation:
  source: Agresti, 5.3.1, problem 5.22
  spec:
    data: separation_toy.csv
    response: y
    models: {firth: {terms: x, method: firth}, main: x}
    report: {show: firth}
  figures:
    models/main/coefficients/x: {estimate: inf, lower: 0.058760544}
    models/firth/coefficients/x: {estimate: 0.088963438, se: 0.054602564, lower: 0.014558458, upper: 0.32386504}

crabs by weight, least squares:
  source: Slide 164
  spec:
    data: crabs.csv
    response: satellites > 0
    models: {main: {terms: weight, family: linear}}
    predictions: {heaviest: {weight: 5.2}}
  figures:
    models/main/coefficients: {(Intercept)/estimate: -0.14487092, weight/estimate: 0.32270327}
    predictions/heaviest: {estimate: 1.5331861}

alligators:
  source: Agresti 6.1.2-3
  spec:
    data: alligators.csv
    response: {nominal: food, baseline: other}
    models: {main: length}
    predictions: {longest: {length: 3.89}}
    contrasts: {a metre: {from: {length: 2}, to: {length: 3}, baseline: invertebrate}}
    inference: {intervals: wald}
  figures:
    "models/main/coefficients/fish: (Intercept)":
      {estimate: 1.6177315, se: 1.3072748, z()/square(): 1.5313663, p: 0.21590751}
    "models/main/coefficients/fish: length":
      {estimate: -0.11010905, se: 0.51708204, z()/square(): 0.045344759, p: 0.83137135}
    "models/main/coefficients/invertebrate: (Intercept)":
      {estimate: 5.6974442, se: 1.7938085, z()/square(): 10.088068, p: 0.0014923248}
    "models/main/coefficients/invertebrate: length":
      {estimate: -2.4654461, se: 0.89965027, z()/square(): 7.5100636, p: 0.0061355206}
    models/main/overall:
      {statistic: 16.800612, df: 2, p: 0.00022479853, score/statistic: 12.570187, score/p: 0.0018638829,
       wald/statistic: 8.9360074, wald/p: 0.011470191}
    "effects/length/contrasts/fish vs other: per 1": {estimate: 0.89573645, lower: 0.32511665, upper: 2.4678643}
    "effects/length/contrasts/invertebrate vs other: per 1":
      {estimate: 0.084970925, lower: 0.014570909, upper: 0.49551185}
    "effects/length/contrasts/fish vs invertebrate: per 1": {estimate: 10.541682}
    contrasts/a metre: {fish/estimate: 10.541682}
    predictions/longest: {fish/estimate: 0.76300599, invertebrate/estimate: 0.0047337481, other/estimate: 0.23226027}

alligators, against invertebrates:
  source: Agresti 6.1.2
  spec: {data: alligators.csv, response: {nominal: food, baseline: invertebrate}, models: {main: length}}
  figures:
    models/main/coefficients: {"fish: (Intercept)/estimate": -4.0797127, "fish: length/estimate": 2.3553371}

afterlife:
  source: Agresti 6.1.4
  spec:
    data: {file: afterlife.csv, frequency: count}
    variables: {gender: {reference: male}}
    response: {nominal: belief, order: ["yes", undecided, "no"], baseline: "no"}
    models: {main: gender + race}
    predictions:
      white female: {race: white, gender: female}
      white male: {race: white, gender: male}
      black female: {race: black, gender: female}
      black male: {race: black, gender: male}
  figures:
    models/main/coefficients:
      "*/estimate": [0.88305212, 0.41855043, 0.34177435, -0.7580088, 0.10506381, 0.27097524]
      "*/se": [0.24264331, 0.17125502, 0.23703753, 0.36135636, 0.24650958, 0.35412691]
    diagnostics/fit: {deviance/statistic: 0.85385557, pearson/statistic: 0.86094273, deviance/df: 2}
    models/main/tests: {gender/statistic: 7.1926483, gender/p: 0.027424345, race/statistic: 1.9942421}
    effects:
      "gender/contrasts/yes vs no: female vs male/estimate": 1.519757
      "race/contrasts/yes vs no: white vs black/estimate": 1.4074427
    predictions:
      white female/*/estimate: [0.75456083, 0.099562865, 0.1458763]
      white male/*/estimate: [0.67827035, 0.12244794, 0.19928172]
      black female/*/estimate: [0.70735168, 0.10018119, 0.19246714]
      black male/*/estimate: [0.62216401, 0.12055943, 0.25727656]

afterlife, without gender:
  source: Agresti 6.1.4
  spec:
    data: {file: afterlife.csv, frequency: count}
    response: {nominal: belief}
    models: {main: race}
    diagnostics: {fit: {by: [race, gender]}}
  figures:
    diagnostics/fit/deviance: {statistic: 8.0465039, df: 4}

afterlife, without race:
  source: Agresti 6.1.4
  spec:
    data: {file: afterlife.csv, frequency: count}
    response: {nominal: belief}
    models: {race: race, main: gender}
  figures:
    diagnostics/fit/deviance: {statistic: 2.8480977, df: 4}

diabetes, nominal:
  source: Chatterjee and Hadi 12.8.2
  spec:
    data: diabetes.csv
    response: {nominal: diagnosis, order: [overt, chemical, normal], baseline: normal}
    models: {main: sspg + insulin_response}
  figures:
    models/main:
      coefficients/*/estimate: [-7.1106835, 0.042594928, -0.013427309, -4.5484978, 0.019510528, 0.0032575993]
      coefficients/*/se: [1.6882293, 0.0079735282, 0.0046513304, 0.77147215, 0.0044519366, 0.0022923157]
      loglik: -72.028883
      overall/statistic: 152.14069
      overall/df: 4
    diagnostics/classification:
      {correct: 118, accuracy: 0.8137931, base_rate: 0.52413793, table/*/*: [[27, 3, 3], [1, 22, 13], [2, 5, 69]]}
    sample: {categories/normal: 76}

diabetes, nominal with weight:
  source: Chatterjee and Hadi 12.8.2
  spec:
    data: diabetes.csv
    response: {nominal: diagnosis, baseline: normal}
    models: {main: sspg + insulin_response + relative_weight}
  figures:
    models/main:
      loglik: -68.414644
      "coefficients/overt: relative_weight/wald_p": 0.12913536
      "coefficients/chemical: relative_weight/wald_p": 0.15570087
    diagnostics/classification: {correct: 120}

diabetes, ordinal:
  source: Chatterjee and Hadi 12.8.4, whose slopes have the other sign
  spec:
    data: diabetes.csv
    response: {ordinal: diagnosis, order: [overt, chemical, normal]}
    models: {main: sspg + insulin_response}
  figures:
    models/main:
      coefficients/*/estimate: [-6.7944045, -4.1893308, -0.028141992, 0.004058077]
      coefficients/*/se: [0.8569298, 0.66219718, 0.0035920289, 0.0017447044]
      coefficients/sspg/lower: -0.035799812
      coefficients/sspg/upper: -0.021641305
      loglik: -81.748984
      parameters: 4
    diagnostics/classification: {correct: 114, accuracy: 0.7862069, table/*/*: [[26, 5, 2], [3, 20, 13], [0, 8, 68]]}
    diagnostics/roc: {auc: 0.90345149}
    diagnostics/proportional_odds: {statistic: 16.22001, df: 2, p: 0.00030051738}

diabetes, ordinal with weight:
  source: Chatterjee and Hadi 12.8.4
  spec:
    data: diabetes.csv
    response: {ordinal: diagnosis, order: [overt, chemical, normal]}
    models: {main: sspg + insulin_response + relative_weight}
  figures:
    models/main: {loglik: -81.210935}
    diagnostics/classification: {correct: 114}
