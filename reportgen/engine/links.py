"""Links between a probability and a linear predictor. Under each, the binomial likelihood is concave."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import erfcx, exprel, ndtr, ndtri

from reportgen.arrays import Array

Derivatives = tuple[float, Array, Array | None]
# The logarithm of one outcome's probability, its slope, and minus its second derivative.
_Outcome = tuple[Array, Array | float, Array | float]

UNBOUNDED = (-math.inf, math.inf)
# Under the log link events add no curvature, and Newton needs some. No estimate depends on it.
LEAST_CURVATURE = 1e-4
LARGEST_EXPONENT = 200.0
TINY = 1e-150  # Stands for a fitted count of zero in a denominator.


class Link(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def bounds(self) -> tuple[float, float]:
        """The linear predictors at which the probability is 0 and 1."""

    def of(self, probability: Array) -> Array: ...

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        """The probability, its complement (exact in the upper tail) and its slope."""

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives: ...


@dataclass(frozen=True)
class Logit:
    name = "logit"
    bounds = UNBOUNDED

    def of(self, probability: Array) -> Array:
        return np.log(probability / (1 - probability))

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        with np.errstate(over="ignore", divide="ignore"):
            odds = np.exp(linear)
            probability, complement = 1 / (1 + 1 / odds), 1 / (1 + odds)
        return probability, complement, probability * complement

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives:
        # Written in the odds of the less likely outcome: one exp per row, and both tails stay exact.
        odds = np.exp(np.copysign(linear, -1.0))
        surprises = trials * ~np.signbit(linear) - events
        total = 1 + odds
        # log1p(odds), which is slow: the logarithm, less what rounding added to its argument.
        loglik = -float(trials @ (np.log(total) - (total - 1 - odds)) + surprises @ linear)
        expected = trials * odds / total
        return loglik, np.copysign(expected, linear) - surprises, expected / total if curvature else None


@dataclass(frozen=True)
class Probit:
    name = "probit"
    bounds = UNBOUNDED

    def of(self, probability: Array) -> Array:
        return np.asarray(ndtri(probability))

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        return ndtr(linear), ndtr(-linear), np.exp(-(linear**2) / 2) / math.sqrt(2 * math.pi)

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives:
        # By symmetry, written for the likelier outcome and the other; erfcx keeps the far tail exact.
        far, flipped = np.abs(linear), np.signbit(linear)
        scaled, kernel = erfcx(far / math.sqrt(2)) / 2, np.exp(-(far**2) / 2)
        tail = scaled * kernel
        rise, fall = kernel / (1 - tail) / math.sqrt(2 * math.pi), 1 / scaled / math.sqrt(2 * math.pi)
        likelier = np.where(flipped, trials - events, events)
        loglik, score, weight = _sum(
            (np.log1p(-tail), rise, rise * (rise + far)),
            (np.log(scaled) - far**2 / 2, -fall, np.clip(fall * (fall - far), 0.5, 1)),
            likelier,
            trials - likelier,
            curvature,
        )
        return loglik, np.where(flipped, -score, score), weight


@dataclass(frozen=True)
class ComplementaryLogLog:
    name = "cloglog"
    bounds = UNBOUNDED

    def of(self, probability: Array) -> Array:
        return np.log(-np.log1p(-probability))

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        rate = np.exp(np.minimum(linear, LARGEST_EXPONENT))
        complement = np.exp(-rate)
        return -np.expm1(-rate), complement, rate * complement

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives:
        rate = np.exp(np.minimum(linear, LARGEST_EXPONENT))
        slope = 1 / exprel(rate)
        logarithm = np.where(linear < -LARGEST_EXPONENT, linear, np.log(-np.expm1(-rate) + 1e-300))
        event = logarithm, slope, slope * np.maximum(rate + slope - 1, 0)
        return _sum(event, (-rate, -rate, rate), events, trials - events, curvature)


@dataclass(frozen=True)
class Log:
    name = "log"
    bounds = (-math.inf, 0.0)

    def of(self, probability: Array) -> Array:
        return np.log(probability)

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        capped = np.minimum(linear, LARGEST_EXPONENT)
        probability = np.exp(capped)
        return probability, -np.expm1(capped), probability

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives:
        others = trials - events
        probability, complement, _ = self.inverse(linear)
        logarithm, inverse, square = _logarithm(complement, others)
        other = logarithm, -probability * inverse, probability * square
        return _sum((linear, 1.0, LEAST_CURVATURE), other, events, others, curvature)


@dataclass(frozen=True)
class Identity:
    name = "identity"
    bounds = (0.0, 1.0)

    def of(self, probability: Array) -> Array:
        return probability

    def inverse(self, linear: Array) -> tuple[Array, Array, Array]:
        return linear, 1 - linear, np.ones_like(linear)

    def derivatives(self, linear: Array, events: Array, trials: Array, curvature: bool) -> Derivatives:
        others = trials - events
        logarithm, inverse, square = _logarithm(1 - linear, others)
        return _sum(_logarithm(linear, events), (logarithm, -inverse, square), events, others, curvature)


LOGIT = Logit()
LINKS: dict[str, Link] = {
    link.name: link for link in (LOGIT, Probit(), ComplementaryLogLog(), Log(), Identity())
}


def _logarithm(probability: Array, counts: Array) -> tuple[Array, Array, Array]:
    """An impossible outcome costs nothing unless it was observed, and then the likelihood is zero."""
    possible = probability > 1e-100
    safe = np.where(possible, probability, 1.0)
    inverse = 1 / safe
    return np.where(possible | (counts == 0), np.log(safe), -np.inf), inverse, inverse * inverse


def _sum(first: _Outcome, second: _Outcome, firsts: Array, seconds: Array, curvature: bool) -> Derivatives:
    loglik = float(firsts @ first[0] + seconds @ second[0])
    weight = firsts * first[2] + seconds * second[2] if curvature else None
    return loglik, firsts * first[1] + seconds * second[1], weight
