"""The binomial family with the logit link. A response is two rows: events, then trials."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, xlogy

from reportgen.arrays import Array

SOFTENING = 1e-3


@dataclass(frozen=True)
class Binomial:
    """Log-likelihoods are summed over subjects, without binomial coefficients."""

    name: str = "binomial"
    link: str = "logit"

    def derivatives(
        self, linear: Array, response: Array, curvature: bool
    ) -> tuple[float, Array, Array | None]:
        # Written in the odds of the less likely outcome: one exp per row, and both tails stay exact.
        events, trials = response
        odds = np.exp(np.copysign(linear, -1.0))
        surprises = trials * ~np.signbit(linear) - events
        total = 1 + odds
        # log1p(odds), which is slow: the logarithm, less what rounding added to its argument.
        loglik = -float(trials @ (np.log(total) - (total - 1 - odds)) + surprises @ linear)
        expected = trials * odds / total
        return loglik, np.copysign(expected, linear) - surprises, expected / total if curvature else None

    def saturated_loglik(self, response: Array) -> float:
        events, trials = response
        others = trials - events
        return float(np.sum(xlogy(events, events / trials) + xlogy(others, others / trials)))

    def escape(self, response: Array) -> Array:
        events, trials = response
        return np.where(events == trials, 1.0, np.where(events == 0, -1.0, 0.0))

    def softened(self, response: Array) -> Array:
        events, trials = response
        share = (events.sum() + 0.5) / (trials.sum() + 1)
        return np.stack([events + SOFTENING * (share * trials - events), trials])

    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        """The probability, its complement (exact in the upper tail) and its slope."""
        probability, complement = expit(linear), expit(-linear)
        return probability, complement, probability * complement

    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        """Pearson and deviance residuals (Agresti 2007, section 5.2.4); zero where a limit fits exactly."""
        events, trials = response
        others = trials - events
        tiny = np.finfo(float).tiny ** 0.5
        probability, complement, _ = self.mean(linear)
        probability, complement = np.maximum(probability, tiny), np.maximum(complement, tiny)
        excess = events * complement - others * probability
        half_deviance = xlogy(events, events / (trials * probability)) + xlogy(
            others, others / (trials * complement)
        )
        pearson = np.where(np.isinf(linear), 0.0, excess / np.sqrt(trials * probability * complement))
        return pearson, np.sign(excess) * np.sqrt(2 * np.maximum(half_deviance, 0))
