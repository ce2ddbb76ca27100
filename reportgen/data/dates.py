"""Dates as people write them, to days since 1970. A column keeps to one layout, and must prove which."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from reportgen.arrays import Array
from reportgen.data.source import BadCell
from reportgen.language.values import EPOCH
from reportgen.spec.files import DateForm

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), start=1) for length in (3, 4, 9)
}
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_NAMED = f"(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_TIME = (
    r"(?:[ T:](?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
# Each with the values of `dates` under which it is tried. A four-digit year or a month's name needs none.
_LAYOUTS = (
    (rf"(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}", ("", "d", "m", "y")),
    (rf"{_DAY}[-/. ]*{_NAMED}[-/., ]*{_YEAR}", ("", "d", "m")),
    (rf"{_NAMED}[-/. ]*{_DAY}[-/, ]+{_YEAR}", ("", "d", "m", "y")),
    (rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}", ("", "d")),
    (rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}", ("", "m")),
    (rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}", ("y",)),
)
_COMPACT = r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
_GLANCE = 50


def looks_like_dates(texts: Sequence[str], form: DateForm) -> bool:
    glance, layouts = texts[:_GLANCE], _layouts(DateForm()) + _layouts(form)
    return 2 * sum(any(layout.fullmatch(text) for layout in layouts) for text in glance) > len(glance)


def parse_dates(texts: Sequence[str], form: DateForm) -> Array:
    """Raises BadCell for a text that breaks the layout, or if two layouts fit and differ."""
    matches = [[layout.fullmatch(text) for text in texts] for layout in _layouts(form)]
    readings = [np.array([_days(match, form.century) for match in found]) for found in matches]
    misses = [int(np.isnan(days).sum()) for days in readings]
    best = misses.index(min(misses))
    if misses[best]:
        position = int(np.isnan(readings[best]).argmax())
        others = [text for text, day in zip(texts, readings[best], strict=True) if not math.isnan(day)]
        like = f'like the column\'s "{others[0]}"' if others else "in the order that data.dates allows"
        raise BadCell(
            position, f'"{texts[position]}" is not a date {like}. Correct it, or list it under data.missing.'
        )
    for position, match in enumerate(matches[best] if form.century is None else ()):
        if match and len(match["year"]) == 2:
            raise BadCell(
                position,
                f'"{texts[position]}" has no century. Save the years in full, or give the order and century '
                'under data, as in "dates: dd/mm/20yy" or, by column, "dates: {born: mm/dd/19yy}". '
                "If these are codes, declare the column categorical.",
            )
    for days, missed in zip(readings, misses, strict=True):
        if not missed and (differs := days != readings[best]).any():
            raise BadCell(
                int(differs.argmax()),
                f'"{texts[int(differs.argmax())]}" could have the day or the month first, and no date in the '
                'column shows which. Add "dates: dmy" or "dates: mdy" under data.',
            )
    return readings[best]


def _layouts(form: DateForm) -> list[re.Pattern[str]]:
    layouts = [layout for layout, orders in _LAYOUTS if form.first in orders]
    return [re.compile(f"(?ai){layout}{_TIME}") for layout in ([_COMPACT] if form.is_compact else layouts)]


def _days(match: re.Match[str] | None, century: int | None) -> float:
    """NaN unless there is such a day. A time with a zone is taken to UTC."""
    if not match:
        return math.nan
    year = int(match["year"]) + (0 if len(match["year"]) == 4 else century or 2000)
    month = _MONTH_NUMBERS.get(match["month"].lower()) or int(match["month"])
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    try:
        since = datetime(year, month, int(match["day"]), hour, int(match["minute"] or 0)) - EPOCH
    except ValueError:
        return math.nan
    zone = timedelta(hours=int(match["zone_hours"] or 0), minutes=int(match["zone_minutes"] or 0))
    since += timedelta(seconds=float(match["second"] or 0)) + (zone if match["sign"] == "-" else -zone)
    return since / timedelta(days=1)
