"""Who was studied? Each variable of the study's models, in all subjects and by their outcome."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.curves import MOST_CATEGORIES, MOST_LEVELS, Curve, observed_curves
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import QUARTILES, ModelVariables
from reportgen.arrays import Array
from reportgen.data.sample import Sample
from reportgen.language.values import spell
from reportgen.spec.schema import Spec

EVENT, NO_EVENT = "event", "no_event"
# A dose of 0, 1 or 2 says more as counts than as a mean.
MOST_VALUES_COUNTED, SUBJECTS_PER_VALUE = 6, 3
MOST_DRAWN = 6


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    lower_quartile: float
    median: float
    upper_quartile: float


@dataclass(frozen=True)
class Characteristic:
    """Subjects at each level, or the spread of a number."""

    all: dict[str, int] | Spread
    by_outcome: dict[str, dict[str, int] | Spread]


@dataclass(frozen=True)
class Described:
    """What the report needs besides."""

    values: tuple[float, ...]  # Of what is counted, in the order of its levels; else the least and greatest.
    ranges: dict[str, tuple[float, float]]  # By outcome.
    observed: dict[str | None, Curve]


def describe(
    spec: Spec, variables: ModelVariables, first: Sequence[str]
) -> tuple[dict[str, Characteristic], dict[str, Described]]:
    """Those of `first` have the first claim to a figure."""
    sample = variables.sample
    names = list(dict.fromkeys(as_recorded(sample)))
    tallies = {name: variables.tally(name) for name in names}
    found, shown = {}, dict[str, Described]()
    for name in dict.fromkeys([*(name for name in first if name in tallies), *names]):
        tally, levels = tallies[name], sample.variables[name].levels
        groups = {outcome: replace(tally, trials=sizes) for outcome, sizes in _groups(sample, tally).items()}
        is_counted = bool(levels or spec.variable(name).scores) or _has_few_values(tally)
        values = (tally.values if is_counted else tally.values[[0, -1]]).tolist()
        if is_counted:
            keys = [levels[int(value)] if levels else spell(value) for value in values]
            whole, *each = (
                dict(zip(keys, map(int, one.trials), strict=True)) for one in (tally, *groups.values())
            )
            found[name] = Characteristic(whole, dict(zip(groups, each, strict=True)))
        else:
            found[name] = Characteristic(_spread(tally), {key: _spread(one) for key, one in groups.items()})
        is_drawn = (
            sum(bool(one.observed) for one in shown.values()) < MOST_DRAWN
            and len(tally.values) > 1
            and len(groups) <= MOST_CATEGORIES
            and not (is_counted and len(values) > MOST_LEVELS)
        )
        shown[name] = Described(
            tuple(values),
            {outcome: _range(one) for outcome, one in groups.items()},
            observed_curves(name, variables, is_counted) if is_drawn else {},
        )
    return {name: found[name] for name in names}, shown


def as_recorded(sample: Sample) -> Iterator[str]:
    """Age, rather than its square or its spline. A column with gaps is known only as a term uses it."""
    for name in (name for terms in sample.terms.values() for name in terms.predictors):
        sources = sample.predictors[name].names
        is_itself = sample.variables[name].levels or not all(
            sample.is_complete(source) for source in sources if source != name
        )
        if sample.variables[name].column in sample.predictors and sample.variables[name].column != name:
            continue  # factor(x), in a study that has x too.
        yield from [name] if is_itself else sources


def _groups(sample: Sample, tally: Tally) -> Mapping[str, Array]:
    """The subjects with each outcome, at each value. A count or a number makes no groups."""
    if sample.outcome.kind == "binary":
        return {EVENT: tally.events, NO_EVENT: tally.trials - tally.events}
    return dict(zip(sample.outcome.categories, tally.totals, strict=False))


def _has_few_values(tally: Tally) -> bool:
    return len(tally.values) <= max(min(MOST_VALUES_COUNTED, tally.trials.sum() / SUBJECTS_PER_VALUE), 2)


def _spread(tally: Tally) -> Spread:
    sd = tally.standard_deviation() if tally.cumulative[-1] > 1 else math.nan
    return Spread(float(np.average(tally.values, weights=tally.trials)), sd, *map(tally.quantile, QUARTILES))


def _range(tally: Tally) -> tuple[float, float]:
    return tally.quantile(0), tally.quantile(1)
