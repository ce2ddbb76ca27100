"""Dirt in a column that would change the answer without a sign."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from reportgen.data.cells import MISSING_NUMBERS
from reportgen.data.notation import advice
from reportgen.data.table import Table
from reportgen.data.totals import TOTAL
from reportgen.errors import listing
from reportgen.language.values import as_number
from reportgen.text import folded

_DRESSED_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?-?[0-9][0-9.,'’]*(?: [0-9]{3}[0-9.,]*)* ?[%€$)]?")
_MEASURED = re.compile(r"(?:[<>≤≥~] ?|[A-Z]{3} (?=.*[.,]))?[-+]?[0-9][0-9.,:]* ?(\D*|\D+[23])")
_SHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|#{4,}")
_RANGES: dict[str, Callable[..., tuple[float, ...]]] = {
    r"(?:c?\()?N ?(?:[-–:/,]|thru|to) ?(?:.*[ ,])??N\)?": lambda *ends: ends,
    r"c\(N\)?": lambda only: (only,),
    r"(?:>=|≥|> ) ?N": lambda least: (least, math.inf),
    r"(?:<=|≤|< ) ?N": lambda most: (-math.inf, most),
    r"<0": lambda: (-math.inf, -1e-300),
}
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
                    or (TOTAL.fullmatch(folded(column.shown(row))) and "List its line under data.skip_rows.")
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


def refuse_idle_codes(table: Table, name: str, codes: Sequence[str], listed: Collection[str]) -> None:
    """A missing code that was plainly meant for values that it does not match."""
    column = table.columns[name]
    for code in codes:
        if column.kind == "number" and (span := _span(table.source.plain(code))):
            meant = (span[0] <= column.numbers()) & (column.numbers() <= span[1])
            remedy = "A code is one value: list each, as in [98, 99], or leave a range out with data.where."
        elif column.is_textual:
            levels = column.levels or ()
            meant = column.look_up([folded(one) == folded(code) and one not in listed for one in levels]) == 1
            remedy = "Spell the code as the data do."
        else:
            continue
        for row in map(int, np.flatnonzero(meant)[:1]):
            message = f'the missing code "{code}" does not match "{column.shown(row)}". {remedy}'
            raise table.source.refusal(int(table.rows[row]), name, message)


def _span(code: str) -> tuple[float, float] | None:
    """Of what other programs take for several numbers. "<5" is left alone: files do hold it."""
    for pattern, spanned in _RANGES.items():
        if found := re.fullmatch(pattern.replace("N", r"(-?\d+(?:\.\d+)?)"), code.lower()):
            ends = spanned(*map(float, found.groups()))
            return min(ends), max(ends)
    return None
