"""Functions to maximise: coefficients in; value, gradient and curvature out."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.family import Family
from reportgen.parallel import parallel_map


@dataclass(frozen=True)
class Point:
    coefficients: Array
    value: float
    gradient: Array
    curvature: Array | None  # Minus the Hessian; left out unless asked for, since it costs the most.


class Objective(Protocol):
    @property
    def reach(self) -> Array:
        """For each coefficient, the most that a change of one moves any row's linear predictor."""

    def at(self, coefficients: Array, curvature: bool) -> Point: ...


@dataclass(frozen=True)
class Likelihood:
    """A log-likelihood, as a sum over blocks of rows."""

    rows: Rows
    family: Family
    reach: Array

    def at(self, coefficients: Array, curvature: bool) -> Point:
        def of_block(block: Block) -> tuple[float, Array, Array | float]:
            linear = np.dot(coefficients, block.columns)
            value, score, weight = self.family.derivatives(linear, block.response, curvature)
            gradient = np.dot(block.columns, score)
            if weight is None:
                return value, gradient, 0.0
            # numpy sees a product with its own transpose, and computes only half of it.
            weighted = block.columns * np.sqrt(weight)
            return value, gradient, np.dot(weighted, weighted.T)

        values, gradients, curvatures = zip(*parallel_map(of_block, self.rows), strict=True)
        total = np.asarray(sum(curvatures)) if curvature else None
        return Point(coefficients, sum(values), np.asarray(sum(gradients)), total)
