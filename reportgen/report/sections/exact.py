"""Exact tests, with the large-sample ones beside them and a forest plot of the strata."""

import math
from collections.abc import Sequence
from types import SimpleNamespace

from reportgen.analysis.inference import Interval, Test
from reportgen.language.terms import Term
from reportgen.report import numbers
from reportgen.report.document import Cell, Heading, Paragraph, Rich, Row, Table, TableColumn, plain, styled
from reportgen.report.figures import Gallery
from reportgen.report.findings import ratio_facts
from reportgen.report.forest import scale_for
from reportgen.report.measures import ODDS
from reportgen.report.names import capitalized
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

MOST_GIVEN_IN_PROSE = 4


def exact(words: Wording, _: Gallery) -> Section:
    subject, drawn = words.subject, set()
    for name, asked in subject.spec.exact.items():
        yield Heading(plain(capitalized(name)), 2)
        yield Paragraph(exact_reading(words, name))
        yield _tests_table(words, name)
        if (tables := (asked.term, subject.exhibits.given[name].terms)) not in drawn:
            drawn.add(tables)
            yield _strata_table(words, name)


def exact_reading(words: Wording, name: str) -> Rich:
    return words.say("exact.reading", it=_facts(words, name))


def _facts(words: Wording, name: str) -> SimpleNamespace:
    subject, names = words.subject, words.names
    term, given = subject.spec.exact[name].term, subject.exhibits.given[name]
    test, shown = subject.results.exact[name], subject.exhibits.exact[name]
    strata = subject.results.models[subject.results.final].strata
    is_matched = any(strata in used.names for used in given.predictors.values())
    at_odds = test.alternative == "two-sided" and (test.p < words.alpha) != shown.exact.excludes_zero
    return SimpleNamespace(
        label=names.variable(term),
        given=_given(words, given.droppable(), shown.lines),
        fisher=shown.values and not given.terms,
        pair=shown.values and [names.in_prose(term, value) for value in shown.values],
        per=names.increment(term, shown.increment),
        alternative=test.alternative,
        too_large=test.statistic is None,
        degenerate=test.statistic and test.statistic.points == 1,
        p=words.p_is(test.p),
        mid_p=words.p_is(test.mid_p),
        doubled_p=at_odds and words.p_is(test.doubled_p),
        score_p=None if math.isnan(test.score.p) else words.p_is(test.score.p),
        ratio=ratio_facts(ODDS, shown.exact),
        heterogeneous=test.homogeneity
        and test.homogeneity.p < words.alpha
        and words.p_is(test.homogeneity.p),
        ignored=words.text("exact.ignored", strata=strata and not is_matched and names.column(strata)),
    )


def _given(words: Wording, terms: Sequence[Term], lines: Sequence[str]) -> list[str]:
    """Numbers that enter as straight lines come last, in one phrase; but a long list is only counted."""
    straight = [term for term in terms if len(term) == 1 and term[0] in lines]
    if not straight or len(terms) > MOST_GIVEN_IN_PROSE:
        return list(map(words.names.term, terms))
    others = [words.names.term(term) for term in terms if term not in straight]
    return [*others, words.text("exact.lines", labels=list(map(words.names.term, straight)))]


def _tests_table(words: Wording, name: str) -> Table | None:
    subject, facts = words.subject, _facts(words, name)
    test, shown = subject.results.exact[name], subject.exhibits.exact[name]

    def line(key: str, change: Interval | None, p: float, by: Test | None = None) -> Row:
        statistic = (numbers.fixed(by.statistic, 2), str(by.df)) if by else ("", "")
        return row(words.word(key), *words.interval(change, ODDS), *statistic, words.p(p))

    rows = []
    if not (facts.too_large or facts.degenerate):
        rows += [
            line("fisher_row" if facts.fisher else "exact_row", shown.exact, test.p),
            line("mid_p_row", shown.mid_p, test.mid_p),
        ]
    if not math.isnan(test.score.p):
        common = None if math.isnan(test.mantel_haenszel) else shown.mantel_haenszel
        method = "mh_row" if facts.fisher else "cmh_row" if shown.is_stratified else "score_row"
        rows.append(line(method, common, test.score.p, test.score))
        if trend := test.cochran_armitage:
            rows.append(line("pearson" if shown.values else "trend_row", None, trend.p, trend))
    if same := test.homogeneity:
        rows.append(line(f"{same.method}_row", None, same.p, same if same.method == "breslow_day" else None))
    columns = [words.column("method", "text"), words.measure_column(ODDS), words.column("interval", "label")]
    ratios = any(one.cells[1].text for one in rows)
    note = words.say(
        "exact.note",
        it=facts,
        ratios=ratios,
        idle=shown.idle_strata,
        strata=shown.stratum_count,
        undrawn=shown.stratum_count > 1 and not shown.strata,
        homogeneity=same and ("untested" if math.isnan(same.p) else "tested"),
    )
    columns += map(words.column, ["chi_square", "df", "p"])
    return (
        table(f"exact {name}", columns, rows, words.say("exact.caption", it=facts, ratios=ratios), note)
        if rows
        else None
    )


def _strata_table(words: Wording, name: str) -> Table | None:
    subject, names, facts = words.subject, words.names, _facts(words, name)
    term, shown = subject.spec.exact[name].term, subject.exhibits.exact[name]
    if not (shown.strata and shown.values) or facts.degenerate:
        return None
    known = [one.change for one in shown.strata if not math.isnan(one.change.estimate)]
    scale = scale_for([*known, shown.exact], ODDS)

    def estimate(change: Interval) -> tuple[str, Rich, Cell]:
        if math.isnan(change.estimate):
            return numbers.UNDEFINED, styled(words.word("unestimable"), "muted"), Cell()
        return *words.interval(change, ODDS), Cell(bar=scale.bar(change))

    rows = [
        row(
            ", ".join(names.value(*item) for item in one.setting.items()),
            *(" / ".join(map(numbers.count, group)) for group in one.counts),
            *estimate(one.change),
        )
        for one in shown.strata
    ]
    if not facts.too_large:
        rows.append(row(words.word("common"), "", "", *estimate(shown.exact), strong=True))
    columns = [
        words.column("stratum", "text"),
        *(TableColumn(plain(names.value(term, value)), "number") for value in shown.values),
        words.measure_column(ODDS),
        words.column("interval", "label"),
        TableColumn(words.word("forest"), "forest", scale.axis()),
    ]
    return table(
        f"strata {name}",
        columns,
        rows,
        words.say("exact.strata_caption", it=facts),
        words.say("exact.strata_note", it=facts),
    )
