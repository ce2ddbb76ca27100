"""How many subjects does a stated effect need, and what power does a stated number give?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.errors import Mistake
from reportgen.spec.plans import MAX_SIZE, PowerSpec

CURVE_POINTS = 60
# Beyond this odds ratio for one standard deviation, Hsieh's formula asks for more as the effect grows.
LARGEST_ODDS_RATIO = 3.0


@dataclass(frozen=True)
class Power:
    method: str
    n: int  # For two proportions, in each group.
    power: float  # That reached at n.
    total: int
    target: float | None
    alpha: float
    sided: int
    runs: int | None = None
    monte_carlo_se: float | None = None


@dataclass(frozen=True)
class PowerPoint:
    n: int
    power: float
    margin: float = 0.0  # Two Monte Carlo standard errors.


Planned = tuple[Power, tuple[PowerPoint, ...]]


def by_formula(plan: PowerSpec) -> Planned:
    """Both formulas make the normal quantile of the power a straight line in the root of n."""
    if plan.method == "simulation":
        raise Mistake('a simulation draws from a fitted model, so needs "data", "response" and "models".')
    signal, stretch = _two_proportions(plan) if plan.method == "two-proportions" else _hsieh(plan)

    def power_at(n: float) -> float:
        return float(ndtr((signal * math.sqrt(n) - critical_value(plan)) * stretch))

    def size_for(power: float) -> float:
        return (max(critical_value(plan) + float(ndtri(power)) / stretch, 0) / signal) ** 2

    n = plan.n or whole_size(size_for(plan.power or 0))
    total = 2 * n if plan.method == "two-proportions" else n
    found = Power(plan.method, n, power_at(n), total, plan.power, plan.alpha, plan.sided)
    return found, _curve(power_at, max(1.25 * n, min(size_for(0.98), 4 * n), 10))


def critical_value(plan: PowerSpec) -> float:
    return -float(ndtri(plan.alpha / plan.sided))


def whole_size(size: float) -> int:
    if not size <= MAX_SIZE:
        raise Mistake(f"so small an effect needs more than {MAX_SIZE:,} subjects. State a larger one.")
    return max(math.ceil(size), 2)


def _two_proportions(plan: PowerSpec) -> tuple[float, float]:
    """Agresti (2007), section 5.5.1: the variance is not pooled."""
    return abs(plan.p1 - plan.p2) / math.sqrt(plan.p1 * (1 - plan.p1) + plan.p2 * (1 - plan.p2)), 1.0


def _hsieh(plan: PowerSpec) -> tuple[float, float]:
    """Agresti (2007), sections 5.5.2 and 5.5.3.

    It was derived for a rare outcome, and would ask too few for a common one. The test is the same
    whichever outcome is the event, so the rarer is taken.
    """
    rarer, squared = min(plan.baseline, 1 - plan.baseline), math.log(plan.odds_ratio) ** 2
    delta = (1 + (1 + squared) * math.exp(5 * squared / 4)) / (1 + math.exp(-squared / 4))
    return math.sqrt(rarer * squared * (1 - plan.r**2) / (1 + 2 * rarer * delta)), math.exp(squared / 4)


def _curve(power_at: Callable[[float], float], largest: float) -> tuple[PowerPoint, ...]:
    sizes = np.unique(np.linspace(0, largest, CURVE_POINTS + 1).round().clip(2)).astype(int).tolist()
    return tuple(PowerPoint(n, power_at(n)) for n in sizes)
