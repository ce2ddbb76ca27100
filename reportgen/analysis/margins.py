"""What goes with a variable on the scale of the response: means or risks, differences, ratios and slopes."""

import math
from dataclasses import dataclass

from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.analysis.standardize import Change, averages, cumulate, is_determined, set_to
from reportgen.analysis.variables import QUARTILES, ModelVariables

MOST_LEVELS = 30
STEP = 1e-4  # In standard deviations: a central difference is then good to about eight digits.


@dataclass(frozen=True)
class Risk:
    """At one level or quartile; against the first, which has no difference or ratio."""

    mean: Interval
    difference: Interval | None
    log_ratio: Interval | None
    slope: Interval | None  # For one unit.
    cumulative: Interval | None  # Of this ordered category or a lower one.


@dataclass(frozen=True)
class Margins:
    risks: dict[float, Risk]
    at_quartiles: bool
    average_slope: Interval | None  # The average marginal effect, for one unit.


def find_margins(effect: Effect, variables: ModelVariables, with_slopes: bool) -> dict[str | None, Margins]:
    """By outcome; empty if the data do not determine them."""
    if effect.left_out or len(effect.counts) > MOST_LEVELS or not is_determined(effect, variables):
        return {}
    name, model, tally = effect.variable, variables.model, variables.tally(effect.variable)
    quartiles = sorted({tally.rounded(tally.quantile(share)) for share in QUARTILES})
    at_quartiles = effect.shape != "levels" and len(quartiles) > 1
    values = quartiles if at_quartiles else variables.typical_values(name)

    step = STEP * (tally.standard_deviation() or 1)
    if variables.predictors_of(name) != [name] and tally.values[0] > 0:  # log(x) bends sharply near zero.
        step = min(step, max(1e-3 * float(tally.values[0]), 1e-3 * step))

    def shifted(by: float) -> Change:
        return lambda cells: variables.changed(cells, {name: cells.columns[name].values + by}, follow=False)

    pairs: dict[float | None, list[Change]] = {}
    if effect.shape != "levels" and variables.is_smooth(name):
        pairs[None] = [shifted(step), shifted(-step)]
        for x in values if with_slopes else ():
            pairs[x] = [set_to(variables, {name: x + by}, follow=False) for by in (step, -step)]
    changes = [set_to(variables, {name: x}) for x in values] + [
        one for pair in pairs.values() for one in pair
    ]
    found = averages(variables, variables.sample.blocks, changes)
    family = model.formula.family
    if not all(math.isfinite(one.within(model)) for each in found[: len(values)] for one in each):
        return {}
    cumulative = [cumulate(each) if family.is_ordered else [] for each in found[: len(values)]]

    def of_outcome(index: int) -> Margins:
        own = [each[index] for each in found]
        first, ups, downs = own[0], own[len(values) :: 2], own[len(values) + 1 :: 2]
        slopes = {
            key: up.minus(down, model).times(0.5 / step)
            for key, up, down in zip(pairs, ups, downs, strict=True)
            if math.isfinite(up.mean - down.mean)
        }
        risks = {
            x: Risk(
                average.interval(model),
                None if average is first else average.minus(first, model),
                None
                if average is first or math.isinf(family.mean_range[0])
                else average.log_ratio(first, model),
                slopes.get(x),
                below[index].interval(model) if index < len(below) else None,
            )
            for x, average, below in zip(values, own, cumulative, strict=False)
        }
        return Margins(risks, at_quartiles, slopes.get(None))

    return {outcome: of_outcome(index) for index, outcome in enumerate(model.formula.outcomes)}
