"""The analysis of deviance, the comparisons that a spec asks for, and what they say."""

import math
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise
from operator import attrgetter, itemgetter

from reportgen.analysis.cautions import Separated, UninformativeSets
from reportgen.analysis.comparisons import Comparison, Step
from reportgen.language.terms import Term
from reportgen.report import numbers
from reportgen.report.document import Cell, Rich, Table, joined, plain, styled
from reportgen.report.names import capitalized, quoted
from reportgen.report.tables import row, table, under
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest

CLOSE_AIC = 2
MOST_TERMS_NAMED = 4
SEPARATED, SELECTED = "†", "‡"
_KIND = attrgetter("family", "link", "offset", "method", "strata")


def steps_around_final(words: Wording, most: int) -> Sequence[Step]:
    """An unbroken run of the sequence, so that each row's change is still from the row above."""
    steps = words.subject.exhibits.sequence
    final = [step.name for step in steps].index(words.subject.results.final)
    start = min(max(final - most // 2, 0), max(len(steps) - most, 0))
    return steps[start : start + most]


def deviance_table(words: Wording, steps: Sequence[Step], detailed: bool) -> Table:
    subject = words.subject
    separated = {warning.model for warning in subject.results.warnings if isinstance(warning, Separated)}
    rows = []
    for before, step in pairwise([None, *steps]):
        assert step is not None
        reported, model = step.name == subject.results.final, step.summary
        label = plain(_step_label(words, before, step, detailed) + _marks(step, step.name in separated))
        tag = styled(words.word("reported"), "accent") if reported and not detailed else ()
        rows.append(
            row(
                step.name if detailed else "",
                Cell(joined(styled(label, "b") if reported else label, tag)),
                shown_deviance(model.family, model.deviance),
                numbers.count(model.df_residual),
                *_test_cells(words, step.change if before else None),
                numbers.fixed(model.aic, 1),
                numbers.fixed(model.bic, 1) if detailed else "",
                strong=reported,
            )
        )
    headings = [
        "deviance",
        "df",
        "change" if words.statistic == "chi_square" else words.statistic,
        "df",
        "p",
        "aic",
        "bic",
    ]
    deviance, df, *test, aic, bic = map(words.column, headings)
    columns = [
        words.column("model", "text"),
        words.column("terms" if detailed else "model", "text"),
        *under(words.word("residual") if detailed and not words.has_variance else (), deviance, df),
        *under(words.word("test_of_step") if detailed else (), *test),
        aic,
        bic,
    ]
    summaries = [step.summary for step in steps]
    note = words.say(
        "models.note",
        detailed=detailed,
        tested=len(steps) > 1,
        separated=any(step.name in separated for step in steps),
        unnested=any(step.change and step.change.df is None for step in steps[1:]),
        selected=any(one.selection for one in summaries),
        methods=[one.method for one in summaries],
        mixed=len({one.family == "linear" for one in summaries}) > 1,
        unlike=len({one.strata for one in summaries}) > 1,
        varied=len({(one.family, one.link, one.method, one.strata, one.offset) for one in summaries}) > 1,
        omitted=len(subject.exhibits.sequence) - len(steps),
    )
    caption = words.word("deviance_caption") if detailed else ()
    return table("deviance", columns, rows, caption, note)


def shown_deviance(family: str, deviance: float) -> str:
    """A sum of squares is in the response's units, and may be of any size."""
    return numbers.significant(deviance, 4) if family == "linear" else numbers.fixed(deviance, 1)


def comparisons_table(words: Wording) -> Table | None:
    """Only where the spec lists its own: the default ones are the analysis of deviance."""
    if not words.subject.spec.comparisons:
        return None
    rows = [
        row(
            *pair,
            *_test_cells(words, test),
            numbers.fixed(test.delta_aic, 1),
            numbers.fixed(test.delta_bic, 1),
        )
        for pair, test in words.subject.exhibits.compared.items()
    ]
    columns = [words.column("first", "text"), words.column("second", "text")]
    columns += map(words.column, [words.statistic, "df", "p", "delta_aic", "delta_bic"])
    return table(
        "comparisons", columns, rows, words.word("comparisons_caption"), words.say("models.comparisons_note")
    )


def deviance_reading(words: Wording, steps: Sequence[Step]) -> Rich:
    judged: list[tuple[str, dict[str, object]]] = []
    # Unless the sequence only grows or only shrinks, a term may be added twice, with two answers.
    directions = [tuple(map(bool, _difference(*pair))) for pair in pairwise(steps)]
    while directions and not any(directions[-1]):  # Other links or methods at the end start nothing anew.
        directions.pop()
    for before, step in pairwise(steps):
        added, removed = _difference(before, step)
        if step.change and not math.isnan(step.change.p) and bool(added) != bool(removed):
            clear = step.change.p < words.alpha
            verdict = ("better" if clear else "same") if added else ("worse" if clear else "harmless")
            base = _model_in_prose(words, before) if len(set(directions)) > 1 else None
            terms = _terms_in_prose(words, added or removed, step)
            judged.append((verdict, {"terms": terms, "base": base}))
    runs = [(verdict, [step for _, step in run]) for verdict, run in groupby(judged, itemgetter(0))]
    return joined(words.say("models.steps", runs=runs), _criterion_reading(words))


def sets_reading(words: Wording, name: str, named: bool = False) -> Rich:
    subject, model = words.subject, words.subject.results.models[name]
    if not (model.informative and model.strata):
        return ()
    idle = next((one for one in subject.cautions(name) if isinstance(one, UninformativeSets)), None)
    return words.say(
        "models.sets",
        models=[
            quoted(other)
            for other, one in subject.results.models.items()
            if named and one.strata == model.strata
        ],
        label=words.names.column(model.strata),
        sets=numbers.count(model.informative.sets),
        n=numbers.count(subject.results.sample.n),
        idle_sets=idle and numbers.count(idle.sets),
        idle=idle and numbers.count(idle.subjects),
    )


def _criterion_reading(words: Wording) -> Rich:
    """By AIC, unless BIC chose the model. Neither allows for overdispersion or clusters."""
    steps, final, rule = (
        words.subject.exhibits.sequence,
        words.subject.results.final,
        words.subject.spec.final,
    )
    by = rule.criterion if isinstance(rule, Lowest) else "aic"
    own = getattr(words.subject.results.models[final], by)
    # A recoding of the reported model is no rival to it.
    alike = [step for step in steps if step.summary.compares_with(words.subject.results.models[final])]
    gaps = [(gap, step) for step in alike if abs(gap := getattr(step.summary, by) - own) > 1e-6]
    if not gaps or words.inference.errors in ("quasi", "cluster"):
        return ()
    gaps.sort(key=itemgetter(0))
    gap, best = gaps[0]
    reported = next(step for step in steps if step.name == final)
    # One idle parameter raises AIC by at most 2, so a larger model that is merely close is no rival.
    close = [
        step
        for other, step in gaps
        if gap > -CLOSE_AIC and other < CLOSE_AIC and not (other > 0 and _added(reported, step))
    ]
    return words.say(
        "models.criterion",
        by=by.upper(),
        among=len(alike) < len(steps) or any(step.summary.method == "firth" for step in steps),
        lowest=gap > 0,
        close=bool(close),
        narrow=gap < CLOSE_AIC,
        gap=numbers.fixed(abs(gap), 1),
        rivals=[_rival_in_prose(words, reported, step) for step in close or [best]],
    )


def _added(before: Step, after: Step) -> list[Term]:
    """Nothing, unless adding terms is the only change."""
    added, removed = _difference(before, after)
    return [] if removed else added


def _rival_in_prose(words: Wording, reported: Step, rival: Step) -> str:
    if added := _added(reported, rival):
        return words.text("models.extended", terms=_terms_in_prose(words, added, rival))
    return _model_in_prose(words, rival)


def _terms_in_prose(words: Wording, terms: Sequence[Term], step: Step) -> list[str]:
    crossed = {words.names.term(term) for term in terms if len(term) > 1}
    return [
        words.text("models.interaction", name=part) if part in crossed else part
        for part in _describe(words, terms, step)
    ]


def _model_in_prose(words: Wording, step: Step) -> str:
    terms = [words.names.term(term) for term in step.terms.terms]
    return words.text(
        "models.described",
        conditional=bool(step.summary.strata),
        terms=terms,
        crossed=[len(term) for term in step.terms.terms] == [1, 1, 2] and len(step.terms.predictors) == 2,
        same_terms=step.name != words.model
        and list(words.terms_by_name(words.model).values()) == list(step.terms.terms),
        curved=any(effect.curve_terms for effect in words.subject.effects.values()),
        name=quoted(step.name),
        features=_features(words, step),
    )


def _features(words: Wording, step: Step) -> list[str]:
    """What sets it apart from the study's other models, besides its terms."""
    models, own = words.subject.results.models.values(), step.summary
    features = []
    if len({model.link for model in models if model.family == own.family}) > 1:
        features.append(words.text("models.link_named", link=own.link))
    elif len({model.family for model in models}) > 1:
        features.append(words.text("models.family_named", family=own.family, link=own.link))
    if own.offset and (len({model.offset for model in models}) > 1 or not step.terms.terms):
        features.append(words.text("models.with_offset"))
    if own.method != "ml" and len({(model.method, model.strata) for model in models}) > 1:
        features.append(
            words.text("models.method_named", strata=own.strata and words.names.column(own.strata))
        )
    return features


def _marks(step: Step, separated: bool) -> str:
    return SEPARATED * separated + SELECTED * bool(step.summary.selection)


def _test_cells(words: Wording, test: Comparison | None) -> tuple[str, str, str]:
    if test is None:
        return "", "", ""
    statistic = numbers.fixed(test.statistic, 2 if test.df_denominator else 1)
    if test.df and bool(test.df_denominator) != (words.statistic == "f"):  # Not what the heading says.
        statistic = words.text("models.statistic_named", f=bool(test.df_denominator), statistic=statistic)
    return (
        statistic,
        numbers.UNDEFINED if test.df is None else str(test.df),
        words.p(test.p),
    )


def _difference(before: Step, after: Step) -> tuple[list[Term], list[Term]]:
    kinds = {(step.terms.intercept, *_KIND(step.summary)) for step in (before, after)}
    if len(kinds) > 1:
        return [], []
    old, new = ({frozenset(term): term for term in step.terms.terms} for step in (before, after))
    return [term for key, term in new.items() if key not in old], [
        term for key, term in old.items() if key not in new
    ]


def _step_label(words: Wording, before: Step | None, step: Step, detailed: bool) -> str:
    added, removed = _difference(before, step) if before else ([], [])
    if bool(added) != bool(removed) and step.terms.terms:
        sign = "+" if added else numbers.MINUS
        return " ".join(f"{sign} {part}" for part in _describe(words, added or removed, step, detailed))
    parts = _describe(words, step.terms.terms, step, detailed)
    return capitalized(
        words.text(
            "models.terms",
            conditional=bool(step.summary.strata),
            parts=parts,
            intercept=step.terms.intercept,
            features=_features(words, step),
        )
    )


def _describe(words: Wording, terms: Sequence[Term], step: Step, in_full: bool = False) -> list[str]:
    mains = [term[0] for term in step.terms.terms if len(term) == 1]
    pairs = {frozenset(pair) for pair in combinations(mains, 2)}
    all_pairs = len(pairs) > 1 and pairs <= set(map(frozenset, terms))
    parts = [words.names.term(term) for term in terms if not (all_pairs and frozenset(term) in pairs)]
    if len(parts) > MOST_TERMS_NAMED and not in_full:
        parts[2:] = [words.text("models.more_terms", count=len(parts) - 2)]
    return [*parts, words.text("models.all_pairs")] if all_pairs else parts
