"""Typing a column of `raw` in R as reportgen typed it, in only the steps that its cells need."""

import math
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from reportgen.data.notation import Notation
from reportgen.data.source import Reading
from reportgen.language.values import Column
from reportgen.reproduce.r import code
from reportgen.reproduce.r.dates import as_days
from reportgen.reproduce.r.files import RawTable
from reportgen.reproduce.r.values import storage_of

_BLANKS = " \t\r\n"  # What trimws removes.


def typed_column(raw: RawTable, name: str, column: Column, century: int | None) -> str:
    """`name` is the file's, and `column` is what reportgen made of it."""
    (cells,) = raw.file.cells({raw.file.positions[name]: Reading(keep_spelling=True)})
    found, types, text = cells.type, pa.types, raw.column(name)
    if types.is_boolean(found):
        return text
    if types.is_date(found) or types.is_timestamp(found):
        return _from_times(text, column, cells)
    if types.is_duration(found):
        return f'as.numeric({text}, units = "days")'
    if types.is_integer(found) or types.is_floating(found) or types.is_decimal(found) or types.is_null(found):
        return _from_numbers(f"as.numeric({text})", column, cells)
    text = f"as.character({text})" if types.is_dictionary(found) else text
    rows = {
        spelling: row for row, spelling in enumerate(cells.cast(pa.large_string()).to_pylist()) if spelling
    }
    if any(spelling != spelling.strip(_BLANKS) for spelling in rows):
        text, rows = f"trimws({text})", {spelling.strip(_BLANKS): row for spelling, row in rows.items()}
    return _from_text(text, column, rows, raw.file.notation, century)


def _from_times(text: str, column: Column, cells: pa.ChunkedArray) -> str:
    if np.isnan(column.values).sum() > cells.null_count:
        raise code.Unsupported("a date is a code for a missing value")
    zone = code.string(getattr(cells.type, "tz", None) or "UTC")
    if column.kind == "date":
        return f'as_days(format({text}, "%Y-%m-%d %H:%M:%OS6", tz = {zone}))'
    return f'sub(" 00:00:00", "", format({text}, "%Y-%m-%d %H:%M:%S", tz = {zone}))'


def _from_numbers(text: str, column: Column, cells: pa.ChunkedArray) -> str:
    stored = np.array(cells.cast(pa.float64(), safe=False).to_pylist(), float)
    codes = np.unique(stored[np.isnan(column.values) & ~np.isnan(stored)])
    if pa.types.is_float32(cells.type) and (len(codes) or (column.values != stored)[~np.isnan(stored)].any()):
        text, codes = f"as_typed({text})", np.array([float(str(np.float32(one))) for one in codes])
    if len(codes):
        text = code.call("na_if", text, code.vector(codes.tolist()))
    if column.kind == "date":
        return f'as_days(as_text({text}), "%Y%m%d")'
    if column.levels and (np.abs(stored) >= 2**53).any():
        raise code.Unsupported("R cannot tell such long whole numbers apart")
    return f"as_text({text})" if storage_of(column) == "text" else text


def _from_text(
    text: str, column: Column, rows: Mapping[str, int], notation: Notation, century: int | None
) -> str:
    """`rows` has a row for each spelling."""
    present = {spelling: row for spelling, row in rows.items() if not math.isnan(column.values[row])}
    missing = {*rows.keys() - present.keys(), *[""] * bool(np.isnan(column.values).any())}
    if missing:
        text = code.call("na_if", text, code.vector(sorted(missing)))
    if column.kind == "date":
        return as_days(text, {spelling: column.values[row] for spelling, row in present.items()}, century)
    if storage_of(column) == "number":
        return f"as.numeric({_plain_numbers(text, list(present), notation)})"
    same = str.lower if column.kind == "logical" else str
    odd = {one: column.shown(row) for one, row in sorted(present.items()) if same(one) != column.shown(row)}
    if odd:
        text = code.call("respelled", text, code.vector(odd), code.vector(odd.values()))
    return f'tolower({text}) == "true"' if column.kind == "logical" else text


def _plain_numbers(text: str, spellings: list[str], notation: Notation) -> str:
    marks = set("".join(spellings))
    if marks & {"−", "–"}:
        text = code.call("gsub", code.string("−|–"), '"-"', text)
    if extra := "".join(sorted(marks - {*"0123456789eE+-−–", notation.decimal})):
        text = code.call("gsub", code.string(f"[{extra}]"), '""', text)
    return f'chartr(",", ".", {text})' if notation.decimal == "," and "," in marks else text
