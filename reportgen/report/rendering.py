"""A study's pages, in each format asked for."""

from collections.abc import Collection
from html import escape

from reportgen.report.figures import Gallery
from reportgen.report.full import full_document
from reportgen.report.subject import Subject
from reportgen.report.summary import BUDGETS, summary_document
from reportgen.report.wording import Wording
from reportgen.report.writers import to_html, to_pdf


def render(subject: Subject, formats: Collection[str]) -> dict[str, bytes]:
    words, paper = Wording(subject), subject.spec.report.paper
    gallery = Gallery(words)
    summary, report = summary_document(words, gallery, BUDGETS[0]), full_document(words, gallery)
    files = {}
    if "html" in formats:
        files["summary.html"], files["report.html"] = (to_html(page, paper).encode() for page in (summary, report))
    if "pdf" in formats:
        # Only typesetting can tell what fits, so try each budget until the summary is one page.
        for budget in BUDGETS:
            files["summary.pdf"], pages = to_pdf(summary_document(words, gallery, budget), paper)
            if pages == 1:
                break
        files["report.pdf"], _ = to_pdf(report, paper)
    return files


def notebook_view(subject: Subject) -> str:
    """In a frame, so that the page's styles and the notebook's leave each other alone."""
    words = Wording(subject)
    page = to_html(summary_document(words, Gallery(words), BUDGETS[0]), subject.spec.report.paper)
    return f'<iframe title="Summary" srcdoc="{escape(page)}" style="width:100%;height:70rem;border:0"></iframe>'
