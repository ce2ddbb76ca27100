"""Rows that are no data: more headers, and totals."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.data.source import Reading
from reportgen.data.table import Table
from reportgen.language.values import Column, as_number
from reportgen.text import folded

MOST_MORE_HEADERS = 3
FEWEST_ROWS_BELOW = 4
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|gesamt|overall|all)\b.{0,20}")


def refuse_more_headers(table: Table, spelled: Mapping[str, str]) -> None:
    """Questions or units below the header, or the header again where two files were joined."""
    columns = {spelled[name]: column for name, column in table.columns.items()}
    rows = 0
    while rows < min(MOST_MORE_HEADERS, len(table) - FEWEST_ROWS_BELOW) and _describes(
        columns.values(), rows
    ):
        rows += 1
    if rows:
        name = next(name for name, column in columns.items() if math.isfinite(column.values[0]))
        lines = [table.source.place(row, name).line for row in range(rows)]
        remedy = f'Add "skip_rows: {lines}" under data' if lines[0] else "Remove it"
        message = f'"{columns[name].shown(0)}" looks like part of a second header, not like data. {remedy}.'
        raise table.source.refusal(0, name, message)
    if columns and all(name in (column.levels or ()) for name, column in columns.items()):
        repeats = [column.values == (column.levels or ()).index(name) for name, column in columns.items()]
        message = "this row repeats the header. Delete it, or list its line under data.skip_rows."
        table.refuse(np.logical_and.reduce(repeats), "", lambda _: message)


def refuse_totals(table: Table, kept: Indices) -> None:
    """The columns in use raise the suspicion. A label confirms it or, in the last row, all the others."""
    numeric = [column.numbers() for column in table.columns.values() if column.kind == "number"]
    last = len(table) - 1
    while last > 0 and numeric and all(math.isnan(numbers[last]) for numbers in numeric):
        last -= 1  # Notes may follow the totals.
    for row in (last, 0) if last >= 2 else ():
        # A 0 or 1 can equal the sum of an indicator by chance.
        if not any(numbers[row] > 1 and _is_total(numbers, row) for numbers in numeric) or row not in kept:
            continue
        header = table.source.header
        found, _ = table.source.attempt({name: Reading() for name in header if header.count(name) == 1})
        filled = [one for one in found.values() if isinstance(one, Column) and math.isfinite(one.values[row])]
        labels = [
            one.shown(row) for one in filled if one.is_textual and (one.values == one.values[row]).sum() == 1
        ]
        sums = [_is_total(one.numbers(), row) for one in filled if one.kind == "number"]
        if label := next((label for label in labels if _TOTAL.fullmatch(folded(label))), None):
            seen = f'this row is the sum of the others, and says "{label}".'
        elif row == last and len(sums) > 1 and all(sums):
            seen = "this row is the sum of those above in every numeric column."
        else:
            continue
        raise table.source.refusal(row, "", f"{seen} Delete it, or list its line under data.skip_rows.")


def _describes(columns: Iterable[Column], row: int) -> bool:
    """Whether the row holds only text that is not seen again, above numbers or values that recur."""
    filled = [column for column in columns if math.isfinite(column.values[row])]
    if not all(column.is_textual and math.isnan(as_number(column.shown(row))) for column in filled):
        return False
    telling = 0
    for column in filled:
        counts = column[MOST_MORE_HEADERS:].counts()
        if (column.values == column.values[row]).sum() > 1:
            return False
        below = [level for level, count in zip(column.levels or (), counts, strict=True) if count]
        telling += 2 * len(below) <= counts.sum() or not any(math.isnan(as_number(level)) for level in below)
    return len(filled) > 1 and telling > 0


def _is_total(numbers: Array, row: int) -> bool:
    with np.errstate(all="ignore"):
        total = numbers.sum()
        return math.isclose(
            2 * numbers[row], np.nansum(numbers) if math.isnan(total) else total, rel_tol=1e-9
        )
