"""A study as an R script, so that a referee can verify it with another tool."""
