"""What does the final model say on fewer rows?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.design import Design
from reportgen.analysis.effects import Effect
from reportgen.analysis.estimates import Coefficient, add_tests, summarize
from reportgen.analysis.inference import UNDEFINED, Interval
from reportgen.analysis.variables import ModelVariables
from reportgen.data.sample import Sample
from reportgen.engine.design import Coding, Factor
from reportgen.passes import total


@dataclass(frozen=True)
class Sensitivity:
    n: int
    events: int | None
    clusters: int | None
    deviance: float
    pearson: float | None  # Of rows of counts.
    df_residual: int
    references: dict[str, str]  # For each factor that has lost its reference level, the new one.
    coefficients: dict[str, Coefficient]


def refit_on(
    sample: Sample, variables: ModelVariables, effects: Sequence[Effect]
) -> tuple[Sensitivity, list[Interval]]:
    """Also returns each contrast of the effects. Terms, knots and increments stay the whole sample's."""
    whole = variables.model
    codings = {name: _without_absent(name, coding, sample) for name, coding in whole.design.codings.items()}
    design = Design(sample, codings)
    model = whole.relative(design.recoded(whole.formula), design)
    references = {
        name: coding.levels[coding.reference]
        for name in whole.formula.terms.predictors
        if isinstance(coding := codings.get(name), Factor)
        and sample.variables[name].reference in coding.absent
    }
    return read_refit(variables.through(model), effects, references)


def read_refit(
    variables: ModelVariables, effects: Sequence[Effect], references: dict[str, str]
) -> tuple[Sensitivity, list[Interval]]:
    model, sample = variables.model, variables.sample
    tested = add_tests(model, summarize(model, "", None), has_risks=False)
    has_counts = sample.grouped and not model.formula.family.has_variance
    pearson = model.dispersion.estimate * model.dispersion.df if has_counts else None
    return (
        Sensitivity(
            sample.counts.n,
            sample.counts.events,
            model.sample.clusters,
            tested.deviance,
            pearson,
            tested.df_residual,
            references,
            tested.coefficients,
        ),
        [
            UNDEFINED if combination is None else model.interval(combination)
            for effect in effects
            for combination in effect.combinations(variables)
        ],
    )


def _without_absent(name: str, coding: Coding, sample: Sample) -> Coding:
    if not isinstance(coding, Factor):
        return coding
    counts = total(lambda cells: cells.columns[name].counts(), sample.blocks)
    reference = coding.reference if counts[coding.reference] else int(np.flatnonzero(counts)[0])
    return replace(coding, reference=reference, absent=frozenset(np.flatnonzero(counts == 0).tolist()))
