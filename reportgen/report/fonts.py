"""The fonts of a PDF, and the characters that they lack."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import typst

PLACEHOLDER = "\N{WHITE SQUARE}"
# Typst's own fonts have all of Latin-1, and what our sentences use. Only other characters need a trial.
ALWAYS_SET = frozenset([*map(chr, range(256)), *"−–’‘“”…•χ≤≥≠∞"])


class Fonts:
    """Typst's own and those in the spec's folder; never the system's, so every machine sets the same page."""

    def __init__(self, folder: Path | None) -> None:
        self.book = typst.Fonts(include_system_fonts=False, font_paths=[folder] if folder else [])
        self.can_set = cache(self._trial)

    def lacking(self, text: str) -> str:
        unusual = sorted(set(text) - ALWAYS_SET)
        if not unusual or self.can_set(" ".join(unusual)):
            return ""
        return "".join(character for character in unusual if not self.can_set(character))

    def _trial(self, text: str) -> bool:
        """Only an archival PDF makes Typst admit that it has no glyph."""
        compiler = typst.Compiler(b"#sys.inputs.text", font_paths=self.book, sys_inputs={"text": text})
        with suppress(typst.TypstError):
            return bool(compiler.compile(format="pdf", pdf_standards="a-2b", timestamp=0))
        return False
