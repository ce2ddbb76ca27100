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
    suspects = [row for row in _ends(table) if not excluded[row] and _is_suspect(table, numeric, row)]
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


def _is_suspect(table: Table, numeric: Sequence[Array], row: int) -> bool:
    if len(table) > MOST_ROWS_BY_HAND:
        return row == len(table) - 1 and any(one[row] > 1 and _is_sum(one, row) for one in numeric)
    gapped = row == len(table) - 1 and any(math.isnan(one.values[row]) for one in table.columns.values())
    return gapped or any(_is_large(numbers, row) for numbers in numeric) or _are_means(numeric, row)


def _sign(columns: Sequence[Column], row: int, is_last: bool, listed: Collection[str]) -> str | None:
    filled = [column for column in columns if math.isfinite(column.values[row])]
    numeric = [column.numbers() for column in filled if column.kind == "number"]
    labels = [
        one.shown(row) for one in filled if one.is_textual and (one.values == one.values[row]).sum() == 1
    ]
    if any(label in listed for label in labels):
        return None
    for label in labels:
        if TOTAL.fullmatch(folded(label)) and any(_is_large(numbers, row) for numbers in numeric):
            return f'this row looks like the sum of the others, and says "{label}".'
        if _AVERAGE.fullmatch(folded(label)) and _are_means(numeric, row):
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


def _is_large(numbers: Array, row: int) -> bool:
    """As a total is, even if rounding, subtotals or missing codes keep it from being the exact sum."""
    with np.errstate(all="ignore"):
        size = abs(numbers[row])
        return bool(size > 1 and (size > np.nansum(np.abs(numbers)) / 4 or _is_sum(numbers, row)))


def _are_means(numeric: Sequence[Array], row: int) -> bool:
    filled = [numbers for numbers in numeric if math.isfinite(numbers[row])]
    with np.errstate(all="ignore"):
        return bool(filled) and all(math.isclose(one[row], np.nanmean(one), rel_tol=0.02) for one in filled)
