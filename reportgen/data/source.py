"""What every reader offers, and what it is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.errors import InputError, Mistake, Place, Problem, Problems
from reportgen.language.values import Column
from reportgen.spec.files import DateForm


@dataclass(frozen=True)
class Reading:
    """How to read one column."""

    missing: tuple[str, ...] = ()
    na_is_value: bool = False
    keep_spelling: bool = False
    keep_zeros: bool = False  # Whether 1.1 and 1.10 are different levels.
    dates: DateForm | None = None  # None for codes and categories, in which a date or 1.2 is just a name.
    is_compared: bool = False  # Whether its last digits could decide a condition.
    rows: int | None = None  # Of a file, only this many from the top.


@dataclass(frozen=True)
class Labels:
    """What a statistics package's file says of a column."""

    variable: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)


class BadCell(Mistake):
    """`position` is among the cells that the raiser was given."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


class Source(ABC):
    name: str
    header: Sequence[str]  # Only the columns that have a name.
    labels: Mapping[str, Labels] = {}
    can_stream = False
    is_whole = True  # Or only some rows of the data.
    versions: Mapping[str, str] = {}  # Of libraries that only this kind of source uses.

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        """The columns asked for, by their names in the header, and the number of rows."""
        found, size = self.attempt(readings)
        Problems(
            Problem(self.place(fault.position, name), str(fault))
            for name, fault in found.items()
            if isinstance(fault, BadCell)
        ).raise_if_any()
        return {name: column for name, column in found.items() if isinstance(column, Column)}, size

    def plain(self, text: str) -> str:
        """A number in the source's own notation, as Python writes it."""
        return text

    def refusal(self, row: int, column: str, message: str) -> InputError:
        return InputError(Problem(self.place(row, column), message))

    @abstractmethod
    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        """As `read`, with its fault in place of a column that has one."""

    @abstractmethod
    def place(self, row: int, column: str) -> Place:
        """Where a cell stands, for a message. Rows count from zero."""

    @abstractmethod
    def digest(self) -> str: ...
