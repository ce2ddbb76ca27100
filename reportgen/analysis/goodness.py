"""Is there a sign that the model fits badly?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.cells import CellBlock, FitCells
from reportgen.analysis.dispersion import are_large_enough, small_counts
from reportgen.analysis.inference import Test, chi_square_test, quantile
from reportgen.analysis.tally import Tally
from reportgen.arrays import Array, Mask
from reportgen.engine.binomial import Binomial
from reportgen.errors import Mistake

SIGNIFICANCE, SECOND_SIGNIFICANCE = 0.05, 0.01
# A departure matters if the fitted log odds are off by this much, as a root mean square.
MATERIAL_DEPARTURE = 0.1
# So does one cell or group with a Pearson residual and a departure beyond these.
FAR_RESIDUAL, FAR_DEPARTURE = 4, 0.25
GROSS_DEVIANCE, GROSS_RATIO = 15, 3
FEWEST_EVENTS = 10  # Of the rarer outcome, for the Hosmer-Lemeshow test to give a verdict.

Judge = Literal["deviance", "hosmer_lemeshow"]
Verdict = Literal["ok", "small", "failed", "saturated", "not assessed"]


@dataclass(frozen=True)
class Group:
    n: int
    observed: int
    expected: float


@dataclass(frozen=True)
class HosmerLemeshow(Test):
    groups: tuple[Group, ...]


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
    residual: float  # The observed share less the fitted.
    margin: float


def assess_fit(fit_cells: FitCells, fitted: Tally, groups: int) -> Goodness:
    """Agresti (2007), sections 5.2.2 and 5.2.3."""
    model, family = fit_cells.model, fit_cells.model.formula.family
    sums = fit_cells.map(lambda block: _cell_sums(family, block))
    cells, small, pearson, deviance, far_off = np.sum(sums, axis=0).tolist()
    df, valid = int(cells) - fit_cells.parameters, are_large_enough(small, cells)
    if fit_cells.pooled and df < 1:
        raise Mistake(
            f"these columns make too few cells ({cells:.0f}) to test the model. Name more, or finer ones."
        )
    by_deviance, by_pearson = (
        chi_square_test(total if df else 0.0, df, valid) for total in (deviance, pearson)
    )
    grouped, groups_far_off = hosmer_lemeshow(family, fitted, groups, model.fit.finite.basis.rank)

    def judge(test: Test, significance: float, any_far_off: bool) -> Verdict:
        if test.p >= significance:
            return "ok"
        return "failed" if any_far_off or is_material(test.statistic, test.df, family, fitted) else "small"

    verdicts: dict[Judge, Verdict] = {}
    if df and valid:
        verdicts["deviance"] = judge(by_deviance, SIGNIFICANCE, far_off > 0)
    elif df and deviance > max(GROSS_DEVIANCE, GROSS_RATIO * df):
        verdicts["deviance"] = "failed"
    if not math.isnan(grouped.p) and fitted.rarer_outcome >= FEWEST_EVENTS:
        # The deviance test is weak on many df, so this one is heard too, but must then be surer.
        verdicts["hosmer_lemeshow"] = judge(
            grouped, SECOND_SIGNIFICANCE if verdicts else SIGNIFICANCE, groups_far_off
        )
    worst = max(verdicts, key=lambda test: ("ok", "small", "failed").index(verdicts[test]), default=None)
    verdict: Verdict = verdicts[worst] if worst else "not assessed" if df else "saturated"
    if model.clusters and verdict == "failed":  # Clustering alone makes these tests reject.
        verdict = "not assessed"
    return Goodness(int(cells), fit_cells.pooled, by_deviance, by_pearson, grouped, verdict, worst)


def not_assessed(cells: int) -> Goodness:
    test = Test(math.nan, 0, math.nan)
    return Goodness(cells, False, test, test, HosmerLemeshow(**vars(test), groups=()), "not assessed", None)


def is_material(chi_square: float, df: int, family: Binomial, fitted: Tally) -> bool:
    probability, complement, _ = family.mean(fitted.values)
    return chi_square - df > MATERIAL_DEPARTURE**2 * float(fitted.trials @ (probability * complement))


def hosmer_lemeshow(
    family: Binomial, fitted: Tally, groups: int, parameters: int
) -> tuple[HosmerLemeshow, bool]:
    """Of the subjects who are not separated; and whether any one group is far off."""
    finite = np.isfinite(fitted.values)
    overlap = Tally(fitted.values[finite], fitted.events[finite], fitted.trials[finite])
    if not len(overlap.values):
        return HosmerLemeshow(math.nan, 0, math.nan, ()), False
    trials, observed, expected, expected_others, _ = group_totals(family, overlap, groups)
    variance = np.maximum(expected * expected_others / trials, 1e-100)
    squares = (observed - expected) ** 2 / variance
    df = max(len(trials) - 2, 0)
    test = chi_square_test(float(squares.sum()), df, valid=df <= len(overlap.values) - parameters)
    table = tuple(Group(int(n), int(o), float(e)) for n, o, e in zip(trials, observed, expected, strict=True))
    return HosmerLemeshow(test.statistic, test.df, test.p, table), bool(_is_far_off(squares, variance).any())


def _is_far_off(squared_residuals: Array, variances: Array) -> Mask:
    """One large cell that fits well must not hide a smaller one that does not."""
    return squared_residuals > np.maximum(FAR_RESIDUAL**2, FAR_DEPARTURE**2 * variances)


def binned_residuals(
    family: Binomial, fitted: Tally, groups: int, level: float
) -> tuple[BinnedResidual, ...]:
    """Mean residuals in the Hosmer-Lemeshow groups, with the range that the model expects of them."""
    trials, observed, expected, _, variance = group_totals(family, fitted, groups)
    columns = np.stack([expected, observed - expected, quantile(level) * np.sqrt(variance)]) / trials
    return tuple(BinnedResidual(*row) for row in columns.T.tolist())


def group_totals(family: Binomial, fitted: Tally, groups: int) -> Array:
    """Each group's subjects, events, expected events, expected non-events and variance."""
    probability, complement, _ = family.mean(fitted.values)
    expected = fitted.trials * probability
    by_value = [fitted.trials, fitted.events, expected, fitted.trials * complement, expected * complement]
    return np.add.reduceat(np.stack(by_value), fitted.group_starts(groups), axis=1)


def _cell_sums(family: Binomial, cells: CellBlock) -> Array:
    """Cells, small expected counts, the two statistics, and the cells that are far off."""
    probability, complement, _ = family.mean(cells.linear)
    trials, copies = cells.response[1], cells.copies
    pearson, deviance = family.residuals(cells.linear, cells.response)
    far_off = _is_far_off(pearson**2, trials * probability * complement).sum()
    small = small_counts(probability, complement, trials, copies)
    return np.array([copies.sum(), small, copies @ pearson**2, copies @ deviance**2, far_off])
