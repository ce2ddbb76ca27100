# Writes from_r.json, which the tests compare with. Run it in this folder: Rscript regenerate.R
# Needs the packages car, jsonlite, lmtest, logistf, marginaleffects, MASS, pROC, rms, sandwich and survival.
crabs <- read.csv("../../analyses/data/crabs.csv")
crabs <- transform(crabs, y = satellites > 0, a = factor(color), b = factor(spine), x = width, z = weight)
tight <- glm.control(epsilon = 1e-14, maxit = 100)
bracketed <- function(names) gsub("\\b([ab])([0-9])", "\\1[\\2]", names)

codings <- c(
  "a * x", "a:x", "a:b", "a + a:b", "0 + a + b", "x + a + b - 1", "0 + x:a + b", "a:x + a:b", "b:a + a",
  "a * b * x", "(a + b + x)^2 - b:a", "(x + a):(z + b)", "x:z + a:x + z", "(a + b + x + z)^3", "-1 + a * b"
)
columns <- lapply(setNames(nm = codings), function(terms) {
  bracketed(colnames(model.matrix(as.formula(paste("~", terms)), crabs)))
})

# From its definition: drop1's own version centres the scores, which is wrong with no intercept.
score <- function(term, fit) {
  x <- model.matrix(fit)
  p <- glm.fit(x[, attr(x, "assign") != term, drop = FALSE], fit$y, family = binomial(), control = tight)$fitted.values
  u <- crossprod(x, fit$y - p)
  drop(crossprod(u, solve(crossprod(x, x * p * (1 - p)), u)))
}

models <- c("a + x", "x * z + b", "0 + b + log(z)", "x + I(x^2) + a:z", "x + z + I(x + z) + b")
fits <- lapply(setNames(nm = models), function(terms) {
  # R ties its tolerance for aliasing to that for convergence, so the aliased model keeps the default.
  control <- if (grepl("x + z)", terms, fixed = TRUE)) glm.control(epsilon = 1e-10) else tight
  fit <- glm(as.formula(paste("y ~", terms)), binomial, crabs, control = control)
  # Once more from the estimates, because R's standard errors use the weights of the step before.
  fit <- update(fit, etastart = predict(fit))
  dropped <- drop1(fit, test = "LRT")[-1, ]
  scores <- if (!anyNA(coef(fit))) sapply(match(rownames(dropped), labels(terms(fit))), score, fit)
  roc <- pROC::ci.auc(crabs$y, round(predict(fit), 9), direction = "<", levels = c(FALSE, TRUE))
  list(
    estimate = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))), deviance = deviance(fit),
    df = I(dropped$Df), ratio = I(dropped$LRT), score = as.list(scores), roc = as.numeric(roc)
  )
})

# Artificial rows of events and trials: overdispersed, and with risks that every link can fit inside 0 and 1.
set.seed(1)
plots <- data.frame(
  a = factor(rep(1:3, 12)), x = round(runif(36, 1, 9), 1), z = round(rnorm(36), 1),
  shift = round(runif(36, 0, 0.1), 2), site = sample(9, 36, TRUE), n = sample(25:50, 36, TRUE)
)
plots$k <- with(plots, rbinom(36, n, plogis(-1.6 + 0.15 * x + 0.3 * (a == 2) + 0.1 * z + rnorm(36, 0, 0.45))))
subjects <- plots[rep(1:36, plots$n), ]
subjects$y <- sequence(plots$n) <= subjects$k
points <- data.frame(a = factor(c(1, 3), 1:3), x = c(2, 8.5), z = c(0.5, -1), shift = c(0, 0.2))

