"""More headers among the rows of data."""

import math
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from reportgen.data.table import Table
from reportgen.language.values import Column, as_number

MOST_MORE_HEADERS = 3
FEWEST_ROWS_BELOW = 4


def refuse_more_headers(table: Table, spelled: Mapping[str, str], listed: Collection[str]) -> None:
    """Questions or units below the header, or the header again where two files were joined."""
    columns = {spelled[name]: column for name, column in table.columns.items()}
    rows = 0
    while rows < min(MOST_MORE_HEADERS, len(table) - FEWEST_ROWS_BELOW) and _describes(
        columns.values(), rows
    ):
        rows += 1
    if rows and not any(column.shown(0) in listed for column in columns.values()):
        name = next(name for name, column in columns.items() if math.isfinite(column.values[0]))
        lines = [table.source.place(row, name).line for row in range(rows)]
        remedy = f'Add "skip_rows: {lines}" under data' if lines[0] else "Remove it"
        message = (
            f'"{columns[name].shown(0)}" looks like part of a second header. {remedy}; '
            "if it is data, list its column's levels under variables."
        )
        raise table.source.refusal(0, name, message)
    if columns and all(name in (column.levels or ()) for name, column in columns.items()):
        repeats = [column.values == (column.levels or ()).index(name) for name, column in columns.items()]
        message = "this row repeats the header. Delete it, or list its line under data.skip_rows."
        table.refuse(np.logical_and.reduce(repeats), "", lambda _: message)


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
