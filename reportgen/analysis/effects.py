"""How does the linear predictor change with each variable?

Every estimate is a contrast between two rows of the design, so one method serves a plain slope, a factor,
a polynomial and a variable inside an interaction. Under the logit link it is a log odds ratio.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Literal

import numpy as np

from reportgen.analysis.associations import association_test, interaction_test
from reportgen.analysis.estimates import TestedCoefficient, TestedModel
from reportgen.analysis.inference import NO_TEST, UNDEFINED, Interval, ModelTest
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.engine.failures import InfeasibleError
from reportgen.engine.family import Pair
from reportgen.language.terms import Term, term_name
from reportgen.spec.schema import Spec

MOST_SETTINGS = 12
MOST_OTHER_PAIRS = 60  # Of contrasts, for one variable.

Shape = Literal["slope", "levels", "curve"]


@dataclass(frozen=True)
class Contrast:
    """The change from the effect's baseline to `value`; for a slope, `value` is the increment."""

    value: float
    change: Interval = UNDEFINED
    p: float = math.nan  # NaN unless the contrast is one coefficient.
    estimable: bool = False
    extrapolated: bool = False
    crude: Interval | None = None  # From the model with this variable alone, if that is another model.
    reversed: bool = False  # Whether adjustment takes it well across no difference (Simpson's paradox).


@dataclass(frozen=True)
class Stratum:
    setting: Setting  # Of the moderators; empty if there are none.
    contrasts: tuple[Contrast, ...]
    pair: Pair | None = None  # The categories whose odds these are, in a nominal response.


@dataclass(frozen=True)
class Effect:
    variable: str
    shape: Shape
    baseline: float
    strata: tuple[Stratum, ...]
    omitted_strata: int
    moderators: tuple[str, ...]
    adjusted_for: tuple[str, ...]
    test: ModelTest  # Of all the variable's columns together.
    interaction: ModelTest
    counts: dict[float, tuple[float, ...]]  # At each level: any events, and the subjects or their exposure.
    left_out: bool
    separates: bool  # Whether any of its coefficients is unbounded.
    # If all members of a set share the variable: the setting that each stratum's members are compared with.
    against: Setting
    curve_terms: tuple[Term, ...]  # Those that are all of this one variable, if there are several.

    @property
    def contrasts(self) -> list[Contrast]:
        return [contrast for stratum in self.strata for contrast in stratum.contrasts]

    @property
    def is_one_ratio(self) -> bool:
        return len(self.contrasts) == 1 and self.shape != "curve" and not self.moderators

    @property
    def is_single(self) -> bool:
        """One ratio, which needs no pair of the response's categories to name it."""
        return self.is_one_ratio and not self.strata[0].pair

    @property
    def p(self) -> float:
        """That of a lone ratio comes from the same method as its interval."""
        own = self.contrasts[0].p if self.is_one_ratio else math.nan
        return self.test.p if math.isnan(own) else own

    def combinations(self, variables: ModelVariables) -> list[Array | None]:
        """Of the coefficients of this or another model, for each contrast that it can estimate."""
        return [
            self.combination(stratum, one, variables) for stratum in self.strata for one in stratum.contrasts
        ]

    def combination(self, stratum: Stratum, contrast: Contrast, variables: ModelVariables) -> Array | None:
        start = {**stratum.setting, self.variable: self.baseline}
        return variables.contrast(start, {self.variable: contrast.value}, stratum.pair, self.against)


def find_effects(variables: ModelVariables, tested: TestedModel, spec: Spec) -> dict[str, Effect]:
    found = variables.model.refits(
        "Effects", lambda name: _effect(name, variables, tested, spec), variables.names
    )
    return {effect.variable: effect for effect in found}


def with_crude(effect: Effect, variables: ModelVariables) -> Effect:
    if effect.moderators or effect.left_out or not effect.adjusted_for:
        return effect
    model, terms = variables.model, variables.model.formula.terms
    own = terms.only([term for term in terms.terms if variables.in_term(term) == [effect.variable]])
    try:
        alone = model.relative(model.design.recoded(model.formula, replace(own, intercept=True)))
    except InfeasibleError:
        return effect

    def beside(contrast: Contrast, combination: Array | None) -> Contrast:
        if combination is None:
            return contrast
        crude, adjusted = alone.interval(combination), contrast.change
        opposed = crude.estimate * float(np.sign(adjusted.estimate)) < -1e-9
        # Two estimates that are noise around zero differ in sign half the time.
        apart = abs(crude.estimate - adjusted.estimate) > 2 * alone.standard_error(combination)
        return replace(contrast, crude=crude, reversed=opposed and (adjusted.excludes_zero or apart))

    found = iter(map(beside, effect.contrasts, effect.combinations(variables.through(alone))))
    strata = [replace(one, contrasts=tuple(islice(found, len(one.contrasts)))) for one in effect.strata]
    return replace(effect, strata=tuple(strata))


def between_other_pairs(effect: Effect, variables: ModelVariables, tested: TestedModel) -> Effect | None:
    """Of a nominal response: the same contrasts, for each pair of categories that lacks the baseline."""
    family = variables.model.formula.family
    pairs = list(combinations([pair[0] for pair in family.pairs if pair], 2))
    first = [stratum for stratum in effect.strata if stratum.pair == family.pairs[0]]
    if effect.left_out or not 0 < len(pairs) * sum(len(one.contrasts) for one in first) <= MOST_OTHER_PAIRS:
        return None
    strata = [replace(stratum, pair=pair) for pair in pairs for stratum in first]
    return _estimated(effect, strata, variables, tested)


