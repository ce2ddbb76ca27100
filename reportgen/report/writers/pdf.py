"""A document as a PDF, set by Typst."""

import json
import tempfile
from pathlib import Path

from reportgen.report.document import Document, as_data
from reportgen.report.fonts import Fonts
from reportgen.report.ownership import SIGNATURE
from reportgen.report.templating import environment, theme, values_in
from reportgen.report.writers.paging import paged

PAPERS = {"a4": "a4", "letter": "us-letter"}


def to_pdf(document: Document, paper: str, fonts: Fonts) -> tuple[bytes, int]:
    """The file, and its number of pages."""
    template = environment().get_template("typst/page.typ.j2")
    source = template.render(theme=theme(), paper=PAPERS[paper], signature=SIGNATURE)
    data, lacking = fonts.boxed(json.dumps(as_data(paged(document)), ensure_ascii=False))
    words = values_in("text/words.yaml")
    inputs = {
        "document": data,
        "note": words["lacking_glyphs"] if lacking else "",
        "continued": words["continued"],
    }
    with tempfile.TemporaryDirectory() as root:  # Typst can read nothing outside it, and queries only a file.
        Path(root, "page.typ").write_text(source, encoding="utf-8")
        compiler = fonts.compiler(Path(root, "page.typ"), inputs)
        pdf = compiler.compile(format="pdf", timestamp=0)
        pages = compiler.query("<pages>", field="value", one=True)
    assert isinstance(pdf, bytes)
    return pdf, int(pages)
