"""Testing a model against a smaller one, by the span of their columns and not by their names."""

import numpy as np

from reportgen.analysis.inference import ModelTest
from reportgen.analysis.models import Model
from reportgen.engine.basis import find_basis, null_space
from reportgen.engine.fit import Fit
from reportgen.engine.objective import likelihood_ratio
from reportgen.engine.restriction import restrict
from reportgen.lazy import view


def nested_test(larger: Model, smaller: Fit, known: bool = False) -> ModelTest | None:
    """By likelihood ratio or, under a sandwich, Wald's. None unless they are nested, which may be `known`."""
    fit = larger.fit
    by_likelihood = larger.inference.trusts_likelihood
    by_heights = by_likelihood and not fit.method.is_penalized
    if not (known and by_heights):
        both = find_basis(
            view(
                lambda own, other: own.with_columns(
                    np.vstack([own.columns, other.columns[~smaller.aliased]])
                ),
                fit.rows,
                smaller.rows,
            )
        )
        if both.rank > fit.rank:
            return None
    if by_heights:
        df = fit.rank - smaller.rank
        return larger.scaled_test(likelihood_ratio(fit.loglik, smaller.loglik) if df else 0.0, df)

    # Each of the smaller model's columns is a combination of the larger's; what is orthogonal to all is zero.
    kept = np.flatnonzero(~fit.aliased)
    recipes = both.dependencies[kept, fit.aliased.sum() :]
    constraints = np.zeros((fit.rank - smaller.rank, len(fit.aliased)))
    constraints[:, kept] = null_space(recipes.T, 1 / fit.whole.reach[kept])[0].T
    if by_likelihood:  # The larger model's penalty, since a penalty's height depends on the units.
        return larger.scaled_test(restrict(fit, constraints).likelihood_ratio, len(constraints))
    return larger.wald_test(constraints)
