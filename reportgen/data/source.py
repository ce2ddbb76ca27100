"""What the sample needs from a file or a DataFrame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from reportgen.errors import Place
from reportgen.language.values import Column


@dataclass(frozen=True)
class Reading:
    """How to read one column."""

    missing: tuple[str, ...] = ()
    na_is_value: bool = False
    keep_spelling: bool = False
    keep_zeros: bool = False  # Whether 1.1 and 1.10 are different levels.


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def header(self) -> Sequence[str]: ...

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        """The columns asked for, by their names in the header, and the number of rows."""

    def place(self, row: int, column: str) -> Place:
        """Where a cell stands, for a message. Rows count from zero."""

    def digest(self) -> str: ...
