"""Does one model improve on another?"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.estimates import ModelSummary
from reportgen.analysis.inference import chi_square_test
from reportgen.analysis.models import Model
from reportgen.engine.basis import find_basis
from reportgen.engine.blocks import select


@dataclass(frozen=True)
class Comparison:
    """A likelihood-ratio test if the models are nested; differences are the second's less the first's."""

    statistic: float
    df: int | None
    p: float
    delta_aic: float
    delta_bic: float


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
    return find_basis(select(larger.shared, np.append(larger.positions, extra))).rank == larger.fit.rank
