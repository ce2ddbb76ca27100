# A study of five models, as most would write it or as an expert would. Arguments: which, and a CSV file.
# Prints the coefficient of x1, its limits, and the area under the ROC curve.
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- c(4, 8, 12, 16, 20)

usual <- function(file) {
  data <- read.csv(file, stringsAsFactors = TRUE)
  models <- lapply(sizes, function(size) glm(reformulate(names(data)[1:size], "y"), binomial, data))
  fit <- models[[5]]
  do.call(anova, c(models, test = "LRT"))
  drop1(fit, test = "LRT")
  limits <- suppressMessages(confint(fit))
  c(coef(fit)[["x1"]], limits["x1", ], pROC::ci.auc(data$y, fitted(fit), quiet = TRUE)[2])
}

expert <- function(file) {
  data <- data.table::fread(file, stringsAsFactors = TRUE, nThread = parallel::detectCores())
  x <- model.matrix(y ~ ., data)
  for (size in sizes) {
    fit <- fastglm::fastglm(x[, attr(x, "assign") <= size], data$y, binomial(), method = 2)
  }
  limits <- fit$coefficients[["x1"]] + qnorm(c(0.025, 0.975)) * fit$se[colnames(x) == "x1"]
  c(fit$coefficients[["x1"]], limits, pROC::ci.auc(data$y, fit$fitted.values, quiet = TRUE)[2])
}

cat(format(match.fun(arguments[1])(arguments[2]), digits = 10), "\n")
