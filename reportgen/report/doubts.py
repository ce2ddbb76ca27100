"""The doubts that a headline must bear."""

import math
from itertools import pairwise

from reportgen.analysis.cautions import (
    Boundary,
    FewClusters,
    FewEvents,
    FiniteByPenalty,
    Improper,
    Influential,
    LackOfFit,
    MissingRows,
    Nonlinear,
    NonProportional,
    Overdispersion,
    Separated,
    UnequalVariance,
)
from reportgen.analysis.effects import Effect
from reportgen.analysis.goodness import SIGNIFICANCE
from reportgen.analysis.inference import Interval
from reportgen.analysis.linearity import Bend
from reportgen.report import numbers
from reportgen.report.wording import Wording


def leading_changes(words: Wording) -> list[tuple[str, Interval]]:
    """The estimates that the findings are about, each with its variable."""
    subject = words.subject
    return [(name, one.change) for name in subject.results.leading for one in subject.effects[name].contrasts]


def general_doubts(words: Wording) -> list[str]:
    subject, doubts = words.subject, []
    for warning in subject.cautions():
        facts: dict[str, object] = {}
        match warning:
            case MissingRows(is_large=True):
                share = max(warning.share, warning.share_of_subjects)
                facts = {
                    "share": numbers.percent(share),
                    "of_rows": share == warning.share,
                    "eligible": subject.results.sample.dropped.where > 0,
                }
            case FewClusters():
                facts = {"count": warning.clusters}
            case Nonlinear():
                facts = {"labels": list(map(words.names.variable, warning.variables))}
            case LackOfFit() if not subject.has(Overdispersion):  # They are one fault, and one doubt.
                pass
            case Influential():
                facts = {"unit": words.group_noun}
            case Separated():
                facts = {"labels": _separated_adjustments(words)}
            case FiniteByPenalty() | Boundary() | FewEvents() | Overdispersion():
                pass
            case NonProportional() | UnequalVariance() | Improper():
                pass
            case _:
                continue
        doubts.append(words.text("findings.doubt", code=warning.code, **facts))
    if not subject.has(Nonlinear) and (bent := bent_by_next_model(words)):
        doubts.append(
            words.text("findings.doubt", code="nonlinear", labels=list(map(words.names.variable, bent)))
        )
    deletions = subject.diagnostics.deletions
    if deletions.verdict == "not assessed" and deletions.worst and not doubts:
        doubts.append(words.text("findings.doubt", code="fragile"))
    if (parallel := subject.diagnostics.proportional_odds) and parallel.verdict == "small":
        doubts.append(words.text("findings.doubt", code="slightly_nonproportional"))
    return doubts


def _separated_adjustments(words: Wording) -> list[str]:
    """The variables with an infinite estimate, unless the findings are about one of them."""
    subject = words.subject
    names = [
        name
        for name, effect in subject.effects.items()
        if any(math.isinf(one.change.estimate) for one in effect.contrasts)
    ]
    is_aside = subject.spec.exposure and all(math.isfinite(one.estimate) for _, one in leading_changes(words))
    return list(map(words.names.variable, names)) if is_aside else []


def bent_by_next_model(words: Wording) -> dict[str, Bend]:
    """A line that the next model improves on with a curve, where no spline could be tried."""
    subject = words.subject
    for step, after in pairwise(subject.exhibits.sequence):
        if (
            step.name == subject.results.final
            and (test := after.change)
            and test.df
            and test.p < SIGNIFICANCE
        ):
            added = {name for term in set(after.terms.terms) - set(step.terms.terms) for name in term}
            made = {name: subject.exhibits.variables[name].definition for name in added}
            sources = {source for name, one in made.items() for source in (one.names if one else [name])}
            return {
                name: Bend(test.statistic, test.df, test.p, test.df_denominator, "failed")
                for name, effect in subject.effects.items()
                if sources == {name} and effect.shape == "slope" and name not in subject.diagnostics.linearity
            }
    return {}


def own_doubts(words: Wording, name: str) -> list[str]:
    found, doubts = words.subject.diagnostics.proportional_odds, []
    if any(isinstance(one, Nonlinear) and name in one.variables for one in words.subject.cautions()):
        doubts.append(words.text("findings.doubt", code="nonlinear", labels=[words.names.variable(name)]))
    if found and words.subject.has(NonProportional) and name in found.unequal:
        doubts.append(words.text("findings.doubt", code="nonproportional_odds"))
    return doubts


def doubts_from_refits(words: Wording, effect: Effect) -> list[str]:
    """Where a refit on other rows puts one of its intervals differently to no difference."""
    subject = words.subject
    leading = leading_changes(words)
    refits = {**subject.exhibits.sensitivity, "": subject.exhibits.complete_rows or []}
    moved = [
        (refit, after)
        for refit, changes in refits.items()
        for (name, before), after in zip(leading, changes, strict=False)
        if name == effect.variable and before.disagrees_with(after)
    ]
    blurred = effect.is_one_ratio and not any(change.excludes_zero for _, change in moved)
    code, labels = "blurred" if blurred else "sensitive", [refit for refit, _ in moved]
    return [words.text("findings.doubt", code=code, labels=labels)] if moved else []


def is_unconfirmed(words: Wording, effect: Effect) -> bool:
    """Whether an exact interval for the same adjusted comparison holds 1."""
    subject = words.subject
    wanted = {*effect.adjusted_for, subject.results.models[subject.results.final].strata} - {None}
    return effect.is_one_ratio and any(
        subject.spec.exact[name].term == effect.variable
        and wanted
        == {used for given in subject.exhibits.given[name].predictors.values() for used in given.names}
        and not (math.isnan(shown.exact.estimate) or shown.exact.excludes_zero)
        for name, shown in subject.exhibits.exact.items()
    )
