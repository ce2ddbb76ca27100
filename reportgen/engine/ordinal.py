"""Proportional odds (Agresti 2007, section 6.2): logit P(Y <= j) = threshold j - x'b.

There is a linear predictor at each cut. Between cuts l and u, F(u) - F(l) = F(u) (1 - F(l)) (1 - exp(l - u)),
so the likelihood is a binary one at each cut, of the two categories beside it, times a term in each gap.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.engine.categorical import FAR, Categorical, finite, side_by_side, smoothed_shares
from reportgen.engine.design import DesignColumn
from reportgen.engine.family import Pair
from reportgen.engine.layout import Products, weighted_products
from reportgen.engine.links import LOGIT, TINY, Derivatives
from reportgen.lazy import cached


@dataclass(frozen=True)
class ByCut(Block):
    """A threshold for each cut takes the place of the design's first column, the intercept."""

    @property
    def cuts(self) -> int:
        return len(self.response) - 2

    @property
    def columns(self) -> Array:
        columns = np.empty((self.width, self.cuts, self.design.shape[1]))
        columns[: self.cuts], columns[self.cuts :] = np.eye(self.cuts)[..., None], -super().columns[1:, None]
        return columns

    @property
    def width(self) -> int:
        return self.cuts + super().width - 1

    @property
    def reach(self) -> Array:
        return np.append(np.ones(self.cuts), super().reach[1:])

    def linear(self, coefficients: Array) -> Array:
        shift = self.layout.combined(self.design, np.append(0, coefficients[self.cuts :])) - self.offset
        return np.asarray(coefficients[: self.cuts, None] - shift)

    def gradient(self, score: Array) -> Array:
        return np.append(score.sum(axis=1), self.layout.totals(self.design, -score.sum(axis=0))[1:])

    def products(self, weights: Array, contrasts: Array | None) -> Products:
        assert contrasts is not None
        shifts, layout = contrasts.sum(axis=1), self.layout
        mixed = -(contrasts.T * shifts) @ layout.totals(self.design, weights)[:, 1:]
        thresholds = weighted_products(contrasts.T, weights.sum(axis=1))

        def assemble(thresholds: Array, mixed: Array, slopes: Array) -> Array:
            return np.block([[thresholds, mixed], [mixed.T, layout.unpacked(slopes)[1:, 1:]]])

        return Products((thresholds, mixed, layout.packed(self.design, shifts**2 @ weights)), assemble)

    def cross_products(self) -> Products:
        return self.products(np.ones((self.cuts, self.design.shape[1])), np.eye(self.cuts))


@dataclass(frozen=True)
class Ordinal(Categorical):
    """Every category must occur: that is what keeps the thresholds in order."""

    name = "ordinal"
    is_ordered = True

    @cached
    def contrasts(self) -> Array:
        cuts = np.eye(len(self.categories) - 1)
        return np.vstack([cuts, np.diff(cuts, axis=0)])

    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        below, above, between = response[:-2], response[1:-1], response[1:-2]
        loglik, score, weight = LOGIT.derivatives(
            linear.ravel(), below.ravel(), (below + above).ravel(), curvature
        )
        gaps = np.where(between > 0, linear[1:] - linear[:-1], 1.0)
        if not gaps.min(initial=1) > TINY:
            loglik, gaps = -math.inf, np.ones_like(gaps)
        inside = -np.expm1(-gaps)
        push, score = between * (1 - inside) / inside, score.reshape(linear.shape)
        score[1:] += push
        score[:-1] -= push
        weights = None if weight is None else np.vstack([weight.reshape(linear.shape), push / inside])
        return loglik + float(np.einsum("ij,ij->", between, np.log(inside))), score, weights

    def level(self, block: Block) -> Array:
        return self.linear_of(smoothed_shares(block.response))

    def block(self, design: Array, response: Array, offset: Array | float) -> Block:
        return ByCut(design, response, -offset)

    def coefficients(self, regressors: tuple[DesignColumn, ...]) -> tuple[DesignColumn, ...]:
        cuts = enumerate(map("|".join, pairwise(self.categories)))
        return (*(replace(regressors[0], name=name, equation=cut) for cut, name in cuts), *regressors[1:])

    def combination(self, change: Array, pair: Pair | None) -> Array:
        return np.append(np.zeros(len(self.categories) - 1), change[1:])

    def compared(self, block: Block) -> Block:
        above, below = self.splits(block.response[:-1])
        return side_by_side(block.columns, below, above)

    def limit(self, linear: Array, fate: Array) -> Array:
        return super().limit(linear, fate.reshape(linear.shape))

    def overlap(self, block: Block, fate: Array) -> Block:
        fate = fate.reshape(len(self.categories) - 1, -1)
        return Block(
            block.columns * (fate == 0), block.response, np.where(fate == 0, block.offset, FAR * fate)
        )

    def walled(self, block: Block) -> Block:
        """The gaps between thresholds. Each is the same in every row in which it is finite."""
        is_finite = np.abs(block.linear(np.zeros(block.width))) < FAR
        both = is_finite[1:] & is_finite[:-1]
        gaps = np.flatnonzero(both.any(axis=1))
        columns = np.diff(block.taking(both[gaps].argmax(axis=1)).columns, axis=1)
        return Block(columns[:, gaps, np.arange(len(gaps))], np.ones((1, len(gaps))))

    def walls(self, response: Array, margin: float) -> tuple[Array, Array]:
        return margin * response[0], np.inf * response[0]

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        cuts = np.pad(finite(linear), ((1, 1), (0, 0)), constant_values=((-FAR, FAR), (0, 0)))
        below, above, density = LOGIT.inverse(cuts)
        probabilities = below[1:] * above[:-1] * -np.expm1(np.minimum(cuts[:-1] - cuts[1:], 0))
        signs = np.eye(len(probabilities), len(linear)) - np.eye(len(probabilities), len(linear), -1)
        return probabilities, below[:-1] + above[1:], signs[..., None] * density[1:-1]

    def linear_of(self, mean: Array) -> Array:
        above, below = self.splits(mean)
        return np.asarray(np.log(below) - np.log(above))

    def rank(self, linear: Array) -> Array:
        return np.asarray(-np.clip(linear, -1e5, 1e5).mean(axis=0))

    def splits(self, counts: Array) -> tuple[Array, Array]:
        return np.cumsum(counts[::-1], axis=0)[-2::-1], np.cumsum(counts, axis=0)[:-1]

    def effective_size(self, totals: Array) -> float:
        return float(np.minimum(*self.splits(totals[:-1])).max())
