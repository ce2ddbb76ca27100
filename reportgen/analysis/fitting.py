"""From a spec's models to fitted ones: select terms, fit, choose the final model and settle the errors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.design import Design, Formula, factors, splines
from reportgen.analysis.families import method_of
from reportgen.analysis.models import Errors, Inference, Model, fit_model
from reportgen.analysis.selection import (
    DIGITS,
    Rule,
    Selection,
    refuse_too_many,
    select,
)
from reportgen.data.patterns import patterns
from reportgen.data.sample import CLUSTER, Sample
from reportgen.engine.sets import is_informative
from reportgen.errors import Mistake, Problems, suggest
from reportgen.language.terms import Term, Terms, expand_terms, term_name
from reportgen.language.values import Column
from reportgen.parallel import tracked_map
from reportgen.passes import together
from reportgen.spec.document import Document
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import ModelSpec, Spec

WIDEST_OFFSET = 30  # Exposures that differ by a factor of 10^13.
NAMED_ERRORS: dict[object, Errors] = {"auto": "model", "model": "model", "quasi": "quasi", "robust": "robust"}


@dataclass(frozen=True)
class Plan:
    """A model as the spec gives it: with a rule, the terms are only candidates."""

    formula: Formula
    rule: Rule | None


@dataclass(frozen=True)
class Fitted:
    plans: dict[str, Plan]
    models: dict[str, Model]
    selections: dict[str, Selection]
    final: str
    is_chosen: bool  # Whether the data had a say in the final model's terms.


def plan_models(spec: Spec, document: Document, sample: Sample) -> tuple[dict[str, Plan], Design, Inference]:
    """All that comes before the first fit."""
    problems, codings, plans = Problems(), factors(sample), {}
    design, errors = Design(sample, codings), NAMED_ERRORS.get(spec.inference.errors, "cluster")
    for name, terms in sample.terms.items():
        with problems.at(document.place("models", name)):
            codings |= splines(terms, sample, known=codings)
            given = spec.models[name]
            formula = Formula(
                terms, (), method_of(spec, name, sample, errors), sample.offsets.get(name), given.strata
            )
            formula = design.recoded(formula)
            if given.strata:
                _check_sets(formula, sample)
            if formula.has_exposure:
                _check_exposure(formula, sample, given)
            plans[name] = Plan(formula, _rule(spec, given, formula))
    if isinstance(spec.final, Lowest):
        with problems.at(document.place("final")):
            _check_comparable(spec)
    if spec.response.baseline and "multinomial" not in map(spec.family, spec.models):
        problems.add(document.place("response", "baseline"), "only a multinomial model has one. Remove it.")
    if errors == "quasi" and (message := _why_not_quasi(sample)):
        problems.add(document.place("inference", "errors"), message)
    problems.raise_if_any()

    intervals = "wald" if errors in ("robust", "cluster") else spec.inference.intervals
    return plans, design, Inference(spec.inference.level, intervals, errors)


def fit_models(spec: Spec, document: Document, sample: Sample) -> Fitted:
    plans, design, inference = plan_models(spec, document, sample)
    fitted = _fit_all(spec, document, plans, design, inference)
    shown = (fitted.models[name] for name in (fitted.final, *spec.report.show))
    if inference.intervals == "wald" and any(model.separated_without_penalty for model in shown):
        # The penalty gives Wald's limits a value, but under separation they are no less misleading.
        inference = replace(inference, intervals="profile")
        fitted = _fit_all(spec, document, plans, design, inference)
    final = fitted.models[fitted.final]
    if spec.inference.errors == "auto" and sample.grouped and final.dispersion.excessive:
        # Again, since the tests along a selection's path must allow for it too.
        return _fit_all(spec, document, plans, design, replace(inference, errors="quasi"))
    problems = Problems()
    if math.isnan(final.variance):
        message = "this fits every subject exactly, which leaves no variance to estimate. Use fewer terms."
        problems.add(document.place("models", fitted.final), message)
    if inference.errors == "quasi" and not final.dispersion.df:
        message = "the final model has a parameter for every row, which leaves no dispersion to estimate."
        problems.add(document.place("inference", "errors"), message)
    problems.raise_if_any()
    return fitted


def lowest(criterion: str, design: Design, heights: Mapping[str, tuple[Formula, float, int]]) -> str:
    """By height and rank. Of two codings of one model, the first is chosen on any machine."""
    if len(heights) == 1:
        return next(iter(heights))
    return min(heights, key=lambda name: round(design.criterion(*heights[name], criterion), DIGITS))


def _fit_all(
    spec: Spec, document: Document, plans: dict[str, Plan], design: Design, inference: Inference
) -> Fitted:
    problems, selections, formulas = Problems(), {}, {name: plan.formula for name, plan in plans.items()}
    for name, plan in plans.items():
        if plan.rule:
            with problems.at(document.place("models", name)):
                formulas[name], selections[name] = select(plan.formula, plan.rule, design, inference)
    problems.raise_if_any()

    models, faults = dict[str, Model](), {name: Problems() for name in formulas}
    # Sharing their readings of a stream saves more than starting each from the last.
    is_shared = design.sample.is_streamed

    def fit(name: str) -> None:
        formula, known = formulas[name], [] if is_shared else list(models.values())
        alike = [model for model in known if model.formula.method == formula.method]
        nested = [model for model in alike if formula.holds(model.formula) and not model.fit.separation]
        best = max(nested, key=lambda model: model.fit.loglik, default=None)
        with faults[name].at(document.place("models", name)):
            models[name] = best.relative(formula) if best else fit_model(formula, design, inference)

    if is_shared:
        together("Fitting models", fit, list(formulas))
    else:
        tracked_map("Fitting models", fit, list(formulas), threads=False, portable=False)
    Problems(problem for own in faults.values() for problem in own.found).raise_if_any()
    models = {name: models[name] for name in formulas}

    final = spec.final or list(models)[-1]
    if isinstance(final, Lowest):
        heights = {name: (model.formula, model.fit.loglik, model.fit.rank) for name, model in models.items()}
        final = lowest(final.criterion, design, heights)
    return Fitted(plans, models, selections, final, isinstance(spec.final, Lowest) or final in selections)


def _why_not_quasi(sample: Sample) -> str | None:
    if sample.outcome.kind == "numeric":
        return "least squares estimates its own variance. Remove this, or use robust or cluster errors."
    if not sample.grouped:
        return "single outcomes show no dispersion. Use cluster errors, or enter counts of them."
    return None


def _check_exposure(formula: Formula, sample: Sample, given: ModelSpec) -> None:
    if given.offset and (span := float(np.ptp(sample.span(formula.offsets)))) > WIDEST_OFFSET:
        raise Mistake(
            f"an offset is the logarithm of an exposure, but this one spans {span:,.0f}. "
            f'Did you mean "log({given.offset.text})"?'
        )


def _check_sets(formula: Formula, sample: Sample) -> None:
    entries = sample.entries
    sets = formula.sets(entries).astype(np.intp)
    if not is_informative(sets, entries.response).any():
        raise Mistake(
            f'no value of "{formula.strata}" has both outcomes, so no set carries information. '
            '"strata" names the column whose value the members of a matched set share.'
        )
    clusters = entries.columns.get(CLUSTER)
    if clusters and patterns([Column(formula.sets(entries)), clusters], len(entries))[1] > sets.max() + 1:
        raise Mistake(f'a set of "{formula.strata}" spans several clusters. Each must lie within one.')


def _check_comparable(spec: Spec) -> None:
    if firth := [name for name, model in spec.models.items() if model.method == "firth"]:
        raise Mistake(f'"{firth[0]}" is a Firth fit, which has no AIC or BIC. Name the final model.')
    if len({model.strata for model in spec.models.values()}) > 1:
        raise Mistake("AIC and BIC compare only models with the same strata. Name the final model.")
    if len({spec.family(name) == "linear" for name in spec.models}) > 1:
        raise Mistake("AIC and BIC cannot compare least squares with another family. Name the final model.")


def _rule(spec: Spec, given: ModelSpec, formula: Formula) -> Rule | None:
    if not given.select:
        return None
    terms = formula.terms
    by_set = {frozenset(term): term for term in terms.terms}
    wanted = [term for column in spec.exposure for term in _exposure_terms(spec, column, terms)]
    for written in given.keep:
        for term in expand_terms(written).terms:
            if frozenset(term) not in by_set:
                hint = suggest(term_name(term), map(term_name, terms.terms), "terms")
                raise Mistake(f'"{term_name(term)}" is to be kept, but the model does not hold it. {hint}')
            wanted.append(term)
    keep = frozenset(term for parts, term in by_set.items() if any(parts <= set(other) for other in wanted))
    refuse_too_many(formula, rule := Rule(given.select, given.by, keep))
    return rule


def _exposure_terms(spec: Spec, column: str, terms: Terms) -> list[Term]:
    """Its main effect or, if it has none, the simplest terms that are made from it."""
    if (column,) in terms.terms:
        return [(column,)]
    made = spec.made_from(column)
    using = [term for term in terms.terms if any(made & set(terms.predictors[name].names) for name in term)]
    return [term for term in using if len(term) == len(using[0])]
