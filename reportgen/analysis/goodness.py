"""Is there a sign that the model fits badly?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analysis.cells import CellBlock, FitCells
from reportgen.analysis.dispersion import SMALL_COUNT, are_large_enough, small_counts
from reportgen.analysis.inference import Test, chi_square_test, quantile
from reportgen.analysis.models import Model
from reportgen.analysis.sets import fitted_within_sets
from reportgen.analysis.tally import Tally
from reportgen.arrays import Array, Mask
from reportgen.data.sample import freedom
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block
from reportgen.engine.family import Family
from reportgen.errors import Mistake
from reportgen.passes import total

SIGNIFICANCE, SECOND_SIGNIFICANCE = 0.05, 0.01
# A departure matters if the fitted log odds are off by this much, as a root mean square.
MATERIAL_DEPARTURE = 0.1
# So does one cell or group with a Pearson residual and a departure beyond these.
FAR_RESIDUAL, FAR_DEPARTURE = 4, 0.25
GROSS_DEVIANCE, GROSS_RATIO = 15, 3
# Each cell's deviance is biased upwards. On more df the sum of that tells, and Pearson's test is the judge.
MOST_DEVIANCE_DF = 50
FEWEST_EVENTS = 10  # Of the rarer outcome, for the Hosmer-Lemeshow test to give a verdict.
# Subjects, on average. Pearson's statistic then says something, even if its test is not valid.
LARGE_CELL = 10

Judge = Literal["deviance", "pearson", "hosmer_lemeshow"]
Verdict = Literal["ok", "small", "failed", "saturated", "not assessed"]


@dataclass(frozen=True)
class Group:
    n: int
    observed: dict[str | None, int]  # By category, or of the event.
    expected: dict[str | None, float]


@dataclass(frozen=True)
class HosmerLemeshow(Test):
    groups: tuple[Group, ...]


NO_GROUPS = HosmerLemeshow(math.nan, 0, math.nan, ())


@dataclass(frozen=True)
class Goodness:
    cells: int
    pooled: bool  # Whether some cell holds several fitted values.
    deviance: Test
    pearson: Test
    hosmer_lemeshow: HosmerLemeshow
    verdict: Verdict
    judged_by: Judge | None


@dataclass(frozen=True)
class BinnedResidual:
    fitted: float
    residual: float  # The observed mean less the fitted.
    margin: float


def assess_fit(fit_cells: FitCells, in_groups: tuple[HosmerLemeshow, bool] | None) -> Goodness:
    """Agresti (2007), sections 5.2.2 and 5.2.3. `in_groups` is as `hosmer_lemeshow` returns it."""
    model, family = fit_cells.model, fit_cells.model.formula.family
    if family.has_variance:  # Its variance is estimated from these very residuals.
        found = not_assessed(len(fit_cells))
        return replace(found, verdict="saturated") if found.cells == model.fit.rank else found
    sums = fit_cells.map(lambda block: _cell_sums(family, block))
    cells, pearson, deviance, far_off, *small = np.sum(sums, axis=0).tolist()
    df = int(cells) * model.sample.freedom - fit_cells.parameters
    if fit_cells.pooled and df < 1:
        raise Mistake(
            f"these columns make too few cells ({cells:.0f}) to test the model. Name more, or finer ones."
        )
    valid = are_large_enough(*small)
    by_deviance, by_pearson = (
        chi_square_test(statistic if df else 0.0, df, valid) for statistic in (deviance, pearson)
    )
    grouped, groups_far_off = in_groups or (NO_GROUPS, False)

    def judge(test: Test, significance: float, any_far_off: bool) -> Verdict:
        if test.p >= significance:
            return "ok"
        return "failed" if any_far_off or is_material(test.statistic - test.df, model) else "small"

    verdicts: dict[Judge, Verdict] = {}
    if df > MOST_DEVIANCE_DF and valid:
        verdicts["pearson"] = judge(by_pearson, SIGNIFICANCE, far_off > 0)
    elif df and valid:
        verdicts["deviance"] = judge(by_deviance, SIGNIFICANCE, far_off > 0)
    elif df and deviance > max(GROSS_DEVIANCE, GROSS_RATIO * df):
        verdicts["deviance"] = "failed"
    if not math.isnan(grouped.p) and model.effective_size >= FEWEST_EVENTS:
        # A test by cell is weak on many df, so this one is heard too, but must then be surer.
        verdicts["hosmer_lemeshow"] = judge(
            grouped, SECOND_SIGNIFICANCE if verdicts else SIGNIFICANCE, groups_far_off
        )
    if verdicts == {"hosmer_lemeshow": "ok"} and not _can_reassure(grouped, by_pearson, int(cells), model):
        verdicts = {}
    worst = max(verdicts, key=lambda test: ("ok", "small", "failed").index(verdicts[test]), default=None)
    verdict: Verdict = verdicts[worst] if worst else "not assessed" if df else "saturated"
    if model.sample.clusters and verdict == "failed":  # Clustering alone makes these tests reject.
        verdict = "not assessed"
    return Goodness(int(cells), fit_cells.pooled, by_deviance, by_pearson, grouped, verdict, worst)


def _can_reassure(test: HosmerLemeshow, pearson: Test, cells: int, model: Model) -> bool:
    """Not if its groups are tiny or little more than the sparse cells, or pool away a misfit."""
    is_suspect = (
        model.sample.counts.n >= LARGE_CELL * cells
        and chi_square_test(pearson.statistic, pearson.df).p < SIGNIFICANCE
    )
    is_tiny = model.sample.counts.n < SMALL_COUNT * len(test.groups)
    return cells >= 2 * len(test.groups) and not (is_suspect or is_tiny)


def not_assessed(cells: int) -> Goodness:
    test = Test(math.nan, 0, math.nan)
    return Goodness(cells, False, test, test, NO_GROUPS, "not assessed", None)


def is_material(excess: float, model: Model) -> bool:
    """Of a chi-square over its df."""
    fit = model.fit

    def variability(block: Block) -> float:
        if model.formula.strata:
            return float(fit.family.variability(*fitted_within_sets(fit, block)[:2]).sum())
        return float(fit.family.variability(fit.linear_predictor(block), block.response).sum())

    rows = fit.finite.rows if model.formula.strata else fit.rows
    return excess > MATERIAL_DEPARTURE**2 * total(variability, rows)


def hosmer_lemeshow(
    family: Binomial, fitted: Tally, groups: int, parameters: int
) -> tuple[HosmerLemeshow, bool]:
    """Of the subjects who are not separated; and whether any one group is far off."""
    finite = np.isfinite(fitted.values)
    overlap = Tally(fitted.values[finite], fitted.totals[:, finite], fitted.trials[finite])
    if not len(overlap.values):
        return NO_GROUPS, False
    trials, observed, expected, expected_others, _ = group_totals(family, overlap, groups)
    variance = np.maximum(expected * expected_others / trials, 1e-100)
    squares = (observed - expected) ** 2 / variance
    df = max(len(trials) - 2, 0)
    test = chi_square_test(float(squares.sum()), df, valid=df <= len(overlap.values) - parameters)
    table = tuple(
        Group(int(n), {None: int(o)}, {None: float(e)})
        for n, o, e in zip(trials, observed, expected, strict=True)
    )
    return HosmerLemeshow(test.statistic, test.df, test.p, table), bool(is_far_off(squares, variance).any())


def is_far_off(squared_residuals: Array, variances: Array, df: int = 1) -> Mask:
    """One large cell that fits well must not hide a smaller one that does not."""
    return squared_residuals > np.maximum(FAR_RESIDUAL**2 + 3 * (df - 1), FAR_DEPARTURE**2 * variances)


def binned_residuals(
    family: Family, fitted: Tally, groups: int, level: float, dispersion: float
) -> tuple[BinnedResidual, ...]:
    """Mean residuals in the Hosmer-Lemeshow groups, with the range that the model expects of them."""
    trials, observed, expected, _, variance = group_totals(family, fitted, groups)
    columns = (
        np.stack([expected, observed - expected, quantile(level) * np.sqrt(dispersion * variance)]) / trials
    )
    return tuple(BinnedResidual(*row) for row in columns.T.tolist())


def group_totals(family: Family, fitted: Tally, groups: int) -> Array:
    """Each group's subjects, events, expected events, expected non-events and variance."""
    probability, complement, _ = family.mean(fitted.values)
    expected = fitted.trials * probability
    by_value = [fitted.trials, fitted.events, expected, fitted.trials * complement, expected * complement]
    return np.add.reduceat(np.stack(by_value), fitted.group_starts(groups), axis=1)


def _cell_sums(family: Family, cells: CellBlock) -> Array:
    """Cells, the two statistics, the cells that are far off, and then as `small_counts`."""
    linear, response, copies = cells.linear, cells.block.response, cells.copies
    pearson, deviance = family.residuals(linear, response)
    far_off = is_far_off(pearson**2, family.variability(linear, response), freedom(response)).sum()
    small = small_counts(family.expected(linear, response), copies)
    return np.array([copies.sum(), copies @ pearson**2, copies @ deviance**2, far_off, *small])
