"""What does the model say across the range of one variable?

Probabilities are standardised: the mean, over the sample, of what each subject's would be at that value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reportgen.analysis.effects import Effect, is_estimable
from reportgen.analysis.inference import Interval, wald_interval
from reportgen.analysis.models import FAMILY
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.data.patterns import collapse
from reportgen.data.sample import Cells, join
from reportgen.language.values import Column
from reportgen.parallel import parallel_map

GRID_POINTS = 41
WIDEST_BIN = 0.002  # On the scale of the log odds.
MOST_LEVELS = 12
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


@dataclass(frozen=True)
class Span:
    """Standardised probabilities at two values: the quartiles, or the two levels."""

    values: tuple[float, float]
    probabilities: tuple[float, float]


def probability_curve(effect: Effect, variables: ModelVariables, level: float) -> Curve | None:
    name, tally = effect.variable, variables.tally(effect.variable)
    if len(effect.counts) > MOST_LEVELS:
        return None
    ends = tally.values[0], tally.values[-1]
    grid: list[float] = (
        tally.values if effect.shape == "levels" else np.linspace(*ends, GRID_POINTS)
    ).tolist()
    fitted = {}
    if _is_determined(effect, variables):
        averaged = (
            variables.sample.blocks if effect.shape == "levels" else _merge_alike(effect, variables, grid)
        )
        fitted = {x: _standardized(variables, averaged, {name: x}, level) for x in grid}

    grouped = effect.shape != "levels" and len(tally.values) > MOST_VALUES_UNGROUPED
    starts = tally.group_starts(OBSERVED_GROUPS) if grouped else np.arange(len(tally.values))
    totals, events, trials = np.add.reduceat(
        [tally.values * tally.trials, tally.events, tally.trials], starts, axis=1
    )
    observed = tuple(zip((totals / trials).tolist(), (events / trials).tolist(), strict=True))
    if effect.shape == "levels":
        observed = tuple(sorted(observed, key=lambda point: point[0] != effect.baseline))
    return Curve(name, fitted, None, observed, grouped, _rugs(tally) if grouped else ((), ()))


def odds_ratio_curve(effect: Effect, variables: ModelVariables, level: float) -> Curve | None:
    """Against the median, with a Wald band."""
    if effect.shape == "levels" or effect.moderators or not _is_determined(effect, variables):
        return None
    name, tally, fit = effect.variable, variables.tally(effect.variable), variables.model.fit
    median, cell = tally.rounded(tally.observed_quantile(0.5)), variables.sample.blocks[0][:1]
    against = variables.matrix(cell, {name: median}, follow=True)[:, 0]
    fitted = {}
    for x in np.union1d(np.linspace(tally.values[0], tally.values[-1], GRID_POINTS), median).tolist():
        if is_estimable(
            combination := variables.matrix(cell, {name: x}, follow=True)[:, 0] - against, variables
        ):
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
        matrix, trials = variables.matrix(cells, setting, follow=True), cells.response[1]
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


def _merge_alike(effect: Effect, variables: ModelVariables, grid: list[float]) -> Sequence[Cells]:
    """In large data, one cell stands for all whose curves are the same to within a narrow bin."""
    blocks, fit = variables.sample.blocks, variables.model.fit
    if len(blocks) == 1:
        return blocks
    probes = [grid[0], grid[len(grid) // 2], grid[-1]] if effect.moderators else [grid[-1]]

    def heights(cells: Cells) -> list[Array]:
        designs = (variables.matrix(cells, {effect.variable: x}, follow=True) for x in probes)
        return [np.clip(fit.linear_predictor(design), -1e3, 1e3) for design in designs]

    # Many bins even if the others matter little, so that their values average out in the band.
    width = min(WIDEST_BIN, float(np.std(heights(blocks[0])[0])) / 500) or WIDEST_BIN

    def merged(cells: Cells) -> Cells:
        return collapse(cells, [Column(np.floor(height / width)) for height in heights(cells)])

    return merged(join(parallel_map(merged, blocks))).blocks()


def _rugs(tally: Tally) -> tuple[tuple[float, ...], tuple[float, ...]]:
    without, with_event = (
        tuple(np.unique(np.quantile(values, np.linspace(0, 1, RUG_POINTS), method="nearest")).tolist())
        for values in (tally.values[tally.events < tally.trials], tally.values[tally.events > 0])
    )
    return without, with_event
