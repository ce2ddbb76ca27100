"""Fit one model: to its maximum or, under separation, to its limit."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.basis import find_basis
from reportgen.engine.blocks import Rows, pilot_stride, survey
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.engine.family import Family
from reportgen.engine.fit import Fit, Problem
from reportgen.engine.method import AnyMethod
from reportgen.engine.objective import Likelihood
from reportgen.engine.separation import Separation, find_separation
from reportgen.engine.solver import (
    FINE,
    MOST_STEPS,
    NEGLIGIBLE_GAIN,
    PRECISE,
    Optimum,
    highest,
    maximize,
)

# A fit that takes longer than this is probably running off to infinity.
STEPS_BEFORE_DOUBT = 25
# Near enough that the pilot's curvature errs mainly by sampling. A step on it is cheap beside a full pass.
PILOT_TOLERANCE = 0.05


def fit_rows(
    rows: Rows, method: AnyMethod, start: Array | None = None, likely_separated: bool = False
) -> Fit:
    """Raises ConvergenceError rather than return anything short of the supremum."""
    whole = pose(rows, method)
    if method.is_penalized:
        # Another model's estimates may lie where this one's penalty is infinite, or below a lesser peak.
        return _fit(method, whole, whole, highest(whole.likelihood, _ascend(whole, None)), None)
    if not likely_separated and (optimum := _quick_climb(whole, start)):
        return _fit(method, whole, whole, optimum, None)

    separation = find_separation(whole.rows, method, ~whole.basis.aliased)
    finite = pose(separation.overlap(whole.rows), method) if separation else whole
    optimum = _quick_climb(finite, None) or maximize(finite.likelihood, finite.likelihood.origin)
    if math.isinf(optimum.inflation):
        raise ConvergenceError
    return _fit(method, whole, finite, optimum, separation)


def _fit(
    method: AnyMethod, whole: Problem, finite: Problem, optimum: Optimum, separation: Separation | None
) -> Fit:
    """The pilots have served, and would only take up memory."""
    return Fit(method, replace(whole, pilot=None), replace(finite, pilot=None), optimum, separation)


@dataclass(frozen=True)
class Summit:
    """The height of a likelihood, and coefficients that reach it or, under separation, come very close."""

    loglik: float
    rank: int
    coefficients: Array
    is_finite: bool
    curvature: Array | None = None  # Roughly; and only if it is well conditioned.

    def keeping(self, columns: Sequence[int]) -> tuple[Array, Array | None]:
        """Where the model of only these columns should peak, and its curvature there."""
        if self.curvature is None:
            return self.coefficients[columns], None
        curvature = self.curvature[np.ix_(columns, columns)]
        return np.linalg.solve(curvature, self.curvature[columns] @ self.coefficients).astype(
            float
        ), curvature


def climb(
    rows: Rows,
    method: AnyMethod,
    start: Array | None = None,
    curvature: Array | None = None,
    least_gain: float = NEGLIGIBLE_GAIN,
) -> Summit:
    """For searches and resamples, which need no standard errors and no account of any separation."""
    if method.is_penalized:
        fit = fit_rows(rows, method, start)
        return Summit(fit.loglik, fit.rank, fit.finite_coefficients, is_finite=True)
    problem = pose(rows, method)
    try:
        optimum = _ascend(problem, start, curvature, exact_covariance=start is None, least_gain=least_gain)
    except ConvergenceError:
        fit = fit_rows(rows, method, likely_separated=True)
        return Summit(fit.loglik, fit.rank, fit.finite_coefficients, not fit.separation)
    basis = problem.basis
    plain = optimum.is_finite and not (basis.rotated or basis.aliased.any() or method.family.is_bounded)
    coefficients = basis.matrix @ optimum.coefficients
    return Summit(
        optimum.value, basis.rank, coefficients, optimum.is_finite, optimum.curvature if plain else None
    )


def pose(rows: Rows, method: AnyMethod) -> Problem:
    rows = method.arranged(rows)
    seen = survey(rows, may_thin=not method.is_conditional)
    basis = find_basis(rows, seen.pilot)
    working = basis.apply(rows)
    reach = survey(working).reach if basis.rotated else seen.reach[~basis.aliased]
    likelihood = method.likelihood(working, reach / method.family.unit)
    return Problem(rows, basis, likelihood, seen.pilot and basis.apply(seen.pilot), seen.reach)


def softened(rows: Rows, family: Family) -> Rows:
    return [block.with_response(family.softened(block.response)) for block in rows]


def _quick_climb(problem: Problem, start: Array | None) -> Optimum | None:
    """The maximum, if it is soon proved finite."""
    # The covariance is one step behind the estimates. Where a step costs little, it is made a tiny one.
    is_cheap = len(problem.rows) == 1 and not problem.likelihood.family.is_bounded
    try:
        optimum = _ascend(
            problem, start, max_steps=STEPS_BEFORE_DOUBT, tolerance=FINE if is_cheap else PRECISE
        )
    except ConvergenceError:
        return None
    return optimum if optimum.is_finite else None


def _ascend(
    problem: Problem,
    start: Array | None,
    curvature: Array | None = None,
    exact_covariance: bool = True,
    max_steps: int = MOST_STEPS,
    tolerance: float = PRECISE,
    least_gain: float = NEGLIGIBLE_GAIN,
) -> Optimum:
    """Large data borrow a curvature: that which comes with the start, or else their pilot's."""
    likelihood = problem.likelihood
    coordinates = likelihood.origin if start is None else problem.basis.coordinates(start)
    borrowed = None
    if curvature is not None and len(likelihood.rows) > 1:
        borrowed = problem.basis.matrix.T @ curvature @ problem.basis.matrix
    elif problem.pilot:
        with suppress(ConvergenceError, InfeasibleError):
            pilot = maximize(
                Likelihood(softened(problem.pilot, likelihood.family), likelihood.family, likelihood.reach),
                coordinates,
                tolerance=PILOT_TOLERANCE,
                max_steps=STEPS_BEFORE_DOUBT,
            )
            if math.isfinite(pilot.inflation):
                borrowed = pilot_stride(likelihood.rows) * pilot.curvature
                # A start from a similar model knows all the rows. Only more than noise shows it to be worse.
                moved = pilot.coefficients - coordinates
                if start is None or moved @ pilot.curvature @ moved > 2 * len(moved) + 10:
                    coordinates = pilot.coefficients
    return maximize(
        likelihood,
        coordinates,
        borrowed=borrowed,
        exact_covariance=exact_covariance,
        tolerance=tolerance,
        least_gain=least_gain,
        max_steps=max_steps,
    )
