"""The author's own text, with the numbers that its `{{ }}` ask for."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from reportgen.analysis.paths import Paths
from reportgen.language.expressions import Expression
from reportgen.language.placeholders import AuthorText
from reportgen.language.tree import Call, Literal, Name, Node
from reportgen.report import numbers


@dataclass(frozen=True)
class Claim:
    written: str  # Its key in the results.
    sentence: str  # With its numbers filled in.
    condition: str
    holds: bool
    values: tuple[str, ...]  # Of what the condition names, each as "path = value".


@dataclass(frozen=True)
class Authored:
    title: str = ""
    introduction: str = ""  # Markdown.
    claims: tuple[Claim, ...] = ()

    @property
    def failed_claims(self) -> list[Claim]:
        return [claim for claim in self.claims if not claim.holds]


def fill(text: AuthorText, paths: Paths, alpha: float, escape: Callable[[str], str] = str) -> str:
    filled = ""
    for piece in text.pieces:
        if isinstance(piece, str):
            filled += piece
            continue
        shown = _show(piece, paths, alpha)
        if shown.startswith(("< ", "> ")):  # So that "p = {{ p }}" can become "p < 0.001".
            filled = re.sub(r"[=<≤]+\s*$", "", filled)
        filled += escape(shown)
    return filled


def as_markdown(text: str) -> str:
    """Markdown takes a backslash before any punctuation as that character itself."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)


def _show(expression: Expression, paths: Paths, alpha: float) -> str:
    column = paths.evaluate(expression)
    value = float(column.values[0])
    if math.isnan(value):
        return "undefined"
    if column.kind != "number":
        return column.shown(0)
    match expression.tree:
        case path if _is_p(path):
            return numbers.p_value(value, alpha)
        case Call("round", (path, Literal(float(decimals)))) if _is_p(path) and value == 0:
            return f"< {numbers.measured(10 ** -min(decimals, 20))}"
        case Call("round", (_, Literal(float(decimals)))):
            return numbers.fixed(value, int(min(decimals, 20)))
    if abs(value) < 1e15 and math.isclose(value, round(value), rel_tol=1e-14):  # As 100 * 0.07 is.
        return numbers.count(value)
    # It may be a ratio, which must not be rounded to 1.
    return numbers.ratio(math.log(value)) if 0.9 < value < 1.1 else numbers.significant(value)


def _is_p(node: Node) -> bool:
    return isinstance(node, Name) and node.text.endswith((".p", "_p"))
