"""What does the model say across the range of one variable?

Probabilities are standardised: the mean, over the sample, of what each subject's would be at that value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from reportgen.analysis.effects import Effect, is_estimable
from reportgen.analysis.inference import Interval, wald_interval
from reportgen.analysis.models import FAMILY
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.data.sample import Cells
from reportgen.parallel import parallel_map

GRID_POINTS = 41
MOST_AVERAGED = 2000
OBSERVED_GROUPS = 8
MOST_VALUES_UNGROUPED = 12
RUG_POINTS = 200


@dataclass(frozen=True)
class Curve:
    """Probabilities or, where the design forbids them, log odds ratios against `baseline`."""

    variable: str
    fitted: dict[float, Interval]  # Empty if separation leaves the curve undetermined.
    baseline: float | None = None
    observed: tuple[tuple[float, float], ...] = ()
    grouped: bool = False  # Whether the observed shares pool neighbouring values.
    rugs: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())  # Without the event, and with it.
    thinned: bool = False


@dataclass(frozen=True)
class Span:
    """Standardised probabilities at two values: the quartiles, or the two levels."""

    values: tuple[float, float]
    probabilities: tuple[float, float]


def probability_curve(effect: Effect, variables: ModelVariables, level: float) -> Curve:
    name, tally = effect.variable, variables.tally(effect.variable)
    blocks = variables.sample.blocks
    stride = -(-sum(map(len, blocks)) // MOST_AVERAGED) if effect.adjusted_for or effect.moderators else 0
    averaged = [_thin(blocks, stride) if stride else blocks[0][:1]]
    grid = (
        tally.values
        if effect.shape == "levels"
        else np.linspace(tally.values[0], tally.values[-1], GRID_POINTS)
    )
    fitted = {}
    if _is_determined(effect, variables):
        fitted = {x: _standardized(variables, averaged, {name: x}, level) for x in grid.tolist()}

    grouped = effect.shape != "levels" and len(tally.values) > MOST_VALUES_UNGROUPED
    starts = tally.group_starts(OBSERVED_GROUPS) if grouped else np.arange(len(tally.values))
    totals, events, trials = np.add.reduceat(
        [tally.values * tally.trials, tally.events, tally.trials], starts, axis=1
    )
    observed = tuple(zip((totals / trials).tolist(), (events / trials).tolist(), strict=True))
    if effect.shape == "levels":
        observed = tuple(sorted(observed, key=lambda point: point[0] != effect.baseline))
    return Curve(name, fitted, None, observed, grouped, _rugs(tally) if grouped else ((), ()), stride > 1)


def odds_ratio_curve(effect: Effect, variables: ModelVariables, level: float) -> Curve | None:
    """Against the median, with a Wald band."""
    if effect.shape == "levels" or effect.moderators or not _is_determined(effect, variables):
        return None
    name, tally, fit = effect.variable, variables.tally(effect.variable), variables.model.fit
    median, cell = tally.rounded(tally.observed_quantile(0.5)), variables.sample.blocks[0][:1]
    against = variables.matrix(cell, {name: median})[:, 0]
    fitted = {}
    for x in np.union1d(np.linspace(tally.values[0], tally.values[-1], GRID_POINTS), median).tolist():
        if is_estimable(combination := variables.matrix(cell, {name: x})[:, 0] - against, variables):
            fitted[x] = wald_interval(fit.estimate(combination), fit.standard_error(combination), level)
    return Curve(name, fitted, baseline=median)


def probability_span(effect: Effect, variables: ModelVariables, level: float) -> Span | None:
    if not (effect.is_one_ratio and _is_determined(effect, variables)):
        return None
    tally = variables.tally(effect.variable)
    if effect.shape == "slope":
        low, high = (tally.rounded(tally.quantile(share)) for share in (0.25, 0.75))
    else:
        low, high = effect.baseline, effect.contrasts[0].value
    first, second = (
        _standardized(variables, variables.sample.blocks, {effect.variable: x}, level).estimate
        for x in (low, high)
    )
    return None if low == high or math.isnan(first + second) else Span((low, high), (first, second))


def _is_determined(effect: Effect, variables: ModelVariables) -> bool:
    """Whether the variable has finite coefficients, so that changing it moves no row across a separation."""
    estimable = all(contrast.estimable for contrast in effect.contrasts) and not effect.omitted_strata
    return (estimable or not variables.model.fit.aliased.any()) and not effect.separates


def _standardized(
    variables: ModelVariables, blocks: Sequence[Cells], setting: Setting, level: float
) -> Interval:
    """The interval is by the delta method on the logit scale; under separation there is none."""
    fit = variables.model.fit

    def sums(cells: Cells) -> Array:
        matrix, trials = variables.matrix(cells, setting), cells.response[1]
        if not np.isfinite(matrix).all():
            return np.full(2 + len(matrix), np.nan)
        probability, complement, slope = FAMILY.mean(fit.linear_predictor(matrix))
        return np.concatenate([[trials @ probability, trials @ complement], matrix @ (trials * slope)])

    total = np.sum(parallel_map(sums, blocks), axis=0)
    events, others, gradient = float(total[0]), float(total[1]), total[2:]
    if fit.separation or not min(events, others) > 1e-100:
        return Interval(events / (events + others), math.nan, math.nan)
    logit = wald_interval(
        math.log(events / others), fit.standard_error(gradient * (1 / events + 1 / others)), level
    )
    return Interval(*expit([logit.estimate, logit.lower, logit.upper]).tolist())


def _thin(blocks: Sequence[Cells], stride: int) -> Cells:
    """Cells at even steps through the subjects, each weighted by the steps that land in it."""
    if stride == 1 and len(blocks) == 1:
        return blocks[0]
    step = sum(cells.response[1].sum() for cells in blocks) / MOST_AVERAGED
    parts, passed = [], 0.0
    for cells in blocks:
        edges = passed + np.append(0, np.cumsum(cells.response[1]))
        hits = np.diff(np.floor(edges / step + 0.5))
        parts.append(replace(cells, response=np.stack([0 * hits, hits]))[np.flatnonzero(hits)])
        passed = edges[-1]
    columns = {
        name: replace(column, values=np.concatenate([part.columns[name].values for part in parts]))
        for name, column in blocks[0].columns.items()
    }
    return Cells(
        columns, np.hstack([part.response for part in parts]), np.concatenate([part.rows for part in parts])
    )


def _rugs(tally: Tally) -> tuple[tuple[float, ...], tuple[float, ...]]:
    without, with_event = (
        tuple(np.unique(np.quantile(values, np.linspace(0, 1, RUG_POINTS), method="nearest")).tolist())
        for values in (tally.values[tally.events < tally.trials], tally.values[tally.events > 0])
    )
    return without, with_event
