# What R's users would run. Arguments: the task, perhaps with a family after a space; then CSV files, whose
# columns together are the data, with the outcome y.
# Prints three lines: an empty one when it is ready, the answer, and the least seconds taken.
arguments <- commandArgs(trailingOnly = TRUE)
task <- strsplit(arguments[1], " ")[[1]]
read <- function(file) data.table::fread(file, stringsAsFactors = TRUE, data.table = FALSE, nThread = parallel::detectCores())
data <- do.call(cbind, lapply(arguments[-1], read))
predictors <- setdiff(names(data), c("y", "set"))
formula <- reformulate(predictors, "y")
package <- c(
  validate = "rms", logistf = "logistf", clogit = "survival",
  multinom = "nnet", lrm = "rms", clm = "ordinal", fastglm = "fastglm", fixest = "fixest"
)[task[1]]
if (!is.na(package)) suppressMessages(library(package, character.only = TRUE))
family <- if (length(task) > 1) switch(task[2], poisson = poisson(), linear = gaussian(), binomial(make.link(task[2])))
# Under the log and identity links, the usual start may be out of bounds.
null <- if (length(task) > 1) family$linkfun(mean(data$y))

design <- function() {
  if (is.null(data$g0)) cbind("(Intercept)" = 1, as.matrix(data[predictors])) else model.matrix(formula, data)
}

tasks <- list(
  confint = function() c(t(suppressMessages(confint(glm(formula, binomial, data))))),
  step = function() labels(terms(step(glm(formula, binomial, data), direction = "backward", trace = 0))),
  validate = function() {
    found <- validate(lrm(formula, data, x = TRUE, y = TRUE), B = 500)[, "index.corrected"]
    c((found["Dxy"] + 1) / 2, found["Slope"])
  },
  logistf = function() with(logistf(formula, data), c(rbind(ci.lower, ci.upper))),
  clogit = function() c(t(coef(summary(clogit(update(formula, . ~ . + strata(set)), data)))[, c(1, 3)])),
  # These give the estimates, then their standard errors.
  multinom = function() {
    fit <- multinom(formula, data, Hess = TRUE, trace = FALSE, maxit = 1000, reltol = 1e-10)
    c(t(coef(fit)), sqrt(diag(solve(fit$Hessian))))
  },
  lrm = function() {
    fit <- lrm.fit(design()[, -1], data$y, compstats = FALSE)
    signs <- ifelse(seq_along(coef(fit)) <= fit$non.slopes, -1, 1)
    c(signs * coef(fit), sqrt(Matrix::diag(infoMxop(fit$info.matrix, invert = TRUE))))
  },
  clm = function() with(clm.fit(factor(data$y), design()), c(coefficients, sqrt(diag(solve(Hessian))))),
  fastglm = function() {
    x <- design()
    fit <- fastglmPure(x, data$y, family, start = c(null, numeric(ncol(x) - 1)), method = 2)
    with(fit, c(coefficients, se * if (task[2] == "linear") sqrt(deviance / df.residual) else 1))
  },
  # It absorbs the factor, so has the slopes alone.
  fixest = function() {
    fitter <- if (task[2] == "linear") feols else function(...) feglm(..., family = family, etastart = rep(null, nrow(data)))
    slopes <- reformulate(setdiff(predictors, "g0"), "y")
    fit <- fitter(slopes, data, fixef = "g0", vcov = "iid", nthreads = parallel::detectCores(), notes = FALSE)
    c(coef(fit), se(fit))
  }
)

say <- function(values) {
  cat(format(values, digits = 10), "\n")
  flush(stdout())
}
set.seed(1)
say("")
times <- c()
while (sum(times) < 3 && (length(times) < 3 || sum(times[-1]) < 0.2)) { # As `best` does in harness.py.
  start <- Sys.time()
  answer <- tasks[[task[1]]]()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  if (length(times) == 1) say(answer)
}
say(min(times))
