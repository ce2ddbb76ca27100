"""Is there a sign that the model fits badly?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.inference import ChiSquareTest, chi_square_test, normal_quantile
from reportgen.analysis.models import FAMILY, Model
from reportgen.analysis.tally import Tally, merge, tally
from reportgen.arrays import Array
from reportgen.data.sample import Cells, Sample
from reportgen.engine.blocks import Block
from reportgen.parallel import parallel_map

GROUPS = 10
SMALL_COUNT = 5
MOST_SMALL_COUNTS = 0.2
SIGNIFICANCE = 0.05
# A departure matters if the fitted log odds are off by this much, as a root mean square.
MATERIAL_DEPARTURE = 0.1
GROSS_DEVIANCE, GROSS_RATIO = 15, 3

Verdict = Literal["ok", "small", "failed", "saturated", "not assessed"]


@dataclass(frozen=True)
class Group:
    n: int
    observed: int
    expected: float


@dataclass(frozen=True)
class HosmerLemeshow(ChiSquareTest):
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class Goodness:
    cells: int
    deviance: ChiSquareTest
    pearson: ChiSquareTest
    hosmer_lemeshow: HosmerLemeshow
    verdict: Verdict
    judged_by: Literal["deviance", "hosmer_lemeshow"] | None


@dataclass(frozen=True)
class BinnedResidual:
    fitted: float
    residual: float  # The observed share less the fitted.
    margin: float


def tally_fitted(model: Model) -> Tally:
    """By linear predictor, rounded so that equal fits stay tied whatever the order of summation."""

    def of_block(block: Block) -> Tally:
        return tally(model.fit.linear_predictor(block.columns).round(9), block.response)

    return merge(parallel_map(of_block, model.fit.rows))


def assess_fit(model: Model, sample: Sample, fitted: Tally) -> Goodness:
    """Agresti (2007), sections 5.2.2 and 5.2.3."""
    sums = parallel_map(lambda cells: _cell_sums(model, cells), sample.blocks)
    cells, small, pearson, deviance, information = np.sum(sums, axis=0)
    df = int(cells) - model.fit.rank
    valid = small <= MOST_SMALL_COUNTS * 2 * cells
    by_deviance, by_pearson = (
        chi_square_test(float(total) if df else 0.0, df, valid) for total in (deviance, pearson)
    )
    grouped = hosmer_lemeshow(fitted, model.fit.rank)

    def judge(test: ChiSquareTest) -> Verdict:
        if test.p >= SIGNIFICANCE:
            return "ok"
        return "failed" if test.statistic - test.df > MATERIAL_DEPARTURE**2 * information else "small"

    tests = int(cells), by_deviance, by_pearson, grouped
    if df == 0:
        return Goodness(*tests, "saturated", None)
    if valid:
        return Goodness(*tests, judge(by_deviance), "deviance")
    if deviance > max(GROSS_DEVIANCE, GROSS_RATIO * df):
        return Goodness(*tests, "failed", "deviance")
    if math.isnan(grouped.p):
        return Goodness(*tests, "not assessed", None)
    return Goodness(*tests, judge(grouped), "hosmer_lemeshow")


def hosmer_lemeshow(fitted: Tally, parameters: int) -> HosmerLemeshow:
    trials, observed, expected, expected_others, _ = _group_totals(fitted)
    variance = expected * expected_others / trials
    varies = variance > 0
    statistic = float(np.sum((observed - expected)[varies] ** 2 / variance[varies]))
    df = max(len(trials) - 2, 0)
    # A group that is fitted perfectly, under separation, adds a degree of freedom but nothing to the sum.
    test = chi_square_test(statistic, df, valid=bool(varies.all()) and df <= len(fitted.values) - parameters)
    groups = tuple(
        Group(int(n), int(o), float(e)) for n, o, e in zip(trials, observed, expected, strict=True)
    )
    return HosmerLemeshow(test.statistic, test.df, test.p, groups)


def binned_residuals(fitted: Tally, level: float) -> tuple[BinnedResidual, ...]:
    """Mean residuals in the Hosmer-Lemeshow groups, with the range that the model expects of them."""
    trials, observed, expected, _, variance = _group_totals(fitted)
    columns = np.stack([expected, observed - expected, normal_quantile(level) * np.sqrt(variance)]) / trials
    return tuple(BinnedResidual(*row) for row in columns.T.tolist())


def _group_totals(fitted: Tally) -> Array:
    probability, complement, variance = FAMILY.mean(fitted.values)
    trials = fitted.trials
    by_value = np.stack([trials, fitted.events, trials * probability, trials * complement, trials * variance])
    return np.add.reduceat(by_value, fitted.group_starts(GROUPS), axis=1)


def _cell_sums(model: Model, cells: Cells) -> Array:
    """Cells, small expected counts, the two statistics, and the total weight."""
    linear = model.fit.linear_predictor(model.matrix(cells))
    probability, complement, variance = FAMILY.mean(linear)
    copies = np.ones(len(cells)) if cells.copies is None else cells.copies
    trials = cells.response[1] / copies
    small = np.add(trials * probability < SMALL_COUNT, trials * complement < SMALL_COUNT, dtype=float)
    pearson, deviance = FAMILY.residuals(linear, cells.response)
    return np.array(
        [copies.sum(), copies @ small, pearson @ pearson, deviance @ deviance, cells.response[1] @ variance]
    )
