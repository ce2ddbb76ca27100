"""A document, in the few kinds of block that every output format can print."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Literal


@dataclass(frozen=True)
class Span:
    text: str
    styles: tuple[str, ...] = ()  # Of b, i, sub, sup and code; in tables also muted, accent, good and bad.


Rich = tuple[Span, ...]
Drawing = Callable[[], str]  # Gives SVG.


def plain(text: str, *styles: str) -> Rich:
    return (Span(text, styles),) if text else ()


def styled(rich: Rich, style: str) -> Rich:
    return tuple(Span(span.text, (*span.styles, style)) for span in rich)


def text_of(rich: Rich) -> str:
    return "".join(span.text for span in rich)


def joined(*sentences: Rich) -> Rich:
    return tuple(span for sentence in sentences if sentence for span in (Span(" "), *sentence))[1:]


@dataclass(frozen=True)
class Heading:
    kind: str = field(default="heading", init=False)
    text: Rich
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    kind: str = field(default="paragraph", init=False)
    text: Rich
    style: Literal["body", "finding", "alarm", "item", "reference"] = "body"


@dataclass(frozen=True)
class Bar:
    """An interval in a forest plot, in shares of the plot's width. An open end runs off the plot."""

    start: float
    end: float
    point: float | None
    open_start: bool
    open_end: bool


@dataclass(frozen=True)
class Axis:
    ticks: tuple[tuple[float, str], ...]
    null: float


@dataclass(frozen=True)
class Cell:
    text: Rich = ()
    bar: Bar | None = None
    padding: str = ""  # Unprinted characters that line up the decimal points.


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    indented: bool = False


@dataclass(frozen=True)
class TableColumn:
    """Text wraps; a label or a number does not."""

    heading: Rich
    holds: Literal["text", "label", "number", "forest"]
    axis: Axis | None = None
    group: Rich = ()  # A heading over this column and those beside it that have the same.


@dataclass(frozen=True)
class Table:
    kind: str = field(default="table", init=False)
    columns: tuple[TableColumn, ...]
    rows: tuple[Row, ...]
    caption: Rich = ()
    note: Rich = ()
    ruled: bool = True  # Without rules there is no header either.
    divisible: bool = False  # Whether its columns may be too many for a page.
    name: str = ""  # Of its file, and unique in the full report.
    label: str = ""  # As in "Table 2.", before the caption.


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: Rich
    alternative: str
    name: str = ""
    label: str = ""

    @property
    def svg(self) -> str:
        return self.drawing()


@dataclass(frozen=True)
class Figures:
    """Set two to a line."""

    kind: str = field(default="figures", init=False)
    figures: tuple[Figure, ...]


Block = Heading | Paragraph | Table | Figures


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: Rich
    blocks: tuple[Block, ...]
    footer: Rich
    authors: str = ""
    contents: str = ""  # The heading of a table of contents, if it has one.


def as_data(part: object) -> object:
    """A document in dicts and tuples, with its figures drawn."""
    if isinstance(part, tuple):
        return tuple(map(as_data, part))
    if not is_dataclass(part):
        return part
    data = {one.name: as_data(getattr(part, one.name)) for one in fields(part) if one.name != "drawing"}
    return data | {"svg": part.svg} if isinstance(part, Figure) else data
