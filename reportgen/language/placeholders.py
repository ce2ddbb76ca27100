"""Authors' text with `{{ expression }}` in it. The text is never template source."""

import re
from dataclasses import dataclass

from reportgen.errors import Mistake
from reportgen.language.expressions import Expression, parse_expression


@dataclass(frozen=True)
class AuthorText:
    text: str = ""  # As written.
    pieces: tuple[str | Expression, ...] = ()


def parse_author_text(text: str) -> AuthorText:
    pieces = re.split(r"\{\{(.*?)\}\}", text, flags=re.DOTALL)
    if any("{{" in piece for piece in pieces):
        raise Mistake('a "{{" is never closed. Close it with "}}".')
    return AuthorText(
        text, tuple(parse_expression(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    )
