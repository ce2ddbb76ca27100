"""What does the model say of the subjects, and pairs of subjects, that a spec describes?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.inference import UNDEFINED, Interval
from reportgen.analysis.scales import SCALES
from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.data.columns import spelled_as_in_models
from reportgen.data.sample import Cells
from reportgen.data.scenario import Scenario
from reportgen.engine.basis import is_orthogonal
from reportgen.engine.binomial import TOUCHING
from reportgen.engine.blocks import Block
from reportgen.errors import Mistake, listing
from reportgen.spec.schema import ContrastSpec, Spec

STEP = 1e-5  # In standard deviations.


@dataclass(frozen=True)
class Prediction(Interval):
    extrapolated: bool
    outside: dict[str, tuple[float, float]]  # The sample's range of each number that lies beyond it.
    slopes: dict[str, float]  # Of the probability, for one unit of each number.


@dataclass(frozen=True)
class NamedContrast(Interval):
    scale: str
    offset: float  # Its change, which the estimate includes.
    extrapolated: bool
    outside: dict[str, tuple[float, float]]


def predict(spec: Spec, variables: ModelVariables, given: Mapping[str, str]) -> Prediction:
    """The interval is Wald's on the scale of the link."""
    model, family = variables.model, variables.model.formula.family
    scenario = _scenario(spec, variables, given)
    if lacking := scenario.lacking(_needed(variables)):
        raise Mistake(f"the final model also needs a value for {listing(lacking)}. Add it here.")
    cell = _cell(scenario, variables)
    block, outside = model.formula.block(cell), _outside(scenario, variables)
    row = block.columns[:, 0]
    if not is_orthogonal(row, model.fit.whole.basis.dependencies):
        return Prediction(math.nan, math.nan, math.nan, True, outside, {})

    linear = np.array(list(vars(model.interval(row, wald=True)).values())) + block.offset
    low, high = family.link.bounds
    if not low - TOUCHING <= linear[0] <= high + TOUCHING and math.isfinite(linear[0]):
        return Prediction(math.nan, math.nan, math.nan, True, outside, {})
    probabilities, _, steepness = family.mean(family.snapped(linear))
    slopes = {
        name: float(steepness[0]) * _gradient(name, cell, variables)
        for name in variables.names
        if math.isfinite(linear[0]) and variables.is_smooth(name) and not scenario.lacking([name])
    }
    remote = bool(outside) or not _is_observed(scenario, variables) or _is_remote(block, variables)
    estimate, lower, upper = probabilities.tolist()
    return Prediction(estimate, lower, upper, remote, outside, slopes)


def contrast(
    spec: Spec, variables: ModelVariables, given: ContrastSpec, selected: bool
) -> tuple[NamedContrast, Interval]:
    """Also returns it on the scale of the link. A column that one side omits is the same on both."""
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

    combination, shift = _difference(
        *(formula.block(_cell(scenario, variables)) for scenario in (start, end))
    )
    # What a selection drops depends on the data, and is no fault of the spec.
    if not (combination.any() or (selected and moved)):
        raise Mistake("no term of the final model differs between the two sides.")
    change = UNDEFINED
    if combination.any() and variables.is_estimable(combination):
        change = Interval(*(value + shift for value in vars(model.interval(combination)).values()))
    outside = _outside(start, variables) | _outside(end, variables)
    remote = bool(outside) or not (_is_observed(start, variables) and _is_observed(end, variables))
    scale = SCALES[formula.family.link.name]
    return NamedContrast(
        **vars(scale.of(change)), scale=scale.name, offset=shift, extrapolated=remote, outside=outside
    ), change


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
    cell = variables.sample.blocks[0][:1]
    settled = [
        name
        for name in dict.fromkeys([*_needed(variables), *variables.names])
        if not scenario.lacking([name])
    ]
    values = {name: replace(cell.columns[name], values=np.array([scenario.value(name)])) for name in settled}
    return replace(cell, columns={**cell.columns, **values})


def _gradient(name: str, cell: Cells, variables: ModelVariables) -> float:
    """Of the linear predictor."""
    step, value = (
        STEP * (variables.tally(name).standard_deviation() or 1),
        float(cell.columns[name].values[0]),
    )
    with np.errstate(invalid="ignore"):
        below, above = (
            variables.model.formula.block(variables.changed(cell, {name: value + by}, follow=False))
            for by in (-step, step)
        )
    change, shift = _difference(below, above)
    return (
        (variables.model.fit.estimate(change) + shift) / (2 * step) if np.isfinite(change).all() else math.nan
    )


def _difference(before: Block, after: Block) -> tuple[Array, float]:
    """Between two single rows: in the design, and in the offset."""
    return (after.columns - before.columns)[:, 0], float(np.sum(after.offset - before.offset))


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
    return bool(fit.variances(point.columns)[0] > fit.greatest_variance * (1 + 1e-6))
