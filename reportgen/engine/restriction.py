"""A fit under the hypothesis that some combinations of its coefficients are zero."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.engine.basis import NEGLIGIBLE, null_space
from reportgen.engine.blocks import Block, combine, view
from reportgen.engine.fit import Fit, fit_rows
from reportgen.engine.solver import Optimum, maximize


@dataclass(frozen=True)
class Statistics:
    """Chi-square statistics of one hypothesis. Wald's and the score are NaN if an estimate is infinite."""

    df: int
    likelihood_ratio: float
    wald: float
    score: float


def restrict(fit: Fit, constraints: Array) -> Statistics:
    """The three classical tests (Agresti 2007, section 1.4.1). `constraints` has one in each row."""
    df = len(constraints)
    if not df:
        return Statistics(0, 0.0, 0.0, 0.0)
    if not all(map(fit.is_finite, constraints)):
        return Statistics(
            df, max(0.0, 2 * (fit.loglik - refit(fit, constraints)[0].loglik)), math.nan, math.nan
        )

    working = fit.working(constraints)
    estimates = working @ fit.optimum.coefficients
    leverage = fit.optimum.covariance @ working.T
    multipliers = np.linalg.solve(working @ leverage, estimates)
    free, _ = null_space(working, fit.finite.likelihood.reach)
    # The quadratic approximation is a poor start far from the estimate, where zero is a safe one.
    guess = fit.optimum.coefficients - leverage @ multipliers
    wald = float(estimates @ multipliers)
    near = fit.finite.likelihood.at(guess, curvature=False).value > fit.loglik - wald - 1
    optimum = maximize(
        fit.finite.likelihood, guess if near else 0 * guess, free=free, borrowed=borrow(fit) if near else None
    )
    # Rounding can leave the larger model a hair below the smaller one.
    return Statistics(df, max(0.0, 2 * (fit.optimum.value - optimum.value)), wald, _score(optimum))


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


def refit(fit: Fit, constraints: Array) -> tuple[Fit, Array, Array]:
    """Fit afresh what the constraints leave free, which may separate fewer rows.

    Also returns the free directions and those across the constraints, as `null_space` does.
    """
    kept = np.eye(len(fit.aliased))[:, ~fit.aliased]
    free, across = null_space(constraints @ kept, fit.whole.reach @ kept)
    free, across = kept @ free, kept @ across
    rows = view(fit.rows, lambda block: Block(combine(block.columns, free), block.response))
    return (
        fit_rows(rows, fit.family, likely_separated=fit.open_directions.shape[1] > len(constraints)),
        free,
        across,
    )


def borrow(fit: Fit) -> Array | None:
    """The fit's curvature, for refits of data so large that computing their own is the main cost."""
    return fit.optimum.curvature if len(fit.rows) > 1 else None


def _score(optimum: Optimum) -> float:
    """g' H^-1 g at the restricted maximum, leaving out what a last step in the free directions would gain."""
    gradient, curvature = optimum.gradient, optimum.curvature
    scale = np.sqrt(np.diag(curvature))
    if math.isinf(optimum.inflation) or not scale.all():
        return math.nan
    whole = np.linalg.lstsq(curvature / scale / scale[:, None], gradient / scale, rcond=None)[0] / scale
    return max(0.0, float(gradient @ whole - gradient @ optimum.covariance @ gradient))
