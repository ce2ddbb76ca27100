"""How well do the fitted values rank subjects with the event above those without?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.inference import wald_interval
from reportgen.analysis.tally import Tally
from reportgen.arrays import Array

CURVE_POINTS = 400


@dataclass(frozen=True)
class Roc:
    auc: float
    lower: float
    upper: float


def area_under_curve(fitted: Tally) -> float:
    return concordance(replace(fitted, totals=np.stack([fitted.trials - fitted.events, fitted.events])))


def concordance(fitted: Tally) -> float:
    """Of the pairs of subjects in different ordered categories, the share that the values put in order.

    Ties count half.
    """
    higher, lower = fitted.totals[1:], np.cumsum(fitted.totals, axis=0)[:-1]
    in_order = np.sum(higher * (np.cumsum(lower, axis=1) - lower / 2))
    return float(in_order / (higher.sum(axis=1) @ lower.sum(axis=1)))


def area_with_interval(fitted: Tally, level: float) -> Roc:
    """The interval is that of DeLong, DeLong and Clarke-Pearson (1988)."""
    events, others, area = fitted.events, fitted.trials - fitted.events, area_under_curve(fitted)
    # Perfect ranking leaves no variance to estimate, which is not the same as certainty.
    if min(events.sum(), others.sum()) < 2 or area == 1 or len(events) == 1:
        return Roc(area, math.nan, math.nan)
    variance = sum(
        counts @ (placements - area) ** 2 / (counts.sum() - 1) / counts.sum()
        for counts, placements in ((events, _placements(others)), (others, 1 - _placements(events)))
    )
    interval = wald_interval(area, math.sqrt(variance), level)
    return Roc(area, max(interval.lower, 0.0), min(interval.upper, 1.0))


def rounding_bound(fitted: Tally) -> float:
    """The most that rounding can have moved the area: each pair that it tied counts half, not 0 or 1."""
    events, others = fitted.events, fitted.trials - fitted.events
    return float(events @ others / events.sum() / others.sum() / 2) if fitted.is_rounded else 0.0


def roc_curve(fitted: Tally) -> tuple[tuple[float, float], ...]:
    """False and true positive rates, thinned for drawing."""
    counts = np.stack([fitted.trials - fitted.events, fitted.events])[:, ::-1]
    rates = np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0))) / counts.sum(axis=1, keepdims=True)
    travelled = rates.sum(axis=0)
    chosen = np.unique(np.searchsorted(travelled, np.linspace(0, 2, CURVE_POINTS)))
    return tuple((x, y) for x, y in rates[:, chosen].T.tolist())


def _placements(counts: Array) -> Array:
    """The share of these subjects that lie below each value."""
    return np.asarray((np.cumsum(counts) - counts / 2) / counts.sum())
