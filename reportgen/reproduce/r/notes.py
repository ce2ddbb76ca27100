"""The head of a script: its packages, what it takes as given or leaves out, and where it differs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from reportgen.language.placeholders import AuthorText
from reportgen.reproduce.r import code
from reportgen.version import VERSION


@dataclass
class Notes:
    given: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)

    def header(self, title: AuthorText, packages: Sequence[str]) -> str:
        needs = f"the package{'s' * (len(packages) > 1)} {', '.join(packages)}" if packages else "no package"
        words = "".join(piece if isinstance(piece, str) else "..." for piece in title.pieces)
        lines = [code.comment(words)] if words else []
        lines.append(code.comment(f"Written by reportgen {VERSION}. It needs R 4.3 or later, and {needs}."))
        headings = "Taken from reportgen as given", "Left out", "Where R's printout differs from the report"
        for heading, notes in zip(headings, (self.given, self.left_out, self.differs), strict=True):
            if notes:
                lines += [f"# {heading}:", *(code.comment(note, "- ") for note in dict.fromkeys(notes))]
        return "\n".join(lines)


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
