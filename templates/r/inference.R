print_as <- function(heading, x) {
  cat("\n==", heading, "==\n\n")
  print(x)
}

estimates <- function(fit) coef(fit)[!is.na(coef(fit))]

overview <- function(fit) {
  loglik <- c(logLik(fit))
  deviance <- if (inherits(fit, "lm")) deviance(fit) else NA
  costs <- c(AIC = 2, BIC = log(subjects)) * (length(estimates(fit)) + (class(fit)[1] == "lm"))
  c(parameters = length(estimates(fit)), deviance = deviance, loglik = loglik, costs - 2 * loglik)
}

estimate_table <- function(fit, v = vcov(fit, complete = FALSE)) {
  cbind(estimate = estimates(fit), se = sqrt(diag(v)))
}

# With an infinite df, t is normal and F is chi-square over its df.
wald_table <- function(fit, v = vcov(fit, complete = FALSE), df = Inf) {
  b <- estimates(fit)
  se <- sqrt(diag(v))
  margin <- qt((1 + level) / 2, df) * se
  cbind(estimate = b, se, lower = b - margin, upper = b + margin, p = 2 * pt(-abs(b / se), df))
}

# Profile limits, solved for where confint interpolates, with likelihood-ratio p-values.
glm_table <- function(fit) {
  table <- estimate_table(fit)
  x <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  offset <- if (is.null(fit$offset)) 0 else fit$offset
  cbind(table, t(sapply(seq_len(ncol(x)), function(j) {
    refit <- function(...) settled(x[, -j, drop = FALSE], fit$y, fit$prior.weights, family = family(fit), ...)
    rise <- function(b) refit(offset = offset + b * x[, j])$deviance - deviance(fit)
    limit <- function(se) {
      excess <- function(z) rise(table[j, 1] + z * se) - qchisq(level, 1)
      found <- uniroot(excess, c(0, 2), extendInt = "upX", tol = 1e-10)
      if (abs(found$f.root) < 1e-4) table[j, 1] + found$root * se else NA
    }
    c(lower = limit(-table[j, 2]), upper = limit(table[j, 2]), p = pchisq(rise(0), 1, lower.tail = FALSE))
  })))
}

# Profile limits, solved for and not interpolated, with likelihood-ratio p-values.
profile_table <- function(fit, v = vcov(fit, complete = FALSE), scale = 1, df = Inf, infinite = NULL) {
  table <- cbind(estimate_table(fit, v), lower = NA, upper = NA, p = NA)
  for (row in seq_len(nrow(table))) {
    limit <- function(side) profile_limit(fit, row, table[row, 1], side * table[row, 2], scale, df)
    if (!row %in% infinite) table[row, c("lower", "upper")] <- c(limit(-1), limit(1))
    table[row, "p"] <- ratio_test(fit, row, scale, df)[["p"]]
  }
  table
}

# NA where R cannot refit the model that far out.
profile_limit <- function(fit, row, start, step, scale = 1, df = Inf) {
  cutoff <- held_deviance(fit) + scale * qt((1 + level) / 2, df)^2
  excess <- function(steps) min(held_deviance(fit, row, start + steps * step) - cutoff, 1e6)
  found <- try(uniroot(excess, c(0, 2), extendInt = "upX", tol = 1e-10, maxiter = 100), silent = TRUE)
  if (is.list(found) && abs(found$f.root) < 1e-4) start + found$root * step else NA
}

# An infinite estimate has one finite limit, which is sought from zero.
finite_limit <- function(fit, row, ...) profile_limit(fit, row, 0, -estimates(fit)[[row]] / 1000, ...)

test_row <- function(chi_square, k, df) {
  # A clearly negative statistic means that some fit stopped short.
  f <- if (is.finite(chi_square) && chi_square > -1e-6) max(chi_square, 0) / k else NA
  c(statistic = if (is.finite(df)) f else f * k, df = k, p = pf(f, k, df, lower.tail = FALSE))
}

ratio_test <- function(fit, rows, scale = 1, df = Inf) {
  test_row((held_deviance(fit, rows) - held_deviance(fit)) / scale, length(rows), df)
}

nested_test <- function(larger, smaller, scale = 1, df = Inf) {
  k <- length(estimates(larger)) - length(estimates(smaller))
  test_row((held_deviance(smaller) - held_deviance(larger)) / scale, k, df)
}

# That some coefficients are zero or, given a matrix, that its combinations of them are.
wald_test <- function(fit, rows, v = vcov(fit, complete = FALSE), df = Inf) {
  if (!is.matrix(rows)) rows <- diag(nrow(v))[rows, , drop = FALSE]
  b <- rows %*% estimates(fit)
  chi_square <- tryCatch(sum(b * solve(rows %*% v %*% t(rows), b, tol = 0)), error = function(error) NA)
  test_row(chi_square, nrow(rows), df)
}

# The combinations of a model's coefficients that are zero in a smaller one.
beyond <- function(larger, smaller) {
  columns <- function(fit) model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  t(MASS::Null(qr.solve(columns(larger), columns(smaller))))
}

# HC0 over subjects; over G clusters, that times G / (G - 1).
sandwich_of <- function(v, scores, clusters = NULL) {
  if (is.null(clusters)) return(crossprod(scores %*% v))
  totals <- rowsum(scores, clusters)
  crossprod(totals %*% v) * nrow(totals) / (nrow(totals) - 1)
}

# With one event in a set, Breslow's likelihood is the exact one, and has residuals.
set_scores <- function(fit) {
  x <- fit$x[, !is.na(coef(fit)), drop = FALSE]
  shift <- if (is.null(fit$offset)) 0 * x[, 1] else fit$offset
  model <- fit$y ~ x + offset(shift) + strata(fit$strata)
  as.matrix(residuals(coxph(model, ties = "breslow", init = estimates(fit), iter.max = 0), "score"))
}

# Pearson's statistic for the rows as entered, from the fitted probability of each outcome that occurs.
pearson <- function(probability) {
  cell <- paste(long$entry, long$outcome)
  observed <- ave(long$subjects, cell, FUN = sum)
  expected <- rowSums(counts)[long$entry] * probability
  sum((observed^2 / expected)[!duplicated(cell)]) - subjects
}

# Wald's limits on the scale of the link.
prediction <- function(fit, at, v = vcov(fit), df = Inf) {
  x <- model.matrix(delete.response(terms(fit)), at, xlev = fit$xlevels)
  margin <- qt((1 + level) / 2, df) * sqrt(drop(x %*% v %*% t(x)))
  limits <- family(fit)$linkinv(predict(fit, at) + c(0, -margin, margin))
  setNames(limits, c("estimate", "lower", "upper"))
}

# mantelhaen.test needs two tables or more, each of two subjects or more; smaller ones carry no information.
stratified_test <- function(tables, ...) {
  tables <- tables[, , apply(tables, 3, sum) > 1, drop = FALSE]
  if (dim(tables)[3] == 1) fisher.test(tables[, , 1], ...) else mantelhaen.test(tables, exact = TRUE, ...)
}
