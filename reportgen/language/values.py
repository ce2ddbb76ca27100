"""A column of values, as expressions see it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.errors import Mistake, listing

# A factor is categorical by declaration; text only because it is not numeric.
Kind = Literal["number", "logical", "text", "factor", "date"]
LOGICAL_LEVELS = ("false", "true")
EPOCH = datetime(1970, 1, 1)
_LAST_DAY = 3e6  # Past the year 9999.
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")


@dataclass(frozen=True)
class Column:
    """NaN is a missing value, and an infinity an undefined one, such as log(0).

    With `levels`, the values are positions among them. Text always has levels; numbers have them when
    their spelling matters ("01"). A date is in days since 1970. A constant has a single value, which numpy
    stretches to any length.
    """

    values: Array
    kind: Kind = "number"
    levels: tuple[str, ...] | None = None
    may_be_infinite: bool = False  # As a result may be: an infinity is then a value like any other.

    def __getitem__(self, rows: Mask | Indices | slice) -> "Column":
        return Column(self.values[rows], self.kind, self.levels)

    @property
    def is_textual(self) -> bool:
        return self.kind in ("text", "factor")

    @property
    def is_date(self) -> bool:
        """Text counts if it is all written as "2024-01-31" is."""
        if not self.is_textual:
            return self.kind == "date"
        return bool(self.levels) and not any(math.isnan(as_day(level)) for level in self.levels or ())

    def days(self) -> Array:
        if not self.is_date and not np.isnan(self.values).all():
            found = self.shown(int(np.isfinite(self.values).argmax()))
            raise Mistake(
                f'a date is needed here, but this is "{found}". Write a date in quotes, as in "2024-01-31"; '
                "a column must hold dates, not a spreadsheet's serial numbers."
            )
        return self.values if self.levels is None else self.look_up(list(map(as_day, self.levels)))

    def numbers(self) -> Array:
        if self.kind == "date":
            raise Mistake("a number is needed here, but this is a date. Subtract another date to get days.")
        if self.levels is None:
            return self.values
        if self.kind == "logical":
            return self.look_up([level == "true" for level in self.levels])
        numbers = [as_number(level) for level in self.levels]
        if text := [level for level, number in zip(self.levels, numbers, strict=True) if math.isnan(number)]:
            raise Mistake(f"a number is needed here, but this is text ({listing(text, 3)}).")
        return self.look_up(numbers)

    def truth(self) -> Array:
        """Ones and zeros."""
        if self.kind == "logical":
            return self.numbers()
        if not any(math.isnan(as_number(level)) for level in self.levels or ()):
            numbers = self.numbers()
            if not ((numbers != 0) & (numbers != 1) & np.isfinite(numbers)).any():
                return numbers
        values = self.with_levels().used().levels or ()
        raise Mistake(
            f"a condition is needed here, but this holds {listing(values, 5)}. "
            "Compare it with a value, using ==."
        )

    def look_up(self, table: Sequence[float] | Array) -> Array:
        """Replace each position by its entry in the table."""
        known = np.isfinite(self.values)
        positions = np.where(known, self.values, len(table)).astype(np.intp)
        return np.where(known, np.append(table, np.nan)[positions], self.values)

    def with_levels(self) -> "Column":
        if self.levels is not None:
            return self
        if self.kind == "logical":
            return replace(self, levels=LOGICAL_LEVELS)
        known = np.isfinite(self.values)
        distinct = np.unique(self.values[known])
        positions = np.where(known, np.searchsorted(distinct, self.values), self.values)
        return Column(positions, self.kind, tuple(map(self._spell, distinct)))

    def relevel(self, levels: Sequence[str]) -> "Column":
        """The same values among other levels; one that these lack becomes missing."""
        source = self.with_levels()
        positions = {level: position for position, level in enumerate(levels)}
        table = [positions.get(level, math.nan) for level in source.levels or ()]
        return Column(source.look_up(table), self.kind, tuple(levels))

    def counts(self) -> Indices:
        """The rows at each level."""
        known = self.values if math.isfinite(self.values.sum()) else self.values[np.isfinite(self.values)]
        return np.bincount(known.astype(np.intp), minlength=len(self.levels or ()))

    def used(self) -> "Column":
        """Without the levels that no row has."""
        levels, counts = self.levels or (), self.counts()
        return self if counts.all() else self.relevel([levels[level] for level in np.flatnonzero(counts)])

    def shown(self, row: int) -> str:
        value = float(self.values[row])
        if self.kind == "logical" or self.levels is not None:
            return (self.levels or LOGICAL_LEVELS)[int(value)] if math.isfinite(value) else "missing"
        return "missing" if math.isnan(value) else self._spell(value)

    def _spell(self, value: float) -> str:
        if self.kind != "date" or not abs(value) < _LAST_DAY:
            return spell(value)
        return str(np.datetime64(round(value * 86400), "s")).replace("T", " ").removesuffix(" 00:00:00")


def constant(value: float | str | bool) -> Column:
    if isinstance(value, str):
        return Column(np.zeros(1), "text", (value,))
    return Column(np.array([float(value)]), "logical" if isinstance(value, bool) else "number")


def as_number(text: str) -> float:
    """NaN unless the text is a plain decimal number."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def as_day(text: str) -> float:
    """NaN unless the text is a date as ISO 8601 writes it, perhaps with a time."""
    try:
        return (
            (datetime.fromisoformat(text) - EPOCH) / timedelta(days=1) if _DATE.fullmatch(text) else math.nan
        )
    except ValueError:
        return math.nan


def spell(number: float) -> str:
    return f"{number:z.0f}" if number.is_integer() and abs(number) < 1e18 else repr(float(number))


def default_order(levels: Iterable[str]) -> list[str]:
    """Numeric for numbers, else alphabetical whatever the letter case or the locale."""
    distinct = sorted(set(levels), key=lambda level: (level.casefold(), level))
    return (
        distinct if any(math.isnan(as_number(level)) for level in distinct) else sorted(distinct, key=float)
    )


def find_level(wanted: str, levels: Sequence[str]) -> int | None:
    """A level by its spelling or, failing that, by its value: 0.5 finds "0.50", and TRUE finds "true"."""
    if wanted in levels:
        return levels.index(wanted)
    if wanted.lower() in LOGICAL_LEVELS and wanted.lower() in levels:
        return levels.index(wanted.lower())
    equal = [position for position, level in enumerate(levels) if as_number(level) == as_number(wanted)]
    return equal[0] if len(equal) == 1 else None
