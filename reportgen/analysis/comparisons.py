"""Does one model improve on another?"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from reportgen.analysis.estimates import ModelSummary, summarize
from reportgen.analysis.models import Model
from reportgen.analysis.nesting import nested_test
from reportgen.engine.failures import InfeasibleError
from reportgen.language.terms import Terms


@dataclass(frozen=True)
class Comparison:
    """A test if the models are nested; differences are the second's less the first's."""

    statistic: float
    df: int | None
    p: float
    df_denominator: int | None
    delta_aic: float
    delta_bic: float


@dataclass(frozen=True)
class Step:
    """One row of the analysis of deviance."""

    name: str  # Empty for an intercept-only baseline that the spec does not list.
    terms: Terms
    summary: ModelSummary
    change: Comparison | None  # From the row above.


def analysis_of_deviance(
    models: Mapping[str, Model], summaries: Mapping[str, ModelSummary]
) -> tuple[Step, ...]:
    rows = [(name, model, summaries[name]) for name, model in models.items()]
    first = rows[0][1]
    if first.formula.terms.intercept and all(model.formula.terms.terms for model in models.values()):
        with suppress(InfeasibleError):  # An offset may need a slope to keep it within the link's bounds.
            baseline = first.relative(first.design.recoded(first.formula, first.formula.terms.only(())))
            rows.insert(0, ("", baseline, summarize(baseline, "1", rows[0][2].offset)))
    changes = [compare(one, other, before, after) for (_, one, before), (_, other, after) in pairwise(rows)]
    return tuple(
        Step(name, model.formula.terms, summary, change)
        for (name, model, summary), change in zip(rows, [None, *changes], strict=True)
    )


def compare(first: Model, second: Model, before: ModelSummary, after: ModelSummary) -> Comparison:
    """Agresti (2007), section 5.1.4."""
    deltas = after.aic - before.aic, after.bic - before.bic
    if not before.compares_with(after):
        deltas = math.nan, math.nan
    smaller, larger = sorted((first, second), key=lambda model: model.fit.rank)
    alike = first.formula.is_like(second.formula)
    if alike and (test := nested_test(larger, smaller.fit, known=larger.formula.holds(smaller.formula))):
        return Comparison(test.statistic, test.df, test.p, test.df_denominator, *deltas)
    return Comparison(math.nan, None, math.nan, None, *deltas)
