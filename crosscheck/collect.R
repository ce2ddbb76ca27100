# Runs an exported script, and saves what it computed as JSON: Rscript collect.R SCRIPT JSON
local({
  paths <- commandArgs(trailingOnly = TRUE)
  source(paths[1])
  made <- function(name) get0(name, globalenv(), inherits = FALSE, ifnotfound = list())
  by_row <- function(table) {
    lapply(seq_len(NROW(table)), function(row) as.list(setNames(table[row, ], colnames(table))))
  }

  # The tables of anova and drop1 begin with a row that is no test.
  test_rows <- function(table) {
    if (!inherits(table, "anova")) return(if (is.character(table)) list() else by_row(rbind(table)))
    column <- function(...) table[[intersect(c(...), names(table))[1]]][-1]
    statistic <- column("F", "F value", "LRT", "Deviance")
    by_row(cbind(statistic, df = column("Df"), p = column("Pr(>F)", "Pr(>Chi)")))
  }

  # Only a binomial glm of events and trials has a log-likelihood that is not summed over subjects.
  is_grouped <- function(fit) inherits(fit, "glm") && is.matrix(model.response(model.frame(fit)))
  models <- made("models")
  jsonlite::write_json(
    list(
      models = if (length(models)) setNames(by_row(made("fits")), names(models)) else list(),
      grouped = lapply(models, is_grouped),
      coefficients = lapply(made("coefficients"), by_row),
      tests = lapply(made("tests"), test_rows),
      comparisons = lapply(made("comparisons"), test_rows),
      sensitivity = lapply(made("sensitivity"), by_row),
      predictions = lapply(made("predictions"), as.list),
      exact = lapply(made("exact"), function(test) list(p = test$p.value)),
      plans = lapply(made("plans"), as.list)
    ),
    paths[2],
    auto_unbox = TRUE, digits = I(17), na = "null"
  )
})