def _effect(name: str, variables: ModelVariables, tested: TestedModel, spec: Spec) -> Effect:
    formula, fit = variables.model.formula, variables.model.fit
    shape, baseline, values = _comparisons(name, variables, spec)
    moderators = variables.moderators(name)
    choices = [variables.typical_values(moderator) for moderator in moderators]
    settings = [dict(zip(moderators, one, strict=True)) for one in islice(product(*choices), MOST_SETTINGS)]
    omitted, against = math.prod(map(len, choices)) - len(settings), {}
    if moderators and variables.is_matched(name):
        against = {other: x for other, x in settings[0].items() if not variables.is_matched(other)}
        settings = [one for one in settings if not (against and one.items() >= against.items())] or settings

    own = [term for term in formula.terms.terms if name in variables.in_term(term)]
    plain = len(own) == 1 and not moderators and formula.terms.intercept and not fit.aliased.any()
    fitted_columns = [column for column in variables.columns_of(name) if not fit.aliased[column]]
    effect = Effect(
        variable=name,
        shape=shape,
        baseline=baseline,
        strata=(),
        omitted_strata=omitted,
        moderators=tuple(moderators),
        adjusted_for=tuple(
            other
            for other in variables.names
            if other not in (name, *moderators) and not variables.is_left_out(other)
        ),
        test=tested.tests[term_name(own[0])] if plain else association_test(name, variables),
        interaction=interaction_test(name, variables) if moderators else NO_TEST,
        counts=_counts(name, variables) if shape == "levels" else {},
        left_out=variables.is_left_out(name),
        separates=not all(fit.is_finite(formula.unit(column)) for column in fitted_columns),
        against=against,
        curve_terms=tuple(own) if len(own) > 1 and not moderators else (),
    )
    contrasts = tuple(map(Contrast, values))
    strata = [Stratum(setting, contrasts, pair) for pair in formula.family.pairs for setting in settings]
    return _estimated(effect, strata, variables, tested)


def _estimated(
    effect: Effect, strata: Sequence[Stratum], variables: ModelVariables, tested: TestedModel
) -> Effect:
    def estimate(stratum: Stratum, contrast: Contrast) -> Contrast:
        if (combination := effect.combination(stratum, contrast, variables)) is None:
            return Contrast(contrast.value)
        ends = (
            [{}]
            if effect.shape == "slope"
            else [{effect.variable: x} for x in (contrast.value, effect.baseline)]
        )
        observed = all(variables.is_observed({**stratum.setting, **end}) for end in ends)
        change, p = _change(combination, variables, tested)
        return Contrast(contrast.value, change, p, estimable=True, extrapolated=not observed)

    found = (replace(one, contrasts=tuple(estimate(one, each) for each in one.contrasts)) for one in strata)
    return replace(effect, strata=tuple(found))


def _counts(name: str, variables: ModelVariables) -> dict[float, tuple[float, ...]]:
    tally, events = variables.tally(name), variables.sample.counts.events
    shown = np.array([tally.trials] if events is None else [tally.events, variables.exposures(name)])
    return dict(zip(tally.values.tolist(), map(tuple, shown.T.tolist()), strict=True))


def _comparisons(name: str, variables: ModelVariables, spec: Spec) -> tuple[Shape, float, list[float]]:
    """How the variable is read: the baseline, and the values to compare with it."""
    per = spec.variable(name).per
    if variables.sample.variables[name].levels or (per is None and _is_indicator(name, variables)):
        baseline, *others = variables.typical_values(name)
        return "levels", baseline, others
    if variables.predictors_of(name) != [name]:
        values = variables.typical_values(name)
        baseline = values.pop((len(values) - 1) // 2)
        return "curve", baseline, values
    return "slope", 0.0, [per if isinstance(per, float) else increment(per, variables.tally(name))]


def increment(per: float | str | None, tally: Tally) -> float:
    """The step in a number for which its ratio is read."""
    if isinstance(per, float):
        return per
    if per is None:  # One unit, unless that is a step beyond the whole range.
        reach = min(float(tally.values[-1] - tally.values[0]), 1) or 1
        return float(10.0 ** math.floor(math.log10(reach) + 1e-9))
    spread = tally.standard_deviation() if per == "sd" else tally.quantile(0.75) - tally.quantile(0.25)
    # A variable that hardly varies has no such spread to scale by.
    return spread or 1.0


def _is_indicator(name: str, variables: ModelVariables) -> bool:
    return len(values := variables.tally(name).values) <= 2 and {0, 1} >= set(values.tolist())


def _change(combination: Array, variables: ModelVariables, tested: TestedModel) -> tuple[Interval, float]:
    """A multiple of one coefficient reuses its limits and its p, if it has them."""
    model = variables.model
    involved = np.flatnonzero(combination * ~model.fit.aliased)
    if len(involved) == 1:
        known = tested.coefficients[model.formula.columns[involved[0]].name]
        assert isinstance(known, TestedCoefficient)
        if not math.isnan(known.lower):
            return Interval(known.estimate, known.lower, known.upper).times(
                float(combination[involved[0]])
            ), known.p
    return model.interval(combination), math.nan
