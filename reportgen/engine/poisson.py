"""The Poisson family, with the log link. The subjects of one row all have the same count."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.engine.family import SOFTENING, Family, deviance_of
from reportgen.engine.links import LARGEST_EXPONENT, TINY, Derivatives

# A row with a larger total is measured from its own saturated fit. Otherwise the sum would be so large that
# rounding hid its changes. For the other rows that would only cost a logarithm in every pass.
LARGE = 1000


@dataclass(frozen=True)
class Poisson(Family):
    name = "poisson"
    mean_range = (0.0, math.inf)
    is_rate = True

    @property
    def link_name(self) -> str:
        return "log"

    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        (totals, sizes), expected = response, self.information(linear, response)
        score, large, gaps = totals - expected, np.flatnonzero(totals > LARGE), linear.copy()
        gaps[large] -= np.log(totals[large] / sizes[large])
        loglik = float(totals @ gaps + score.sum())
        return loglik, score, expected if curvature else None

    def information(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1] * _exp(linear))

    def saturated_loglik(self, response: Array) -> float:
        totals, sizes = response
        return float(xlogy(totals, totals / sizes) @ (totals <= LARGE))

    def softened(self, response: Array) -> Array:
        totals, sizes = response
        mean = (totals.sum() + 0.5) / sizes.sum()
        return np.stack([totals + SOFTENING * (mean * sizes - totals), sizes])

    def level(self, block: Block) -> Array:
        totals, sizes = block.response
        return np.log([(totals.sum() + 0.5) / (np.sum(sizes * _exp(block.offset)) or 1)])

    def constant(self, response: Array) -> float:
        counts = response[0] / response[1]
        whole = float(response[1] @ (xlogy(counts, counts) - counts - gammaln(counts + 1)))
        return whole - self.saturated_loglik(response)

    def escape(self, response: Array) -> Array:
        return np.where(response[0] == 0, -1.0, 0.0)

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        mean = np.where(linear == np.inf, np.inf, _exp(linear))
        return mean, np.ones_like(mean), mean

    def linear_of(self, mean: Array) -> Array:
        return np.log(mean)

    def scores(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[0] - self.information(linear, response))

    def pearson(self, linear: Array, response: Array) -> Array:
        expected = self.information(linear, response)
        return np.asarray((response[0] - expected) / np.sqrt(np.maximum(expected, TINY)))

    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        totals, expected = response[0], self.information(linear, response)
        deviance = deviance_of(totals, np.maximum(expected, TINY))
        return self.pearson(linear, response), np.sign(totals - expected) * np.sqrt(deviance)

    def likeness(self, linear: Array, response: Array) -> Array:
        totals, mean = response[0], self.information(linear, response)
        return np.array([(totals - mean) ** 2 - totals, 2 * mean**2, 4 * mean**2 * (1 + 2 * mean)])

    def effective_size(self, totals: Array) -> float:
        return float(totals[0])


def _exp(linear: Array | float) -> Array:
    return np.asarray(np.exp(np.minimum(linear, LARGEST_EXPONENT)))
