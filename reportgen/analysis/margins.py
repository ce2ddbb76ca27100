"""What goes with a variable on the scale of probabilities: risks, differences, ratios and slopes."""

import math
from dataclasses import dataclass

from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.analysis.standardize import Change, averages, is_determined, set_to
from reportgen.analysis.variables import QUARTILES, ModelVariables

MOST_LEVELS = 30
STEP = 1e-4  # In standard deviations: a central difference is then good to about eight digits.


@dataclass(frozen=True)
class Risk:
    """At one level or quartile; against the first, which has no difference or ratio."""

    probability: Interval
    difference: Interval | None
    log_ratio: Interval | None
    slope: Interval | None  # For one unit.


@dataclass(frozen=True)
class Margins:
    risks: dict[float, Risk]
    at_quartiles: bool
    average_slope: Interval | None  # The average marginal effect, for one unit.


def find_margins(effect: Effect, variables: ModelVariables, with_slopes: bool) -> Margins | None:
    if effect.left_out or len(effect.counts) > MOST_LEVELS or not is_determined(effect, variables):
        return None
    name, model, tally = effect.variable, variables.model, variables.tally(effect.variable)
    quartiles = sorted({tally.rounded(tally.quantile(share)) for share in QUARTILES})
    at_quartiles = effect.shape != "levels" and len(quartiles) > 1
    values = quartiles if at_quartiles else variables.typical_values(name)

    step = STEP * tally.standard_deviation()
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
    first, ups, downs = found[0], found[len(values) :: 2], found[len(values) + 1 :: 2]
    slopes = {
        key: up.minus(down, model).times(0.5 / step)
        for key, up, down in zip(pairs, ups, downs, strict=True)
        if not math.isnan(up.mean - down.mean)
    }
    risks = {
        x: Risk(
            average.risk(model),
            None if average is first else average.minus(first, model),
            None if average is first else average.log_ratio(first, model),
            slopes.get(x),
        )
        for x, average in zip(values, found, strict=False)
    }
    if any(math.isnan(risk.probability.estimate) for risk in risks.values()):
        return None
    return Margins(risks, at_quartiles, slopes.get(None))
