"""Dirt in a column that would change the answer without a sign."""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from reportgen.data.cells import MISSING_NUMBERS
from reportgen.data.notation import advice
from reportgen.data.table import Table
from reportgen.errors import listing
from reportgen.language.values import as_number
from reportgen.text import folded

_DRESSED_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?-?[0-9][0-9.,'’]*(?: [0-9]{3}[0-9.,]*)* ?[%€$)]?")
_MEASURED = re.compile(r"(?:[<>≤≥~] ?|[A-Z]{3} (?=.*[.,]))?[-+]?[0-9][0-9.,:]* ?(\D*|\D+[23])")
_SHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|#{4,}")
MOST_NUMERIC_LEVELS = 10


def refuse_stray_text(table: Table, name: str) -> None:
    """One "<5" among numbers, or a "kg" after each, must not turn a measurement into categories."""
    column = table.columns[name]
    if column.kind != "text" or not column.levels:
        return
    levels = column.levels
    given = np.array([level not in MISSING_NUMBERS for level in levels])
    plain = np.array([not math.isnan(as_number(level)) for level in levels])
    alike = plain | [bool(_DRESSED_NUMBER.fullmatch(level)) for level in levels]
    units = Counter(found[1] for found in map(_MEASURED.fullmatch, levels) if found)
    measurements = max([int(alike.sum()), *units.values()])
    rows = column.counts() if alike.any() else np.zeros(len(levels))
    if 2 * rows[alike].sum() > rows[given].sum() or measurements > max(MOST_NUMERIC_LEVELS, len(levels) / 2):
        table.refuse(
            column.look_up(given & ~plain) == 1,
            name,
            lambda row: (
                f'"{column.shown(row)}" is not a plain number, though the column looks numeric. '
                + (
                    advice(column.shown(row))
                    or "Correct it, list it under data.missing, "
                    f"or declare {name}: {{type: categorical}} under variables."
                )
            ),
        )


def refuse_odd_levels(table: Table, name: str) -> None:
    """A spreadsheet's errors, and levels that a reader would take for one."""
    column = table.columns[name]
    levels = column.levels if column.is_textual and column.levels else ()
    if any(errors := [bool(_SHEET_ERROR.fullmatch(level)) for level in levels]):
        table.refuse(
            column.look_up(errors) == 1,
            name,
            lambda row: (
                f'"{column.shown(row)}" is a spreadsheet\'s error. Correct it, or list it under data.missing.'
            ),
        )
    spellings = defaultdict(list)
    for position, level in enumerate(levels):
        spellings[folded(level).removesuffix(".") or level].append(position)
    if alike := next((found for found in spellings.values() if len(found) > 1), None):
        shown = [levels[position] for position in alike]
        how = (
            "letter case"
            if len({level.casefold() for level in shown}) == 1
            else "case, spacing or a full stop"
        )
        table.refuse(
            column.values == alike[int(column.counts()[alike].argmin())],
            name,
            lambda _: (
                f"{listing(shown)} differ only in {how}. "
                "Spell them alike or, if they really differ, list the levels under variables."
            ),
        )
