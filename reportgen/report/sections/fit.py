"""Tests of fit, dispersion, linearity and collinearity."""

import math

from reportgen.analysis.cautions import Overdispersion
from reportgen.analysis.goodness import MOST_DEVIANCE_DF, SIGNIFICANCE
from reportgen.report import numbers
from reportgen.report.checks import (
    collinearity_reading,
    dispersion_reading,
    fit_reading,
    linearity_reading,
    unmade_checks,
    unmade_reading,
    variance_reading,
)
from reportgen.report.document import Paragraph, Table, joined
from reportgen.report.figures import Gallery
from reportgen.report.names import capitalized
from reportgen.report.sections import Section
from reportgen.report.sections.categories import counts_tables, listed_cells, proportional_odds
from reportgen.report.tables import row, table, under
from reportgen.report.wording import Wording


def fit(words: Wording, gallery: Gallery) -> Section:
    found = words.subject.diagnostics
    unmade = unmade_checks(words)
    overall = variance_reading(words, prose=True) or fit_reading(words, prose=True)
    dispersion = (
        () if words.subject.has(Overdispersion) or "dispersion" in unmade else dispersion_reading(words)
    )
    yield Paragraph(joined(overall, dispersion, unmade_reading(words, unmade)))
    if found.fit.verdict != "saturated":
        yield _tests_table(words)
        yield from listed_cells(words)
        yield from _groups(words)
    yield from proportional_odds(words, gallery)
    yield None if "linearity" in unmade else Paragraph(linearity_reading(words, prose=True))
    yield _linearity_table(words)
    yield Paragraph(reading) if (reading := collinearity_reading(words)) else None
    yield _collinearity_table(words)


def _tests_table(words: Wording) -> Table | None:
    subject, found = words.subject, words.subject.diagnostics.fit
    rough = not (found.judged_by or math.isnan(found.hosmer_lemeshow.p))
    tests = {"deviance": found.deviance, "pearson": found.pearson, "hosmer_lemeshow": found.hosmer_lemeshow}
    rows = [
        row(
            words.word(key),
            numbers.fixed(test.statistic, 2),
            numbers.count(test.df),
            words.p(math.nan if rough else test.p),
        )
        for key, test in tests.items()
        if test.df
    ]
    note = words.say(
        "checks.tests_note",
        cells=numbers.count(found.cells),
        by=list(map(words.names.column, subject.spec.diagnostics.fit.by)),
        pooled=found.pooled,
        grouped=not subject.exhibits.is_merged,
        sparse=math.isnan(found.deviance.p),
        many=found.deviance.df > MOST_DEVIANCE_DF,
        rough=rough,
        few_groups=math.isnan(found.hosmer_lemeshow.p) and bool(found.hosmer_lemeshow.groups),
    )
    return (
        table("fit", words.columns("test", "chi_square", "df", "p"), rows, words.word("fit_caption"), note)
        if rows
        else None
    )


def _groups(words: Wording) -> Section:
    test, caption = words.subject.diagnostics.fit.hosmer_lemeshow, words.say("checks.groups_caption")
    groups = [(str(position), group) for position, group in enumerate(test.groups, start=1)]
    if math.isnan(test.p):
        return
    if words.categories:
        yield from counts_tables(words, "hosmer lemeshow", "group", groups, caption)
        return
    rows = [
        row(
            position,
            numbers.count(group.n),
            numbers.count(group.observed[None]),
            numbers.fixed(group.expected[None], 1),
            numbers.count(group.n - group.observed[None]),
            numbers.fixed(group.n - group.expected[None], 1),
        )
        for position, group in groups
    ]
    counts = list(map(words.column, ["observed_category", "expected"]))
    columns = [
        *words.columns("group", "size"),
        *under(words.word("observed"), *counts),
        *under(words.word("observed_others"), *counts),
    ]
    yield table("hosmer lemeshow", columns, rows, caption)


def _linearity_table(words: Wording) -> Table | None:
    found, rows = words.subject.diagnostics, []
    for name in dict.fromkeys([*found.linearity, *found.partition]):
        label = capitalized(words.names.variable(name))
        for test in filter(None, [found.linearity.get(name), found.partition.get(name)]):
            if math.isnan(test.p):
                continue
            against = words.say(
                "checks.against", breaks=list(map(numbers.measured, getattr(test, "breaks", ())))
            )
            rows.append(row(label, against, numbers.fixed(test.statistic, 2), str(test.df), words.p(test.p)))
            label = ""
    columns = [words.column("", "text"), *words.columns("alternative", words.statistic, "df", "p")]
    tested = len(found.linearity)
    threshold = numbers.significant(SIGNIFICANCE / max(tested, 1), 2)
    note = words.say("checks.linearity_note", tested=tested, threshold=threshold)
    return table("linearity", columns, rows, words.word("linearity_caption"), note) if rows else None


def _collinearity_table(words: Wording) -> Table | None:
    found, terms = words.subject.diagnostics.collinearity, words.terms_by_name(words.subject.results.final)
    rows = [
        row(
            capitalized(words.names.term(terms[name])),
            numbers.significant(one.gvif),
            str(one.df),
            numbers.significant(one.widening),
        )
        for name, one in found.items()
    ]
    note = words.say("checks.collinearity_note", structural=any(one.structural for one in found.values()))
    return (
        table(
            "collinearity",
            words.columns("term", "gvif", "df", "widening"),
            rows,
            words.word("collinearity_caption"),
            note,
        )
        if rows
        else None
    )
