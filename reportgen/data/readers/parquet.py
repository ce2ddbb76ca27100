"""Parquet files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet

from reportgen.data.readers.file import DataFile
from reportgen.data.source import Reading


class ParquetFile(DataFile):
    def open(self) -> Sequence[str]:
        with self._refusing_damage():
            self.file = pyarrow.parquet.ParquetFile(pa.BufferReader(self.content))
            self.names: list[str] = self.file.schema_arrow.names
        # pandas saves its index as a column, which is no variable.
        return ["" if name.startswith("__index_level_") else name for name in self.names]

    def cells(self, readings: Mapping[int, Reading]) -> Sequence[pa.ChunkedArray]:
        names = [self.names[position] for position in readings]
        with self._refusing_damage():
            table = self.file.read(names)
        return [table[name] for name in names]

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise self.error(
                None, f"cannot be read as Parquet ({str(error).strip()}). Save it again."
            ) from None
