"""Which checks cannot apply to the final model, and why."""

from collections.abc import Mapping, Sequence
from typing import Literal

from reportgen.analysis import cautions
from reportgen.analysis.goodness import Goodness
from reportgen.analysis.linearity import EVENTS_PER_BAND
from reportgen.analysis.models import Model
from reportgen.errors import Problems
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec

Reason = Literal[
    "family",
    "two_categories",
    "case_control",
    "conditional",
    "few_sets",
    "no_predictors",
    "no_slopes",
    "single_subjects",
    "saturated",
    "separation",
    "boundary",
    "no_line",
    "few_events",
    "one_term",
    "no_intercept",
]
_REFUSALS: dict[Reason, str] = {
    "family": "the final model's family has no such check",
    "two_categories": "two categories have only one cut",
    "case_control": "a case-control study gives no probabilities",
    "conditional": "a conditional fit gives no probabilities",
    "few_sets": "fewer than two sets bear on the finite estimates of the final model",
    "no_predictors": "the final model has no predictors",
    "no_slopes": "the final model has no slopes",
    "single_subjects": "single outcomes cannot show it: that needs rows of counts",
    "saturated": "the final model has a parameter for every cell",
    "separation": "the final model is separated",
    "boundary": "the final model lies on the boundary of its link",
    "no_line": "no number with three values or more enters the final model as a straight line",
    "few_events": f"fewer than {EVENTS_PER_BAND} subjects have the rarer outcome",
    "one_term": "the final model has fewer than two terms",
    "no_intercept": "the final model has no intercept",
}


def find_omissions(
    spec: Spec, model: Model, goodness: Goodness, size: cautions.SampleSize, lines: Sequence[str]
) -> dict[str, Reason]:
    fit, terms, family, sample = model.fit, model.formula.terms, model.formula.family, model.sample
    holds: dict[Reason, bool] = {
        "two_categories": len(family.categories) == 2,
        "case_control": spec.design == "case-control",
        "conditional": fit.method.is_conditional,
        "few_sets": fit.method.is_conditional and (goodness.cells < 2 or not fit.finite.basis.rank),
        "no_predictors": not terms.terms and not model.formula.offset,
        "single_subjects": not family.is_rate and (not sample.grouped or sample.counts.n == sample.entered),
        "saturated": goodness.verdict == "saturated",
        "separation": fit.separation is not None,
        "boundary": fit.on_boundary,
        "no_slopes": size.slopes < 1,
        "no_line": not lines,
        "few_events": size.rarer_outcome < EVENTS_PER_BAND,
        "one_term": len(terms.terms) < 2 or size.slopes < 2,
        "no_intercept": not terms.intercept,
    }
    obstacles: dict[str, list[Reason]] = {
        "dispersion": ["single_subjects", "saturated"],
        "linearity": ["no_line", "few_events"],
        "collinearity": ["no_predictors", "one_term", "no_intercept", "separation", "boundary"],
        "influence": ["saturated", "boundary", "few_sets"],
        "roc": ["conditional", "no_predictors"],
        "classification": ["conditional", "case_control", "no_predictors"],
        "calibration": ["conditional", "case_control", "no_predictors"],
        "explained": ["no_slopes"],
        "proportional_odds": ["two_categories", "no_slopes"],
        "variance": ["no_slopes", "no_intercept"],
    }
    if sample.entered * sample.freedom > fit.rank:  # Rows may be finer than the cells.
        obstacles["dispersion"].remove("saturated")
    if fit.separation and model.dispersion.df < 1:
        obstacles["dispersion"].append("separation")
    belongs = dict.fromkeys(["roc", "classification", "calibration"], not sample.outcome.is_amount) | {
        "dispersion": not (family.has_variance and sample.outcome.is_amount),
        "explained": sample.outcome.is_amount,
        "proportional_odds": family.is_ordered,
        "variance": family.has_variance,
    }
    found: dict[str, list[Reason]] = {
        name: [reason for reason in reasons if holds[reason]] if belongs.get(name, True) else ["family"]
        for name, reasons in obstacles.items()
    }
    return {name: reasons[0] for name, reasons in found.items() if reasons}


def refuse_impossible(
    spec: Spec, document: Document, omitted: Mapping[str, Reason], reselected: bool
) -> None:
    problems, reasons = Problems(), dict(omitted)
    lacking = {omitted.get("roc"), omitted.get("explained")}
    if "conditional" in lacking or (lacking & {"no_predictors", "no_slopes"} and not reselected):
        reasons["validation"] = "conditional" if "conditional" in lacking else "no_predictors"
    if spec.response.columns and "cutoffs" in spec.diagnostics.classification.model_fields_set:
        message = (
            "of several categories the most probable is predicted, so there are no cutoffs. Remove them."
        )
        problems.add(document.place("diagnostics", "classification", "cutoffs"), message)
    for name, reason in reasons.items():
        if name in spec.diagnostics.model_fields_set:
            problems.add(
                document.place("diagnostics", name),
                f"this cannot apply, since {_REFUSALS[reason]}. Remove it.",
            )
    problems.raise_if_any()
