"""The findings in words. This chooses and formats the facts; templates/text/findings.j2 words them."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Literal

from reportgen.analysis.cautions import (
    Aliased,
    FiniteByPenalty,
    PooledOutcome,
    Separated,
)
from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.report import numbers
from reportgen.report.deviance import sets_reading
from reportgen.report.document import Rich, joined, styled
from reportgen.report.doubts import doubts_from_refits, general_doubts, is_unconfirmed, own_doubts
from reportgen.report.measures import Measure
from reportgen.report.names import quoted
from reportgen.report.separation import cause_reading
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest

MOST_RATIOS_IN_PROSE = 4
WEAK_EVIDENCE = 0.1

Length = Literal["full", "short", "headline"]


def finding(words: Wording, most_exposures: int, length: Length = "full", others: bool = True) -> Rich:
    """The summary's paragraph: the exposures or, with none named, the variable with most evidence."""
    subject = words.subject
    effects = [subject.effects[name] for name in subject.exhibits.read]
    leading = effects[: most_exposures if subject.spec.exposure else 1]
    rest = effects[len(leading) :]
    sentences = [interpretation(words, effect, length, is_first=effect is leading[0]) for effect in leading]
    absent = [words.names.column(column) for column in subject.exhibits.absent_exposures]
    if absent:
        sentences.append(
            words.say("findings.absent", exposures=absent, doubts=[] if leading else general_doubts(words))
        )
    elif not leading:
        sentences.append(words.say("findings.no_predictors", doubts=general_doubts(words)))
        sentences.append(words.say("study.outcome", it=outcome_facts(words)))
    if subject.spec.exposure:
        labels = [words.names.variable(effect.variable) for effect in rest]
        sentences.append(words.say("findings.more_exposures", labels=labels))
    elif leading and others and length == "full":
        sentences.append(_others(words, leading[0], rest))
    return joined(*sentences, *_caveats(words, length == "headline"))


def outcome_facts(words: Wording) -> SimpleNamespace:
    counts, exposure = words.subject.results.sample, words.subject.exhibits.exposure
    return SimpleNamespace(
        exposure=exposure and f"{words.amount(exposure)} {words.names.exposure(words.model)[1]}",
        rate=exposure and numbers.significant((counts.events or 0) / exposure),
        n=numbers.count(counts.n),
        events=numbers.count(counts.events or 0),
        others=numbers.count(counts.n - (counts.events or 0)),
        mean=words.measure.means(counts.mean)[0],
        counts=[(numbers.count(one), numbers.percent(one / counts.n)) for one in counts.categories.values()],
    )


def interpretation(words: Wording, effect: Effect, length: Length = "full", is_first: bool = False) -> Rich:
    """The first bears all the doubts about the model, and any other names its own or points to them."""
    facts = _facts(words, effect)
    general = general_doubts(words)
    doubts = [*general] if is_first else own_doubts(words, effect.variable)
    doubts += doubts_from_refits(words, effect)
    if facts.clear and is_unconfirmed(words, effect):
        doubts.insert(0, words.text("findings.doubt", code="exact"))
    headline = words.say("findings.headline", it=facts, doubts=doubts, inherited=bool(general))
    direction = words.say(
        "findings.direction", first=is_first, stated=facts.clear and not (facts.interacts or facts.untested)
    )
    detail = () if length == "headline" else words.say("findings.detail", it=facts)
    return joined(styled(headline, "b"), direction, detail)


