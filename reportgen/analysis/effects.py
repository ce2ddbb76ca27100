"""What odds ratio goes with each variable?

Every ratio is a contrast between two rows of the design, so one method serves a plain slope, a factor,
a polynomial and a variable inside an interaction.
"""

import math
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Literal

import numpy as np

from reportgen.analysis.associations import NO_TEST, association_test, interaction_test
from reportgen.analysis.estimates import TestedCoefficient, TestedModel
from reportgen.analysis.inference import (
    ChiSquareTest,
    Interval,
    profile_interval,
    wald_interval,
)
from reportgen.analysis.models import FAMILY
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.engine.basis import is_orthogonal
from reportgen.engine.blocks import Block
from reportgen.engine.fit import Fit, fit_rows
from reportgen.language.terms import term_name
from reportgen.spec.schema import Spec

MOST_SETTINGS = 12

Shape = Literal["slope", "levels", "curve"]


@dataclass(frozen=True)
class Contrast:
    """The log odds ratio of `value` against the effect's baseline; for a slope, `value` is the increment."""

    value: float
    log_ratio: Interval
    p: float  # NaN unless the contrast is one coefficient.
    estimable: bool = True
    extrapolated: bool = False

    @staticmethod
    def unestimable(value: float) -> "Contrast":
        return Contrast(value, Interval(math.nan, math.nan, math.nan), math.nan, estimable=False)


@dataclass(frozen=True)
class Stratum:
    setting: Setting  # Of the moderators; empty if there are none.
    contrasts: tuple[Contrast, ...]


@dataclass(frozen=True)
class Effect:
    variable: str
    shape: Shape
    baseline: float
    strata: tuple[Stratum, ...]
    omitted_strata: int
    moderators: tuple[str, ...]
    adjusted_for: tuple[str, ...]
    test: ChiSquareTest  # Of all the variable's columns together.
    interaction: ChiSquareTest
    counts: dict[float, tuple[int, int]]  # Events and subjects at each level.
    left_out: bool
    separates: bool  # Whether any of its coefficients is unbounded.
    crude: Interval | None = None  # Given where adjustment reverses the direction.

    @property
    def contrasts(self) -> list[Contrast]:
        return [contrast for stratum in self.strata for contrast in stratum.contrasts]

    @property
    def is_one_ratio(self) -> bool:
        return len(self.contrasts) == 1 and self.shape != "curve" and not self.moderators

    @property
    def p(self) -> float:
        """That of a lone ratio comes from the same method as its interval."""
        own = self.contrasts[0].p if self.is_one_ratio else math.nan
        return self.test.p if math.isnan(own) else own


def find_effects(variables: ModelVariables, tested: TestedModel, spec: Spec) -> dict[str, Effect]:
    return {name: _effect(name, variables, tested, spec) for name in variables.names}


def with_crude(effect: Effect, variables: ModelVariables, spec: Spec) -> Effect:
    """Add the unadjusted ratio if adjustment takes it well across 1 (Simpson's paradox)."""
    if not (effect.is_one_ratio and effect.adjusted_for):
        return effect
    (contrast,) = effect.contrasts
    rows = []
    for cells in variables.sample.blocks:
        values = cells.columns[effect.variable].values
        coded = values / contrast.value if effect.shape == "slope" else values == contrast.value
        rows.append(Block(np.stack([np.ones(len(cells)), coded]), cells.response))
    fit, slope = fit_rows(rows, FAMILY), np.array([0.0, 1.0])
    crude, adjusted = fit.estimate(slope), contrast.log_ratio
    # Two estimates that are noise around 1 differ in sign half the time.
    apart = adjusted.excludes_zero or min(abs(crude), abs(adjusted.estimate)) > fit.standard_error(slope)
    if not (apart and crude * float(np.sign(adjusted.estimate)) < -1e-9):
        return effect
    return replace(effect, crude=_interval(fit, slope, spec))


