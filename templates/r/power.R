# Each formula makes the normal quantile of the power a straight line in the root of n.
plan <- function(line, alpha, sided, power = NULL, n = NULL) {
  z <- qnorm(alpha / sided, lower.tail = FALSE)
  if (is.null(n)) n <- max(ceiling((max(z + qnorm(power) / line$stretch, 0) / line$signal)^2), 2)
  c(n = n, power = pnorm((line$signal * sqrt(n) - z) * line$stretch))
}

# For each group, with an unpooled variance (Agresti 2007, section 5.5.1); power.prop.test pools it.
two_proportions <- function(p1, p2) {
  list(signal = abs(p1 - p2) / sqrt(p1 * (1 - p1) + p2 * (1 - p2)), stretch = 1)
}

# Hsieh's formula (Agresti 2007, sections 5.5.2 and 5.5.3), for the rarer outcome.
hsieh <- function(baseline, odds_ratio, r) {
  p <- min(baseline, 1 - baseline)
  lambda <- log(odds_ratio)
  delta <- (1 + (1 + lambda^2) * exp(5 * lambda^2 / 4)) / (1 + exp(-lambda^2 / 4))
  list(signal = sqrt(p * lambda^2 * (1 - r^2) / (1 + 2 * p * delta)), stretch = exp(lambda^2 / 4))
}
