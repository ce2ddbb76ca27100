# The peers of building.py. Arguments: the task, and a CSV file whose outcome is y.
# Prints the seconds taken, then the answer.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
formula <- reformulate(setdiff(names(data), "y"), "y")
if (arguments[1] == "validate") suppressMessages(library(rms))

tasks <- list(
  confint = function() c(t(suppressMessages(confint(glm(formula, binomial, data))))),
  step = function() labels(terms(step(glm(formula, binomial, data), direction = "backward", trace = 0))),
  validate = function() {
    found <- validate(lrm(formula, data, x = TRUE, y = TRUE), B = 500)[, "index.corrected"]
    c((found["Dxy"] + 1) / 2, found["Slope"])
  }
)
set.seed(1)
seconds <- system.time(answer <- tasks[[arguments[1]]]())[["elapsed"]]
cat(seconds, format(answer, digits = 10), "\n")
