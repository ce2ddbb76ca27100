"""Rows of totals or averages, which as data would count the subjects twice."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.source import Reading
from reportgen.data.table import Table
from reportgen.language.values import Column
from reportgen.text import folded

LAST_ROWS = 4  # Totals may have averages below them.
MOST_NOTES = 20
MOST_ROWS_BY_HAND = 20_000
TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|gesamt)[:.]?")
_PERHAPS_TOTAL = re.compile(rf"(.* )?({TOTAL.pattern}|overall|all)\b.{{0,20}}")
_AVERAGE = re.compile(r"(average|avg|mean|mittelwert|moyenne)[:.]?")
_REMEDY = "Delete it or list its line under data.skip_rows; if it is data, list its column's levels."


def refuse_totals(table: Table, excluded: Mask, listed: Collection[str]) -> None:
    """`excluded` are the rows that data.where leaves out, and `listed` the levels that the spec gives."""
    numeric = [column.numbers() for column in table.columns.values() if column.kind == "number"]
    if len(table) < 3:
        return
    _refuse_margins(table, table.columns, numeric, excluded, listed)
    # The columns in use must raise a suspicion before the others are read.
    suspects = [row for row in _suspects(table, numeric) if not excluded[row]]
    if not suspects:
        return
    used, header = set(map(folded, table.columns)), Counter(table.source.header)
    unused = {name: Reading() for name, count in header.items() if count == 1 and folded(name) not in used}
    found = table.source.attempt(unused)[0] if unused else {}
    others = {name: column for name, column in found.items() if isinstance(column, Column)}
    _refuse_margins(table, others, numeric, excluded, listed)
    for row in suspects:
        if sign := _sign([*table.columns.values(), *others.values()], row, row == _ends(table)[0], listed):
            raise table.source.refusal(row, "", f"{sign} {_REMEDY}")


def _refuse_margins(
    table: Table,
    columns: Mapping[str, Column],
    numeric: Sequence[Array],
    excluded: Mask,
    listed: Collection[str],
) -> None:
    """The rows with a label such as "Total", wherever they stand, that add up the rest once or more."""
    for name, column in columns.items():
        levels = column.levels if column.is_textual and column.levels else ()
        labelled = [level not in listed and bool(_PERHAPS_TOTAL.fullmatch(folded(level))) for level in levels]
        if not any(labelled):
            continue
        rows = column.look_up(labelled) == 1
        filled = [numbers for numbers in numeric if np.isfinite(numbers[rows]).any()]
        sums = [(np.nansum(numbers[rows]), np.nansum(numbers[~rows])) for numbers in filled]
        # Two equal arms, one called "Total", can have as many events; but then neither's rows stand out.
        stands_out = any(np.nanmax(one[rows]) > max(1, np.nanmax(one[~rows], initial=0)) for one in filled)
        if stands_out and any(all(math.isclose(own, times * rest) for own, rest in sums) for times in (1, 2)):
            for row in map(int, np.flatnonzero(rows & ~excluded)[:1]):
                message = f'this row is the sum of others, and says "{column.shown(row)}". {_REMEDY}'
                raise table.source.refusal(row, name, message)


def _ends(table: Table) -> list[int]:
    """The last row above any notes, the others near it, and the first."""
    last, columns = len(table) - 1, table.columns.values()
    while last > max(2, len(table) - MOST_NOTES) and all(math.isnan(one.values[last]) for one in columns):
        last -= 1
    return list(dict.fromkeys([*range(last, max(last - LAST_ROWS, 1), -1), len(table) - 1, 0]))


def _suspects(table: Table, numeric: Sequence[Array]) -> list[int]:
    last = len(table) - 1
    if len(table) > MOST_ROWS_BY_HAND:
        return [last] if any(one[last] > 1 and _is_sum(one, last) for one in numeric) else []
    rows, gapped = _ends(table), any(math.isnan(one.values[last]) for one in table.columns.values())
    large, means = _resemblances(np.reshape(numeric, (-1, len(table))), rows)
    return [row for row, seems in zip(rows, large | means, strict=True) if seems or (gapped and row == last)]


def _sign(columns: Sequence[Column], row: int, is_last: bool, listed: Collection[str]) -> str | None:
    filled = [column for column in columns if math.isfinite(column.values[row])]
    numeric = [column.numbers() for column in filled if column.kind == "number"]
    labels = [
        one.shown(row) for one in filled if one.is_textual and (one.values == one.values[row]).sum() == 1
    ]
    if any(label in listed for label in labels):
        return None
    (is_large,), (is_mean,) = _resemblances(np.reshape(numeric, (-1, len(columns[0].values))), [row])
    for label in labels:
        if TOTAL.fullmatch(folded(label)) and is_large:
            return f'this row looks like the sum of the others, and says "{label}".'
        if _AVERAGE.fullmatch(folded(label)) and is_mean:
            return f'this row is the mean of the others, and says "{label}".'
    # One column, or a 0 or 1, can add up by chance.
    is_telling = (len(numeric) > 1 or len(filled) < len(columns)) and any(one[row] > 1 for one in numeric)
    if is_last and is_telling and all(_is_sum(numbers, row) for numbers in numeric):
        return "this row is the sum of those above in every numeric column."
    return None


def _is_sum(numbers: Array, row: int) -> bool:
    with np.errstate(all="ignore"):
        total = numbers.sum()
        return math.isclose(2 * numbers[row], np.nansum(numbers) if math.isnan(total) else total)


def _resemblances(numeric: Array, rows: list[int]) -> tuple[Mask, Mask]:
    """For each row: whether some number is as large as a total, even one that rounding, subtotals or missing
    codes keep from being the exact sum; and whether all are near their columns' means."""
    known = np.isfinite(numeric)
    filled, cells = np.where(known, numeric, 0), numeric[:, rows]
    with np.errstate(all="ignore"):
        sums, sizes = filled.sum(axis=1, keepdims=True), np.abs(filled).sum(axis=1, keepdims=True)
        large = (np.abs(cells) > 1) & ((np.abs(cells) > sizes / 4) | np.isclose(2 * cells, sums))
        far = np.abs(cells - sums / known.sum(axis=1, keepdims=True)) > 0.02 * np.abs(cells)
    return large.any(axis=0), known[:, rows].any(axis=0) & ~far.any(axis=0)
