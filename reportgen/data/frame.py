"""A pandas DataFrame in place of a file."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.data.cells import type_cells, without_codes
from reportgen.data.source import Reading
from reportgen.errors import Place
from reportgen.language.values import Column, spell


class Frame:
    name = "the DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame.copy(deep=False)  # With copy-on-write, later edits cannot reach these columns.
        self.header = [str(name).strip() for name in frame.columns]

    def read(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column], int]:
        labels = dict(zip(self.header, self.frame.columns, strict=True))
        return {name: _column(self.frame[labels[name]], how) for name, how in readings.items()}, len(
            self.frame
        )

    def place(self, row: int, column: str) -> Place:
        return Place(f"row {row + 1} of the DataFrame", None, column)

    def digest(self) -> str:
        rows = pd.util.hash_pandas_object(self.frame, index=False).to_numpy()
        return hashlib.sha256(repr(self.header).encode() + rows.tobytes()).hexdigest()


def _column(series: "pd.Series[float]", reading: Reading) -> Column:
    """Numbers are not copied. Text is typed as a file's would be; a Categorical keeps its order."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        names = [spell(name) if isinstance(name, float) else str(name) for name in series.dtype.categories]
        codes = series.cat.codes.to_numpy()
        column = Column(np.where(codes < 0, np.nan, codes), "factor", tuple(names))
        return column.relevel([name for name in names if name not in reading.missing])
    if series.dtype.kind in "fiub":
        numbers = np.asarray(series.to_numpy(dtype=float), float)
        return Column(without_codes(numbers, reading), "logical" if series.dtype.kind == "b" else "number")
    return type_cells(pa.chunked_array(pa.array(series.astype("string").fillna(""))), reading)
