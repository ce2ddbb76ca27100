"""Fit one model: to its maximum or, under separation, to its limit."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.basis import Basis, find_basis, is_orthogonal
from reportgen.engine.blocks import PILOT_STRIDE, Block, Rows, survey
from reportgen.engine.family import Family
from reportgen.engine.objective import Likelihood
from reportgen.engine.separation import Separation, find_separation
from reportgen.engine.solver import ConvergenceError, Optimum, maximize

# A fit that takes longer than this is probably running off to infinity.
STEPS_BEFORE_DOUBT = 25
PILOT_TOLERANCE = 0.5


@dataclass(frozen=True)
class Problem:
    """A likelihood in well-conditioned working coordinates."""

    basis: Basis
    likelihood: Likelihood
    pilot: Rows | None
    reach: Array  # Of the design's own columns.


@dataclass(frozen=True)
class Fit:
    rows: Rows
    family: Family
    whole: Problem
    finite: Problem  # The whole problem or, under separation, that of the overlapping rows.
    optimum: Optimum
    separation: Separation | None

    @property
    def loglik(self) -> float:
        return min(self.optimum.value, 0.0) if self.separation else self.optimum.value

    @property
    def rank(self) -> int:
        return self.whole.basis.rank

    @property
    def aliased(self) -> Mask:
        return self.whole.basis.aliased

    @property
    def finite_coefficients(self) -> Array:
        return self.finite.basis.matrix @ self.optimum.coefficients

    def working(self, combination: Array) -> Array:
        """A combination of coefficients (or one in each row) as a combination of working coordinates."""
        return combination @ self.finite.basis.matrix

    def is_finite(self, combination: Array) -> bool:
        if self.separation is None:
            return True
        opened = ~self.aliased[self.finite.basis.aliased]
        return is_orthogonal(combination, self.finite.basis.dependencies[:, opened])

    def estimate(self, combination: Array) -> float:
        """Infinite under separation, or NaN where the data fix no direction. Aliased columns count as 0."""
        if self.separation and not self.is_finite(combination):
            return self.separation.limit(combination)
        return float(self.working(combination) @ self.optimum.coefficients)

    def standard_error(self, combination: Array) -> float:
        if not self.is_finite(combination):
            return math.nan
        working = self.working(combination)
        return math.sqrt(max(float(working @ self.optimum.covariance @ working), 0.0))

    def linear_predictor(self, columns: Array) -> Array:
        linear = self.finite_coefficients @ columns
        if self.separation is None:
            return linear
        fate = self.separation.fate(columns)
        return np.where(fate == 0, linear, np.copysign(np.inf, fate))


def fit_rows(rows: Rows, family: Family, start: Array | None = None) -> Fit:
    """Raises ConvergenceError rather than return anything short of the supremum."""
    whole = pose(rows, family)
    with suppress(ConvergenceError):
        optimum = _quick_climb(whole, start)
        if optimum.is_finite:
            return Fit(rows, family, whole, whole, optimum, None)

    separation = find_separation(rows, family, ~whole.basis.aliased)
    finite = pose(separation.overlap(rows), family) if separation else whole
    optimum = maximize(finite.likelihood, np.zeros(finite.basis.rank))
    if math.isinf(optimum.inflation):
        raise ConvergenceError
    return Fit(rows, family, whole, finite, optimum, separation)


def pose(rows: Rows, family: Family) -> Problem:
    seen = survey(rows)
    basis = find_basis(rows, seen.pilot)
    working = basis.apply(rows)
    reach = survey(working).reach if basis.rotated else seen.reach[~basis.aliased]
    return Problem(
        basis, Likelihood(working, family, reach), seen.pilot and basis.apply(seen.pilot), seen.reach
    )


def _quick_climb(problem: Problem, start: Array | None) -> Optimum:
    """Large data start from a fit to their pilot, and borrow its curvature."""
    likelihood = problem.likelihood
    coordinates = np.zeros(problem.basis.rank) if start is None else problem.basis.coordinates(start)
    borrowed = None
    if problem.pilot:
        family = likelihood.family
        softened = [Block(block.columns, family.softened(block.response)) for block in problem.pilot]
        with suppress(ConvergenceError):
            pilot = maximize(
                Likelihood(softened, family, likelihood.reach),
                coordinates,
                tolerance=PILOT_TOLERANCE,
                max_steps=STEPS_BEFORE_DOUBT,
            )
            if math.isfinite(pilot.inflation):
                coordinates, borrowed = pilot.coefficients, PILOT_STRIDE * pilot.curvature
    return maximize(likelihood, coordinates, borrowed=borrowed, max_steps=STEPS_BEFORE_DOUBT)
