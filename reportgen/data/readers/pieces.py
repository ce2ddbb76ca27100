"""The files of a Parquet folder, and runs of their row groups that can be read on their own."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

PART_ROWS = 500_000
_BUFFER_BYTES = 2**20  # Without one, a whole row group is held, however large.
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Piece:
    """Neighbouring row groups of one file."""

    file: Path  # As messages name it.
    path: Path  # As any machine finds it.
    keys: Mapping[str, str | None]  # Columns that the names of its folders give, as in year=2020.
    groups: range
    start: int  # Its first row among those of all the files.
    rows: int
    file_rows: int

    def batches(self, names: Sequence[str], size: int) -> Iterator[pa.Table]:
        with open_parquet(self.path) as file:
            if file.metadata.num_rows != self.file_rows:
                raise OSError("it changed while it was being read")
            stored = [name for name in names if name not in self.keys]
            for batch in file.iter_batches(size, self.groups, stored, use_threads=False):
                table = pa.Table.from_batches([batch])
                for name in (name for name in names if name in self.keys):
                    table = table.append_column(
                        name, pa.repeat(pa.scalar(self.keys[name], pa.string()), len(batch))
                    )
                yield table.select(names)


Part = tuple[Piece, ...]


def open_parquet(path: Path) -> pyarrow.parquet.ParquetFile:
    return pyarrow.parquet.ParquetFile(
        pa.OSFile(os.fsencode(path)), buffer_size=_BUFFER_BYTES, pre_buffer=False
    )


def files_in(folder: Path) -> list[Path]:
    """With part-2 before part-10. Writers keep their own notes under names that start with "." or "_"."""

    def order(file: Path) -> list[str | int]:
        return [
            int(one) if index % 2 else one for index, one in enumerate(re.split("([0-9]+)", file.as_posix()))
        ]

    found = (file for file in folder.rglob("*") if file.suffix.lower() == ".parquet" and not file.is_dir())
    shown = (file for file in found if not any(name[0] in "._" for name in file.relative_to(folder).parts))
    return sorted(shown, key=order)


def keys_of(file: Path, folder: Path) -> dict[str, str | None]:
    pairs = (name.partition("=") for name in file.relative_to(folder).parent.parts if "=" in name)
    return {unquote(key): None if value == _NO_KEY else unquote(value) for key, _, value in pairs}


def pieces_of(
    path: Path, keys: Mapping[str, str | None], sizes: Sequence[int], start: int
) -> Iterator[Piece]:
    """`sizes` are those of the file's row groups."""
    for groups in _runs(sizes):
        rows = sum(sizes[groups.start : groups.stop])
        yield Piece(path, path.absolute(), keys, groups, start, rows, sum(sizes))
        start += rows


def parts_from(pieces: Sequence[Piece]) -> list[Part]:
    return [tuple(pieces[run.start : run.stop]) for run in _runs([piece.rows for piece in pieces])]


def _runs(sizes: Sequence[int]) -> Iterator[range]:
    first, rows = 0, 0
    for index, size in enumerate(sizes):
        rows += size
        if rows >= PART_ROWS or (rows and index == len(sizes) - 1):
            yield range(first, index + 1)
            first, rows = index + 1, 0
