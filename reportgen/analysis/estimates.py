"""What does each model estimate, and which of its terms matter?"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reportgen.analysis.inference import ChiSquareTest, chi_square_test, wald_interval
from reportgen.analysis.models import Model
from reportgen.data.sample import Sample
from reportgen.engine.design import INTERCEPT
from reportgen.engine.profile import profile_limits
from reportgen.engine.restriction import Statistics, restrict, without
from reportgen.language.terms import term_name
from reportgen.parallel import parallel_map
from reportgen.spec.schema import InferenceSpec


@dataclass(frozen=True)
class Coefficient:
    """NaN if aliased. Under separation the estimate is infinite, or NaN where it has no direction."""

    estimate: float
    se: float


@dataclass(frozen=True)
class TestedCoefficient(Coefficient):
    """The limits and p come from one method: profile with likelihood ratio, or Wald with Wald."""

    lower: float
    upper: float
    p: float
    wald_lower: float
    wald_upper: float
    wald_p: float


@dataclass(frozen=True)
class TermTest(ChiSquareTest):
    """The likelihood-ratio test, with the other two beside it."""

    wald: ChiSquareTest
    score: ChiSquareTest


@dataclass(frozen=True)
class ModelSummary:
    terms: str
    family: str
    link: str
    parameters: int
    loglik: float
    aic: float
    bic: float
    deviance: float
    df_residual: int
    coefficients: dict[str, Coefficient]


@dataclass(frozen=True)
class TestedModel(ModelSummary):
    tests: dict[str, TermTest]
    overall: TermTest  # Of all terms together, against the intercept alone (or, with none, against zero).


def estimate_coefficients(model: Model) -> dict[str, Coefficient]:
    fit = model.fit
    return {
        column.name: Coefficient(math.nan, math.nan)
        if fit.aliased[index]
        else Coefficient(fit.estimate(model.unit(index)), fit.standard_error(model.unit(index)))
        for index, column in enumerate(model.columns)
    }


def saturated_loglik(sample: Sample, model: Model) -> float:
    """Of the rows as entered; for single subjects it is zero, however they were collapsed since."""
    if not sample.grouped:
        return 0.0
    return sum(parallel_map(lambda cells: model.fit.family.saturated_loglik(cells.response), sample.blocks))


def summarize(model: Model, sample: Sample, written: str) -> ModelSummary:
    fit = model.fit
    df_residual = sample.entered - fit.rank
    return ModelSummary(
        terms=written,
        family=fit.family.name,
        link=fit.family.link,
        parameters=fit.rank,
        loglik=fit.loglik,
        aic=2 * fit.rank - 2 * fit.loglik,
        bic=math.log(sample.counts.n) * fit.rank - 2 * fit.loglik,
        # With no df left the model is the saturated one, and any difference is rounding.
        deviance=max(0.0, 2 * (saturated_loglik(sample, model) - fit.loglik)) if df_residual else 0.0,
        df_residual=df_residual,
        coefficients=estimate_coefficients(model),
    )


def add_tests(model: Model, summary: ModelSummary, inference: InferenceSpec) -> TestedModel:
    fit = model.fit

    @cache  # A term of one column and its coefficient share one refit.
    def dropping(*columns: int) -> TermTest:
        return _term_test(restrict(fit, without(fit, np.array(columns, dtype=np.intp))))

    def tested(index: int, plain: Coefficient) -> TestedCoefficient:
        wald = wald_interval(plain.estimate, plain.se, inference.level)
        limits = wald.lower, wald.upper, chi_square_test((plain.estimate / plain.se) ** 2, 1).p
        if inference.intervals == "wald" or fit.aliased[index]:
            return TestedCoefficient(plain.estimate, plain.se, *limits, *limits)
        lower, upper = profile_limits(fit, model.unit(index), inference.level)
        p = dropping(index, *np.flatnonzero(fit.aliased)).p
        return TestedCoefficient(plain.estimate, plain.se, lower, upper, p, *limits)

    coefficients: dict[str, Coefficient] = {
        name: tested(index, plain) for index, (name, plain) in enumerate(summary.coefficients.items())
    }
    return TestedModel(
        **vars(replace(summary, coefficients=coefficients)),
        tests={name: dropping(*model.columns_of(name)) for name in map(term_name, model.terms.droppable())},
        overall=dropping(*(index for index, column in enumerate(model.columns) if column.term != INTERCEPT)),
    )


def _term_test(statistics: Statistics) -> TermTest:
    ratio, wald, score = (
        chi_square_test(statistic, statistics.df)
        for statistic in (statistics.likelihood_ratio, statistics.wald, statistics.score)
    )
    return TermTest(ratio.statistic, ratio.df, ratio.p, wald, score)
