"""Cells, as Arrow holds them, to a typed column. Text is typed once for each distinct spelling."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.arrays import Array, Mask
from reportgen.data.dates import looks_like_dates, parse_dates
from reportgen.data.notation import Notation
from reportgen.data.source import BadCell, Reading
from reportgen.language.values import LOGICAL_LEVELS, Column, Kind, as_day, as_number, default_order
from reportgen.text import as_value

MISSING_NUMBERS = (".", "NaN", "nan", "N/A", "#N/A", "NULL")
PLAIN = Notation()
_IDLE_MARKS = re.compile(r"^-(?=0(?:\.0*)?$)|(?<=\d)\.0*$|(\.\d*[1-9])0+$")
_TICKS_A_DAY = {"s": 86400, "ms": 86400e3, "us": 86400e6, "ns": 86400e9}
_WHOLE_FLOATS_END = 2**53

Scalar = TypeVar("Scalar", bound=np.generic)


def type_cells(cells: pa.ChunkedArray, reading: Reading, notation: Notation = PLAIN) -> Column | BadCell:
    """Numbers if every value is one; likewise true/false and dates; and otherwise text."""
    try:
        return _typed(cells, reading, notation)
    except BadCell as fault:
        return fault
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return BadCell(0, f"this column holds {cells.type}, which is not numbers, text or dates.")


def type_numbers(numbers: Array, reading: Reading) -> Column:
    """Missing codes match by value: -99 finds -99.0."""
    codes = [as_number(code) for code in reading.missing]
    return Column(np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers)


def needs_spelling(numbers: Array, reading: Reading) -> bool:
    """Whether whole numbers are dates, or identifiers too long for a float to tell apart."""
    if reading.dates and reading.dates.is_compact:
        return True
    return reading.keep_spelling and bool((np.abs(numbers) >= _WHOLE_FLOATS_END).any())


def true_where(flags: pa.ChunkedArray) -> Mask:
    return _values(flags.cast(pa.uint8()), np.uint8).view(bool)


def _typed(cells: pa.ChunkedArray, reading: Reading, notation: Notation) -> Column:
    kind, types = cells.type, pa.types
    if types.is_boolean(kind):
        return Column(_floats(cells), "logical")
    if types.is_duration(kind):
        return type_numbers(_floats(cells.cast(pa.int64())) / _TICKS_A_DAY[kind.unit], reading)
    if types.is_date(kind) or types.is_timestamp(kind):
        return _from_timestamps(cells if types.is_timestamp(kind) else cells.cast(pa.timestamp("s")), reading)
    if types.is_integer(kind) or types.is_floating(kind) or types.is_null(kind):
        numbers = as_entered(_floats(cells), reading) if types.is_float32(kind) else _floats(cells)
        if not needs_spelling(numbers, reading):
            return type_numbers(
                numbers, replace(reading, missing=tuple(map(notation.plain, reading.missing)))
            )
    if not types.is_dictionary(kind):
        cells = cells.cast(pa.large_string()).dictionary_encode()
    cells = cells.unify_dictionaries()
    spellings = cells.chunk(0).dictionary.cast(pa.large_string()).to_pylist() if cells.num_chunks else []
    codes = _values(
        pa.chunked_array([chunk.indices for chunk in cells.chunks], cells.type.index_type).cast(pa.int32()),
        np.int32,
    )
    if cells.null_count:
        codes[true_where(cells.is_null())] = -1
    notation = PLAIN if types.is_decimal(kind) else notation
    return type_spellings(spellings, codes, reading, notation, ordered=cells.type.ordered)


def type_spellings(
    spellings: Sequence[str],
    codes: NDArray[np.integer[Any]],
    reading: Reading,
    notation: Notation = PLAIN,
    *,
    ordered: bool,
) -> Column:
    """`codes` are positions among the spellings, or -1. `ordered` ones are categories, in that order."""
    try:
        distinct = _type_distinct(
            list(map(as_value, spellings)),
            replace(reading, keep_spelling=True, dates=None) if ordered else reading,
            notation,
        )
    except BadCell as fault:
        raise BadCell(int(np.argmax(codes == fault.position)), str(fault)) from None
    if ordered and distinct.kind != "logical":
        order = [distinct.shown(int(row)) for row in np.flatnonzero(np.isfinite(distinct.values))]
        distinct = replace(distinct.relevel(list(dict.fromkeys(order))), kind="factor")
    return replace(distinct, values=np.append(distinct.values, np.nan)[codes])


def _type_distinct(written: list[str], reading: Reading, notation: Notation) -> Column:
    texts = written if notation == PLAIN else list(map(notation.plain, written))
    blanks = {"", *map(notation.plain, reading.missing), *([] if reading.na_is_value else ["NA"])}
    numbers, codes = np.array(list(map(as_number, texts))), [as_number(blank) for blank in blanks]
    present = ~np.isin(numbers, codes) & np.array([text not in blanks for text in texts], bool)
    given = present & np.array([text not in MISSING_NUMBERS for text in texts], bool)
    values = [text for text, is_given in zip(texts, given, strict=True) if is_given]

    if reading.dates and looks_like_dates(values, reading.dates):
        days = np.full(len(texts), np.nan)
        try:
            days[given] = parse_dates(values, reading.dates)
        except BadCell as fault:
            raise BadCell(int(np.flatnonzero(given)[fault.position]), str(fault)) from None
        return Column(days, "date")
    kind: Kind = "text"
    if values and all(text.lower() in LOGICAL_LEVELS for text in values):
        kind, texts, present = "logical", [text.lower() for text in texts], given
    elif not np.isnan(numbers[given]).any():
        if reading.dates:
            notation.refuse_points(
                [text if is_given else "" for text, is_given in zip(written, given, strict=True)]
            )
        if not reading.keep_spelling:
            return Column(np.where(given, numbers, np.nan))
        # Programs that save 2 as "2.0", or 0 as "-0", do not mean another level; but "02" is a code.
        texts = texts if reading.keep_zeros else [_IDLE_MARKS.sub(r"\1", text) for text in texts]
        kind, present = "number", given

    names = [text for text, is_present in zip(texts, present, strict=True) if is_present]
    levels = LOGICAL_LEVELS if kind == "logical" else tuple(default_order(names))
    positions = {level: position for position, level in enumerate(levels)}
    return Column(np.where(present, [positions.get(text, math.nan) for text in texts], np.nan), kind, levels)


def _from_timestamps(cells: pa.ChunkedArray, reading: Reading) -> Column:
    # By the clock of the column's own zone: midnight in Berlin is not the day before.
    cells = pc.local_timestamp(cells) if cells.type.tz not in (None, "UTC") else cells
    days = _floats(cells.cast(pa.int64())) / _TICKS_A_DAY[cells.type.unit]
    column = Column(np.where(np.isin(days, list(map(as_day, reading.missing))), np.nan, days), "date")
    return column if reading.dates else replace(column.with_levels(), kind="text")


def as_entered(singles: Array, reading: Reading) -> Array:
    """Single precision holds 0.1 as 0.100000001, which `x <= 0.1` would leave out. No fit can tell."""
    if not (reading.is_compared or reading.keep_spelling or reading.missing):
        return singles
    with np.errstate(all="ignore"):
        scale = 10 ** (6 - np.floor(np.log10(np.abs(singles))))
        rounded = np.round(singles * scale) / scale
        return np.where(rounded.astype(np.float32) == singles, rounded, singles)


def _floats(cells: pa.ChunkedArray) -> Array:
    numbers = _values(cells.cast(pa.float64(), safe=False), np.float64)
    if cells.null_count:
        numbers[true_where(pc.is_null(cells))] = np.nan
    return numbers


def _values(cells: pa.ChunkedArray, kind: type[Scalar]) -> NDArray[Scalar]:
    """From the buffers, because Arrow's own routes import pandas, which a run does not need."""
    parts = [
        np.frombuffer(chunk.buffers()[1], kind, chunk.offset + len(chunk))[chunk.offset :]
        for chunk in cells.chunks
        if len(chunk)
    ]
    return np.concatenate([np.zeros(0, kind), *parts])
