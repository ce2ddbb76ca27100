"""Is there a sign that the model fits badly?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.inference import ChiSquareTest, chi_square_test, normal_quantile
from reportgen.analysis.models import FAMILY, Model
from reportgen.analysis.tally import Tally, merge, tally
from reportgen.arrays import Array, Mask
from reportgen.data.sample import Cells, Sample
from reportgen.engine.blocks import Block
from reportgen.parallel import parallel_map

GROUPS = 10
SMALL_COUNT = 5
MOST_SMALL_COUNTS = 0.2
SIGNIFICANCE, SECOND_SIGNIFICANCE = 0.05, 0.01
# A departure matters if the fitted log odds are off by this much, as a root mean square.
MATERIAL_DEPARTURE = 0.1
# So does one cell or group with a Pearson residual and a departure beyond these.
FAR_RESIDUAL, FAR_DEPARTURE = 4, 0.25
GROSS_DEVIANCE, GROSS_RATIO = 15, 3

Judge = Literal["deviance", "hosmer_lemeshow"]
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
    judged_by: Judge | None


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
    cells, small, pearson, deviance, information, far_off = np.sum(sums, axis=0).tolist()
    df = int(cells) - model.fit.rank
    valid = small <= MOST_SMALL_COUNTS * 2 * cells
    by_deviance, by_pearson = (
        chi_square_test(total if df else 0.0, df, valid) for total in (deviance, pearson)
    )
    grouped, groups_far_off = hosmer_lemeshow(fitted, model.fit.finite.basis.rank)

    def judge(test: ChiSquareTest, significance: float, any_far_off: bool) -> Verdict:
        if test.p >= significance:
            return "ok"
        material = any_far_off or test.statistic - test.df > MATERIAL_DEPARTURE**2 * information
        return "failed" if material else "small"

    verdicts: dict[Judge, Verdict] = {}
    if df and valid:
        verdicts["deviance"] = judge(by_deviance, SIGNIFICANCE, far_off > 0)
    elif df and deviance > max(GROSS_DEVIANCE, GROSS_RATIO * df):
        verdicts["deviance"] = "failed"
    if not math.isnan(grouped.p):
        # The deviance test is weak on many df, so this one is heard too, but must then be surer.
        verdicts["hosmer_lemeshow"] = judge(
            grouped, SECOND_SIGNIFICANCE if verdicts else SIGNIFICANCE, groups_far_off
        )
    worst = max(verdicts, key=lambda test: ("ok", "small", "failed").index(verdicts[test]), default=None)
    verdict: Verdict = verdicts[worst] if worst else "not assessed" if df else "saturated"
    return Goodness(int(cells), by_deviance, by_pearson, grouped, verdict, worst)


def hosmer_lemeshow(fitted: Tally, parameters: int) -> tuple[HosmerLemeshow, bool]:
    """Of the subjects who are not separated; and whether any one group is far off."""
    overlap = Tally(*(column[np.isfinite(fitted.values)] for column in vars(fitted).values()))
    if not len(overlap.values):
        return HosmerLemeshow(math.nan, 0, math.nan, ()), False
    trials, observed, expected, expected_others, _ = _group_totals(overlap)
    variance = np.maximum(expected * expected_others / trials, 1e-100)
    squares = (observed - expected) ** 2 / variance
    df = max(len(trials) - 2, 0)
    test = chi_square_test(float(squares.sum()), df, valid=df <= len(overlap.values) - parameters)
    groups = tuple(
        Group(int(n), int(o), float(e)) for n, o, e in zip(trials, observed, expected, strict=True)
    )
    return HosmerLemeshow(test.statistic, test.df, test.p, groups), bool(_is_far_off(squares, variance).any())


def _is_far_off(squared_residuals: Array, variances: Array) -> Mask:
    """One large cell that fits well must not hide a smaller one that does not."""
    return squared_residuals > np.maximum(FAR_RESIDUAL**2, FAR_DEPARTURE**2 * variances)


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
    """Cells, small expected counts, the two statistics, the total weight, and the cells that are far off."""
    linear = model.fit.linear_predictor(model.matrix(cells))
    probability, complement, variance = FAMILY.mean(linear)
    copies = np.ones(len(cells)) if cells.copies is None else cells.copies
    trials = cells.response[1] / copies
    small = np.add(trials * probability < SMALL_COUNT, trials * complement < SMALL_COUNT, dtype=float)
    pearson, deviance = FAMILY.residuals(linear, cells.response)
    weights = cells.response[1] * variance
    far_off = _is_far_off(pearson**2 / copies, weights / copies).sum()
    return np.array(
        [copies.sum(), copies @ small, pearson @ pearson, deviance @ deviance, weights.sum(), far_off]
    )
