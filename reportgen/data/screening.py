"""Dirt in the data that would change the answer without a sign."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from reportgen.data.cells import MISSING_NUMBERS
from reportgen.data.source import Reading
from reportgen.data.table import Table
from reportgen.errors import listing
from reportgen.language.values import Column, as_number

_DRESSED_NUMBER = re.compile(r"[-+]?[$€£]?[0-9][0-9.,]* ?[%€]?|[0-9]{4}-[0-9]{2}-[0-9]{2}.*")
MOST_NUMERIC_LEVELS = 10


def refuse_stray_text(table: Table, name: str) -> None:
    """One "<5" among numbers must not turn a measurement into categories."""
    column = table.columns[name]
    if column.kind != "text" or not column.levels:
        return
    levels = column.levels
    given = np.array([level not in MISSING_NUMBERS for level in levels])
    plain = np.array([not math.isnan(as_number(level)) for level in levels])
    alike = plain | [bool(_DRESSED_NUMBER.fullmatch(level)) for level in levels]
    rows = np.bincount(column.values[np.isfinite(column.values)].astype(np.intp), minlength=len(levels))
    if 2 * rows[alike].sum() > rows[given].sum() or alike.sum() > max(MOST_NUMERIC_LEVELS, len(levels) / 2):
        table.refuse(
            column.look_up(given & ~plain) == 1,
            name,
            lambda row: (
                f'"{column.shown(row)}" is not a plain number, though the column looks numeric. '
                f"Correct it, list it under data.missing, or declare "
                f"{name}: {{type: categorical}} under variables."
            ),
        )


def refuse_mixed_case(table: Table, name: str) -> None:
    column = table.columns[name]
    levels = column.levels or ()
    spellings = Counter(level.casefold() for level in levels)
    if clash := next((folded for folded, count in spellings.items() if count > 1), None):
        alike = [position for position, level in enumerate(levels) if level.casefold() == clash]
        rarest = min(alike, key=lambda position: int((column.values == position).sum()))
        table.refuse(
            column.values == rarest,
            name,
            lambda _: (
                f"{listing([levels[position] for position in alike])} differ only in letter case. "
                "Spell them alike or, if they really differ, list the levels under variables."
            ),
        )


def refuse_totals_row(table: Table) -> None:
    """The columns in use raise the suspicion, and all the others must confirm it."""
    if len(table) < 3 or not _ends_in_totals(table.columns.values()):
        return
    header = table.source.header
    everything, _ = table.source.read({name: Reading() for name in header if header.count(name) == 1})
    if _ends_in_totals(everything.values()):
        message = "this row is the sum of those above in every numeric column. If it is a total, delete it."
        table.refuse(table.rows == table.rows[-1], "", lambda _: message)


def _ends_in_totals(columns: Iterable[Column]) -> bool:
    totals = []
    for column in columns:
        if column.kind == "number" and math.isfinite(last := (numbers := column.numbers())[-1]):
            if not math.isclose(last, np.nansum(numbers[:-1]), rel_tol=1e-9):
                return False
            totals.append(last)
    # A last 0 or 1 can equal the sum of an indicator by chance.
    return len(totals) > 1 and max(totals) > 1
