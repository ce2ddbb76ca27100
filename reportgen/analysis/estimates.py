"""What does each model estimate, and which of its terms matter?"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reportgen.analysis.inference import NO_TEST, ModelTest
from reportgen.analysis.median import MedianEffective, median_effective
from reportgen.analysis.models import Model
from reportgen.analysis.selection import Selection
from reportgen.analysis.sets import Informative, count_informative
from reportgen.engine.design import INTERCEPT
from reportgen.engine.objective import likelihood_ratio
from reportgen.engine.restriction import restrict, without
from reportgen.engine.splines import Spline
from reportgen.language.terms import term_name
from reportgen.passes import total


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
class TermTest(ModelTest):
    """The likelihood-ratio test or, under a sandwich, Wald's; with the other two beside it."""

    wald: ModelTest
    score: ModelTest


@dataclass(frozen=True)
class ModelSummary:
    terms: str
    family: str
    link: str
    offset: str | None
    method: str
    strata: str | None
    informative: Informative | None
    parameters: int
    loglik: float
    aic: float
    bic: float
    deviance: float
    df_residual: int
    coefficients: dict[str, Coefficient]
    knots: dict[str, tuple[float, ...]]
    selection: Selection | None

    def compares_with(self, other: "ModelSummary") -> bool:
        """Whether their likelihoods are of one kind, as AIC and BIC need."""
        return self.strata == other.strata and (self.family == "linear") == (other.family == "linear")


@dataclass(frozen=True)
class TestedModel(ModelSummary):
    tests: dict[str, TermTest]
    overall: TermTest  # Of all terms together, against the intercept alone (or, with none, against zero).
    median_effective: MedianEffective | None


def estimate_coefficients(model: Model) -> dict[str, Coefficient]:
    fit, unit = model.fit, model.formula.unit
    return {
        column.name: Coefficient(math.nan, math.nan)
        if fit.aliased[index]
        else Coefficient(fit.estimate(unit(index)), model.standard_error(unit(index)))
        for index, column in enumerate(model.formula.columns)
    }


def summarize(
    model: Model, written: str, offset: str | None, selection: Selection | None = None
) -> ModelSummary:
    fit, sample, formula = model.fit, model.sample, model.formula
    informative = count_informative(fit.rows) if formula.strata else None
    free = sample.entered * sample.freedom
    df_residual = (informative.subjects - informative.sets if informative else free) - fit.rank
    aic, bic = (model.design.criterion(formula, fit.loglik, fit.rank, by) for by in ("aic", "bic"))
    codings = {name: model.design.codings.get(name) for name in formula.terms.predictors}
    return ModelSummary(
        terms=formula.terms.text if selection else written,
        family=formula.family.name,
        link=formula.family.link_name,
        offset=offset,
        method=formula.method.name,
        strata=formula.strata,
        informative=informative,
        parameters=fit.rank,
        loglik=model.loglik,
        aic=aic,
        bic=bic,
        # With no df left, ordinary estimates are the saturated ones, and any difference is rounding.
        deviance=likelihood_ratio(_saturated_loglik(model), fit.loglik) * formula.family.unit**2
        if df_residual or formula.method.name != "ml"
        else 0.0,
        df_residual=df_residual,
        coefficients=estimate_coefficients(model),
        knots={name: coding.knots for name, coding in codings.items() if isinstance(coding, Spline)},
        selection=selection,
    )


def add_tests(model: Model, summary: ModelSummary, has_risks: bool) -> TestedModel:
    fit, formula = model.fit, model.formula
    slopes = [index for index, column in enumerate(formula.columns) if column.term != INTERCEPT]
    terms = {name: formula.columns_of(name) for name in map(term_name, formula.terms.droppable())}
    groups = [*terms.values(), slopes]

    @cache  # A term of one column and its coefficient share one refit.
    def dropping(*columns: int) -> TermTest:
        constraints = without(fit, np.array(columns, dtype=np.intp))
        first = wald = model.wald_test(constraints)
        score = replace(NO_TEST, df=wald.df)
        # For least squares the three tests are one.
        if model.inference.trusts_likelihood and not formula.family.has_variance:
            found = restrict(fit, constraints, scored=list(columns) in groups)
            first, score = (
                model.scaled_test(value, wald.df) for value in (found.likelihood_ratio, found.score)
            )
        return TermTest(**vars(first), wald=wald, score=score)

    def tested(index: int) -> TestedCoefficient:
        if fit.aliased[index]:
            return TestedCoefficient(*[math.nan] * 8)
        unit, plain = formula.unit(index), summary.coefficients[formula.columns[index].name]
        wald = model.around(plain.estimate, unit)
        limits = wald.lower, wald.upper, model.wald_test(unit[None]).p
        if model.inference.intervals == "wald":
            return TestedCoefficient(plain.estimate, plain.se, *limits, *limits)
        profile, p = model.profile(unit), dropping(index, *np.flatnonzero(fit.aliased)).p
        return TestedCoefficient(plain.estimate, plain.se, profile.lower, profile.upper, p, *limits)

    found = model.refits("Intervals", tested, range(len(formula.columns)))
    coefficients: dict[str, Coefficient] = dict(zip(summary.coefficients, found, strict=True))
    *tests, overall = model.refits("Tests", lambda columns: dropping(*columns), groups)
    return TestedModel(
        **vars(replace(summary, coefficients=coefficients)),
        tests=dict(zip(terms, tests, strict=True)),
        overall=overall,
        median_effective=median_effective(model) if has_risks else None,
    )


def _saturated_loglik(model: Model) -> float:
    """Of the rows as entered; for single subjects it is zero, however they were collapsed since.

    A conditional likelihood is always that of single subjects.
    """
    sample, family = model.sample, model.formula.family
    if not sample.grouped or model.formula.strata:
        return 0.0
    return total(lambda cells: family.saturated_loglik(cells.response), sample.blocks)