def _caveats(words: Wording, brief: bool) -> list[Rich]:
    subject = words.subject
    sentences = [sets_reading(words, subject.results.final)]
    for warning in subject.cautions():
        if isinstance(warning, Separated | FiniteByPenalty) and not brief:
            sentences.append(cause_reading(words, warning))
        elif isinstance(warning, Aliased) and not (brief or is_harmless_aliasing(words, words.model)):
            absent = [
                words.names.variable(name) for name, effect in subject.effects.items() if effect.left_out
            ]
            sentences.append(words.say("findings.aliased", variables=absent, count=len(warning.coefficients)))
        elif isinstance(warning, PooledOutcome):
            labels = subject.spec.variable(subject.spec.response.expressions[0].names[0]).levels or {}
            pooled = [quoted(labels.get(value, value)[:40]) for value in warning.values]
            sentences.append(words.say("findings.pooled", values=pooled))
    if complete := subject.results.complete_rows:
        changes = [one for one in subject.exhibits.complete_rows or () if not math.isnan(one.lower)]
        is_one = len(subject.results.leading) == 1 and subject.effects[subject.results.leading[0]].is_single
        ratio = ratio_facts(words.measure, changes[0]) if is_one and changes and not brief else None
        sentences.append(words.say("findings.complete_rows", n=numbers.count(complete.n), ratio=ratio))
    if words.inference.errors == "quasi" and subject.diagnostics.dispersion:
        sentences.append(
            words.say(
                "findings.quasi", dispersion=numbers.significant(subject.diagnostics.dispersion.estimate)
            )
        )
    selection, final = subject.results.models[subject.results.final].selection, subject.spec.final
    if selection:
        sentences.append(words.say("findings.selected", criterion=selection.by, terms=True))
    elif isinstance(final, Lowest) and len(subject.results.models) > 1:
        sentences.append(words.say("findings.selected", criterion=final.criterion, terms=False))
    return sentences


def is_harmless_aliasing(words: Wording, model: str) -> bool:
    """Whether aliasing is only that of a chooser's attributes, and costs the reader no estimate."""
    effects = words.subject.exhibits.effects.get(model, {}).values()
    return any(effect.against for effect in effects) and all(
        contrast.estimable for effect in effects for contrast in effect.contrasts
    )


def _facts(words: Wording, effect: Effect) -> SimpleNamespace:
    """Not a dict, whose own methods (`clear`, `values`) a template would find before its keys."""
    subject, names, name = words.subject, words.names, effect.variable
    contrasts, single = effect.contrasts, effect.is_single
    ratios = [
        ratio_facts(
            words.measure,
            contrast.change,
            value=names.in_prose(name, contrast.value),
            setting=[
                (names.variable(other), names.in_prose(other, x)) for other, x in stratum.setting.items()
            ],
            member=", ".join(names.in_prose(*item) for item in stratum.setting.items()),
            pair=words.pair(stratum.pair),
            extrapolated=contrast.extrapolated,
        )
        for stratum in effect.strata
        for contrast in stratum.contrasts
        if not math.isnan(contrast.change.estimate)
    ]
    return SimpleNamespace(
        label=names.variable(name),
        shape=effect.shape,
        factor=names.is_factor(name),
        shares_levels=any(_levels(words, name) & _levels(words, other) for other in effect.adjusted_for),
        has_unit=bool(names.unit(name)),
        single=single,
        causal=subject.spec.design == "randomized" and _is_exposure(words, name),
        clear=contrasts[0].change.excludes_zero if single else effect.p < words.alpha,
        weak=effect.p < WEAK_EVIDENCE,
        p=None if math.isnan(effect.p) else words.p_is(effect.p),
        left_out=effect.left_out or not any(contrast.estimable for contrast in contrasts),
        per=names.increment(name, contrasts[0].value) if effect.shape == "slope" else None,
        step=names.step(name, contrasts[0].value) if effect.shape == "slope" else None,
        suggest_per=single and effect.shape == "slope" and _is_tiny(contrasts[0].change, words.measure),
        ratio=words.measure.is_ratio,
        untested=math.isnan(contrasts[0].change.lower if single else effect.p)
        and (words.inference.errors != "model" or words.has_variance),
        baseline=names.in_prose(name, effect.baseline),
        ratios=ratios if len(ratios) <= MOST_RATIOS_IN_PROSE else [],
        determined=bool(ratios),
        excluding=sum(contrast.change.excludes_zero for contrast in contrasts),
        farthest=_farthest(words.measure, [contrast.change for contrast in contrasts]),
        one_value=len({ratio.value for ratio in ratios}) == 1,
        adjusted=[names.variable(other) for other in effect.adjusted_for],
        needs_adjustment=any(
            one.reversed or (one.crude and one.crude.disagrees_with(one.change)) for one in contrasts
        ),
        moderators=[names.variable(other) for other in effect.moderators],
        by_group=len(effect.moderators) == 1 and names.is_factor(effect.moderators[0]),
        interacts=effect.interaction.p < words.alpha,
        interaction_p=None if math.isnan(effect.interaction.p) else words.p_is(effect.interaction.p),
        reversals=[
            ratio_facts(
                words.measure,
                contrast.crude,
                value=names.in_prose(name, contrast.value),
                pair=words.pair(stratum.pair),
            )
            for stratum in effect.strata
            for contrast in stratum.contrasts
            if contrast.reversed and contrast.crude
        ],
        against=", ".join(names.in_prose(*item) for item in effect.against.items()),
        span=_span(words, effect),
    )


