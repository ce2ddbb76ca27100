"""How far do the other terms inflate each term's variance?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.engine.basis import triangle
from reportgen.engine.design import INTERCEPT
from reportgen.language.terms import term_name

HIGH_INFLATION = 10


@dataclass(frozen=True)
class Inflation:
    gvif: float
    df: int
    widening: float  # GVIF^(1 / (2 df)): about how many times wider it makes an interval.
    structural: bool  # Whether the term shares a variable with another, which inflates both harmlessly.
    verdict: Literal["ok", "failed"]

    @property
    def is_high(self) -> bool:
        return self.verdict == "failed"


def find_inflation(variables: ModelVariables) -> dict[str, Inflation]:
    """Fox and Monette's (1992) generalised factor, from the model's covariance, as in R's car::vif."""
    formula, fit = variables.model.formula, variables.model.fit
    slopes = np.setdiff1d(np.flatnonzero(~fit.aliased), formula.columns_of(INTERCEPT))
    # From triangular factors, since determinants of the covariance itself would lose twice the digits.
    root = triangle((fit.finite.basis.matrix[slopes] @ fit.covariance_root).T)
    inverse = np.asarray(np.linalg.inv(root), float)

    def log_volume(vectors: Array) -> float:
        return float(np.log(np.abs(np.diag(triangle(vectors)))).sum())

    found, terms = {}, formula.terms.terms
    for term in terms:
        own = np.isin(slopes, formula.columns_of(term_name(term)))
        if df := int(own.sum()):
            half = log_volume(root[:, own]) + log_volume(inverse[own].T)
            others = {name for other in terms if other != term for name in variables.in_term(other)}
            shared = not others.isdisjoint(variables.in_term(term))
            gvif, widening = math.exp(min(2 * half, 700)), math.exp(half / df)
            is_high = widening**2 > HIGH_INFLATION and not shared
            found[term_name(term)] = Inflation(gvif, df, widening, shared, "failed" if is_high else "ok")
    return found
