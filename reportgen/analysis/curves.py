"""What does the model say across the range of one variable?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.analysis.standardize import averages, is_determined, set_to
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.data.patterns import collapse
from reportgen.data.sample import Cells, join
from reportgen.engine.family import Pair
from reportgen.language.values import Column
from reportgen.passes import fold

GRID_POINTS = 41
GROUP_GRID_POINTS = 21
WIDEST_BIN = 0.002  # On the scale of the link.
MOST_LEVELS = 12
MOST_GROUPS = 6
MOST_CATEGORIES = 9
OBSERVED_GROUPS = 8
MOST_VALUES_UNGROUPED = 12
RUG_POINTS = 200


@dataclass(frozen=True)
class Curve:
    """Standardised means or, where the design forbids them, log odds ratios against `baseline`."""

    variable: str
    fitted: dict[float, Interval]  # Empty if separation leaves the curve undetermined.
    baseline: float | None = None
    observed: tuple[tuple[float, float], ...] = ()
    grouped: bool = False  # Whether the observed shares pool neighbouring values.
    rugs: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())  # Without the event, and with it.


@dataclass(frozen=True)
class GroupCurves:
    """For each level of `group`, standardised means over the range that its own subjects span."""

    variable: str
    group: str
    fitted: dict[str | None, dict[float, dict[float, float]]]  # By outcome, level and value.


def mean_curves(effect: Effect, variables: ModelVariables) -> dict[str | None, Curve]:
    """By outcome."""
    name, model, tally = effect.variable, variables.model, variables.tally(effect.variable)
    if len(effect.counts) > MOST_LEVELS or len(model.formula.outcomes) > MOST_CATEGORIES:
        return {}
    ends = tally.values[0], tally.values[-1]
    grid: list[float] = (
        tally.values if effect.shape == "levels" else np.linspace(*ends, GRID_POINTS)
    ).tolist()
    found = []
    if is_determined(effect, variables):
        probes = [grid[0], grid[len(grid) // 2], grid[-1]] if effect.moderators else [grid[-1]]
        blocks = variables.sample.blocks
        if effect.shape != "levels":
            blocks = _merge_alike(variables, [{name: x} for x in probes])
        found = averages(variables, blocks, [set_to(variables, {name: x}) for x in grid])

    def with_fit(index: int, curve: Curve) -> Curve:
        fitted = {x: each[index].interval(model) for x, each in zip(grid, found, strict=False)}
        # The reference level comes first.
        observed = sorted(curve.observed, key=lambda point: is_counted and point[0] != effect.baseline)
        return replace(curve, fitted=fitted, observed=tuple(observed))

    is_counted = effect.shape == "levels"
    curves = observed_curves(name, variables, is_counted).items()
    return {outcome: with_fit(index, curve) for index, (outcome, curve) in enumerate(curves)}


def observed_curves(name: str, variables: ModelVariables, is_counted: bool) -> dict[str | None, Curve]:
    """By outcome: its share, mean or rate at each value, or in groups if a number has many."""
    tally = variables.tally(name)
    grouped = not is_counted and len(tally.values) > MOST_VALUES_UNGROUPED
    starts = tally.group_starts(OBSERVED_GROUPS) if grouped else np.arange(len(tally.values))
    sums = [tally.values * tally.trials, tally.trials, variables.exposures(name), *tally.totals]
    positions, trials, exposures, *totals = np.add.reduceat(sums, starts, axis=1)
    rugs = _rugs(tally) if grouped and variables.sample.outcome.kind == "binary" else ((), ())
    x = (positions / trials).tolist()
    return {
        outcome: Curve(
            name, {}, None, tuple(zip(x, (total / exposures).tolist(), strict=True)), grouped, rugs
        )
        for outcome, total in zip(variables.model.formula.outcomes, totals, strict=False)
    }


def group_curves(
    effects: Sequence[Effect], leading: Sequence[str], variables: ModelVariables
) -> GroupCurves | None:
    """Of a number by a factor, one of them a leading variable; a pair that interacts comes first."""
    usable = [effect for effect in effects if not effect.left_out and is_determined(effect, variables)]
    pairs = [
        (number, factor)
        for number in usable
        for factor in usable
        if number.shape != "levels"
        and 1 < len(factor.counts) <= MOST_GROUPS
        and (number.variable in leading or factor.variable in leading)
        # A threshold of the number itself is no group to draw it by.
        and not variables.are_tied(number.variable, factor.variable)
    ]
    outcomes = variables.model.formula.outcomes
    interacting = [pair for pair in pairs if pair[1].variable in pair[0].moderators]
    # Several categories take a figure each, which only an interaction repays.
    if not (interacting or (pairs and len(outcomes) == 1)) or len(outcomes) > MOST_CATEGORIES:
        return None
    number, factor = (interacting or pairs)[0]
    name, group = number.variable, factor.variable

    def at_level(level: float) -> list[dict[float, float]]:
        """By outcome."""
        ends = variables.sample.span(
            lambda cells: cells.columns[name].values[cells.columns[group].values == level]
        )
        grid: list[float] = np.linspace(*ends, GROUP_GRID_POINTS).tolist()
        settings = [{name: x, group: level} for x in grid]
        blocks = _merge_alike(variables, settings[:: len(grid) // 2] if number.moderators else settings[-1:])
        found = averages(variables, blocks, [set_to(variables, setting) for setting in settings])
        return [
            {x: one.within(variables.model) for x, one in zip(grid, own, strict=True)}
            for own in zip(*found, strict=True)
        ]

    by_outcome = zip(*variables.model.refits("Curves", at_level, list(factor.counts)), strict=True)
    fitted = [dict(zip(factor.counts, curves, strict=True)) for curves in by_outcome]
    return GroupCurves(name, group, dict(zip(outcomes, fitted, strict=True)))


def odds_ratio_curve(effect: Effect, variables: ModelVariables) -> dict[str | None, Curve]:
    """Against the median, with a Wald band. Of a nominal response, by category."""
    if effect.shape == "levels" or effect.moderators or not is_determined(effect, variables):
        return {}
    name, tally, model = effect.variable, variables.tally(effect.variable), variables.model
    median = tally.rounded(tally.observed_quantile(0.5))

    def curve(pair: Pair | None) -> Curve:
        fitted = {median: Interval(0.0, 0.0, 0.0)}
        for x in np.linspace(tally.values[0], tally.values[-1], GRID_POINTS).tolist():
            if (combination := variables.contrast({name: median}, {name: x}, pair, follow=True)) is not None:
                fitted[x] = model.around(model.fit.estimate(combination), combination)
        return Curve(name, dict(sorted(fitted.items())), baseline=median)

    family = model.formula.family
    return {
        family.categories[pair[0]] if pair else None: curve(pair) for pair in family.pairs[:MOST_CATEGORIES]
    }


def _merge_alike(variables: ModelVariables, probes: Sequence[Setting]) -> Sequence[Cells]:
    """In large data, one cell stands for all whose curves agree at the probes to within a narrow bin."""
    blocks, formula, fit = variables.sample.blocks, variables.model.formula, variables.model.fit
    if len(blocks) == 1:
        return blocks

    def heights(cells: Cells) -> list[Array]:
        with np.errstate(invalid="ignore"):
            designs = [formula.block(variables.changed(cells, probe, follow=True)) for probe in probes]
        linear = np.vstack([fit.linear_predictor(design) for design in designs]) / formula.family.unit
        # Rates are averaged by exposure, so only cells with the same exposure may merge.
        own = [cells.columns[str(formula.offset)].values] if formula.has_exposure else []
        return [*np.nan_to_num(linear, nan=np.nan, posinf=1e9, neginf=-1e9), *own]

    # Many bins even if the others matter little, so that their values average out in the band.
    width = min(WIDEST_BIN, max(float(np.std(each)) for each in heights(blocks[0])) / 500) or WIDEST_BIN

    def merged(cells: Cells) -> Cells:
        return collapse(cells, [Column(np.floor(height / width)) for height in heights(cells)])

    return fold(merged, blocks, lambda found: merged(join(found))).blocks()


def _rugs(tally: Tally) -> tuple[tuple[float, ...], tuple[float, ...]]:
    without, with_event = (
        tuple(np.unique(np.quantile(values, np.linspace(0, 1, RUG_POINTS), method="nearest")).tolist())
        for values in (tally.values[tally.events < tally.trials], tally.values[tally.events > 0])
    )
    return without, with_event
