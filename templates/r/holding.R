# The deviance with some coefficients held at a value, and the others fitted again.
held_deviance <- function(fit, held = NULL, value = 0) UseMethod("held_deviance")

held_deviance.glm <- function(fit, held = NULL, value = 0) {
  x <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  offset <- value * rowSums(x[, held, drop = FALSE]) + if (is.null(fit$offset)) 0 else fit$offset
  x[, held] <- 0
  refit <- function() fit$method(x, fit$y, fit$prior.weights, offset = offset, family = family(fit))
  tryCatch(suppressWarnings(refit())$deviance, error = function(error) Inf)
}

held_deviance.clogit <- function(fit, held = NULL, value = 0) {
  if (is.null(held)) return(-2 * logLik(fit))
  x <- fit$x[, !is.na(coef(fit)), drop = FALSE]
  shift <- value * rowSums(x[, held, drop = FALSE]) + if (is.null(fit$offset)) 0 else fit$offset
  x[, held] <- 0
  # The other columns take up what they can of it, so that a large shift does not overflow.
  shift <- qr.resid(qr(cbind(1, x), tol = 1e-11), shift)
  refit <- fit$y ~ x + offset(shift) + strata(fit$strata)
  -2 * suppressWarnings(coxph(refit, ties = "exact", eps = 1e-11, iter.max = 100))$loglik[2]
}

# A penalised likelihood can have several peaks, of which logistf's own profile may miss the highest.
held_deviance.logistf <- function(fit, held = NULL, value = 0) {
  likelihood <- penalised_likelihood(fit)
  if (is.null(held)) return(likelihood(coef(fit))$deviance)
  starts <- lapply(c(0, 1, 3, 9), function(times) replace(times * coef(fit), held, value))
  climb <- function(start) suppressWarnings(maximum(likelihood, start, held)$objective)
  attempt <- function(start) tryCatch(climb(start), error = function(error) Inf)
  min(sapply(starts, attempt), attempt(nearer(fit, likelihood, starts[[1]], held)))
}

held_deviance.clm <- function(fit, held = NULL, value = 0) {
  likelihood <- cumulative_likelihood(fit)
  start <- replace(0 * estimates(fit), seq_along(fit$alpha), seq_along(fit$alpha))
  start[held] <- value
  # A threshold takes the others with it, which keeps them in order.
  if (any(held <= length(fit$alpha))) start[seq_along(fit$alpha)] <- seq_along(fit$alpha) - held + value
  maximum(likelihood, nearer(fit, likelihood, start, held), held)$objective
}

held_deviance.polished <- function(fit, held = NULL, value = 0) {
  start <- replace(0 * coef(fit), held, value)
  maximum(fit$likelihood, nearer(fit, fit$likelihood, start, held), held)$objective
}

# The better of a plain start and the one that the curvature at the estimates suggests.
nearer <- function(fit, likelihood, start, held) {
  b <- estimates(fit)
  information <- curvature_of(likelihood(b))
  free <- setdiff(seq_along(b), held)
  pull <- information[free, held, drop = FALSE] %*% (start - b)[held]
  guess <- replace(start, free, b[free] - qr.coef(qr(information[free, free], tol = 1e-20), pull))
  if (!anyNA(guess) && isTRUE(likelihood(guess)$deviance < likelihood(start)$deviance)) guess else start
}
