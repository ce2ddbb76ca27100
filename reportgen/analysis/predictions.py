"""What does the model say of the subjects, and pairs of subjects, that a spec describes?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.design import design_matrix
from reportgen.analysis.inference import UNDEFINED, Interval
from reportgen.analysis.models import Model
from reportgen.analysis.scales import SCALES
from reportgen.analysis.standardize import as_averages, cumulate, totals
from reportgen.analysis.variables import ModelVariables
from reportgen.data.columns import spelled_as_in_models
from reportgen.data.levels import find_reference
from reportgen.data.sample import Cells
from reportgen.data.scenario import Scenario
from reportgen.engine.basis import is_orthogonal
from reportgen.engine.blocks import Block
from reportgen.engine.family import Pair
from reportgen.engine.layout import flat
from reportgen.errors import Mistake, listing
from reportgen.spec.schema import ContrastSpec, Spec

STEP = 1e-5  # In standard deviations.


@dataclass(frozen=True)
class Prediction(Interval):
    extrapolated: bool
    outside: dict[str, tuple[float, float]]  # The sample's range of each number that lies beyond it.
    slopes: dict[str, float] = field(default_factory=dict)  # For one unit of each number.
    cumulative: Interval | None = None  # Of this ordered category or a lower one.


@dataclass(frozen=True)
class NamedContrast(Interval):
    scale: str
    baseline: str | None  # The category that the odds are against, of a nominal response.
    offset: float  # Its change, which the estimate includes.
    extrapolated: bool
    outside: dict[str, tuple[float, float]]


def predict(spec: Spec, variables: ModelVariables, given: Mapping[str, str]) -> dict[str | None, Prediction]:
    """By outcome."""
    model, scenario = variables.model, _scenario(spec, variables, given)
    if lacking := scenario.lacking(_needed(variables)):
        raise Mistake(f"the final model also needs a value for {listing(lacking)}. Add it here.")
    cell, outcomes = _cell(scenario, variables), model.formula.outcomes
    block, outside = model.formula.block(cell), _outside(scenario, variables)
    found, cumulative = list[Interval](), list[Interval]()
    if is_orthogonal(flat(block.columns).T, model.fit.whole.basis.dependencies):
        found, cumulative = (
            _by_category(model, block) if model.formula.family.categories else (_by_link(model, block), [])
        )
    if not found:
        return dict.fromkeys(outcomes, Prediction(**vars(UNDEFINED), extrapolated=True, outside=outside))

    is_finite = not model.fit.separation or model.fit.is_finite(flat(block.columns).T)
    slopes = {
        name: _slopes(name, cell, variables)
        for name in variables.names
        if is_finite and variables.is_smooth(name) and not scenario.lacking([name])
    }
    remote = bool(outside) or not _is_observed(scenario, variables) or _is_remote(block, variables)
    return {
        outcome: Prediction(
            **vars(found[index]),
            extrapolated=remote,
            outside=outside,
            slopes={name: each[index] for name, each in slopes.items()},
            cumulative=cumulative[index] if index < len(cumulative) else None,
        )
        for index, outcome in enumerate(outcomes)
    }


def _by_link(model: Model, point: Block) -> list[Interval]:
    """Wald's, on the scale of the link. Nothing beyond its bounds."""
    family = model.formula.family
    linear = np.array(list(vars(model.interval(point.columns[:, 0], wald=True)).values())) + point.offset
    linear, (low, high) = family.snapped(linear), family.mean_range
    if math.isfinite(linear[0]) and not low <= family.means(linear)[0][0, 0] <= high:
        return []
    return [Interval(*family.mean(linear)[0].tolist())]


def _by_category(model: Model, point: Block) -> tuple[list[Interval], list[Interval]]:
    """Wald's, on the logit of each probability; and likewise of any cumulative ones."""
    if model.fit.separation and not model.fit.determines(point):
        return [UNDEFINED] * len(model.formula.outcomes), []
    each = as_averages(totals(model, point) / point.response[-1])
    cumulative = cumulate(each) if model.formula.family.is_ordered else []
    return [one.interval(model) for one in each], [one.interval(model) for one in cumulative]


