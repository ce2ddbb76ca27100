# What R's users would run. Arguments: the task, a CSV file whose outcome is y, and the repeats.
# Prints the least seconds taken, then the answer.
arguments <- commandArgs(trailingOnly = TRUE)
data <- data.table::fread(arguments[2], stringsAsFactors = TRUE, data.table = FALSE)
formula <- reformulate(setdiff(names(data), c("y", "set")), "y")
package <- c(
  validate = "rms", logistf = "logistf", clogit = "survival",
  multinom = "nnet", lrm = "rms", clm = "ordinal", fepois = "fixest"
)[arguments[1]]
if (startsWith(arguments[1], "fastglm")) package <- "fastglm"
if (!is.na(package)) suppressMessages(library(package, character.only = TRUE))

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
    fit <- multinom(formula, data, Hess = TRUE, trace = FALSE, maxit = 1000, reltol = 1e-12)
    c(t(coef(fit)), sqrt(diag(solve(fit$Hessian))))
  },
  lrm = function() {
    fit <- lrm(formula, data)
    c(coef(fit) * ifelse(startsWith(names(coef(fit)), "y"), -1, 1), sqrt(diag(vcov(fit, intercepts = "all"))))
  },
  clm = function() c(coef(summary(clm(update(formula, ordered(y) ~ .), data = data)))[, 1:2]),
  fepois = function() c(coeftable(fepois(formula, data, vcov = "iid", nthreads = parallel::detectCores()))[, 1:2], recursive = TRUE)
)
quickly <- function(family) {
  function() {
    x <- model.matrix(formula, data)
    # Under the log and identity links, the usual start may be out of bounds.
    start <- if (family$family == "binomial") c(family$linkfun(mean(data$y)), numeric(ncol(x) - 1))
    with(fastglm::fastglm(x, data$y, family, start = start, method = 2), c(coefficients, se))
  }
}
for (link in c("logit", "probit", "cloglog", "log", "identity")) tasks[[paste0("fastglm_", link)]] <- local({
  family <- binomial(make.link(link))
  quickly(family)
})
tasks$fastglm_poisson <- quickly(poisson())
tasks$fastglm_linear <- quickly(gaussian())

set.seed(1)
seconds <- Inf
for (run in seq_len(as.integer(arguments[3]))) {
  start <- Sys.time()
  answer <- tasks[[arguments[1]]]()
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(seconds, format(answer, digits = 10), "\n")
