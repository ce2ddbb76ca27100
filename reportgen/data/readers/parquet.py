"""A Parquet file, or a folder of them. Either can be read whole, or a batch of rows at a time."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import BLOCK_ROWS, Indices
from reportgen.data.readers.file import DataFile
from reportgen.data.readers.pieces import Part, Piece, files_in, keys_of, open_parquet, parts_from, pieces_of
from reportgen.data.source import BadCell, Reading, Source
from reportgen.errors import InputError, Place, Problem
from reportgen.language.values import Column
from reportgen.parallel import far_map, parallel_map

BATCH_VALUES = 2**21
MOST_SPELLINGS = 20_000  # Each batch types them all again.
_OTHER_TEXT = pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()

Spellings = Mapping[str, pa.Array]  # The distinct values of each column of text.


class ParquetData(DataFile):
    can_stream = True

    def open(self) -> Sequence[str]:
        is_folder = self.path.is_dir()
        self.files = files_in(self.path) if is_folder else [self.path]
        self.pieces, self.rows = list[Piece](), 0
        for file in self.files:
            keys = keys_of(file, self.path) if is_folder else {}
            with _refusing_damage(file), open_parquet(file) as opened:
                own, groups = opened.schema_arrow, range(opened.num_row_groups)
                sizes = [opened.metadata.row_group(group).num_rows for group in groups]
            keys = {name: value for name, value in keys.items() if name not in own.names}
            own = pa.schema([*map(_widened, own), *(pa.field(name, pa.string()) for name in keys)])
            self.schema: pa.Schema = own if file == self.files[0] else self._unified(own, file)
            self.pieces += pieces_of(file, keys, sizes, self.rows)
            self.rows += sum(sizes)
        self.names: list[str] = self.schema.names
        # pandas saves its index as a column, which is no variable.
        return ["" if name.startswith("__index_level_") else name for name in self.names]

    def cells(self, readings: Mapping[int, Reading]) -> Sequence[pa.ChunkedArray]:
        names = [self.names[position] for position in readings]
        read = parallel_map(lambda piece: list(self._tables([piece], names)), self.pieces, least_share=1)
        tables = [table for own in read for table in own] or [self._schema_of(names).empty_table()]
        return list(pa.concat_tables(tables).columns)

    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        found, size = super().attempt(self.as_stored(readings))
        return self.with_factors(found), size

    def as_stored(self, readings: Mapping[str, Reading]) -> dict[str, Reading]:
        return {
            name: replace(how, keep_spelling=True, dates=None) if self._is_factor(name) else how
            for name, how in readings.items()
        }

    def with_factors(self, found: Mapping[str, Column | BadCell]) -> dict[str, Column | BadCell]:
        return {
            name: replace(column, kind="factor")
            if isinstance(column, Column) and column.kind == "number" and self._is_factor(name)
            else column
            for name, column in found.items()
        }

    def place(self, row: int, column: str) -> Place:
        piece = next((piece for piece in self.pieces if row < piece.start + piece.rows), None)
        if not piece:
            return super().place(row, column)
        first = next(other.start for other in self.pieces if other.path == piece.path)
        return Place(f"{piece.file}, row {row - first + 1}", None, column)

    def digest(self) -> str:
        """Of a folder: that of its files' digests and names."""
        digests = list(far_map(_digest, [file.absolute() for file in self.files]))
        if not self.path.is_dir():
            return digests[0]
        names = (file.relative_to(self.path).as_posix() for file in self.files)
        lines = (f"{digest}  {name}\n" for digest, name in zip(digests, names, strict=True))
        return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()

    @property
    def parts(self) -> list[Part]:
        return parts_from(self.pieces)

    def spellings(self, columns: Sequence[str]) -> Spellings | None:
        """With these, each batch gives a column the type that the whole would. None if they are too many."""
        names = [name for name in self._stored(columns) if _is_text(self.schema.field(name).type)]

        def merged(found: Sequence[Spellings | None]) -> Spellings | None:
            known = [one for one in found if one is not None]
            if len(known) < len(found):
                return None
            distinct = {
                name: pa.concat_arrays([one[name] for one in known]).unique() for name in names if known
            }
            return distinct if all(len(one) <= MOST_SPELLINGS for one in distinct.values()) else None

        def of_part(part: Part) -> Spellings | None:
            tables = self._tables(part, names)
            return merged([merged([{name: _distinct(table[name]) for name in names}]) for table in tables])

        return merged(list(far_map(of_part, self.parts))) if names else {}

    def batches(self, part: Part, columns: Sequence[str], spellings: Spellings) -> Iterator["Excerpt"]:
        # Arrow's allocator and the system's keep what each thread has freed, and many threads come and go.
        for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
            pool.release_unused()
        names, start, held = self._stored(columns), part[0].start, list[pa.Table]()
        for table in self._tables(part, names):
            held.append(table)
            end = start + sum(map(len, held))
            if end - start >= _batch_rows(names) or end == part[-1].start + part[-1].rows:
                yield Excerpt(self, pa.concat_tables(held), np.arange(start, end), spellings)
                start, held = end, []

    def value(self, row: int, column: str, reading: Reading) -> str:
        """Of one cell, as it is shown."""
        piece, names = next(one for one in self.pieces if row < one.start + one.rows), self._stored([column])
        tables, left = self._tables([piece], names), row - piece.start
        while left >= len(table := next(tables)):
            left -= len(table)
        columns, _ = Excerpt(self, table.slice(left, 1), np.array([row]), {}).read({column: reading})
        return columns[column].shown(0)

    def _tables(self, pieces: Sequence[Piece], names: Sequence[str]) -> Iterator[pa.Table]:
        schema = self._schema_of(names)
        for piece in pieces:
            with _refusing_damage(piece.file):
                yield from (table.cast(schema) for table in piece.batches(names, _batch_rows(names)))

    def _stored(self, columns: Sequence[str]) -> list[str]:
        return [self.names[self.positions[column]] for column in columns]

    def _schema_of(self, names: Sequence[str]) -> pa.Schema:
        return pa.schema(map(self.schema.field, names))

    def _is_factor(self, column: str) -> bool:
        """A dictionary is how R and pandas save a factor, even one of "1" and "2"."""
        return bool(pa.types.is_dictionary(self.schema.field(self.positions[column]).type))

    def _unified(self, schema: pa.Schema, file: Path) -> pa.Schema:
        if odd := sorted(set(schema.names) ^ set(self.schema.names)):
            fault = f'"{odd[0]}" is a column of only one of this file and {self.files[0].name}'
        else:
            try:
                return pa.unify_schemas([self.schema, schema], promote_options="permissive")
            except pa.ArrowException as error:
                fault = f"a column has another type than in the files before it ({error})"
        raise InputError(Problem(Place(str(file)), f"{fault}. The files of a folder must agree."))