# R stops when the deviance settles, which under the other links is well before the estimates do.
settled <- function(formula, family, data) {
  fit <- glm(formula, family, data, control = tight)
  for (again in 1:10) fit <- glm(formula, family, data, start = coef(fit), control = tight)
  fit
}
grouped <- function(terms, family = binomial()) settled(as.formula(paste("cbind(k, n - k) ~", terms)), family, plots)
limits <- function(estimate, se, t = qnorm(0.975)) unname(cbind(estimate, estimate - t * se, estimate + t * se))
predicted <- function(fit, at = points, ...) {
  link <- predict(fit, at, se.fit = TRUE)
  matrix(family(fit)$linkinv(limits(link$fit, link$se.fit, ...)), ncol = 3)
}
# By root finding, since confint interpolates; but checked against it. Its cutoff is always the normal's.
profiled <- function(fit, t = qnorm(0.975)) {
  x <- model.matrix(fit)
  found <- t(sapply(seq_len(ncol(x)), function(j) {
    excess <- function(value) {
      held <- glm.fit(
        x[, -j], fit$y, fit$prior.weights,
        mustart = fitted(fit), offset = value * x[, j] + fit$offset %||% 0, family = family(fit), control = tight
      )
      held$deviance - deviance(fit) - t^2 * summary(fit)$dispersion
    }
    sapply(c(-1, 1), function(side) uniroot(excess, coef(fit)[j] + c(0, side * 2.5 * sqrt(vcov(fit)[j, j])), tol = 1e-13)$root)
  }))
  stopifnot(abs(found - suppressMessages(confint(fit, level = 2 * pnorm(t) - 1))) < 1e-3)
  found
}
influences <- function(fit) {
  unname(cbind(hatvalues(fit), rstandard(fit, type = "pearson"), rstandard(fit), cooks.distance(fit) * fit$rank))
}
each <- function(names, compute) lapply(setNames(nm = names), compute)

links <- each(c("logit", "probit", "cloglog", "log", "identity"), function(link) {
  fit <- grouped("a + x + z + offset(shift)", binomial(link))
  line <- MASS::dose.p(grouped("x", binomial(link)))
  list(
    coefficients = unname(cbind(coef(summary(fit))[, 1:2], profiled(fit))), deviance = deviance(fit),
    ratio = drop1(fit, test = "LRT")$LRT[-1], predictions = predicted(fit), influence = influences(fit),
    gvif = unname(car::vif(fit)), median = drop(limits(c(line), c(attr(line, "SE"))))
  )
})

# On single subjects, whose quantiles place the knots.
splines <- each(c("ns(x, 2)", "ns(x, 4) + a", "ns(x, 3) * a + ns(z, 2)"), function(terms) {
  ns <- splines::ns
  fit <- settled(as.formula(paste("y ~", terms)), binomial(), subjects)
  beyond <- data.frame(a = factor(2, 1:3), x = 12, z = 0, shift = 0)
  list(loglik = c(logLik(fit)), deviance = deviance(fit), predictions = predicted(fit, rbind(points, beyond)))
})
names(splines) <- gsub("ns(", "spline(", names(splines), fixed = TRUE)

sandwiches <- each(c("logit", "probit", "log"), function(link) {
  fit <- settled(y ~ a + x + z, binomial(link), subjects)
  each(c("robust", "cluster"), function(errors) {
    clustered <- errors == "cluster"
    v <- if (clustered) sandwich::vcovCL(fit, subjects$site, type = "HC0", cadjust = TRUE) else sandwich::vcovHC(fit, "HC0")
    df <- if (clustered) length(unique(plots$site)) - 1 else Inf
    table <- lmtest::coeftest(fit, v, df)
    joint <- car::linearHypothesis(fit, c("a2", "a3"), vcov. = v, test = if (clustered) "F" else "Chisq", error.df = df)
    list(
      coefficients = unname(cbind(table[, c(2, 4)], lmtest::coefci(fit, vcov. = v, df = df))),
      joint = unname(tail(unlist(joint[2, ]), 2))
    )
  })
})

quasi <- local({
  fit <- grouped("a + x + z", quasibinomial())
  t <- qt(0.975, df.residual(fit))
  # drop1's F estimates the dispersion from the deviance. Its scaled deviance, and anova's F, use Pearson's.
  tests <- t(sapply(c("x + z", "a + z", "a + x"), function(rest) {
    unlist(anova(grouped(rest, quasibinomial()), fit, test = "F")[2, c("F", "Df", "Pr(>F)")])
  }))
  stopifnot(abs(tests[, 1] * tests[, 2] - drop1(fit, test = "LRT")$`scaled dev.`[-1]) < 1e-6)
  list(
    dispersion = summary(fit)$dispersion, tests = unname(tests), predictions = predicted(fit, t = t),
    coefficients = unname(cbind(coef(summary(fit))[, c(2, 4)], profiled(fit, t))), influence = influences(fit)
  )
})

