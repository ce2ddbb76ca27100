"""The binomial family. A response is two rows: events, then trials."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Block
from reportgen.engine.family import SOFTENING, Family, deviance_of
from reportgen.engine.links import LOGIT, TINY, UNBOUNDED, Derivatives, Link

# A linear predictor this close to a bound is on it, but for rounding.
TOUCHING = 1e-11


@dataclass(frozen=True)
class Binomial(Family):
    """Log-likelihoods are summed over subjects, without binomial coefficients."""

    link: Link = LOGIT
    name = "binomial"

    @property
    def link_name(self) -> str:
        return self.link.name

    @property
    def measure(self) -> str:
        return self.link.name

    @property
    def is_canonical(self) -> bool:
        return self.link.name == "logit"

    @property
    def is_bounded(self) -> bool:
        return self.link.bounds != UNBOUNDED

    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        events, trials = response
        return self.link.derivatives(linear, events, trials, curvature)

    def information(self, linear: Array, response: Array) -> Array:
        of_event, of_other = self.unit_scores(linear)
        return np.asarray(-response[1] * of_event * of_other)

    def unit_scores(self, linear: Array) -> tuple[Array, Array]:
        """The score of one subject with the event, and of one without. A separated subject has none."""
        finite = np.isfinite(linear)
        safe, ones = np.where(finite, linear, self.link.of(np.array(0.5))), np.ones_like(linear)
        of_event, of_other = (self.link.derivatives(safe, y * ones, ones, False)[1] for y in (1, 0))
        return of_event * finite, of_other * finite

    def scores(self, linear: Array, response: Array) -> Array:
        (events, trials), (of_event, of_other) = response, self.unit_scores(linear)
        return np.asarray(events * of_event + (trials - events) * of_other)

    def saturated_loglik(self, response: Array) -> float:
        events, trials = response
        others = trials - events
        return float(np.sum(xlogy(events, events / trials) + xlogy(others, others / trials)))

    def escape(self, response: Array) -> Array:
        events, trials = response[:2]
        down, up = np.isinf(self.link.bounds)
        return np.where(events == trials, float(up), np.where(events == 0, -float(down), 0.0))

    def walls(self, response: Array, margin: float) -> tuple[Array, Array]:
        events, trials = response
        low, high = self.link.bounds
        return np.where(events == 0, low, low + margin), np.where(events == trials, high, high - margin)

    def touches(self, linear: Array) -> Mask:
        low, high = self.link.bounds
        return np.isfinite(linear) & ((linear < low + TOUCHING) | (linear > high - TOUCHING))

    def snapped(self, linear: Array) -> Array:
        for bound in filter(math.isfinite, self.link.bounds):
            linear = np.where(np.abs(linear - bound) < TOUCHING, bound, linear)
        return linear

    def level(self, block: Block) -> Array | None:
        """Zero would put every row on a bound."""
        return self.link.of(np.array([_share(block.response)])) if self.is_bounded else None

    def softened(self, response: Array) -> Array:
        events, trials = response
        return np.stack([events + SOFTENING * (_share(response) * trials - events), trials])

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        """The probability, its complement and its slope. Beyond a bound, they are those at the bound."""
        return self.link.inverse(np.clip(linear, *self.link.bounds) if self.is_bounded else linear)

    def means(self, linear: Array) -> tuple[Array, Array, Array]:
        probability, complement, slope = self.link.inverse(linear)
        return probability[None], complement[None], slope[None]

    def linear_of(self, mean: Array) -> Array:
        return self.link.of(mean)

    def expected(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1] * np.stack(self.mean(linear)[:2]))

    def variability(self, linear: Array, response: Array) -> Array:
        return np.asarray(response[1] * np.multiply(*self.mean(linear)[:2]))

    def likeness(self, linear: Array, response: Array) -> Array:
        """The score sums, over pairs of subjects, the product of their residuals."""
        (events, trials), (p, q, _) = response, self.mean(linear)
        others, pairs, variance = trials - events, trials * (trials - 1), p * q
        score = (events * q - others * p) ** 2 - events * q**2 - others * p**2
        third = 4 * pairs * variance**2 * ((q - p) ** 2 + 2 * (trials - 2) * variance)
        return np.array([score, 2 * pairs * variance**2, third])

    def subjects(self, response: Array) -> Iterator[tuple[Array, Array]]:
        (events, trials), ones = response, np.ones_like(response)
        yield ones, events
        yield ones * [[0], [1]], trials - events

    def effective_size(self, totals: Array) -> float:
        return float(min(totals[0], totals[1] - totals[0]))

    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        events, trials = response
        others = trials - events
        probability, complement, _ = self.mean(linear)
        probability, complement = np.maximum(probability, TINY), np.maximum(complement, TINY)
        excess = events * complement - others * probability
        deviance = deviance_of(events, trials * probability) + deviance_of(others, trials * complement)
        excess[np.isinf(linear) | self.touches(linear)] = 0
        pearson = excess / np.sqrt(trials * probability * complement)
        return pearson, np.sign(excess) * np.sqrt(deviance)


def _share(response: Array) -> float:
    """Of events; never quite none or all."""
    return float((response[0].sum() + 0.5) / (response[1].sum() + 1))
