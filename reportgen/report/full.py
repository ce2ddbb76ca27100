"""The full report: each section that applies, in order."""

from collections.abc import Callable

from reportgen.report.checks import checks_table
from reportgen.report.claims import analyst_notes, claims_in_full, failed_claims
from reportgen.report.document import Document, Heading, Paragraph, text_of
from reportgen.report.figures import Gallery
from reportgen.report.findings import finding, interpretation
from reportgen.report.markdown import markdown_blocks
from reportgen.report.numbering import numbered
from reportgen.report.sections import Section
from reportgen.report.sections.effects import effects
from reportgen.report.sections.estimates import estimates
from reportgen.report.sections.exact import exact
from reportgen.report.sections.fit import fit
from reportgen.report.sections.influence import influence
from reportgen.report.sections.methods import methods
from reportgen.report.sections.models import models
from reportgen.report.sections.power import power
from reportgen.report.sections.prediction import prediction
from reportgen.report.sections.sample import sample
from reportgen.report.sections.sensitivity import sensitivity
from reportgen.report.separation import firth_lines
from reportgen.report.summary import titled
from reportgen.report.wording import Wording

_HEADINGS = {"sensitivity": "sensitivity_analyses", "exact": "exact_tests"}


def full_document(words: Wording, gallery: Gallery) -> Document:
    authored, chosen = words.subject.authored, words.subject.spec.report.sections
    blocks = [*failed_claims(words, authored), *markdown_blocks(authored.introduction)]
    for key, section in SECTIONS.items():
        if key in chosen and (content := list(filter(None, section(words, gallery)))):
            blocks += [Heading(words.word(_HEADINGS.get(key, key))), *content]
    blocks += analyst_notes(
        words, authored, "findings" in chosen, firth_lines(words) if "models" in chosen else ()
    )
    return titled(words, numbered(words, blocks), contents=text_of(words.word("contents")))


def _findings(words: Wording, _: Gallery) -> Section:
    subject = words.subject
    yield Paragraph(finding(words, most_exposures=1 + len(subject.exhibits.read), others=False), "finding")
    if not subject.spec.exposure:
        for name in subject.exhibits.read[1:]:
            yield Paragraph(interpretation(words, subject.effects[name]))
    yield checks_table(words)
    yield from claims_in_full(words, subject.authored.claims)


SECTIONS: dict[str, Callable[[Wording, Gallery], Section]] = {
    "findings": _findings,
    "sample": sample,
    "models": models,
    "estimates": estimates,
    "effects": effects,
    "fit": fit,
    "influence": influence,
    "prediction": prediction,
    "sensitivity": sensitivity,
    "exact": exact,
    "power": power,
    "methods": methods,
}
