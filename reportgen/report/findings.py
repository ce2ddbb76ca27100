"""The findings in words. This chooses and formats the facts; templates/text/findings.j2 words them."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Literal

from reportgen.analysis.cautions import Aliased, FewEvents, LackOfFit, MissingRows, PooledOutcome, Separated
from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.report import numbers
from reportgen.report.document import Rich, joined, styled
from reportgen.report.names import capitalized, quoted
from reportgen.report.odds_ratios import setting_text
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest

MISSING_IN_HEADLINE = 0.1
MOST_RATIOS_IN_PROSE = 4
WEAK_EVIDENCE = 0.1

Length = Literal["full", "short", "headline"]


def finding(words: Wording, most_exposures: int, length: Length = "full") -> Rich:
    """The summary's paragraph: the exposures or, with none named, the variable with most evidence."""
    subject = words.subject
    effects = [subject.effects[name] for name in subject.exhibits.read]
    leading = effects[: most_exposures if subject.spec.exposure else 1]
    rest = effects[len(leading) :]
    sentences = [interpretation(words, effect, effect is leading[0], length) for effect in leading]
    absent = [words.names.column(column) for column in subject.exhibits.absent_exposures]
    if absent:
        sentences.append(
            words.say("findings.absent", exposures=absent, doubts=[] if leading else _doubts(words))
        )
    elif not leading:
        events, n = map(numbers.count, (subject.results.sample.events, subject.results.sample.n))
        sentences.append(words.say("findings.no_predictors", events=events, n=n, doubts=_doubts(words)))
    if subject.spec.exposure:
        sentences.append(words.say("findings.more_exposures", count=len(rest)))
    elif leading and length == "full":
        sentences.append(_others(words, leading[0], rest))
    return joined(*sentences, *_caveats(words, length == "headline"))


def interpretation(
    words: Wording, effect: Effect, with_doubts: bool = False, length: Length = "full"
) -> Rich:
    facts = _facts(words, effect)
    headline = words.say("findings.headline", it=facts, doubts=_doubts(words) if with_doubts else [])
    return joined(
        styled(headline, "b"), () if length == "headline" else words.say("findings.detail", it=facts)
    )


def _caveats(words: Wording, brief: bool) -> list[Rich]:
    subject, sentences = words.subject, []
    for warning in subject.results.warnings:
        if isinstance(warning, Separated) and warning.model == subject.results.final and not brief:
            sentences.append(_separation(words, warning))
        elif isinstance(warning, Aliased) and warning.model == subject.results.final and not brief:
            absent = [
                words.names.variable(name) for name, effect in subject.effects.items() if effect.left_out
            ]
            sentences.append(words.say("findings.aliased", variables=absent, count=len(warning.coefficients)))
        elif isinstance(warning, PooledOutcome):
            sentences.append(
                words.say("findings.pooled", values=[quoted(value[:40]) for value in warning.values])
            )
    if isinstance(subject.spec.final, Lowest) and len(subject.results.models) > 1:
        sentences.append(words.say("findings.selected", criterion=subject.spec.final.criterion.upper()))
    return sentences


def _doubts(words: Wording) -> list[str]:
    results, doubts = words.subject.results, []
    for warning in results.warnings:
        if isinstance(warning, MissingRows):
            if (share := max(warning.share, warning.share_of_subjects)) > MISSING_IN_HEADLINE:
                facts = {"share": numbers.percent(share), "of_rows": share == warning.share}
                doubts.append(words.text("findings.doubt", code=warning.code, **facts))
        elif isinstance(warning, Separated | FewEvents | LackOfFit) and warning.model == results.final:
            doubts.append(words.text("findings.doubt", code=warning.code))
    return doubts


