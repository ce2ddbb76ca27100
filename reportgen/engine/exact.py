"""Tests and limits from the exact distribution of one sufficient statistic (Agresti 2007, section 5.4)."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.failures import ConvergenceError

TIED = 1e-7  # Probabilities this close, relatively, are equal; as in R's fisher.test.


@dataclass(frozen=True)
class Distribution:
    """Under no association. A coefficient b multiplies the chance of each offset by exp(b offset)."""

    offsets: Array  # The statistic's values less the observed one, ascending.
    log_ways: Array

    def p_values(self, alternative: str) -> tuple[float, float]:
        """The exact p, and the mid-p, which counts half of what is just as extreme as the observed."""
        if alternative == "two-sided":
            rarity = self.log_ways[self.offsets == 0] - self.log_ways
            beyond, tied = rarity > TIED, np.abs(rarity) <= TIED
        else:
            beyond, tied = self.offsets * (1 if alternative == "greater" else -1) > 0, self.offsets == 0
        more, same = self._chance(beyond), self._chance(tied)
        return min(more + same, 1.0), more + same / 2

    def estimate(self) -> float:
        """The coefficient at which the statistic's mean is its observed value."""
        return self._solve(np.maximum(self.offsets, 0), np.maximum(-self.offsets, 0), 0.0)

    def limits(self, level: float, mid: bool = False) -> tuple[float, float]:
        """Each leaves half of 1 - level in one tail, also when the other is infinite."""
        above, below, observed = self.offsets > 0, self.offsets < 0, self.offsets == 0
        own, odds = observed * (0.5 if mid else 1.0), math.log((1 - level) / (1 + level))
        return (
            self._solve(above + own, below + (observed - own), odds) if below.any() else -math.inf,
            self._solve(above + (observed - own), below + own, -odds) if above.any() else math.inf,
        )

    def _chance(self, chosen: Mask) -> float:
        ways = np.exp(self.log_ways - self.log_ways.max())
        return float(ways[chosen].sum() / ways.sum())

    def _solve(self, upper: Array, lower: Array, target: float) -> float:
        """The coefficient at which the log of the ratio of two means is the target.

        One weighs only offsets from zero up and the other only those from zero down, so the log rises
        steadily, and Newton's method needs bisection only as a guard.
        """
        if not (upper.any() and lower.any()):
            return math.inf if lower.any() else -math.inf if upper.any() else math.nan
        sides = [
            (self.offsets[side > 0], self.log_ways[side > 0] + np.log(side[side > 0]))
            for side in (upper, lower)
        ]
        coefficient, low, high = 0.0, -math.inf, math.inf
        for _ in range(500):
            (top, rise), (bottom, fall) = (_tilted(*side, coefficient) for side in sides)
            gap = top - bottom - target
            low, high = (coefficient, high) if gap < 0 else (low, coefficient)
            longest = 2 * abs(coefficient) + 50 / float(np.ptp(self.offsets))
            step = -math.copysign(min(abs(gap) / max(rise - fall, 1e-300), longest), gap)
            if abs(gap) < 1e-7:  # The last step squares the error.
                return coefficient + step
            coefficient = coefficient + step if low < coefficient + step < high else (low + high) / 2
        raise ConvergenceError


def _tilted(offsets: Array, log_weights: Array, coefficient: float) -> tuple[float, float]:
    """The log of the total weight, and the mean offset, which is its slope."""
    logs = log_weights + coefficient * offsets
    weights = np.exp(logs - logs.max())
    return float(logs.max() + np.log(weights.sum())), float(weights @ offsets / weights.sum())
