"""A document as HTML or as PDF. Both templates get it as plain data, never as source."""

import json
import tempfile
from base64 import b64encode
from dataclasses import asdict
from functools import cache
from pathlib import Path

import typst

from reportgen.report.document import Document
from reportgen.report.files import SIGNATURE
from reportgen.report.templating import environment, theme

PAPERS = {"a4": "a4", "letter": "us-letter"}


def to_html(document: Document, paper: str) -> str:
    template = environment().get_template("html/page.html.j2")
    return template.render(
        document=asdict(document), theme=theme(), paper=paper, signature=SIGNATURE, embed=_data_url
    )


def to_pdf(document: Document, paper: str) -> tuple[bytes, int]:
    """The file, and its number of pages."""
    source = (
        environment()
        .get_template("typst/page.typ.j2")
        .render(theme=theme(), paper=PAPERS[paper], signature=SIGNATURE)
    )
    with tempfile.TemporaryDirectory() as root:  # Typst can read nothing outside it.
        Path(root, "page.typ").write_text(source, encoding="utf-8")
        compiler = typst.Compiler(
            Path(root, "page.typ"),
            root=Path(root),
            font_paths=_fonts(),
            sys_inputs={"document": json.dumps(asdict(document))},
        )
        pdf = compiler.compile(format="pdf", timestamp=0)
        pages = compiler.query("<pages>", field="value", one=True)
    assert isinstance(pdf, bytes)
    return pdf, int(pages)


@cache
def _fonts() -> typst.Fonts:
    """Only Typst's own, so that every machine sets the same page."""
    return typst.Fonts(include_system_fonts=False)


def _data_url(svg: str) -> str:
    """As an image, a figure keeps its ids to itself."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
