"""The family and the method that a spec asks for, or the reason why they cannot be had."""

from reportgen.analysis.models import Errors
from reportgen.data.sample import Sample
from reportgen.engine.binomial import Binomial
from reportgen.engine.conditional import Conditional
from reportgen.engine.family import Family
from reportgen.engine.firth import Firth
from reportgen.engine.least_squares import LeastSquares, LinearProbability, unit_of
from reportgen.engine.links import LINKS
from reportgen.engine.method import AnyMethod, Method
from reportgen.engine.multinomial import Multinomial
from reportgen.engine.ordinal import Ordinal
from reportgen.engine.poisson import Poisson
from reportgen.errors import Mistake, listing
from reportgen.lazy import view
from reportgen.spec.response import FAMILIES
from reportgen.spec.schema import ModelSpec, Spec


def method_of(spec: Spec, name: str, sample: Sample, errors: Errors) -> AnyMethod:
    given, family = spec.models[name], _family(spec, name, sample)
    _refuse_unsuited(given, family)
    # Only these keep their slopes when subjects are sampled by their outcome.
    if spec.design == "case-control" and family.measure not in ("logit", "multinomial"):
        raise Mistake(
            "a case-control study can estimate only odds ratios against its controls. "
            "Use the logit link, with a binary or nominal response."
        )
    if given.method == "firth" and errors in ("robust", "cluster"):
        raise Mistake(
            f"{errors} errors are far too small where a Firth fit is needed, since residuals vanish there. "
            'Remove "method: firth", or inference.errors.'
        )
    if given.strata or given.method == "firth":
        return (Conditional if given.strata else Firth)(Binomial())
    return Method(family)


def _family(spec: Spec, name: str, sample: Sample) -> Family:
    outcome, chosen = sample.outcome, spec.family(name)
    if chosen not in FAMILIES[outcome.kind]:
        raise Mistake(
            f'the family "{chosen}" does not suit this {outcome.kind} response. '
            f"It can take {listing(FAMILIES[outcome.kind])}."
        )
    match chosen:
        case "binomial":
            return Binomial(LINKS[spec.models[name].link or "logit"])
        case "multinomial":
            return Multinomial(outcome.baseline, categories=outcome.categories)
        case "ordinal":
            return Ordinal(categories=outcome.categories)
        case "poisson":
            return Poisson()
        case "linear":
            return (
                LeastSquares(unit=unit_of(view(lambda cells: cells.response, sample.blocks)))
                if outcome.is_amount
                else LinearProbability()
            )


def _refuse_unsuited(given: ModelSpec, family: Family) -> None:
    if given.link not in (None, family.link_name):
        raise Mistake(f'the {family.name} family has only the {family.link_name} link. Remove "link".')
    if family.name != "binomial" and (given.strata or given.method == "firth"):
        key = "strata" if given.strata else "method: firth"
        advice = " For choices, enter a row for each alternative, and make being chosen the event."
        raise Mistake(
            f'"{key}" is for the binomial family, not the {family.name}.'
            + (advice if given.strata and family.categories else "")
        )
    if family.name == "multinomial" and given.offset:
        raise Mistake("a multinomial model has several linear predictors, so takes no offset. Remove it.")
