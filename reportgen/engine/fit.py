"""Fit one model: to its maximum or, under separation, to its limit."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.basis import Basis, find_basis, is_orthogonal
from reportgen.engine.blocks import PILOT_STRIDE, Block, Rows, combine, subset, survey
from reportgen.engine.cone import Cone, even_scaling
from reportgen.engine.family import Family
from reportgen.engine.objective import Likelihood
from reportgen.engine.separation import Separation, find_separation
from reportgen.engine.solver import ConvergenceError, Optimum, maximize
from reportgen.parallel import parallel_map

# A fit that takes longer than this is probably running off to infinity.
STEPS_BEFORE_DOUBT = 25
# Near enough that the pilot's curvature errs mainly by sampling. A step on it is cheap beside a full pass.
PILOT_TOLERANCE = 0.05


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

    @cached_property
    def open_directions(self) -> Array:
        """Those in which the overlapping rows leave the coefficients free, aliasing apart."""
        return self.finite.basis.dependencies[:, ~self.aliased[self.finite.basis.aliased]]

    @cached_property
    def _cone(self) -> Cone:
        """Only the separated rows constrain the open directions, so this is far smaller than the design."""

        def separated(block: Block) -> Block:
            part = block.where(np.isinf(self.linear_predictor(block.columns)))
            return Block(combine(part.columns, self.open_directions), part.response)

        rows = parallel_map(separated, self.rows)
        return Cone(rows, self.family, even_scaling(rows))

    def working(self, combination: Array) -> Array:
        """A combination of coefficients (or one in each row) as a combination of working coordinates."""
        return combination @ self.finite.basis.matrix

    def is_finite(self, combination: Array) -> bool:
        if self.separation is None:
            return True
        return is_orthogonal(combination, self.open_directions)

    def estimate(self, combination: Array) -> float:
        """Infinite under separation, or NaN where the data fix no direction. Aliased columns count as 0."""
        if self.is_finite(combination):
            return float(self.working(combination) @ self.optimum.coefficients)
        return self._cone.limit(combine(combination[:, None], self.open_directions)[:, 0])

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


def fit_rows(rows: Rows, family: Family, start: Array | None = None, likely_separated: bool = False) -> Fit:
    """Raises ConvergenceError rather than return anything short of the supremum."""
    whole = pose(rows, family)
    if not likely_separated and (optimum := _quick_climb(whole, start)):
        return Fit(rows, family, whole, whole, optimum, None)

    separation = find_separation(rows, family, ~whole.basis.aliased)
    finite = pose(subset(rows, separation.overlapping(rows)), family) if separation else whole
    optimum = _quick_climb(finite, None) or maximize(finite.likelihood, np.zeros(finite.basis.rank))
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


def _quick_climb(problem: Problem, start: Array | None) -> Optimum | None:
    """The maximum, if it is soon proved finite. Large data start from their pilot and its curvature."""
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
    try:
        optimum = maximize(likelihood, coordinates, borrowed=borrowed, max_steps=STEPS_BEFORE_DOUBT)
    except ConvergenceError:
        return None
    return optimum if optimum.is_finite else None
