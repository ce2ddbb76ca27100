"""Who was studied, and which rows were left out."""

from reportgen.report import numbers
from reportgen.report.document import Paragraph
from reportgen.report.figures import Gallery
from reportgen.report.findings import outcome_facts
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording


def sample(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    counts, where = subject.results.sample, subject.spec.data.where
    rows = [row(words.word("rows_read"), numbers.count(counts.rows_read))]
    for reason, count in vars(counts.dropped).items():
        if count:
            label = words.say("study.dropped", reason=reason, condition=where and where.text)
            rows.append(row(label, numbers.count(count), indented=True))
    rows.append(row(words.word("rows_used"), numbers.count(counts.rows_used), strong=True))
    missing = [f"{_label(words, name)} ({numbers.count(count)})" for name, count in counts.missing.items()]
    yield Paragraph(
        words.say(
            "study.sample",
            n=numbers.count(counts.n),
            rows=numbers.count(counts.rows_used),
            outcome=words.text("study.outcome", it=outcome_facts(words)),
            excluded=len(rows) > 2,
            missing=missing,
        )
    )
    if len(rows) > 2:
        yield table([words.column("", "text"), words.column("rows")], rows, words.word("flow_caption"))


def _label(words: Wording, name: str) -> str:
    if name in words.subject.exhibits.variables:
        return words.names.variable(name)
    spec = words.subject.spec
    return words.names.column(name) if name in (spec.inference.cluster, *spec.strata) else words.names.event
