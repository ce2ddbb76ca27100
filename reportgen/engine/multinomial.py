"""Baseline-category logits (Agresti 2007, section 6.1).

Every category has a linear predictor, and the baseline's is zero. Only their differences matter, so both the
curvature and separation are written pair by pair: a pair's weight is the product of its two probabilities.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.engine.blocks import Block, difference
from reportgen.engine.categorical import FAR, Categorical, finite, side_by_side
from reportgen.engine.design import DesignColumn
from reportgen.engine.family import Pair
from reportgen.engine.layout import Products
from reportgen.engine.links import Derivatives
from reportgen.lazy import cached


@dataclass(frozen=True, kw_only=True)
class ByCategory(Block):
    """Each category but the baseline has its own coefficient for every column of the design."""

    placing: Array  # From the categories with coefficients to them all.

    @property
    def columns(self) -> Array:
        columns = self.placing.T[:, None, :, None] * super().columns[None, :, None, :]
        return columns.reshape(self.width, *columns.shape[2:])

    @property
    def width(self) -> int:
        return super().width * len(self.placing.T)

    @property
    def reach(self) -> Array:
        return np.tile(super().reach, self.placing.shape[1])

    def linear(self, coefficients: Array) -> Array:
        by_category = coefficients.reshape(self.placing.shape[1], super().width)
        return self.layout.combined(self.design, self.placing @ by_category)

    def gradient(self, score: Array) -> Array:
        return (self.placing.T @ self.layout.totals(self.design, score)).ravel()

    def products(self, weights: Array, contrasts: Array | None) -> Products:
        assert contrasts is not None
        own, each = contrasts @ self.placing, [self.layout.packed(self.design, weight) for weight in weights]
        return self._by_equations(np.tensordot(own[:, :, None] * own[:, None, :], each, (0, 0)))

    def cross_products(self) -> Products:
        packed = self.layout.packed(self.design, None)
        return self._by_equations(np.multiply.outer(np.eye(self.placing.shape[1]), packed))

    def _by_equations(self, grid: Array) -> Products:
        unpacked = self.layout.unpacked
        return Products(
            (grid,), lambda total: np.vstack([np.hstack(list(map(unpacked, row))) for row in total])
        )


@dataclass(frozen=True)
class Multinomial(Categorical):
    baseline: int = 0
    name = "multinomial"

    @cached
    def _identity(self) -> Array:
        return np.eye(len(self.categories))

    @cached
    def _sides(self) -> tuple[Indices, Indices]:
        firsts, seconds = np.triu_indices(len(self.categories), 1)
        return firsts, seconds

    @cached
    def _others(self) -> list[int]:
        return [category for category in range(len(self.categories)) if category != self.baseline]

    @cached
    def contrasts(self) -> Array:
        return self._identity[self._sides[0]] - self._identity[self._sides[1]]

    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        counts, trials = response[:-1], response[-1]
        shifted = linear - linear.max(axis=0)
        probabilities = np.exp(shifted)
        total = probabilities.sum(axis=0)
        probabilities /= total
        loglik = float(np.einsum("ij,ij->", counts, shifted) - trials @ np.log(total))
        # The complement is summed, not subtracted, so that both tails stay exact.
        score = counts * ((1 - self._identity) @ probabilities) - (trials - counts) * probabilities
        first, second = self._sides
        return loglik, score, (trials * probabilities)[first] * probabilities[second] if curvature else None

    def block(self, design: Array, response: Array, offset: Array | float) -> Block:
        return ByCategory(design, response, placing=self._identity[:, self._others])

    def coefficients(self, regressors: tuple[DesignColumn, ...]) -> tuple[DesignColumn, ...]:
        return tuple(
            replace(column, name=f"{self.categories[category]}: {column.name}", equation=category)
            for category in self._others
            for column in regressors
        )

    @property
    def pairs(self) -> list[Pair | None]:
        return [(category, self.baseline) for category in self._others]

    def combination(self, change: Array, pair: Pair | None) -> Array:
        assert pair
        return np.outer((self._identity[pair[0]] - self._identity[pair[1]])[self._others], change).ravel()

    def compared(self, block: Block) -> Block:
        columns, (first, second) = block.columns, self._sides
        gaps = difference(columns[:, first], columns[:, second])
        return side_by_side(gaps, block.response[first], block.response[second])

    def limit(self, linear: Array, fate: Array) -> Array:
        return np.where(self._beaten(fate), -np.inf, linear)

    def overlap(self, block: Block, fate: Array) -> Block:
        """The categories that remain are measured from the first of them, which the baseline may not be."""
        beaten, columns = self._beaten(fate), block.columns
        first = np.take_along_axis(columns, beaten.argmin(axis=0)[None, None], axis=1)
        return Block(difference(columns, first) * ~beaten, block.response, np.where(beaten, -FAR, 0))

    def _beaten(self, fate: Array) -> Mask:
        by_pair = fate.reshape(len(self.contrasts), -1)
        return np.asarray((self.contrasts.T > 0) @ (by_pair < 0) | (self.contrasts.T < 0) @ (by_pair > 0))

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        odds = np.exp(finite(linear) - finite(linear).max(axis=0))
        probabilities = odds / odds.sum(axis=0)
        complements = (1 - self._identity) @ probabilities
        slopes = -probabilities[:, None] * probabilities
        slopes[np.diag_indices(len(odds))] = probabilities * complements
        return probabilities, complements, slopes

    def linear_of(self, mean: Array) -> Array:
        return np.log(mean)

    def rank(self, linear: Array) -> Array:
        return np.asarray(self.mean(linear)[1][self.baseline])

    def splits(self, counts: Array) -> tuple[Array, Array]:
        return counts, (1 - self._identity) @ counts

    def effective_size(self, totals: Array) -> float:
        return float(totals[:-1].min())