def _facts(words: Wording, effect: Effect) -> SimpleNamespace:
    """Not a dict, whose own methods (`clear`, `values`) a template would find before its keys."""
    subject, names, name = words.subject, words.names, effect.variable
    contrasts, single = effect.contrasts, effect.is_one_ratio
    ratios = [
        _ratio(
            contrast.log_ratio,
            value=names.in_prose(name, contrast.value),
            setting=setting_text(words, stratum),
            extrapolated=contrast.extrapolated,
        )
        for stratum in effect.strata
        for contrast in stratum.contrasts
        if not math.isnan(contrast.log_ratio.estimate)
    ]
    span = subject.exhibits.spans.get(name)
    return SimpleNamespace(
        label=names.variable(name),
        Label=capitalized(names.variable(name)),
        shape=effect.shape,
        factor=names.is_factor(name),
        single=single,
        causal=subject.spec.design == "randomized" and _is_exposure(words, name),
        clear=contrasts[0].log_ratio.excludes_zero if single else effect.p < words.alpha,
        p=None if math.isnan(effect.p) else words.p_is(effect.p),
        left_out=effect.left_out or not any(contrast.estimable for contrast in contrasts),
        per=names.increment(name, contrasts[0].value) if effect.shape == "slope" else None,
        suggest_per=single and effect.shape == "slope" and _is_near_one(contrasts[0].log_ratio),
        baseline=names.in_prose(name, effect.baseline),
        ratios=ratios if len(ratios) <= MOST_RATIOS_IN_PROSE else [],
        determined=bool(ratios),
        adjusted=[names.variable(other) for other in effect.adjusted_for],
        moderators=[names.variable(other) for other in effect.moderators],
        interacts=effect.interaction.p < words.alpha,
        interaction_p=None if math.isnan(effect.interaction.p) else words.p_is(effect.interaction.p),
        crude=effect.crude and _ratio(effect.crude),
        span=span
        and SimpleNamespace(
            start=numbers.measured(span.values[0]),
            end=names.value(name, span.values[1]) if effect.shape == "slope" else None,
            shares=numbers.percents(*span.probabilities),
            rises=span.probabilities[1] > span.probabilities[0],
        ),
    )


def _is_exposure(words: Wording, name: str) -> bool:
    """Or made from nothing else: a score that mixes in other columns was not randomised."""
    exposures, made = set(words.subject.spec.exposure), words.subject.exhibits.variables[name].definition
    return name in exposures or bool(made and made.names and exposures >= set(made.names))


def _is_near_one(ratio: Interval) -> bool:
    return abs(ratio.estimate) < 0.005 and ratio.upper - ratio.lower < 0.02


def _ratio(ratio: Interval, **where: object) -> SimpleNamespace:
    estimate, lower, upper = numbers.ratios(ratio.estimate, ratio.lower, ratio.upper)
    return SimpleNamespace(
        estimate=estimate,
        lower=lower,
        upper=upper,
        higher=ratio.estimate > 0,
        infinite=math.isinf(ratio.estimate),
        # How much lower and higher the odds may be, for an interval that holds 1.
        fall=numbers.percent(-math.expm1(min(ratio.lower, 0))),
        rise=numbers.percent(math.expm1(ratio.upper)) if 0 < ratio.upper < math.log(1.9) else None,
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


def _separation(words: Wording, warning: Separated) -> Rich:
    names, effects = words.names, words.subject.effects.values()
    cells = [
        {
            "label": names.variable(e.variable),
            "level": names.in_prose(e.variable, level),
            "n": numbers.count(n),
            "events": numbers.count(events),
        }
        for e in effects
        for level, (events, n) in e.counts.items()
        if events in (0, n)
    ]
    involved = [names.variable(effect.variable) for effect in effects if effect.separates]
    count, total = warning.subjects, words.subject.results.sample.n
    return words.say(
        "findings.separation",
        count=numbers.count(count),
        total=numbers.count(total),
        variables=involved,
        cells=cells if len(cells) <= MOST_RATIOS_IN_PROSE else [],
    )
