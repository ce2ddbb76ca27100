"""What the readers of files have in common."""

import hashlib
import os
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pyarrow as pa

from reportgen.data.cells import type_cells
from reportgen.data.notation import Notation
from reportgen.data.source import BadCell, Reading, Source
from reportgen.errors import InputError, Place, Problem
from reportgen.language.terms import EVERYTHING
from reportgen.language.values import Column
from reportgen.lazy import cached
from reportgen.parallel import parallel_map
from reportgen.spec.files import FileSpec
from reportgen.text import as_value, folded

HEADER_WITHIN = 100  # Rows that are not empty.

Row = tuple[int, Sequence[str]]  # With its line in the file.
Rank = tuple[int, ...]  # It starts with zero if nothing speaks for the row.


@dataclass(frozen=True)
class Wanted:
    """The columns that a spec names, by which the header is known."""

    names: Collection[str]

    def __contains__(self, name: str) -> bool:
        return folded(name) in self.names or EVERYTHING in self.names

    def header(self, rows: Sequence[Row]) -> tuple[Rank, Row]:
        """The likeliest of a table's first rows, ranked so that rival tables and separators compare."""
        return max((self._rank(row), row) for row in rows)

    def _rank(self, row: Row) -> Rank:
        """By the names it holds, then its width, and then the earliest."""
        line, cells = row
        names = {folded(as_value(cell)) for cell in cells} - {"", EVERYTHING}
        held = len(names.intersection(self.names))
        return held, len(names) if held else min(len(names), 2), -line


class DataFile(Source):
    KEYS: ClassVar[tuple[str, ...]] = ("decimal", "thousands")  # Those of `FileSpec` that apply.
    sheet = ""
    other_sheets: Sequence[str] = ()

    def __init__(self, path: Path, options: FileSpec, wanted: Wanted) -> None:
        self.path, self.options, self.wanted, self.name = path, options, wanted, str(options.file)
        self.notation = Notation.given(options)
        if path.is_file() and not path.stat().st_size:
            raise self.error(None, "the file is empty. It needs a header and rows of data.")
        names = list(map(as_value, self.open()))
        self.header = list(filter(None, names))
        self.positions = {name: position for position, name in enumerate(names) if name}

    @cached
    def content(self) -> memoryview:
        return memoryview(pa.memory_map(os.fsencode(self.path)).read_buffer()).cast("B")

    @abstractmethod
    def open(self) -> Sequence[str]:
        """Find the table, and return the name over each of its columns."""

    @abstractmethod
    def cells(self, readings: Mapping[int, Reading]) -> Sequence[pa.ChunkedArray]:
        """The columns at these positions."""

    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        # Only a column can tell the number of rows.
        asked = {self.positions[name]: reading for name, reading in readings.items()} or {0: Reading()}
        columns = [cells[: how.rows] for cells, how in zip(self.cells(asked), asked.values(), strict=True)]
        return self.typed(columns, readings), len(columns[0])

    def typed(
        self, columns: Sequence[pa.ChunkedArray], readings: Mapping[str, Reading]
    ) -> dict[str, Column | BadCell]:
        jobs = list(zip(columns, readings.values(), strict=False))
        typed = parallel_map(lambda job: type_cells(*job, self.notation), jobs, least_share=1)
        return dict(zip(readings, typed, strict=True))

    def plain(self, text: str) -> str:
        return self.notation.plain(text)

    def place(self, row: int, column: str) -> Place:
        return Place(f"{self.path}, row {row + 1}", None, column)

    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(Problem(Place(str(self.path), line), message))
