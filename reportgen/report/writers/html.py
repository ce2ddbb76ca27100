"""A document as one HTML file that fetches nothing."""

from base64 import b64encode

from reportgen.report.document import Document, as_data
from reportgen.report.ownership import SIGNATURE
from reportgen.report.templating import environment, theme


def to_html(document: Document, paper: str) -> str:
    template = environment().get_template("html/page.html.j2")
    return template.render(
        document=as_data(document), theme=dict(theme()), paper=paper, signature=SIGNATURE, embed=_data_url
    )


def _data_url(svg: str) -> str:
    """As an image, a figure keeps its ids to itself."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
