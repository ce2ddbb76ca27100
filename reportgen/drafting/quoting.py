"""The data's text as a spec must write it, so that it stays data."""

import math
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress

import yaml

from reportgen.errors import Mistake
from reportgen.language.syntax import parse
from reportgen.language.tree import Literal, Name, Node
from reportgen.language.values import as_number
from reportgen.spec.fields import MAX_LABEL, uncurled
from reportgen.text import printable

COMMENT_WIDTH = 100


def as_name(column: str) -> str:
    """As an expression names it; empty if none can."""
    if column == "." or uncurled(column) != column or len(column) > MAX_LABEL:
        return ""
    return _spelling(column, Name(tuple(column.split("."))), "") or _spelling(column, Name((column,)), "``")


def as_constant(level: str, is_text: bool) -> str:
    """As an expression compares with it; empty if none can."""
    if not is_text:
        return level
    return next(filter(None, (_spelling(level, Literal(level), marks) for marks in ('""', "''", "“”"))), "")


def as_level(level: str) -> str:
    """As a key such as `reference` takes it, which sheds one pair of curled quotes."""
    return level if uncurled(level) == level else f"‘{level}’"


def _spelling(text: str, meant: Node, marks: str) -> str:
    with suppress(Mistake):
        if parse(written := f"{marks[:1]}{text}{marks[1:]}") == meant:
            return written
    return ""


def as_yaml(value: object) -> str:
    """On one line, and as safe inside { } as outside."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    if not math.isnan(as_number(text := str(value))):
        return text
    style = None if text.isprintable() else '"'  # Only double quotes have escapes.
    listed = yaml.safe_dump(
        [text], default_style=style, default_flow_style=True, allow_unicode=True, width=math.inf
    )
    return listed.strip()[1:-1]


def as_comment(text: str, indent: str = "", hanging: str = "") -> str:
    """A control character or a line break in the text cannot end it."""
    lines = textwrap.wrap(
        re.sub(" +", " ", printable(text)), COMMENT_WIDTH, subsequent_indent=hanging, break_on_hyphens=False
    )
    return "\n".join(f"{indent}# {line}" for line in lines)
