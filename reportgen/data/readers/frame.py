"""A pandas DataFrame in place of a file."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.data.cells import as_entered, needs_spelling, type_cells, type_numbers, type_spellings
from reportgen.data.source import BadCell, Reading, Source
from reportgen.errors import Place
from reportgen.language.values import Column
from reportgen.text import as_value


class Frame(Source):
    name = "the DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"the data must be a pandas DataFrame, not {type(frame).__name__}")
        self.versions = {"pandas": pd.__version__}
        self.columns: dict[str, Column] = {}
        self.frame = frame.copy(deep=False)  # With copy-on-write, later edits cannot reach these columns.
        self.header = [name for label in frame.columns if (name := as_value(str(label)))]

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        columns, size = super().read(readings)
        self.columns |= columns
        return columns, size

    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        labels = {as_value(str(label)): label for label in self.frame.columns}
        found = {name: _column(self.frame[labels[name]], how) for name, how in readings.items()}
        return found, len(self.frame)

    def place(self, row: int, column: str) -> Place:
        return Place(f"row {row + 1} of the DataFrame", None, column)

    def digest(self) -> str:
        """Of the columns that were read: the others may hold anything."""
        digest = hashlib.sha256()
        for name, column in self.columns.items():
            digest.update(repr((name, column.levels)).encode())
            digest.update(column.values.tobytes())
        return digest.hexdigest()


def _column(series: "pd.Series[Any]", reading: Reading) -> Column | BadCell:
    """Numbers are not copied. Text is typed as a file's would be; a Categorical keeps its order."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        spellings = list(map(str, series.dtype.categories))
        return type_spellings(spellings, series.cat.codes.to_numpy(), reading, ordered=True)
    if series.dtype.kind in "fiub":
        numbers = np.asarray(series.to_numpy(dtype=float), float)
        numbers = as_entered(numbers, reading) if series.dtype.name.lower() == "float32" else numbers
        if not needs_spelling(numbers, reading):
            return replace(
                type_numbers(numbers, reading), kind="logical" if series.dtype.kind == "b" else "number"
            )
    try:
        cells = pa.array(series if series.dtype.kind in "mM" else series.astype("string"))
    except UnicodeError:
        return BadCell(0, "this column holds bytes that are not text.")
    return type_cells(pa.chunked_array(cells), reading)
