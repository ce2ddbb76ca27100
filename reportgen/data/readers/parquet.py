"""Parquet files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet

from reportgen.data.readers.file import DataFile
from reportgen.data.source import BadCell, Reading
from reportgen.language.values import Column


class ParquetFile(DataFile):
    def open(self) -> Sequence[str]:
        with self._refusing_damage():
            self.file = pyarrow.parquet.ParquetFile(pa.BufferReader(self.content.obj))
            self.names: list[str] = self.file.schema_arrow.names
        # pandas saves its index as a column, which is no variable.
        return ["" if name.startswith("__index_level_") else name for name in self.names]

    def cells(self, readings: Mapping[int, Reading]) -> Sequence[pa.ChunkedArray]:
        names = [self.names[position] for position in readings]
        with self._refusing_damage():
            table = self.file.read(names)
        return [table[name] for name in names]

    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        """A dictionary is how R and pandas save a factor, even one of "1" and "2"."""
        types = self.file.schema_arrow.types
        factors = {name for name in readings if pa.types.is_dictionary(types[self.positions[name]])}
        found, size = super().attempt(
            {
                name: replace(how, keep_spelling=True, dates=None) if name in factors else how
                for name, how in readings.items()
            }
        )
        for name in factors:
            if isinstance(column := found[name], Column) and column.kind == "number":
                found[name] = replace(column, kind="factor")
        return found, size

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise self.error(
                None, f"cannot be read as Parquet ({str(error).strip()}). Save it again."
            ) from None
