"""Whether an estimate, an interval or a p-value has crossed the line at which it is read differently."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.analysis.results import Json
from reportgen.report import numbers
from reportgen.report.document import Rich
from reportgen.reproduce.changes import ABSOLUTE, RELATIVE, agree
from reportgen.reproduce.lines import line
from reportgen.reproduce.stored import at, fields_at, number


@dataclass(frozen=True)
class Pair:
    """One place in both sets of results, each with the level that its own tests use."""

    old: Json
    new: Json
    alphas: tuple[float, float]

    def __getitem__(self, key: str) -> "Pair":
        return Pair(at(self.old, key), at(self.new, key), self.alphas)

    def items(self) -> list[tuple[str, "Pair"]]:
        """The fields that both have."""
        return [(key, self[key]) for key in fields_at(self.new) if key in fields_at(self.old)]

    @property
    def gone(self) -> list[str]:
        return [key for key in fields_at(self.old) if key not in fields_at(self.new)]

    @property
    def added(self) -> list[str]:
        return [key for key in fields_at(self.new) if key not in fields_at(self.old)]

    @property
    def numbers(self) -> tuple[float, float]:
        return number(self.old), number(self.new)

    @property
    def is_another(self) -> bool:
        return None not in (self.old, self.new) and not agree(self.old, self.new)


@dataclass(frozen=True)
class _Estimate:
    value: float
    lower: float
    upper: float
    null: float  # Its value under no effect.

    @property
    def side(self) -> int:
        """Zero if only rounding keeps it from the null. The interval gives the scale, whatever the units."""
        reach = [abs(limit - self.value) for limit in (self.lower, self.upper)]
        noise = min((RELATIVE * one for one in reach if math.isfinite(one)), default=ABSOLUTE)
        return (self.value - self.null > noise) - (self.null - self.value > noise)

    @property
    def excludes_null(self) -> bool | None:
        if math.isnan(self.lower) or math.isnan(self.upper):
            return None
        return self.lower > self.null or self.upper < self.null

    def __str__(self) -> str:
        values = self.value, self.lower, self.upper
        if self.null == 1 and not any(value < 0 for value in values):
            shown = numbers.ratios(*(math.log(value) if value else -math.inf for value in values))
        else:
            shown = list(map(numbers.significant, values))
        value = "undefined" if math.isnan(self.value) else shown[0]
        return value if self.excludes_null is None else f"{value} ({shown[1]} to {shown[2]})"


def interval_crossing(
    subject: Rich, interval: Pair, nulls: tuple[float, float] = (0, 0), estimate: str = "estimate"
) -> Iterator[Rich]:
    old, new = (
        _Estimate(number(at(side, estimate)), number(at(side, "lower")), number(at(side, "upper")), null)
        for side, null in zip((interval.old, interval.new), nulls, strict=True)
    )
    events = []
    if math.isnan(old.value) != math.isnan(new.value):
        events.append(f"can {now(math.isnan(old.value))} be estimated")
    if old.side * new.side < 0:
        events.append("has changed direction")
    if {old.excludes_null, new.excludes_null} == {True, False}:
        events.append(
            f"has an interval that now {'excludes' if new.excludes_null else 'includes'} {new.null:g}"
        )
    if events:
        yield subject + line(f" {', and '.join(events)}: it was {old}, and is {new}.")


def level_crossing(subject: Rich, test: Pair) -> Iterator[Rich]:
    sides = list(zip(test["p"].numbers, test.alphas, strict=True))
    was, is_now = (p < alpha for p, alpha in sides)
    if was != is_now and "p" in dict(test.items()):
        old, new = ("undefined" if math.isnan(p) else numbers.p_value(p, alpha) for p, alpha in sides)
        yield subject + line(
            f" is {now(is_now)} significant at {test.alphas[1]:g}: p was {old}, and is {new}."
        )


def now(holds: object) -> str:
    return "now" if holds else "no longer"
