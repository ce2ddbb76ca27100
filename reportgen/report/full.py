"""The full report: each section that applies, in order."""

import math
from collections.abc import Callable, Iterator

from reportgen.analysis.cautions import Aliased, Separated
from reportgen.analysis.estimates import TestedModel
from reportgen.report import numbers
from reportgen.report.checks import auc_reading, checks_table, fit_reading
from reportgen.report.coefficients import coefficient_table, test_table
from reportgen.report.deviance import comparisons_table, deviance_reading, deviance_table
from reportgen.report.document import Block, Document, Figures, Heading, Paragraph, joined, text_of
from reportgen.report.figures import Gallery
from reportgen.report.findings import finding, interpretation
from reportgen.report.markdown import markdown_blocks
from reportgen.report.names import capitalized, quoted
from reportgen.report.odds_ratios import odds_ratio_table
from reportgen.report.summary import titled
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

Section = Iterator[Block | None]


def full_document(words: Wording, gallery: Gallery) -> Document:
    blocks = markdown_blocks(words.subject.introduction)
    for key, section in SECTIONS.items():
        if content := [block for block in section(words, gallery) if block]:
            blocks += [Heading(words.word(key)), *content]
    return titled(words, blocks, contents=text_of(words.word("contents")))


def _findings(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    yield Paragraph(finding(words, most_exposures=1 + len(subject.exhibits.read)), "finding")
    if not subject.spec.exposure:
        for name in subject.exhibits.read[1:]:
            yield Paragraph(interpretation(words, subject.effects[name]))
    yield checks_table(words)


def _sample(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    counts, where = subject.results.sample, subject.spec.data.where
    rows = [row(words.word("rows_read"), numbers.count(counts.rows_read))]
    for reason, count in vars(counts.dropped).items():
        if count:
            label = words.say("study.dropped", reason=reason, condition=where and where.text)
            rows.append(row(label, numbers.count(count), indented=True))
    rows.append(row(words.word("rows_used"), numbers.count(counts.rows_used), strong=True))
    variables = subject.exhibits.variables
    missing = [
        f"{words.names.variable(name) if name in variables else words.names.event} ({numbers.count(count)})"
        for name, count in counts.missing.items()
    ]
    yield Paragraph(
        words.say(
            "study.sample",
            n=numbers.count(counts.n),
            rows=numbers.count(counts.rows_used),
            events=numbers.count(counts.events),
            share=numbers.percent(counts.events / counts.n),
            excluded=len(rows) > 2,
            missing=missing,
        )
    )
    if len(rows) > 2:
        yield table([words.column("", "text"), words.column("rows")], rows, words.word("flow_caption"))


def _models(words: Wording, _: Gallery) -> Section:
    steps = words.subject.exhibits.sequence
    notes = [
        words.say(
            "models.warning", code=warning.code, model=quoted(warning.model), names=warning.coefficients
        )
        for warning in words.subject.results.warnings
        if isinstance(warning, Separated | Aliased)
    ]
    yield deviance_table(words, steps, detailed=True)
    yield from (Paragraph(text) for text in (deviance_reading(words, steps), joined(*notes)) if text)
    yield comparisons_table(words)


def _estimates(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    for name in subject.exhibits.effects:
        model = subject.results.models[name]
        assert isinstance(model, TestedModel)
        if len(subject.exhibits.effects) > 1:
            yield Heading(
                words.say("estimates.model", model=quoted(name), reported=name == subject.results.final), 2
            )
        yield odds_ratio_table(words, name, caption=words.say("estimates.ratios", model=quoted(name)))
        yield coefficient_table(words, name, model)
        yield test_table(words, name, model)


def _effects(_: Wording, gallery: Gallery) -> Section:
    yield Figures(tuple(gallery.curves)) if gallery.curves else None


def _fit(words: Wording, _: Gallery) -> Section:
    fit = words.subject.results.diagnostics.fit
    yield Paragraph(fit_reading(words))
    if fit.verdict == "saturated":
        return
    tests = {"deviance": fit.deviance, "pearson": fit.pearson, "hosmer_lemeshow": fit.hosmer_lemeshow}
    rows = [
        row(words.word(key), numbers.fixed(test.statistic, 2), numbers.count(test.df), words.p(test.p))
        for key, test in tests.items()
        if test.df
    ]
    note = words.say(
        "checks.tests_note",
        cells=numbers.count(fit.cells),
        grouped=words.subject.exhibits.grouped,
        sparse=math.isnan(fit.deviance.p),
        few_groups=math.isnan(fit.hosmer_lemeshow.p),
    )
    columns = [words.column("test", "text"), *map(words.column, ["chi_square", "df", "p"])]
    yield table(columns, rows, words.word("fit_caption"), note)
    if not math.isnan(fit.hosmer_lemeshow.p):
        rows = [
            row(
                str(position),
                numbers.count(group.n),
                numbers.count(group.observed),
                numbers.fixed(group.expected, 1),
            )
            for position, group in enumerate(fit.hosmer_lemeshow.groups, start=1)
        ]
        columns = [words.column("group", "text"), *map(words.column, ["size", "observed", "expected"])]
        yield table(columns, rows, words.word("groups_caption"))


def _residuals(words: Wording, gallery: Gallery) -> Section:
    subject = words.subject
    if subject.results.diagnostics.fit.verdict == "saturated":
        return
    yield Figures(tuple(filter(None, [gallery.pearson, gallery.deviance, gallery.binned])))
    rows = [
        row(
            name,
            numbers.percent(cell.fitted) if subject.has_risks else "",
            numbers.fixed(cell.pearson, 2),
            numbers.fixed(cell.deviance, 2),
        )
        for name, cell in subject.results.diagnostics.residuals.items()
    ]
    columns = [
        words.column("row", "text"),
        *map(words.column, ["fitted_probability", "pearson_residual", "deviance_residual"]),
    ]
    note = words.say("checks.residuals_note", id=subject.spec.data.id, grouped=subject.exhibits.grouped)
    yield table(columns, rows, words.word("residuals_caption"), note)


def _prediction(words: Wording, gallery: Gallery) -> Section:
    if words.subject.effects:
        yield Paragraph(joined(auc_reading(words), words.say("checks.auc_meaning")))
        yield Figures((gallery.roc,))


def _methods(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    results, provenance = subject.results, subject.results.provenance
    yield Paragraph(
        words.say(
            "study.methods",
            compared=len(subject.exhibits.sequence) > 1,
            missing=results.sample.dropped.missing > 0,
            separated=any(isinstance(warning, Separated) for warning in results.warnings),
            standardized=subject.has_risks
            and any(subject.effects[name].adjusted_for for name in subject.exhibits.curves),
        )
    )
    versions = [
        f"{capitalized(name) if name == 'python' else name} {number}"
        for name, number in provenance.versions.items()
    ]
    yield Paragraph(
        words.say("study.provenance", spec=provenance.spec[:16], data=provenance.data[:16], versions=versions)
    )


SECTIONS: dict[str, Callable[[Wording, Gallery], Section]] = {
    "findings": _findings,
    "sample": _sample,
    "models": _models,
    "estimates": _estimates,
    "effects": _effects,
    "fit": _fit,
    "residuals": _residuals,
    "prediction": _prediction,
    "methods": _methods,
}
