"""What families of several categories share: a row has counts of each, and several linear predictors."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.engine.family import SOFTENING, Family, deviance_of
from reportgen.engine.links import TINY

FAR = 1e100  # Stands for an infinite linear predictor, since a count of zero times that is zero.


@dataclass(frozen=True)
class Categorical(Family):
    """Log-likelihoods are summed over subjects, without multinomial coefficients."""

    @property
    def link_name(self) -> str:
        return "logit"

    @abstractmethod
    def splits(self, counts: Array) -> tuple[Array, Array]:
        """The two sides of each outcome whose residuals are plotted, as sums of counts or probabilities."""

    @abstractmethod
    def rank(self, linear: Array) -> Array:
        """One number for each row, by which to group them."""

    def information(self, linear: Array, response: Array) -> Array:
        expected = np.vstack([self.expected(linear, response), response[-1]])
        weights = self.derivatives(finite(linear), expected, curvature=True)[2]
        assert weights is not None
        return weights

    def saturated_loglik(self, response: Array) -> float:
        return float(xlogy(response[:-1], response[:-1] / response[-1]).sum())

    def softened(self, response: Array) -> Array:
        counts, trials = response[:-1], response[-1]
        return np.vstack(
            [counts + SOFTENING * (np.outer(smoothed_shares(response), trials) - counts), trials]
        )

    def escape(self, response: Array) -> Array:
        firsts, seconds = response > 0
        return np.where(firsts | seconds, firsts - seconds.astype(float), np.nan)

    def means(self, linear: Array) -> tuple[Array, Array, Array]:
        return self.mean(linear)

    def scores(self, linear: Array, response: Array) -> Array:
        return self.derivatives(finite(linear), response, curvature=False)[1]

    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        """The roots of each row's parts of the two statistics. They have no sign."""
        counts, expected = response[:-1], np.maximum(self.expected(linear, response), TINY)
        deviance = deviance_of(counts, expected).sum(axis=0)
        return np.sqrt(((counts - expected) ** 2 / expected).sum(axis=0)), np.sqrt(deviance)

    def subjects(self, response: Array) -> Iterator[tuple[Array, Array]]:
        for category, counts in enumerate(response[:-1]):
            one = np.zeros_like(response)
            one[[category, -1]] = 1
            yield one, counts


def smoothed_shares(response: Array) -> Array:
    totals = response[:-1].sum(axis=1) + 0.5
    return np.asarray(totals / totals.sum())


def finite(linear: Array) -> Array:
    return np.clip(linear, -FAR, FAR)


def side_by_side(columns: Array, firsts: Array, seconds: Array) -> Block:
    """Comparisons of two counts, each a row of its own."""
    return Block(columns.reshape(len(columns), firsts.size), np.stack([firsts.ravel(), seconds.ravel()]))
