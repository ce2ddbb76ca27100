"""From a spec's models to fitted ones: select terms, fit, choose the final model and settle the errors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reportgen.analysis.design import Design, Formula, factors, splines
from reportgen.analysis.models import Errors, Inference, Model, fit_model
from reportgen.analysis.selection import (
    DIGITS,
    Rule,
    Selection,
    information_criterion,
    refuse_too_many,
    select,
)
from reportgen.data.sample import Sample
from reportgen.engine.binomial import Binomial
from reportgen.engine.design import code_terms
from reportgen.engine.links import LINKS
from reportgen.errors import Mistake, Problems, suggest
from reportgen.language.terms import Term, Terms, expand_terms, term_name
from reportgen.progress import progress
from reportgen.spec.document import Document
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import ModelSpec, Spec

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


def fit_models(spec: Spec, document: Document, sample: Sample) -> Fitted:
    problems, codings, plans = Problems(), factors(sample), {}
    for name, terms in sample.terms.items():
        with problems.at(document.place("models", name)):
            codings |= splines(terms, sample, known=codings)
            family = Binomial(LINKS[spec.models[name].link])
            if not (spec.has_risks or family.is_canonical):
                raise Mistake("a case-control study can estimate only odds ratios. Use the logit link.")
            formula = Formula(terms, code_terms(terms, codings), family, sample.offsets.get(name))
            plans[name] = Plan(formula, _rule(spec, spec.models[name], formula))
    errors = NAMED_ERRORS.get(spec.inference.errors, "cluster")
    if errors == "quasi" and not sample.grouped:
        message = "single outcomes show no dispersion. Use cluster errors, or enter events and trials."
        problems.add(document.place("inference", "errors"), message)
    problems.raise_if_any()

    intervals = "wald" if errors in ("robust", "cluster") else spec.inference.intervals
    inference, design = Inference(spec.inference.level, intervals, errors), Design(sample, codings)
    fitted = _fit_all(spec, document, plans, design, inference)
    final = fitted.models[fitted.final]
    if spec.inference.errors == "auto" and sample.grouped and final.dispersion.is_excessive:
        # Again, since the tests along a selection's path must allow for it too.
        return _fit_all(spec, document, plans, design, replace(inference, errors="quasi"))
    if errors == "quasi" and not final.dispersion.df:
        message = "the final model has a parameter for every row, which leaves no dispersion to estimate."
        problems.add(document.place("inference", "errors"), message)
    problems.raise_if_any()
    return fitted


def lowest(criterion: str, heights: Mapping[str, tuple[float, int]], subjects: int) -> str:
    """By log-likelihood and rank. Of two codings of one model, the first is chosen on any machine."""
    return min(
        heights, key=lambda name: round(information_criterion(*heights[name], criterion, subjects), DIGITS)
    )


def _fit_all(
    spec: Spec, document: Document, plans: dict[str, Plan], design: Design, inference: Inference
) -> Fitted:
    problems, selections, formulas = Problems(), {}, {name: plan.formula for name, plan in plans.items()}
    for name, plan in plans.items():
        if plan.rule:
            with problems.at(document.place("models", name)):
                formulas[name], selections[name] = select(plan.formula, plan.rule, design, inference)
    problems.raise_if_any()

    models: dict[str, Model] = {}
    with progress("Fitting models", len(formulas)) as advance:
        for name, formula in formulas.items():
            with problems.at(document.place("models", name)):
                alike = [model for model in models.values() if model.formula.family == formula.family]
                nested = [
                    model for model in alike if formula.holds(model.formula) and not model.fit.separation
                ]
                best = max(nested, key=lambda model: model.fit.loglik, default=None)
                models[name] = best.relative(formula) if best else fit_model(formula, design, inference)
            advance()
    problems.raise_if_any()

    final = spec.final or list(models)[-1]
    if isinstance(final, Lowest):
        heights = {name: (model.fit.loglik, model.fit.rank) for name, model in models.items()}
        final = lowest(final.criterion, heights, design.sample.counts.n)
    return Fitted(plans, models, selections, final, isinstance(spec.final, Lowest) or final in selections)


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
