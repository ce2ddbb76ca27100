# What R's users would run. Arguments: the task, and a CSV file whose outcome is y.
# Prints the seconds taken, then the answer.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
formula <- reformulate(setdiff(names(data), c("y", "set")), "y")
package <- c(validate = "rms", logistf = "logistf", clogit = "survival")[arguments[1]]
if (!is.na(package)) suppressMessages(library(package, character.only = TRUE))

tasks <- list(
  confint = function() c(t(suppressMessages(confint(glm(formula, binomial, data))))),
  step = function() labels(terms(step(glm(formula, binomial, data), direction = "backward", trace = 0))),
  validate = function() {
    found <- validate(lrm(formula, data, x = TRUE, y = TRUE), B = 500)[, "index.corrected"]
    c((found["Dxy"] + 1) / 2, found["Slope"])
  },
  logistf = function() with(logistf(formula, data), c(rbind(ci.lower, ci.upper))),
  clogit = function() c(t(coef(summary(clogit(update(formula, . ~ . + strata(set)), data)))[, c(1, 3)]))
)
set.seed(1)
seconds <- system.time(answer <- tasks[[arguments[1]]]())[["elapsed"]]
cat(seconds, format(answer, digits = 10), "\n")
