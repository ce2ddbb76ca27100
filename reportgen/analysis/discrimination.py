"""How well do the fitted values rank subjects with the event above those without?"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.inference import wald_interval
from reportgen.analysis.tally import Tally

CURVE_POINTS = 400


@dataclass(frozen=True)
class Roc:
    auc: float
    lower: float
    upper: float


def area_under_curve(fitted: Tally, level: float) -> Roc:
    """Ties count half. The interval is that of DeLong, DeLong and Clarke-Pearson (1988)."""
    events, others = fitted.events, fitted.trials - fitted.events
    outranked = (np.cumsum(others) - others / 2) / others.sum()
    outranking = 1 - (np.cumsum(events) - events / 2) / events.sum()
    area = float(events @ outranked / events.sum())
    # Perfect ranking leaves no variance to estimate, which is not the same as certainty.
    if min(events.sum(), others.sum()) < 2 or area == 1 or len(events) == 1:
        return Roc(area, math.nan, math.nan)
    variance = sum(
        counts @ (placements - area) ** 2 / (counts.sum() - 1) / counts.sum()
        for counts, placements in ((events, outranked), (others, outranking))
    )
    interval = wald_interval(area, math.sqrt(variance), level)
    return Roc(area, max(interval.lower, 0.0), min(interval.upper, 1.0))


def roc_curve(fitted: Tally) -> tuple[tuple[float, float], ...]:
    """False and true positive rates, thinned for drawing."""
    counts = np.stack([fitted.trials - fitted.events, fitted.events])[:, ::-1]
    rates = np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0))) / counts.sum(axis=1, keepdims=True)
    travelled = rates.sum(axis=0)
    chosen = np.unique(np.searchsorted(travelled, np.linspace(0, 2, CURVE_POINTS)))
    return tuple((x, y) for x, y in rates[:, chosen].T.tolist())
