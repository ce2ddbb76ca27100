"""CSV files. Arrow parses them; Python's csv module only reads the header and finds lines for messages."""

import csv
import hashlib
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from reportgen.data.cells import type_cells
from reportgen.data.source import Reading
from reportgen.errors import InputError, Mistake, Place, Problem, suggest
from reportgen.language.values import Column
from reportgen.parallel import parallel_map


class CsvFile:
    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.path = folder / name
        try:
            if not self.path.is_file():
                beside = sorted(file.name for file in self.path.parent.glob("*.csv"))
                hint = suggest(self.path.name, beside, "CSV files in that folder")
                raise Mistake(f'no file "{name}" (paths start from the folder of the spec). {hint}')
            self.content = self.path.read_bytes()
        except OSError as error:
            raise Mistake(f'cannot read "{name}": {error.strerror}.') from None
        self.spelled_header = next(self._records(), (0, list[str]()))[1]
        self.header = [name.strip() for name in self.spelled_header]
        if not self.header:
            raise self._error(None, "the file is empty. It needs a header and rows of data.")

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        # Asking Arrow for no columns means asking for all.
        spelled = [self.spelled_header[self.header.index(name)] for name in readings] or self.spelled_header[
            :1
        ]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self.content),
                parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
                convert_options=pyarrow.csv.ConvertOptions(
                    include_columns=spelled, column_types=dict.fromkeys(spelled, pa.large_string())
                ),
            )
        except pa.ArrowException as error:
            self._refuse_malformed()
            raise self._error(None, f"cannot be read as CSV: {error}") from None
        # After a stray quote Arrow takes the following rows into one cell, without a word.
        if quotes := self.content.count(b'"'):
            lines = self.content.count(b"\n") + (not self.content.endswith(b"\n"))
            if quotes % 2 or lines != len(table) + 1:
                self._refuse_malformed()
        jobs = list(zip(table.columns, readings.values(), strict=False))
        return dict(
            zip(readings, parallel_map(lambda job: type_cells(*job), jobs, least_share=1), strict=True)
        ), len(table)

    def place(self, row: int, column: str) -> Place:
        line, _ = next(islice(self._records(), row + 1, None), (None, None))
        return Place(str(self.path), line, column)

    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line on which it starts."""
        reader = csv.reader(
            io.TextIOWrapper(io.BytesIO(self.content), "utf-8-sig", newline=""), strict=strict
        )
        line = 1
        try:
            for record in reader:
                if record:
                    yield line, record
                line = reader.line_num + 1
        except csv.Error:
            message = (
                'a quote in this row is not closed at the end of its cell. Close it, or write "" for a quote.'
            )
            raise self._error(line, message) from None
        except UnicodeDecodeError:
            raise self._error(None, "this is not UTF-8 text. Save it as CSV, with UTF-8 encoding.") from None

    def _refuse_malformed(self) -> None:
        for line, record in self._records(strict=True):
            if len(record) != len(self.header):
                raise self._error(
                    line,
                    f"the header has {len(self.header)} cells, but this row has {len(record)}. "
                    "Give every row the same number, with quotes around a cell that holds a comma.",
                )

    def _error(self, line: int | None, message: str) -> InputError:
        return InputError(Problem(Place(str(self.path), line), message))
