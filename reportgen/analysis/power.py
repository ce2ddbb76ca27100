"""How many subjects does a stated effect need, and what power does a stated number give?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from reportgen.arrays import Array
from reportgen.engine.enumeration import log_binomial
from reportgen.errors import Mistake
from reportgen.spec.plans import MAX_SIZE, PowerSpec

CURVE_POINTS = 60
# Soon beyond this odds ratio for one standard deviation, Hsieh's formula asks for more as the effect grows.
LARGEST_ODDS_RATIO = 3.0
# Beyond this variance of a count, the normal approximation is close, and listing the outcomes is slow.
LISTED_VARIANCE = 1000
SHORTFALL = 0.01


@dataclass(frozen=True)
class PearsonPower:
    """The exact power of Pearson's chi-square test, beside the formula's."""

    power: float
    falls_short: bool
    n: int | None = None  # If it falls short of a target, a size at which it does not.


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
    pearson: PearsonPower | None = None
    likelihood_ratio_power: float | None = None  # Beside that of Hsieh's formula.


@dataclass(frozen=True)
class PowerPoint:
    n: int
    power: float
    margin: float = 0.0  # Two Monte Carlo standard errors.


Planned = tuple[Power, tuple[PowerPoint, ...]]


def by_formula(plan: PowerSpec) -> Planned:
    """Each formula makes the normal quantile of the power a straight line in the root of n."""
    if plan.method == "simulation":
        raise Mistake('a simulation draws from a fitted model, so needs "data", "response" and "models".')
    is_pair = plan.method == "two-proportions"
    formula = _two_proportions if is_pair else _hsieh if suits_hsieh(plan) else _expected_likelihood_ratio
    signal, stretch = formula(plan)
    power_at = partial(_power, plan, signal, stretch)

    def size_for(power: float) -> float:
        return (max(critical_value(plan) + float(ndtri(power)) / stretch, 0) / signal) ** 2

    n = plan.n or whole_size(size_for(plan.power or 0))
    found = Power(plan.method, n, power_at(n), 2 * n if is_pair else n, plan.power, plan.alpha, plan.sided)
    if is_pair:
        found = replace(found, pearson=_pearson(plan, n, found.power))
    elif suits_hsieh(plan):
        found = replace(found, likelihood_ratio_power=_power(plan, *_expected_likelihood_ratio(plan), n))
    return found, _curve(power_at, max(1.25 * n, min(size_for(0.98), 4 * n), 10))


def suits_hsieh(plan: PowerSpec) -> bool:
    return abs(math.log(plan.odds_ratio)) < math.log(LARGEST_ODDS_RATIO) + 1e-9


def critical_value(plan: PowerSpec) -> float:
    return -float(ndtri(plan.alpha / plan.sided))


def whole_size(size: float) -> int:
    if not size <= MAX_SIZE:
        raise Mistake(f"so small an effect needs more than {MAX_SIZE:,} subjects. State a larger one.")
    return max(math.ceil(size), 2)


def _power(plan: PowerSpec, signal: float, stretch: float, n: float) -> float:
    return float(ndtr((signal * math.sqrt(n) - critical_value(plan)) * stretch))


def _two_proportions(plan: PowerSpec) -> tuple[float, float]:
    """Agresti (2007), section 5.5.1: the variance is not pooled."""
    return abs(plan.p1 - plan.p2) / math.sqrt(plan.p1 * (1 - plan.p1) + plan.p2 * (1 - plan.p2)), 1.0


def _pearson(plan: PowerSpec, n: int, claimed: float) -> PearsonPower | None:
    """The formula flatters small studies, whose usual test pools the variance."""
    if n * max(p * (1 - p) for p in (plan.p1, plan.p2)) > LISTED_VARIANCE:
        return None
    reached, enough = _listed_power(plan, n), n
    if not (falls_short := reached < claimed - SHORTFALL) or reached >= (plan.power or 0):
        return PearsonPower(reached, falls_short)
    while _listed_power(plan, enough) < min(plan.power or 0, 1 - 1e-9):
        enough = whole_size(enough + 1 + enough // 100)
    return PearsonPower(reached, True, enough)


def _listed_power(plan: PowerSpec, n: int) -> float:
    (first, own), (second, other) = _likely_counts(n, plan.p1), _likely_counts(n, plan.p2)
    gap, events = np.subtract.outer(first, second), np.add.outer(first, second)
    gap = np.abs(gap) if plan.sided == 2 else gap * np.sign(plan.p1 - plan.p2)
    return min(
        float(own @ (gap > critical_value(plan) * np.sqrt(events * (1 - events / (2 * n)))) @ other), 1.0
    )


def _likely_counts(n: int, p: float) -> tuple[Array, Array]:
    reach = 8 * math.sqrt(n * p * (1 - p)) + 10
    counts = np.arange(max(round(n * p - reach), 0), min(n * p + reach, n + 1), dtype=float)
    logs = log_binomial(n, counts) + (counts - n * p) * logit(p)
    chances = np.exp(logs - logs.max())
    return counts, chances / chances.sum()


def _hsieh(plan: PowerSpec) -> tuple[float, float]:
    """Agresti (2007), sections 5.5.2 and 5.5.3.

    It was derived for a rare outcome, and would ask too few for a common one. The test is the same
    whichever outcome is the event, so the rarer is taken.
    """
    rarer, squared = min(plan.baseline, 1 - plan.baseline), math.log(plan.odds_ratio) ** 2
    delta = (1 + (1 + squared) * math.exp(5 * squared / 4)) / (1 + math.exp(-squared / 4))
    return math.sqrt(rarer * squared * (1 - plan.r**2) / (1 + 2 * rarer * delta)), math.exp(squared / 4)


def _expected_likelihood_ratio(plan: PowerSpec) -> tuple[float, float]:
    """From the mean and variance of one subject's log likelihood ratio, summed over a grid of predictors.

    Rows are values of the other predictors, whose own model is taken to fit each row's mean probability.
    """
    grid = np.linspace(-9, 9, 361)
    weights = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()
    tested = np.add.outer(plan.r * grid, math.sqrt(1 - plan.r**2) * grid)
    linear = logit(plan.baseline) + math.log(plan.odds_ratio) * tested
    chances = np.maximum(expit([linear, -linear]), 1e-300)
    ratios = np.log(chances / (chances @ weights)[..., None])
    mean, square = (max(float((chances * ratios**k).sum(axis=0) @ weights @ weights), 1e-100) for k in (1, 2))
    # Estimation keeps the statistic's root from varying less than it does under no effect.
    return math.sqrt(2 * mean), 1 / math.sqrt(max((square - mean**2) / (2 * mean), 1))


def _curve(power_at: Callable[[float], float], largest: float) -> tuple[PowerPoint, ...]:
    sizes = np.unique(np.linspace(0, largest, CURVE_POINTS + 1).round().clip(2)).astype(int).tolist()
    return tuple(PowerPoint(n, power_at(n)) for n in sizes)