steps <- each(c("backward", "forward", "both"), function(direction) {
  each(c("aic", "bic"), function(by) {
    full <- y ~ (a + x + z)^2 + b
    start <- glm(if (direction == "forward") y ~ 1 else full, binomial, crabs, control = tight)
    path <- step(start, full, direction = direction, k = if (by == "aic") 2 else log(nrow(crabs)), trace = 0)$anova
    list(moves = I(as.character(path$Step[-1])), criterion = path$AIC)
  })
})

margins <- each(c("logit", "cloglog"), function(link) {
  fit <- settled(y ~ a * z + x + I(x^2), binomial(link), subjects)
  table <- function(found) unname(as.matrix(as.data.frame(found)[c("estimate", "conf.low", "conf.high")]))
  compared <- function(variables, how) {
    table(marginaleffects::avg_comparisons(fit, variables = variables, comparison = how, numderiv = "richardson"))
  }
  quartiles <- list(x = unname(quantile(subjects$x, c(0.25, 0.75))))
  list(
    slopes = table(marginaleffects::avg_slopes(fit, variables = c("x", "z"), eps = 1e-3, numderiv = "richardson")),
    difference = rbind(compared("a", "differenceavg"), compared(quartiles, "differenceavg")),
    ratio = exp(rbind(compared("a", "lnratioavg"), compared(quartiles, "lnratioavg")))
  )
})

validation <- local({
  found <- rms::validate(rms::lrm(y ~ a + b + x + z, crabs, x = TRUE, y = TRUE), B = 4000)
  list(resamples = found["Dxy", "n"], auc = found["Dxy", "optimism"] / 2, calibration_slope = found["Slope", "optimism"])
})

library(survival)
women <- read.csv("../../analyses/data/infertility.csv")
exactly <- coxph.control(eps = 1e-13, toler.chol = 1e-14)
conditional <- local({
  described <- function(fit) {
    list(coefficients = unname(cbind(coef(fit), sqrt(diag(vcov(fit))))), loglik = fit$loglik[2], score = unname(fit$score))
  }
  # With one case to a set, Breslow's likelihood is the exact one, and has residuals.
  robust <- clogit(case ~ spontaneous + induced + strata(set), women, method = "breslow", cluster = set, control = exactly)
  list(
    triples = described(clogit(case ~ spontaneous + induced + strata(set), women, control = exactly)),
    large = described(clogit(y ~ a + x + z + offset(shift) + strata(site), subjects, control = exactly)),
    robust = unname(sqrt(diag(vcov(robust))))
  )
})

firth <- local({
  fit <- logistf::logistf(
    y ~ a + x, crabs, control = logistf::logistf.control(xconv = 1e-10, maxit = 200),
    plcontrol = logistf::logistpl.control(xconv = 1e-10, lconv = 1e-10, maxit = 500)
  )
  unname(cbind(coef(fit), fit$ci.lower, fit$ci.upper, fit$prob))
})

cities <- local({
  rows <- read.csv("../../analyses/data/china_smoking.csv")
  found <- mantelhaen.test(xtabs(cbind(no_cancer, cancer) ~ smoking + city, rows) |> aperm(c(1, 3, 2)), correct = FALSE)
  c(unname(found$estimate), found$conf.int)
})

jsonlite::write_json(
  list(
    columns = columns, fits = fits, plots = as.list(plots), links = links, splines = splines, sandwiches = sandwiches,
    quasi = quasi, steps = steps, margins = margins, validation = validation,
    conditional = conditional, firth = firth, cities = cities
  ), "from_r.json",
  auto_unbox = TRUE, digits = 10, pretty = TRUE, na = "null"
)
