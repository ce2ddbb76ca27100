"""Functions to maximise: coefficients in; value, gradient and curvature out."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.family import Family
from reportgen.engine.layout import Products, flat
from reportgen.engine.walls import Walls
from reportgen.lazy import cached, view
from reportgen.passes import total

ROWS_FOR_ORIGIN = 100
_NO_PRODUCTS = Products((), np.asarray)


@dataclass(frozen=True)
class Point:
    coefficients: Array
    value: float
    gradient: Array
    curvature: Array | None  # Minus the Hessian; left out unless asked for, since it costs the most.
    noise: float = 0.0  # The rounding in the value, where it is more than a sum's.


class Objective(Protocol):
    @property
    def reach(self) -> Array:
        """For each coefficient, the most that a change of one moves any row's linear predictor."""

    def at(self, coefficients: Array, curvature: bool) -> Point: ...

    def walls(self, free: Array | None) -> Walls | None:
        """The bounds on the coefficients, if a maximum can lie on one."""

    def enter(self, start: Array, free: Array | None) -> Array:
        """A point near an impossible one, within any walls."""


@dataclass(frozen=True)
class Likelihood:
    """A log-likelihood, as a sum over blocks of rows."""

    rows: Rows
    family: Family
    reach: Array

    def at(self, coefficients: Array, curvature: bool) -> Point:
        def of_block(block: Block) -> tuple[float, Array, Products]:
            linear = block.linear(coefficients)
            value, score, weight = self.family.derivatives(linear, block.response, curvature)
            products = _NO_PRODUCTS if weight is None else block.products(weight, self.family.contrasts)
            return value, block.gradient(score), products

        value, gradient, products = total(of_block, self.rows)
        return Point(coefficients, value, gradient, products.matrix if curvature else None)

    def walls(self, free: Array | None) -> Walls | None:
        return Walls(self.rows, self.family, self.reach, free) if self.family.is_bounded else None

    def enter(self, start: Array, free: Array | None) -> Array:
        return Walls(view(self.family.walled, self.rows), self.family, self.reach, free).enter(start)

    @cached
    def origin(self) -> Array:
        """A start that knows nothing of the predictors. Any intercepts are the leading coefficients."""
        origin, block = np.zeros(len(self.reach)), self.rows[0]
        if (level := self.family.level(block)) is not None:
            leading = flat(block.where(slice(ROWS_FOR_ORIGIN)).columns[: len(level)]).T
            origin[: len(level)] = np.linalg.lstsq(leading, np.repeat(level, len(leading) // len(level)))[0]
        return origin

    def rivals(self, peak: Array, covariance: Array) -> list[Array]:
        """Starts from which a higher peak might be reached, moving only as `covariance` allows."""
        return []

    def information(self, coefficients: Array) -> Array:
        """The expected curvature."""

        def of_block(block: Block) -> Products:
            weight = self.family.information(block.linear(coefficients), block.response)
            return block.products(weight, self.family.contrasts)

        return total(of_block, self.rows).matrix


def likelihood_ratio(larger: float, smaller: float) -> float:
    """From nested models' log-likelihoods. Rounding leaves equal ones a hair apart, either way, and a
    p-value would magnify that hair to its square root."""
    statistic = 2 * (larger - smaller)
    return statistic if statistic > min(1e-9, 1e-11 * abs(larger)) else 0.0
