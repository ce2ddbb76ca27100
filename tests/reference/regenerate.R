# Writes from_r.json, which the tests compare with. Run it in this folder: Rscript regenerate.R
# Needs the packages jsonlite and pROC.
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
jsonlite::write_json(
  list(columns = columns, fits = fits), "from_r.json",
  auto_unbox = TRUE, digits = 10, pretty = TRUE, na = "null"
)
