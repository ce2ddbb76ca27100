"""Authors' text with `{{ expression }}` in it. The text is never template source."""

import re
from dataclasses import dataclass

from reportgen.errors import Mistake
from reportgen.language.expressions import Expression, parse_expression


@dataclass(frozen=True)
class AuthorText:
    text: str = ""  # As written.
    pieces: tuple[str | Expression, ...] = ()


def parse_author_text(text: str, only_results: bool = False) -> AuthorText:
    """With `only_results`, braces that name no result stay as they were typed."""
    pieces = re.split(r"\{\{(.*?)\}\}", text, flags=re.DOTALL)
    if any("{{" in piece for piece in pieces):
        raise Mistake('a "{{" is never closed. Close it with "}}".')

    def placeholder(inside: str) -> str | Expression:
        expression = parse_expression(inside)
        return "{{" + inside + "}}" if only_results and not expression.names else expression

    return AuthorText(text, tuple(placeholder(one) if index % 2 else one for index, one in enumerate(pieces)))