def _levels(words: Wording, name: str) -> set[str]:
    levels = words.subject.exhibits.variables[name].levels or ()
    return {words.names.value(name, index) for index in range(len(levels))}


def _span(words: Wording, effect: Effect) -> SimpleNamespace | None:
    """Standardised means at the outer quartiles, or at the two levels: of the outcome that moves most."""
    margins, spans = words.subject.exhibits.margins.get(effect.variable, {}), []
    if effect.moderators or effect.shape == "curve" or len(effect.counts) > 2:
        return None
    for outcome, own in margins.items():
        if effect.shape == "levels" or own.at_quartiles:
            start, *_, end = own.risks
            first, last = (own.risks[value].mean.estimate for value in (start, end))
            facts = SimpleNamespace(
                of=words.outcome(outcome),
                start=numbers.measured(start),
                end=words.names.value(effect.variable, end),
                value=words.names.in_prose(effect.variable, end),
                shares=words.measure.means(first, last),
                rises=last > first,
            )
            spans.append((round(abs(last - first), 9), facts))
    return max(reversed(spans), key=lambda span: span[0])[1] if spans else None


def _farthest(measure: Measure, changes: Sequence[Interval]) -> SimpleNamespace | None:
    """Of all their limits, the one farthest from no difference."""
    limits = [
        (limit, shown)
        for change in changes
        for limit, shown in zip((change.lower, change.upper), measure.interval(change)[1:], strict=True)
        if not math.isnan(limit)
    ]
    if not limits:
        return None
    limit, shown = max(limits, key=lambda pair: abs(pair[0]))
    return SimpleNamespace(limit=shown, higher=limit > 0) if math.isfinite(limit) else None


def _is_exposure(words: Wording, name: str) -> bool:
    """Or made from nothing else: a score that mixes in other columns was not randomised."""
    exposures, made = set(words.subject.spec.exposure), words.subject.exhibits.variables[name].definition
    return name in exposures or bool(made and made.names and exposures >= set(made.names))


def _is_tiny(change: Interval, measure: Measure) -> bool:
    return bool(measure.is_ratio or measure.words["percent"]) and (
        measure.factor * abs(change.estimate) < 0.005
        and measure.factor * (change.upper - change.lower) < 0.02
    )


def ratio_facts(measure: Measure, change: Interval, **where: object) -> SimpleNamespace:
    estimate, lower, upper = measure.interval(change)
    return SimpleNamespace(
        estimate=estimate,
        lower=lower,
        upper=upper,
        limited=not math.isnan(change.lower),
        clear=change.excludes_zero,
        higher=change.estimate > 0,
        infinite=math.isinf(change.estimate),
        # How much lower and higher it may be, for an interval that holds no difference.
        fall=numbers.percent(-math.expm1(min(change.lower, 0)))
        if measure.is_ratio
        else lower.lstrip(numbers.MINUS),
        rise=numbers.percent(math.expm1(change.upper)) if 0 < change.upper < math.log(1.9) else None,
        **where,
    )


def _others(words: Wording, lead: Effect, rest: Sequence[Effect]) -> Rich:
    groups: dict[str, list[dict[str, str]]] = {"clear": [], "weak": [], "unclear": []}
    for effect in rest:
        p = effect.p
        if effect.variable not in lead.moderators and not effect.left_out and not math.isnan(p):
            group = "clear" if p < words.alpha else "weak" if p < WEAK_EVIDENCE else "unclear"
            groups[group].append({"label": words.names.variable(effect.variable), "p": words.p_is(p)})
    return words.say("findings.others", **groups)
