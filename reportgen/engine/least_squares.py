"""Least squares, as a normal likelihood whose standard deviation is the family's `unit`.

That only makes the solver's tolerances independent of the response's units. The variance is estimated later.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.binomial import Binomial
from reportgen.engine.family import Family
from reportgen.engine.links import UNBOUNDED, Derivatives
from reportgen.passes import each

# Less than this residual variance, in squared units, is only rounding.
EXACT_FIT = 1e-19


@dataclass(frozen=True)
class LeastSquares(Family):
    """The subjects of one row all have the same value."""

    name = "linear"
    mean_range = UNBOUNDED
    has_variance = True

    @property
    def link_name(self) -> str:
        return "identity"

    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        score = self.scores(linear, response)
        value = self.saturated_loglik(response) - float(score @ (response[0] / response[1] - linear)) / 2
        return value, score, self.information(linear, response) if curvature else None

    def information(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1] / self.unit**2)

    def saturated_loglik(self, response: Array) -> float:
        return 0.0

    def softened(self, response: Array) -> Array:
        return response

    def loglik(self, height: float, subjects: int) -> float:
        variance = -2 * height / subjects
        if variance < EXACT_FIT:
            return math.inf
        return -subjects / 2 * (math.log(2 * math.pi * variance * self.unit**2) + 1)

    def escape(self, response: Array) -> Array:
        return np.zeros(response.shape[1])

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        return linear, np.ones_like(linear), np.ones_like(linear)

    def linear_of(self, mean: Array) -> Array:
        return mean

    def scores(self, linear: Array, response: Array) -> Array:
        return np.asarray((response[0] - response[1] * linear) / self.unit**2)

    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        residuals = self.scores(linear, response) / np.sqrt(self.information(linear, response))
        return residuals, residuals

    def variability(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1])

    def effective_size(self, totals: Array) -> float:
        return float(totals[-1])


@dataclass(frozen=True)
class LinearProbability(LeastSquares):
    """Of events and trials: each subject's value is 1 or 0."""

    @property
    def measure(self) -> str:
        return "linear_probability"

    def saturated_loglik(self, response: Array) -> float:
        events, trials = response
        return -float(events @ (1 - events / trials)) / self.unit**2 / 2

    def expected(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1] * np.stack([linear, 1 - linear]))

    def subjects(self, response: Array) -> Iterator[tuple[Array, Array]]:
        return Binomial().subjects(response)

    def effective_size(self, totals: Array) -> float:
        return Binomial().effective_size(totals)


def unit_of(responses: Sequence[Array]) -> float:
    """The spread of the rows' values, unless rounding at their size would be more than a trace of that."""

    def of_block(response: Array) -> tuple[float, ...]:
        values = response[0] / response[1]
        return len(values), values.mean(), values.var(), np.abs(values).max()

    sizes, means, variances, largest = np.array(each(of_block, responses)).T
    variance = np.average(variances + (means - np.average(means, weights=sizes)) ** 2, weights=sizes)
    return max(math.sqrt(variance), 1e-6 * float(largest.max())) or 1.0