@dataclass(frozen=True)
class Excerpt(Source):
    """Some rows of some columns."""

    whole: ParquetData
    table: pa.Table
    rows: Indices  # Their positions in the whole.
    spellings: Spellings
    is_whole = False

    def __post_init__(self) -> None:
        vars(self).update(name=self.whole.name, header=self.whole.header)

    def attempt(self, readings: Mapping[str, Reading]) -> tuple[dict[str, Column | BadCell], int]:
        names = {column: self.whole.names[self.whole.positions[column]] for column in readings}
        asked = {column: how for column, how in readings.items() if names[column] in self.table.column_names}
        found = self.whole.typed(
            [self._cells(names[column]) for column in asked], self.whole.as_stored(asked)
        )
        return self.whole.with_factors(found), len(self.rows)

    def taking(self, rows: Indices) -> "Excerpt":
        return replace(self, table=self.table.take(rows), rows=self.rows[rows])

    def plain(self, text: str) -> str:
        return self.whole.plain(text)

    def place(self, row: int, column: str) -> Place:
        return self.whole.place(int(self.rows[row]), column)

    def digest(self) -> str:
        return self.whole.digest()

    def _cells(self, name: str) -> pa.ChunkedArray:
        cells = self.table[name]
        if name not in self.spellings:
            return cells
        codes = pc.index_in(cells.cast(pa.large_string()), self.spellings[name]).combine_chunks()
        is_ordered = getattr(cells.type, "ordered", False)
        return pa.chunked_array(
            [pa.DictionaryArray.from_arrays(codes, self.spellings[name], ordered=is_ordered)]
        )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_dictionary(kind) or pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _widened(field: pa.Field) -> pa.Field:
    """One file's codes for a factor may be too narrow for all the levels; and text has many kinds."""
    kind = pa.large_string() if field.type in _OTHER_TEXT else field.type
    is_factor = pa.types.is_dictionary(kind)
    return pa.field(
        field.name, pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if is_factor else kind
    )


def _distinct(cells: pa.ChunkedArray) -> pa.Array:
    """A factor's keep their order."""
    found = (
        cells.unify_dictionaries().chunk(0).dictionary
        if pa.types.is_dictionary(cells.type)
        else cells.unique()
    )
    return found.drop_null().cast(pa.large_string())


def _batch_rows(names: Sequence[str]) -> int:
    return BLOCK_ROWS * max(BATCH_VALUES // BLOCK_ROWS // max(len(names), 8), 1)


def _digest(file: Path) -> str:
    with _refusing_damage(file), file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


@contextmanager
def _refusing_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        message = f"cannot be read as Parquet ({str(error).strip()}). Save it again."
        raise InputError(Problem(Place(str(file)), message)) from None
