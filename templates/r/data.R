na_if <- function(x, codes) replace(x, x %in% codes, NA)

respelled <- function(x, from, to) ifelse(x %in% from, to[match(x, from)], x)

as_number <- function(x) suppressWarnings(as.numeric(as.character(x)))

as_text <- function(x) ifelse(is.na(x), NA, sprintf("%.15g", x + 0))

# Single precision holds 0.1 as 0.100000001, which x <= 0.1 would leave out.
as_typed <- function(x) ifelse(abs(signif(x, 7) - x) <= 2^(floor(log2(abs(x))) - 24), signif(x, 7), x)

# Days since 1970, by the first format that fits.
as_days <- function(x, formats = c("%Y-%m-%d %H:%M:%OS", "%Y-%m-%d %H:%M", "%Y-%m-%d")) {
  seconds <- rep(NA, length(x))
  for (layout in formats) seconds <- ifelse(is.na(seconds), as.numeric(strptime(x, layout, "UTC")), seconds)
  seconds / 86400
}

year <- function(days) as.POSIXlt(.Date(floor(days)))$year + 1900

month <- function(days) as.POSIXlt(.Date(floor(days)))$mon + 1

# As %in%, but a missing value stays missing.
among <- function(x, values) ifelse(is.na(x), NA, x %in% values)

# As ^, but a missing value stays missing even in NA^0 and 1^NA.
power <- function(x, y) x^y + 0 * x * y

# A sheet's column may mix numbers, dates and text.
cell_texts <- function(column, decimal = ".") {
  text <- function(cell) if (is.numeric(cell)) chartr(".", decimal, as_text(cell)) else as.character(cell)
  sapply(column, text)
}
