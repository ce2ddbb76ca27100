title: Sample sizes for a trial and for a study of cholesterol
data: {subjects: patients}

power:
  trial: {method: two-proportions, p1: 0.2, p2: 0.3, power: 0.9}
  # Heart disease in 8% at the mean cholesterol, and in 12% one standard deviation above it.
  cholesterol: {method: logistic, baseline: 0.08, odds_ratio: 1.5681818, sided: 1, power: 0.9}
  cholesterol with adjustment: {method: logistic, baseline: 0.08, odds_ratio: 1.5681818, r: 0.4, sided: 1, power: 0.9}
  smaller trial: {method: two-proportions, p1: 0.2, p2: 0.3, n: 300}
