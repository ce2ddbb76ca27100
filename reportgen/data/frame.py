"""A pandas DataFrame in place of a file."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.data.cells import type_cells, without_codes
from reportgen.data.source import Reading
from reportgen.errors import Place
from reportgen.language.values import Column


class Frame:
    name = "the DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"the data must be a pandas DataFrame, not {type(frame).__name__}")
        self.columns: dict[str, Column] = {}
        self.frame = frame.copy(deep=False)  # With copy-on-write, later edits cannot reach these columns.
        self.header = [str(name).strip() for name in frame.columns]

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        labels = dict(zip(self.header, self.frame.columns, strict=True))
        columns = {name: _column(self.frame[labels[name]], how) for name, how in readings.items()}
        self.columns |= columns
        return columns, len(self.frame)

    def place(self, row: int, column: str) -> Place:
        return Place(f"row {row + 1} of the DataFrame", None, column)

    def digest(self) -> str:
        """Of the columns that were read: the others may hold anything."""
        digest = hashlib.sha256()
        for name, column in self.columns.items():
            digest.update(repr((name, column.levels)).encode())
            digest.update(column.values.tobytes())
        return digest.hexdigest()


def _column(series: "pd.Series[Any]", reading: Reading) -> Column:
    """Numbers are not copied. Text is typed as a file's would be; a Categorical keeps its order."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = _column(
            pd.Series(series.dtype.categories, dtype=str), replace(reading, keep_spelling=True)
        )
        if categories.kind != "logical":
            order = [categories.shown(int(row)) for row in np.flatnonzero(np.isfinite(categories.values))]
            categories = replace(categories.relevel(list(dict.fromkeys(order))), kind="factor")
        # A missing value's code is -1.
        return replace(categories, values=np.append(categories.values, np.nan)[series.cat.codes.to_numpy()])
    if series.dtype.kind == "m":
        return _column(pd.Series(series.to_numpy() / np.timedelta64(1, "D")), reading)
    if series.dtype.kind in "fiub":
        numbers = np.asarray(series.to_numpy(dtype=float), float)
        return Column(without_codes(numbers, reading), "logical" if series.dtype.kind == "b" else "number")
    return type_cells(pa.chunked_array(pa.array(series.astype("string").fillna(""))), reading)