def _effect(name: str, variables: ModelVariables, tested: TestedModel, spec: Spec) -> Effect:
    model = variables.model
    shape, baseline, values = _comparisons(name, variables, spec)
    moderators = variables.moderators(name)
    choices = [variables.typical_values(moderator) for moderator in moderators]
    settings = [
        dict(zip(moderators, chosen, strict=True)) for chosen in islice(product(*choices), MOST_SETTINGS)
    ]

    def contrast(setting: Setting, value: float) -> Contrast:
        cell = variables.sample.blocks[0][:1]
        at, against = (variables.matrix(cell, {**setting, name: x})[:, 0] for x in (value, baseline))
        ends = [setting] if shape == "slope" else [{**setting, name: x} for x in (value, baseline)]
        found = _contrast(value, at - against, variables, tested, spec)
        return replace(found, extrapolated=found.estimable and not all(map(variables.is_observed, ends)))

    own = [term for term in model.terms.terms if name in variables.in_term(term)]
    plain = len(own) == 1 and not moderators and model.terms.intercept and not model.fit.aliased.any()
    tally = variables.tally(name) if shape == "levels" else None
    counts = zip(tally.values.tolist(), tally.events, tally.trials, strict=True) if tally else ()
    fitted_columns = [column for column in variables.columns_of(name) if not model.fit.aliased[column]]
    return Effect(
        variable=name,
        shape=shape,
        baseline=baseline,
        strata=tuple(
            Stratum(setting, tuple(contrast(setting, value) for value in values)) for setting in settings
        ),
        omitted_strata=math.prod(map(len, choices)) - len(settings),
        moderators=tuple(moderators),
        adjusted_for=tuple(
            other
            for other in variables.names
            if other not in (name, *moderators) and not variables.is_left_out(other)
        ),
        test=tested.tests[term_name(own[0])] if plain else association_test(name, variables),
        interaction=interaction_test(name, variables) if moderators else NO_TEST,
        counts={value: (int(events), int(trials)) for value, events, trials in counts},
        left_out=variables.is_left_out(name),
        separates=not all(model.fit.is_finite(model.unit(column)) for column in fitted_columns),
    )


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
    if not isinstance(per, str):
        return "slope", 0.0, [per or 1.0]
    tally = variables.tally(name)
    spread = tally.standard_deviation() if per == "sd" else tally.quantile(0.75) - tally.quantile(0.25)
    # A variable that hardly varies has no such spread to scale by.
    return "slope", 0.0, [spread or 1.0]


def _is_indicator(name: str, variables: ModelVariables) -> bool:
    return all(np.isin(cells.columns[name].values, (0, 1)).all() for cells in variables.sample.blocks)


def _contrast(
    value: float, combination: Array, variables: ModelVariables, tested: TestedModel, spec: Spec
) -> Contrast:
    if not combination.any() or not is_estimable(combination, variables):
        return Contrast.unestimable(value)
    fit = variables.model.fit
    involved = np.flatnonzero(combination * ~fit.aliased)
    if len(involved) != 1:
        return Contrast(value, _interval(fit, combination, spec), math.nan)
    coefficient = tested.coefficients[variables.model.columns[involved[0]].name]
    assert isinstance(coefficient, TestedCoefficient)
    if math.isnan(coefficient.lower):  # Infinite, and so with no Wald limits to reuse.
        return Contrast(value, _interval(fit, combination, spec), math.nan)
    scale = float(combination[involved[0]])
    lower, upper = sorted([scale * coefficient.lower, scale * coefficient.upper])
    return Contrast(value, Interval(scale * coefficient.estimate, lower, upper), coefficient.p)


def is_estimable(combination: Array, variables: ModelVariables) -> bool:
    """Not so for an empty cell of an interaction. A wholly aliased variable is simply not in the model."""
    fit = variables.model.fit
    if not np.isfinite(combination).all():
        return False
    if not fit.aliased.any():
        return True
    absent = variables.absent_columns()
    dependencies = fit.whole.basis.dependencies[:, ~absent[fit.aliased]]
    return not combination[absent].any() and is_orthogonal(combination, dependencies)


def _interval(fit: Fit, combination: Array, spec: Spec) -> Interval:
    """An infinite estimate has no Wald limits, so it gets its profile limit whatever the spec asks."""
    if spec.inference.intervals == "wald" and fit.is_finite(combination):
        return wald_interval(fit.estimate(combination), fit.standard_error(combination), spec.inference.level)
    return profile_interval(fit, combination, spec.inference.level)
