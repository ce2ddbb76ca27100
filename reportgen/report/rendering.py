"""A study's pages, in each format asked for."""

from collections.abc import Callable, Collection
from html import escape

from reportgen.parallel import parallel_map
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

    def one_page() -> bytes:
        """Only typesetting can tell what fits, so each budget is tried in turn."""
        for budget in BUDGETS:
            pdf, pages = to_pdf(
                summary if budget is BUDGETS[0] else summary_document(words, gallery, budget), paper
            )
            if pages == 1:
                break
        return pdf

    writers: dict[str, Callable[[], bytes]] = {
        "summary.html": lambda: to_html(summary, paper).encode(),
        "summary.pdf": one_page,
        "report.html": lambda: to_html(report, paper).encode(),
        "report.pdf": lambda: to_pdf(report, paper)[0],
    }
    names = [name for name in writers if name.partition(".")[2] in formats]
    # Typst lets go of the interpreter while it sets type, so the two documents overlap.
    return dict(zip(names, parallel_map(lambda name: writers[name](), names, least_share=1), strict=True))


def notebook_view(subject: Subject) -> str:
    """In a frame, so that the page's styles and the notebook's leave each other alone."""
    words = Wording(subject)
    page = to_html(summary_document(words, Gallery(words), BUDGETS[0]), subject.spec.report.paper)
    return (
        f'<iframe title="Summary" srcdoc="{escape(page)}" style="width:100%;height:70rem;border:0"></iframe>'
    )
