# glm stops when the deviance settles, before the estimates quite do; so it is restarted until they have.
settled <- function(..., etastart = NULL) {
  for (again in 1:500) {
    fit <- glm.fit(..., etastart = etastart)
    if (isTRUE(all.equal(etastart, fit$linear.predictors, tolerance = 1e-11))) break
    etastart <- fit$linear.predictors
  }
  fit
}

# Under separation, and with other links, glm's steps can overshoot; so each is halved until it gains.
halving <- function(..., etastart = NULL, control = NULL) {
  step <- function(eta) suppressWarnings(glm.fit(..., etastart = eta, control = list(maxit = 1)))
  fit <- step(NULL)
  deviance_at <- function(eta) sum(fit$family$dev.resids(fit$y, fit$family$linkinv(eta), fit$prior.weights))
  eta <- fit$linear.predictors
  for (again in 1:200) {
    trial <- step(eta)
    before <- deviance_at(eta)
    if (trial$deviance <= before + 1e-10) fit <- trial
    change <- trial$linear.predictors - eta
    while (!isTRUE(deviance_at(eta + change) <= before + 1e-10)) change <- change / 2
    eta <- eta + change
    if (max(abs(change) * trial$weights) < 1e-11) break
  }
  fit
}

# Under the log and identity links, glm may need a start at which every probability is within 0 and 1.
within_bounds <- function(x, y, weights, offset, family, start = NULL, ...) {
  from <- function(b) suppressWarnings(settled(x, y, weights, b, offset = offset, family = family, ...))
  for (risk in c(NA, 0.5, 0.1, 0.001)) {
    even <- qr.coef(qr(x), rep(family$linkfun(risk), nrow(x)) - if (is.null(offset)) 0 else offset)
    fit <- tryCatch(from(if (!is.na(risk)) replace(even, is.na(even), 0)), error = function(error) NULL)
    if (isTRUE(fit$converged) && !fit$boundary && all(abs(fit$fitted.values - 0.5) < 0.5 - 1e-8)) return(fit)
  }
  stop("glm finds no maximum with every probability between 0 and 1")
}

# The columns of ns(x, df), recombined so that each coefficient is the height at one knot above the lowest.
spline_heights <- function(x, df, subjects = 1) {
  knots <- quantile(rep(x, subjects), seq_len(df) / df)
  basis <- splines::ns(x, knots = head(knots, -1))
  unname(basis %*% solve(predict(basis, knots)))
}

# Without the columns that earlier ones determine, which logistf and multinom would not notice.
independent_columns <- function(terms) {
  x <- model.matrix(terms)
  with(qr(x, tol = 1e-11), x[, pivot[seq_len(rank)], drop = FALSE])
}

firth_control <- logistf::logistf.control(maxit = 1000, maxstep = -1, lconv = 1e-10, gconv = 1e-8, xconv = 1e-10)

# Firth's: the log-likelihood plus half the log determinant of the information.
penalised_likelihood <- function(fit) {
  frame <- model.frame(fit)
  x <- model.matrix(terms(frame), frame)
  n <- if (is.null(model.weights(frame))) 1 else model.weights(frame)
  offset <- if (is.null(model.offset(frame))) 0 else model.offset(frame)
  function(b) {
    eta <- drop(x %*% b) + offset
    weighted <- x * sqrt(n * dlogis(eta))
    root <- qr(weighted, LAPACK = TRUE)
    loglik <- sum(n * plogis(ifelse(fit$y == 1, eta, -eta), log.p = TRUE))
    list(
      loglik = loglik, deviance = -2 * (loglik + sum(log(abs(diag(qr.R(root)))))),
      expected = crossprod(weighted),
      scores = x * (n * (fit$y - plogis(eta)) + rowSums(qr.Q(root)^2) * (0.5 - plogis(eta)))
    )
  }
}

inverse_information <- function(fit) solve(penalised_likelihood(fit)(coef(fit))$expected, tol = 0)

logLik.logistf <- function(fit) {
  stopifnot("logistf did not converge" = fit$iter[1] < firth_control$maxit)
  penalised_likelihood(fit)(coef(fit))$loglik
}

logLik.clogit <- function(fit) tail(fit$loglik, 1)

# multinom's search stops a few digits short, so Newton's method finishes it.
polished <- function(fit) {
  x <- model.matrix(fit)
  y <- outer(model.response(model.frame(fit)), fit$lev, "==")
  likelihood <- function(b) {
    eta <- cbind(0, x %*% matrix(b, ncol(x)))
    odds <- exp(eta - eta[cbind(seq_len(nrow(x)), max.col(eta, "first"))])
    p <- odds / rowSums(odds)
    by_category <- function(values) do.call(cbind, lapply(2:ncol(y), function(j) x * values[, j]))
    blocks <- diag(ncol(y) - 1) %x% matrix(1, ncol(x), ncol(x))
    weighted <- by_category(p * c(fit$weights))
    list(
      deviance = -2 * sum(fit$weights * log(rowSums(y * p))), fitted.values = rowSums(y * p),
      scores = by_category((y - p) * c(fit$weights)),
      information = crossprod(weighted, by_category(p^0)) * blocks - crossprod(weighted, by_category(p))
    )
  }
  b <- maximum(likelihood, c(t(coef(fit))))$par
  names(b) <- paste0(rep(fit$lev[-1], each = ncol(x)), ": ", colnames(x))
  structure(c(list(coefficients = b, likelihood = likelihood), likelihood(b)), class = "polished")
}

# The last bit of the diagonal keeps a separated fit's information from being exactly singular.
vcov.polished <- function(fit, ...) solve(fit$information * (1 + diag(2^-52, length(coef(fit)))), tol = 0)

logLik.polished <- function(fit) -fit$deviance / 2

# From clm's own functions.
cumulative_likelihood <- function(fit) {
  rho <- update(fit, doFit = FALSE)
  function(b) {
    deviance <- 2 * rho$clm.nll(rho, b)
    rho$clm.grad(rho)
    list(deviance = deviance, scores = rho$C2 * rho$wts / rho$fitted, information = rho$clm.hess(rho))
  }
}

curvature_of <- function(point) if (is.null(point$information)) point$expected else point$information

# Over all coefficients but the `held` ones, which stay as they start.
maximum <- function(likelihood, start, held = NULL) {
  free <- setdiff(seq_along(start), held)
  first <- likelihood(start)
  if (length(free) == 0) return(list(objective = first$deviance))
  # Along axes in which the curvature is even, since nlminb stalls on a column such as a calendar year.
  curvature <- curvature_of(first)[free, free, drop = FALSE]
  is_narrow <- isTRUE(min(diag(curvature)) > 0.01) && rcond(cov2cor(curvature)) < 1e-4
  axes <- tryCatch(if (is_narrow) solve(chol(curvature)), error = function(error) NULL)
  if (is.null(axes)) axes <- diag(length(free))
  moved <- function(z) replace(start, free, start[free] + axes %*% z)
  at <- function(z) likelihood(moved(z))
  found <- nlminb(
    numeric(length(free)), function(z) at(z)$deviance, function(z) -2 * colSums(at(z)$scores)[free] %*% axes,
    if (!is.null(first$information)) function(z) 2 * t(axes) %*% at(z)$information[free, free] %*% axes,
    control = list(rel.tol = 1e-14, sing.tol = 1e-20, iter.max = 500, eval.max = 1000)
  )
  list(objective = found$objective, par = moved(found$par))
}
