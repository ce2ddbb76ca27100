"""Firth's (1993) penalty on a logistic likelihood: half the log determinant of the information.

With leverages h, its gradient is sum h (1/2 - p) x. Its curvature is sum h p q x x', as if each row had h
more trials, less a spread that is positive semi-definite (Heinze and Schemper 2002 leave that out). So the
penalised likelihood need not be concave, and in a small sample it can have several peaks.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.basis import SMALLEST_EIGENVALUE, is_well_conditioned, triangular_factor
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.layout import weighted_products
from reportgen.engine.method import Method
from reportgen.engine.objective import Likelihood, Point
from reportgen.lazy import view
from reportgen.passes import each

# The spread costs rows x columns^3, and only hastens convergence. It is left out where that is too much,
MOST_SPREAD_WORK = 1e10
# or where it is at most this share of the curvature, on average over the directions.
SLIGHT_SPREAD = 0.03
FLATTEST = 1e-4
VANISHED, MOST_INFLATION = 1e-40, 1e26
# In simulations, a higher peak appeared only where the spread was over twice both of these.
RUGGED_SPREAD, RUGGED_SHARE = 0.75, 0.15
ROWS_GIVEN_UP, DISTANCES, STEEPER = 3, (20.0, 5.0), 10.0


@dataclass(frozen=True)
class Firth(Method[Binomial]):
    name = "firth"
    is_penalized = True

    def likelihood(self, rows: Rows, reach: Array) -> Likelihood:
        return PenalizedLikelihood(rows, self.family, reach)


@dataclass(frozen=True)
class _Weighed:
    """A block at some coefficients."""

    columns: Array
    linear: Array
    whitened: Array  # In coordinates in which the information is the identity.
    weight: Array
    variance: Array  # Of the linear predictor.
    skew: Array  # 1 - 2p.

    @property
    def spread(self) -> float:
        """A bound on its trace, in units of the information."""
        return float(self.weight @ (self.skew * self.variance) ** 2) / 2


@dataclass(frozen=True)
class PenalizedLikelihood(Likelihood):
    def at(self, coefficients: Array, curvature: bool) -> Point:
        plain = super().at(coefficients, curvature=True)
        assert plain.curvature is not None
        whitening, inflation = self._whitening(coefficients, plain.curvature)
        if whitening is None:
            return Point(coefficients, -math.inf, plain.gradient, plain.curvature)

        def of_block(block: Block) -> tuple[Array, Array | float, float]:
            rows = _weigh(block, coefficients, whitening)
            leverage = rows.weight * rows.variance
            added = leverage * rows.weight / block.response[1]
            return (
                block.columns @ (leverage * rows.skew) / 2,
                weighted_products(block.columns, added) if curvature else 0.0,
                rows.spread,
            )

        slopes, additions, spreads = zip(*each(of_block, self.rows), strict=True)
        value, gradient = plain.value - float(np.log(np.diag(whitening)).sum()), plain.gradient + sum(slopes)
        # Rounding grows as the inflation under Cholesky's method, and as its root under QR.
        noise = math.ulp(1.0) * max(min(inflation, 1 / SMALLEST_EIGENVALUE), math.sqrt(inflation))
        if not curvature:
            return Point(coefficients, value, gradient, None, noise)
        total, width = plain.curvature + sum(additions), len(coefficients)
        work = width**3 * len(self.rows) * self.rows[0].columns.shape[1]
        if sum(spreads) > SLIGHT_SPREAD * width and work < MOST_SPREAD_WORK:
            moments = each(lambda block: _moments(_weigh(block, coefficients, whitening)), self.rows)
            second, third = (np.sum(parts, axis=0) for parts in zip(*moments, strict=True))
            with suppress(np.linalg.LinAlgError):
                total = _less(total, (second - np.tensordot(third, third, ((0, 1), (0, 1)))) / 2)
        return Point(coefficients, value, gradient, total, noise)

    def rivals(self, peak: Array, covariance: Array) -> list[Array]:
        """Peaks differ in which rows stay near even odds, and so bear the determinant.

        So a rival gives up one of the rows with most leverage, or is steeper throughout. That finds nearly
        all higher peaks, but cannot be sure to.
        """
        if len(self.rows) > 1:
            return []
        information = self.information(peak)
        whitening, _ = self._whitening(peak, information)
        if whitening is None:
            return []
        rows = _weigh(self.rows[0], peak, whitening)
        if rows.spread < max(RUGGED_SPREAD, RUGGED_SHARE * len(peak)):
            return []
        moves = covariance @ rows.columns
        reach = np.einsum("ij,ij->j", moves, rows.columns)
        movable = np.flatnonzero(reach > 1e-9 * rows.variance)
        weightiest = movable[
            np.argsort(-(rows.weight * rows.variance)[movable], kind="stable")[:ROWS_GIVEN_UP]
        ]
        outwards = (moves[:, weightiest] / np.copysign(reach, rows.linear)[weightiest]).T
        steeper = peak + STEEPER * covariance @ information @ peak
        return [*(peak + distance * move for distance in DISTANCES for move in outwards), steeper]

    def _whitening(self, coefficients: Array, information: Array) -> tuple[Array | None, float]:
        """The inverse of its Cholesky factor, and the sum of its variance inflations.

        There is no factor far below any peak, where it is all but singular.
        """

        def weighted(block: Block) -> Block:
            weight = self.family.information(block.linear(coefficients), block.response)
            return block.with_columns(block.columns * np.sqrt(weight))

        if (np.diag(information) > VANISHED * self.reach**2).all():
            with suppress(np.linalg.LinAlgError):
                # Under separation some direction rests on rows of tiny weight, which cross-products lose.
                root = (
                    np.linalg.cholesky(information)
                    if is_well_conditioned(information)
                    else triangular_factor(view(weighted, self.rows)).T
                )
                whitening = np.linalg.inv((root * np.sign(np.diag(root))).T).T.astype(float)
                with np.errstate(over="ignore"):
                    inflation = float((whitening**2 @ np.diag(information)).sum())
                if inflation < MOST_INFLATION:
                    return whitening, inflation
        return None, math.inf


def _weigh(block: Block, coefficients: Array, whitening: Array) -> _Weighed:
    linear, whitened = block.linear(coefficients), whitening @ block.columns
    odds = np.exp(-np.abs(linear))
    weight, skew = block.response[1] * odds / (1 + odds) ** 2, np.sign(linear) * (odds - 1) / (1 + odds)
    return _Weighed(block.columns, linear, whitened, weight, np.einsum("ij,ij->j", whitened, whitened), skew)


def _moments(rows: _Weighed) -> tuple[Array, Array]:
    """The two sums of which the spread is made. The second is the slope of the whitened information."""
    tilted = (rows.columns * (rows.weight * rows.skew)).T
    third = np.stack([(rows.whitened * column) @ tilted for column in rows.whitened])
    return weighted_products(rows.columns, rows.weight * rows.variance * rows.skew**2), third


def _less(curvature: Array, spread: Array) -> Array:
    """Where the difference bends the wrong way its sign is changed, so that Newton's step still climbs."""
    root = np.linalg.cholesky(curvature)
    shares, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, spread).T))
    return weighted_products(root @ axes, np.maximum(np.abs(1 - shares), FLATTEST))
