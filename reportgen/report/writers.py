"""A document as HTML or as PDF. Both templates get it as plain data, never as source."""

import json
import tempfile
from base64 import b64encode
from dataclasses import asdict
from pathlib import Path

import typst

from reportgen.report.document import Document
from reportgen.report.files import SIGNATURE
from reportgen.report.fonts import PLACEHOLDER, Fonts
from reportgen.report.templating import environment, theme, values_in

PAPERS = {"a4": "a4", "letter": "us-letter"}


def to_html(document: Document, paper: str) -> str:
    template = environment().get_template("html/page.html.j2")
    return template.render(
        document=asdict(document), theme=theme(), paper=paper, signature=SIGNATURE, embed=_data_url
    )


def to_pdf(document: Document, paper: str, fonts: Fonts) -> tuple[bytes, int, str]:
    """The file, its number of pages, and the characters for which it shows a box."""
    template = environment().get_template("typst/page.typ.j2")
    source = template.render(theme=theme(), paper=PAPERS[paper], signature=SIGNATURE)
    data = json.dumps(asdict(document), ensure_ascii=False)
    note = values_in("text/words.yaml")["lacking_glyphs"] if (lacking := fonts.lacking(data)) else ""
    inputs = {"document": data.translate(dict.fromkeys(map(ord, lacking), PLACEHOLDER)), "note": note}
    with tempfile.TemporaryDirectory() as root:  # Typst can read nothing outside it, and queries only a file.
        Path(root, "page.typ").write_text(source, encoding="utf-8")
        compiler = typst.Compiler(Path(root, "page.typ"), Path(root), fonts.book, sys_inputs=inputs)
        pdf = compiler.compile(format="pdf", timestamp=0)
        pages = compiler.query("<pages>", field="value", one=True)
    assert isinstance(pdf, bytes)
    return pdf, int(pages), lacking


def _data_url(svg: str) -> str:
    """As an image, a figure keeps its ids to itself."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
