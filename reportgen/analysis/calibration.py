"""How close are the fitted probabilities to the outcomes?"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.goodness import group_totals
from reportgen.analysis.inference import quantile
from reportgen.analysis.tally import Tally
from reportgen.engine.binomial import Binomial


@dataclass(frozen=True)
class CalibrationGroup:
    """The limits are Wilson's, for the observed share."""

    fitted: float
    observed: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Calibration:
    brier: float
    brier_base: float  # From giving everyone the overall share.
    correlation: float  # Of outcomes with fitted probabilities: R in Agresti (2007), section 5.1.8.
    groups: tuple[CalibrationGroup, ...]


def calibrate(family: Binomial, fitted: Tally, groups: int, level: float) -> Calibration:
    probability, complement, _ = family.mean(fitted.values)
    events, trials, n = fitted.events, fitted.trials, fitted.trials.sum()
    share = events.sum() / n
    brier, base = (events @ complement**2 + (trials - events) @ probability**2) / n, share * (1 - share)
    centred = probability - trials @ probability / n
    spread = math.sqrt(base * (trials @ centred**2) / n)
    correlation = events @ centred / n / spread if len(trials) > 1 and spread else math.nan

    sizes, observed, expected = group_totals(family, fitted, groups)[:3]
    z = quantile(level)
    middle = (observed + z**2 / 2) / (sizes + z**2)
    margin = z * np.sqrt(observed * (1 - observed / sizes) + z**2 / 4) / (sizes + z**2)
    table = np.clip([expected / sizes, observed / sizes, middle - margin, middle + margin], 0, 1)
    points = tuple(CalibrationGroup(*row) for row in table.T.tolist())
    return Calibration(float(brier), float(base), float(correlation), points)
