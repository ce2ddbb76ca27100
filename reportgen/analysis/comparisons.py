"""Does one model improve on another?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.analysis.estimates import ModelSummary, summarize
from reportgen.analysis.inference import chi_square_test
from reportgen.analysis.models import Model, design_rows, intercept_only
from reportgen.data.sample import Sample
from reportgen.engine.basis import find_basis
from reportgen.language.terms import Terms


@dataclass(frozen=True)
class Comparison:
    """A likelihood-ratio test if the models are nested; differences are the second's less the first's."""

    statistic: float
    df: int | None
    p: float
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
    models: Mapping[str, Model], summaries: Mapping[str, ModelSummary], sample: Sample
) -> tuple[Step, ...]:
    rows = [(model, summaries[name]) for name, model in models.items()]
    if rows[0][0].terms.intercept and all(model.terms.terms for model in models.values()):
        baseline = intercept_only(rows[0][0])
        rows.insert(0, (baseline, summarize(baseline, sample, "1")))
    changes = [compare(first, second, before, after) for (first, before), (second, after) in pairwise(rows)]
    return tuple(
        Step(model.name, model.terms, summary, change)
        for (model, summary), change in zip(rows, [None, *changes], strict=True)
    )


def compare(first: Model, second: Model, before: ModelSummary, after: ModelSummary) -> Comparison:
    """Agresti (2007), section 5.1.4."""
    deltas = after.aic - before.aic, after.bic - before.bic
    smaller, larger = sorted((first, second), key=lambda model: model.fit.rank)
    if not _spans(larger, smaller):
        return Comparison(math.nan, None, math.nan, *deltas)
    df = larger.fit.rank - smaller.fit.rank
    # Rounding can leave the larger model a hair below the smaller one.
    test = chi_square_test(max(0.0, 2 * (larger.fit.loglik - smaller.fit.loglik)) if df else 0.0, df)
    return Comparison(test.statistic, df, test.p, *deltas)


def _spans(larger: Model, smaller: Model) -> bool:
    """By the columns' span, not their names: an indicator of one colour is nested in the factor."""
    extra = np.setdiff1d(smaller.positions, larger.positions)
    if not len(extra):
        return True
    return find_basis(design_rows(larger.shared, np.append(larger.positions, extra))).rank == larger.fit.rank
