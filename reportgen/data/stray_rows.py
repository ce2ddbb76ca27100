"""Rows that are no data: more headers, and totals."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.source import Reading
from reportgen.data.table import Table
from reportgen.language.values import Column, as_number
from reportgen.text import folded

MOST_MORE_HEADERS = 3
FEWEST_ROWS_BELOW = 4
MOST_NOTES = 20
MOST_ROWS_BY_HAND = 20_000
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


def refuse_totals(table: Table, excluded: Mask) -> None:
    """The columns in use raise the suspicion, and the rest of the row must confirm it."""
    if len(table) < 3:
        return
    columns, last = list(table.columns.values()), len(table) - 1
    numeric = [column.numbers() for column in columns if column.kind == "number"]
    above_notes = last
    while above_notes > max(2, last - MOST_NOTES) and all(
        math.isnan(one.values[above_notes]) for one in columns
    ):
        above_notes -= 1
    # Totals may leave cells empty, but so do too many real rows for a large file to be read again.
    gapped = len(table) <= MOST_ROWS_BY_HAND and any(math.isnan(one.values[last]) for one in columns)
    suspects = [
        row
        for row in dict.fromkeys([last, above_notes, 0])
        if not excluded[row]
        and (
            (gapped and row == last)
            or any(numbers[row] > 1 and _is_total(numbers, row) for numbers in numeric)
        )
    ]
    if not suspects:
        return
    header = Counter(table.source.header)
    found, _ = table.source.attempt({name: Reading() for name, count in header.items() if count == 1})
    for row in suspects:
        if sign := _sign_of_totals([one for one in found.values() if isinstance(one, Column)], row):
            raise table.source.refusal(row, "", f"{sign} Delete it, or list its line under data.skip_rows.")


def _sign_of_totals(columns: Iterable[Column], row: int) -> str | None:
    filled = [column for column in columns if math.isfinite(column.values[row])]
    numeric = [column.numbers() for column in filled if column.kind == "number"]
    sums = [_is_total(numbers, row) for numbers in numeric]
    # A 0 or 1 can equal the sum of an indicator by chance.
    if not any(is_sum and numbers[row] > 1 for is_sum, numbers in zip(sums, numeric, strict=True)):
        return None
    for column in filled:
        if _TOTAL.fullmatch(folded(column.shown(row))) and (column.values == column.values[row]).sum() == 1:
            return f'this row is the sum of the others, and says "{column.shown(row)}".'
    return (
        "this row is the sum of those above in every numeric column."
        if row and len(sums) > 1 and all(sums)
        else None
    )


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
