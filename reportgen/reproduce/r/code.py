"""Pieces of R. Users' text enters a script only through `string`, `comment` and `Names`."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from reportgen.language.values import spell

WIDTH = 110
STRING = r'"(?:[^"\\]|\\.)*"'
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.]*")
# R's own words, and the arguments of data.frame.
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_[a-z]+_)?"
    r"|row\.names|check\.(rows|names)|fix\.empty\.names|stringsAsFactors"
)
_LONGEST_NAME = 60


class Unsupported(Exception):
    """What R cannot simply be made to do as reportgen does."""


def string(text: str) -> str:
    """In ASCII, so that it means the same in every locale."""

    def escaped(character: str) -> str:
        point = ord(character)
        if " " <= character <= "~":
            return f"\\{character}" if character in '"\\' else character
        return {9: "\\t", 10: "\\n"}.get(point) or (f"\\u{point:04x}" if point < 2**16 else f"\\U{point:08x}")

    return f'"{"".join(map(escaped, text))}"'


def literal(value: str | float | bool) -> str:
    if isinstance(value, str):
        return string(value)
    if isinstance(value, bool):
        return str(value).upper()
    return spell(float(value)) if math.isfinite(value) else "Inf" if value > 0 else "-Inf"


def vector(values: Iterable[str | float | bool]) -> str:
    items = list(map(literal, values))
    return items[0] if len(items) == 1 else call("c", *items)


def positions(indices: Sequence[int]) -> str:
    """R counts from one."""
    if len(indices) > 1 and list(indices) == list(range(indices[0], indices[-1] + 1)):
        return f"{indices[0] + 1}:{indices[-1] + 1}"
    return vector(index + 1 for index in indices)


def call(function: str, *arguments: str | None, **named: str | None) -> str:
    """Arguments that are None are left out. An underscore in a name stands for R's dot."""
    given = [f"{name.replace('_', '.')} = {value}" for name, value in named.items() if value is not None]
    return f"{function}({', '.join([*filter(None, arguments), *given])})"


def is_plain(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _RESERVED.fullmatch(name)


def item(collection: str, name: str) -> str:
    return f"{collection}${name}" if is_plain(name) else f"{collection}[[{string(name)}]]"


def comment(text: str, bullet: str = "") -> str:
    visible = "".join(character if character.isprintable() else " " for character in text)
    # R takes a comment that begins "#line" as a directive, so the space after the mark matters.
    first, later = f"# {bullet}", f"# {' ' * len(bullet)}"
    return textwrap.fill(visible, WIDTH, initial_indent=first, subsequent_indent=later) or "#"


def wrapped(statement: str) -> str:
    """Long lines break after a comma or an operator, where R knows that more must follow."""
    lines = []
    for line in statement.split("\n"):
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        first, *rest = re.findall(rf"(?:{STRING}|#.*|.)+?(?:(?<=[,+&|]) |$)", line) or [""]
        lines.append(first)
        for piece in rest:
            if len(lines[-1] + piece) > WIDTH:
                lines.append(indent)
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


class Names:
    """Distinct plain names for columns. Several of R's fitting functions fail on a name in backticks."""

    def __init__(self, expected: Iterable[str] = ()) -> None:
        self._taken: set[str] = set()
        self._expected = set(expected)  # The user's own names, which nothing else may take first.

    def own(self, name: str) -> str:
        self._expected.discard(name)
        return self.fresh(name)

    def fresh(self, wanted: str) -> str:
        letters = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^\w.]+", "_", letters)[:_LONGEST_NAME].strip("_")
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        name, number = stem, 1
        while name in self._taken or name in self._expected or not is_plain(name):
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
