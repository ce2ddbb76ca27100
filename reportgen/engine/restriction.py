"""A fit under the hypothesis that some combinations of its coefficients are zero."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.engine.basis import NEGLIGIBLE, null_space
from reportgen.engine.blocks import Rows, combine
from reportgen.engine.climbing import fit_rows
from reportgen.engine.failures import InfeasibleError
from reportgen.engine.fit import Fit
from reportgen.engine.objective import likelihood_ratio
from reportgen.engine.solver import Optimum, highest, maximize
from reportgen.lazy import view
from reportgen.passes import each

SLIGHT_MOVE = 0.3  # Of any linear predictor.


@dataclass(frozen=True)
class Statistics:
    """Chi-square statistics of one hypothesis. No score at an infinity, a bound or under a penalty."""

    likelihood_ratio: float
    score: float


def restrict(fit: Fit, constraints: Array, scored: bool = False) -> Statistics:
    """Agresti (2007), section 1.4.1. `constraints` has one in each row.

    The score needs the true curvature, which in large data costs more than all the rest.
    """
    if not len(constraints):
        return Statistics(0.0, 0.0)
    try:
        if not all(map(fit.is_finite, constraints)):
            rows, _, _ = restricted_rows(fit, constraints)
            held = fit_rows(rows, fit.method, likely_separated=stays_separated(fit, constraints))
            return Statistics(likelihood_ratio(fit.loglik, held.loglik), math.nan)
        optimum = _restricted_maximum(fit, fit.working(constraints), scored)
    except InfeasibleError:  # The hypothesis makes some observed outcome impossible.
        return Statistics(math.inf, math.nan)
    score = _score(fit, optimum) if scored else math.nan
    return Statistics(likelihood_ratio(fit.optimum.value, optimum.value), score)


def _restricted_maximum(fit: Fit, working: Array, scored: bool) -> Optimum:
    likelihood = fit.finite.likelihood
    if fit.finite.basis.rotated:  # The constraints may then be all but parallel; these span the same.
        working = np.linalg.qr(working.T)[0].T
    estimates = working @ fit.optimum.coefficients
    leverage = fit.optimum.covariance @ working.T
    multipliers = np.linalg.solve(working @ leverage, estimates)
    free, _ = null_space(working, likelihood.reach)
    # The quadratic approximation is a poor start far from the estimate, where the origin is a safe one.
    guess = fit.optimum.coefficients - leverage @ multipliers
    wald = float(estimates @ multipliers)
    # A guess that moves no linear predictor far needs no pass to try it.
    move = likelihood.reach @ np.abs(guess - fit.optimum.coefficients)
    is_slight = move < SLIGHT_MOVE and not fit.family.is_bounded
    near = is_slight or likelihood.at(guess, curvature=False).value > fit.supremum - wald - 1
    if not near:
        guess = likelihood.origin - leverage @ np.linalg.solve(
            working @ leverage, working @ likelihood.origin
        )
    found = maximize(
        likelihood, guess, free=free, borrowed=borrow(fit) if near else None, exact_covariance=scored
    )
    return highest(likelihood, found, free)


def without(fit: Fit, columns: Indices) -> Array:
    """The constraints that remove columns. An aliased column that stays may stand in for some of them."""
    dropped = np.isin(np.arange(len(fit.aliased)), columns)
    constraints = np.eye(len(dropped))[dropped & ~fit.aliased]
    for dependency in fit.whole.basis.dependencies[:, ~dropped[fit.aliased]].T:
        overlap = constraints @ dependency
        overlap[np.abs(overlap) <= NEGLIGIBLE * (np.abs(constraints) @ np.abs(dependency))] = 0
        if overlap.any():
            constraints = null_space(overlap[None], np.ones(len(overlap)))[0].T @ constraints
    return constraints


def restricted_rows(fit: Fit, constraints: Array) -> tuple[Rows, Array, Array]:
    """The design of what the constraints leave free; then the two sets of directions of `null_space`."""
    kept = np.eye(len(fit.aliased))[:, ~fit.aliased]
    free, across = null_space(constraints @ kept, fit.whole.reach @ kept)
    free, across = kept @ free, kept @ across
    return view(lambda block: block.with_columns(combine(block.columns, free)), fit.rows), free, across


def stays_separated(fit: Fit, constraints: Array) -> bool:
    """Whether the constraints are too few to close all the open directions."""
    return bool(fit.open_directions.shape[1] > len(constraints))


def borrow(fit: Fit) -> Array | None:
    """The fit's curvature, for refits of data so large that computing their own is the main cost."""
    return fit.optimum.curvature if len(fit.rows) > 1 else None


def _score(fit: Fit, restricted: Optimum) -> float:
    """g' I^-1 g at the restricted maximum, with the expected information."""
    if fit.method.is_penalized:
        return math.nan
    likelihood, at = fit.finite.likelihood, restricted.coefficients
    gradient, information = restricted.gradient, restricted.curvature
    # What a last step in the free directions would gain is no evidence against the hypothesis.
    unfinished = float(gradient @ restricted.covariance @ gradient)
    if not fit.family.is_canonical:
        if fit.family.is_bounded and any(
            each(lambda block: fit.family.touches(block.linear(at)).any(), likelihood.rows)
        ):
            return math.nan
        gradient, information = likelihood.at(at, curvature=False).gradient, likelihood.information(at)
    scale = np.sqrt(np.diag(information))
    if math.isinf(restricted.inflation) or not scale.all():
        return math.nan
    whole = np.linalg.lstsq(information / scale / scale[:, None], gradient / scale, rcond=None)[0] / scale
    return max(0.0, float(gradient @ whole) - unfinished)