def contrast(
    spec: Spec, variables: ModelVariables, given: ContrastSpec, selected: bool
) -> tuple[dict[str | None, NamedContrast], dict[Pair | None, Interval]]:
    """By outcome; and again on the scale of the link. A column that one side omits is the same on both."""
    model, formula = variables.model, variables.model.formula
    start, end = (_scenario(spec, variables, values) for values in (given.start, given.end))
    start, end = (
        replace(start, given={**end.given, **start.given}),
        replace(end, given={**start.given, **end.given}),
    )
    moved = {name for name in start.given if start.given[name] != end.given[name]}
    changed = {name for name in _needed(variables) if start.used([name]) & moved}
    involved = changed.union(*(term for term in formula.terms.terms if changed & set(term)))
    if lacking := start.lacking(sorted(involved)):
        raise Mistake(
            f"in the final model this contrast depends on {listing(lacking)}. Give a value for it too."
        )

    cells = [_cell(scenario, variables) for scenario in (start, end)]
    before, after = (design_matrix(formula.regressors, cell)[:, 0] for cell in cells)
    shift = float(np.sum(formula.offsets(cells[1]) - formula.offsets(cells[0])))
    # What a selection drops depends on the data, and is no fault of the spec.
    if not ((after - before).any() or (selected and moved)):
        raise Mistake("no term of the final model differs between the two sides.")
    outside = _outside(start, variables) | _outside(end, variables)
    remote = bool(outside) or not (_is_observed(start, variables) and _is_observed(end, variables))
    scale, names, found, changes = SCALES[formula.measure], formula.family.categories, {}, {}
    for pair in _pairs(model, given.baseline):
        combination, change = formula.family.combination(after - before, pair), UNDEFINED
        if combination.any() and variables.is_estimable(combination):
            change = Interval(*(value + shift for value in vars(model.interval(combination)).values()))
        outcome, baseline = (names[pair[0]], names[pair[1]]) if pair else (None, None)
        changes[pair] = change
        found[outcome] = NamedContrast(
            **vars(scale.of(change)),
            scale=scale.name,
            baseline=baseline,
            offset=shift,
            extrapolated=remote,
            outside=outside,
        )
    return found, changes


def _pairs(model: Model, baseline: str | None) -> list[Pair | None]:
    family, outcome = model.formula.family, model.sample.outcome
    if baseline is None:
        return family.pairs
    if None in family.pairs:
        raise Mistake('"baseline" is for a multinomial model. Remove it.')
    labels = dict(zip(outcome.categories, outcome.labels, strict=True))
    against = find_reference(baseline, labels, outcome.categories, "baseline category")
    return [(category, against) for category in range(len(labels)) if category != against]


def _scenario(spec: Spec, variables: ModelVariables, given: Mapping[str, str]) -> Scenario:
    sample = variables.sample
    scenario = Scenario(spec, sample, spelled_as_in_models(spec, sample.variables, given))
    if idle := [name for name in scenario.given if name not in scenario.used(sample.predictors)]:
        raise Mistake(
            f'"{idle[0]}" would change nothing: no model uses it, or another value here overrides it.'
        )
    return scenario


def _needed(variables: ModelVariables) -> list[str]:
    formula = variables.model.formula
    return [*formula.terms.predictors, *filter(None, [formula.offset])]


def _cell(scenario: Scenario, variables: ModelVariables) -> Cells:
    """The sample's first cell, with each value that the scenario settles."""
    cell = variables.sample.first_cell
    settled = [
        name
        for name in dict.fromkeys([*_needed(variables), *variables.names])
        if not scenario.lacking([name])
    ]
    values = {name: replace(cell.columns[name], values=np.array([scenario.value(name)])) for name in settled}
    return replace(cell, columns={**cell.columns, **values})


def _slopes(name: str, cell: Cells, variables: ModelVariables) -> list[float]:
    """Of each outcome's mean."""
    formula, fit = variables.model.formula, variables.model.fit
    step, value = (
        STEP * (variables.tally(name).standard_deviation() or 1),
        float(cell.columns[name].values[0]),
    )
    with np.errstate(invalid="ignore"):
        below, above = (
            formula.block(variables.changed(cell, {name: value + by}, follow=False)) for by in (-step, step)
        )
        change = Block(above.columns - below.columns, cell.response, above.offset - below.offset)
    if not (np.isfinite(change.columns).all() and fit.is_finite(flat(change.columns).T)):
        return [math.nan] * len(formula.outcomes)
    slopes = formula.family.means(fit.linear_predictor(formula.block(cell)))[2]
    return [float(np.sum(one * change.linear(fit.finite_coefficients))) / (2 * step) for one in slopes]


def _setting(scenario: Scenario, variables: ModelVariables) -> dict[str, float]:
    return {name: scenario.value(name) for name in variables.names if not scenario.lacking([name])}


def _outside(scenario: Scenario, variables: ModelVariables) -> dict[str, tuple[float, float]]:
    ranges = {name: variables.tally(name).values[[0, -1]].tolist() for name in _setting(scenario, variables)}
    return {
        name: (low, high) for name, (low, high) in ranges.items() if not low <= scenario.value(name) <= high
    }


def _is_observed(scenario: Scenario, variables: ModelVariables) -> bool:
    """Where a slope is a group's own, so must be the range."""
    setting = _setting(scenario, variables)
    groups = ([name, *variables.moderators(name)] for name in setting)
    return all(
        variables.is_observed({name: setting[name] for name in group if name in setting}) for group in groups
    )


def _is_remote(point: Block, variables: ModelVariables) -> bool:
    """Each value may be usual and their combination not: it then lies beyond every subject's leverage."""
    fit = variables.model.fit
    return bool(fit.variances(point.columns).max() > fit.greatest_variance * (1 + 1e-6))
