"""Several 2 x 2 tables: their common odds ratio, and whether they share one.

`tables` has the axes: the exposed and then the others; events and then non-events; the strata.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.dispersion import SMALL_COUNT, are_large_enough
from reportgen.analysis.inference import Interval, Test, chi_square_test, wald_interval
from reportgen.arrays import Array
from reportgen.engine.enumeration import MOST_WORK, Enumeration, Outcomes, TooLargeError, log_binomial
from reportgen.engine.exact import TIED, Distribution

LOG_STEP = 1e-11


@dataclass(frozen=True)
class Homogeneity(Test):
    """The statistic is always Breslow and Day's. There is no `p` if neither method serves."""

    method: Literal["breslow_day", "zelen"]


def vary(tables: Array) -> Array:
    """Those with no empty margin. The rest say nothing of the odds ratio."""
    return tables[..., tables.sum(axis=0).all(axis=0) & tables.sum(axis=1).all(axis=0)]


def mantel_haenszel(tables: Array, level: float) -> Interval:
    """Its logarithm, with the interval of Robins, Breslow and Greenland (1986)."""
    (a, b), (c, d) = tables
    n = a + b + c + d
    agreeing, opposed, share = a * d / n, b * c / n, (a + d) / n
    top, bottom = float(agreeing.sum()), float(opposed.sum())
    if not (top and bottom):
        return Interval(math.inf if top else -math.inf if bottom else math.nan, math.nan, math.nan)
    variance = (agreeing / top + opposed / bottom) @ (share / top + (1 - share) / bottom) / 2
    return wald_interval(math.log(top / bottom), math.sqrt(variance), level)


def homogeneity(tables: Array, log_odds_ratio: float) -> Homogeneity | None:
    """Breslow and Day's test, with Tarone's (1985) correction; for small counts, Zelen's (1971)."""
    if (df := tables.shape[2] - 1) < 1 or not math.isfinite(log_odds_ratio):
        return None
    expected = _expected(tables, math.exp(log_odds_ratio))
    excess, variance = (tables - expected)[0, 0], 1 / (1 / expected).sum(axis=(0, 1))
    statistic = max(float((excess**2 / variance).sum() - excess.sum() ** 2 / variance.sum()), 0.0)
    valid = are_large_enough(int(np.sum(expected < SMALL_COUNT - 1e-6)), expected.size)
    if not valid:
        with suppress(TooLargeError):
            return None if math.isnan(p := _zelen(tables)) else Homogeneity(statistic, df, p, "zelen")
    return Homogeneity(**vars(chi_square_test(statistic, df, valid)), method="breslow_day")


def hypergeometric(table: Array) -> Distribution:
    """Of one table's first count, given its margins."""
    (a, b), (c, d) = table
    Enumeration().foresee(min(a, d) + min(b, c))
    offsets = np.arange(-min(a, d), min(b, c) + 1)
    return Distribution(offsets, log_binomial(a + b, a + offsets) + log_binomial(c + d, c - offsets))


def _expected(tables: Array, odds_ratio: float) -> Array:
    """With the same margins and this odds ratio: the root of a quadratic, in a form that does not cancel."""
    (a, b), (c, d) = tables
    linear, constant = a + d + odds_ratio * (b + c), odds_ratio * b * c - a * d
    shift = 2 * constant / (linear + np.sqrt(linear**2 + 4 * (1 - odds_ratio) * constant))
    return np.asarray(tables + np.array([[1, -1], [-1, 1]])[..., None] * shift)


def _zelen(tables: Array) -> float:
    """The chance, given the total of the first counts, of tables that are no more probable than these."""
    work, parts = Enumeration(MOST_WORK / 10), []
    for stratum in range(tables.shape[2]):
        work.spend(tables[..., stratum].sum())
        own = hypergeometric(tables[..., stratum])
        rarity = np.round((own.log_ways[own.offsets == 0] - own.log_ways) / LOG_STEP)
        parts.append(Outcomes(np.stack([own.offsets, rarity]), own.log_ways))
    # Two halves are listed and then matched by their totals, at about the root of the work of one list.
    parts.sort(key=lambda part: len(part.log_ways))
    first, second = (work.across(parts[half::2], np.array([-np.inf]), np.array([np.inf])) for half in (0, 1))
    total = rare = -math.inf
    extremes = []
    for offset in np.intersect1d(first.sums[0], -second.sums[0]):
        one, other = first.at(offset), second.at(-offset)
        tails = np.append(np.logaddexp.accumulate(other.log_ways[::-1])[::-1], -np.inf)
        starts = np.searchsorted(other.sums[1], -TIED / LOG_STEP - one.sums[1])
        total = np.logaddexp(total, np.logaddexp.reduce(one.log_ways) + tails[0])
        rare = np.logaddexp(rare, np.logaddexp.reduce(one.log_ways + tails[starts]))
        extremes.append(one.sums[1, [0, -1]] + other.sums[1, [0, -1]])
    # If all are equally probable, as with matched pairs, there is no test.
    return min(math.exp(rare - total), 1.0) if np.ptp(extremes) * LOG_STEP > TIED else math.nan
