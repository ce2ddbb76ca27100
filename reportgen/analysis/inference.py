"""Intervals and tests, in the forms that every other question shares."""

import math
from dataclasses import dataclass

from scipy.special import chdtrc, ndtri

from reportgen.arrays import Array
from reportgen.engine.fit import Fit
from reportgen.engine.profile import profile_limits


@dataclass(frozen=True)
class Interval:
    """NaN marks what is undefined."""

    estimate: float
    lower: float
    upper: float

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0


@dataclass(frozen=True)
class ChiSquareTest:
    """`p` is NaN where the test is not valid."""

    statistic: float
    df: int
    p: float


def chi_square_test(statistic: float, df: int, valid: bool = True) -> ChiSquareTest:
    return ChiSquareTest(statistic, df, float(chdtrc(df, statistic)) if valid and df > 0 else math.nan)


def normal_quantile(level: float) -> float:
    return float(ndtri((1 + level) / 2))


def wald_interval(estimate: float, standard_error: float, level: float) -> Interval:
    margin = normal_quantile(level) * standard_error
    return Interval(estimate, estimate - margin, estimate + margin)


def profile_interval(fit: Fit, combination: Array, level: float) -> Interval:
    return Interval(fit.estimate(combination), *profile_limits(fit, combination, level))
