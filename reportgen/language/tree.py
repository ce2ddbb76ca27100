"""What the parser makes of an expression or of model terms, and what can be read from that alone."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Literal:
    value: float | str | bool


@dataclass(frozen=True)
class Name:
    """A column, or a path into the results."""

    segments: tuple[str, ...]

    @property
    def text(self) -> str:
        return ".".join(self.segments)


@dataclass(frozen=True)
class Call:
    """A function, a prefix operator, or `[` for a list."""

    function: str
    arguments: tuple["Node", ...]
    text: str = field(default="", compare=False)  # As coefficients are named.
    source: str = field(default="", compare=False)  # As a spec must write it.


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, applied left to right; flat, so a long sum is not a deep tree."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


Node = Literal | Name | Call | Chain


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in _parts(node):
        yield from walk(part)


def extent(node: Node, defined: Mapping[str, tuple[int, int]]) -> tuple[int, int]:
    """The depth and the number of nodes, if each defined name stood for a tree of that extent."""
    inner = [extent(part, defined) for part in _parts(node)]
    if isinstance(node, Name) and node.text in defined:
        inner = [defined[node.text]]
    return 1 + max((depth for depth, _ in inner), default=0), 1 + sum(size for _, size in inner)


def _parts(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Chain):
        return node.first, *(operand for _, operand in node.rest)
    return node.arguments if isinstance(node, Call) else ()


def names_in(node: Node) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.text for part in walk(node) if isinstance(part, Name)))


def quote_name(name: str) -> str:
    """A column's name as a spec must write it."""
    return name if re.fullmatch(r"[^\W\d]\w*(\.\w+)*", name) else f"`{name}`"


def source_of(predictor: Node) -> str:
    assert isinstance(predictor, Name | Call)
    return quote_name(predictor.text) if isinstance(predictor, Name) else predictor.source
