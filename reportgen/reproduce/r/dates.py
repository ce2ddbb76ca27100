"""Finding the formats under which R's strptime reads a column's dates as reportgen does."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from reportgen.reproduce.r import code

_PARTS = re.compile(r"(?i)(\d{8}|\d+|[a-z]{3,})")
_TIME = re.compile(r"(?i)([ T:])\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?( ?[-+]\d\d:?\d\d)?( ?(?:Z|UTC))?$")
_TWO_DIGIT_YEAR = r"^([0-9]+[^0-9]+[0-9]+[^0-9]+|[0-9]+[^0-9]{3,})([0-9]{2})($|[^0-9])"
_ZONE = "([-+][0-9]{2}):([0-9]{2})$"
_SECOND = 1 / 86400


def as_days(texts: str, days: Mapping[str, float], century: int | None) -> str:
    """R code that turns the column `texts` into days, given those of each of its spellings."""
    if century and any(re.match(_TWO_DIGIT_YEAR, text) for text in days):
        with suppress(code.Unsupported):  # Unless the year comes first.
            full = {
                re.sub(_TWO_DIGIT_YEAR, rf"\g<1>{century // 100}\2\3", text): day
                for text, day in days.items()
            }
            pattern, filled = code.string(_TWO_DIGIT_YEAR), code.string(rf"\1{century // 100}\2\3")
            return as_days(code.call("sub", pattern, filled, texts), full, None)
    if any(re.search(_ZONE, text) for text in days):  # R reads +0100, but not +01:00.
        texts = code.call("sub", code.string(_ZONE), code.string(r"\1\2"), texts)
    layouts = {_layout(text): None for text in days}
    for order in ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d"):
        formats = {layout: _format(layout, order.split()) for layout in layouts}
        if all(abs(_parsed(text, formats[_layout(text)]) - day) < _SECOND for text, day in days.items()):
            # strptime ignores whatever follows its format, so the longest must be tried first.
            known = {re.sub(r"%S(\.%f)?", "%OS", one).replace("%B", "%b") for one in formats.values()}
            return code.call("as_days", texts, code.vector(sorted(known, key=lambda one: (-len(one), one))))
    raise code.Unsupported("R's strptime has no format for its dates")


def _layout(text: str) -> tuple[str, str]:
    """The date with a letter for each part, and the format of its time."""
    time = _TIME.search(text)
    date = _PARTS.sub(lambda part: _letter(part[0]), text[: time.start()] if time else text)
    if not time:
        return date, ""
    mark, seconds, fraction, half, zone, utc = (part or "" for part in time.groups())
    clock = f"{mark}{'%I' if half else '%H'}:%M{seconds and ':%S'}{fraction and '.%f'}"
    return date, f"{clock}{half and half[:-2] + '%p'}{zone and ' ' * zone.count(' ') + '%z'}{utc}"


def _letter(part: str) -> str:
    if part.isdigit():
        return "NNN" if len(part) == 8 else "N"
    return "b" if len(part) == 3 else "B"


def _format(layout: tuple[str, str], order: list[str]) -> str:
    date, time = layout
    fields = iter(order)
    return re.sub("[NbB]", lambda part: next(fields, "").replace("m", part[0].replace("N", "m")), date) + time


def _parsed(text: str, layout: str) -> float:
    try:
        moment = datetime.strptime(text, layout)
    except (ValueError, re.error):
        return float("nan")
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * _SECOND
