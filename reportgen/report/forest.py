"""The geometry of a forest plot that stands inside a table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reportgen.analysis.inference import Interval
from reportgen.report import numbers
from reportgen.report.document import Axis, Bar
from reportgen.report.measures import Measure

WIDEST = math.log(1000)
MARGIN = 0.07
WIDTH_IN_CHARACTERS = 30


@dataclass(frozen=True)
class Scale:
    """Of changes in the linear predictor, labelled as the measure prints them."""

    low: float
    high: float
    measure: Measure

    def share(self, logarithm: float) -> float:
        return round(min(max((logarithm - self.low) / (self.high - self.low), 0.0), 1.0), 4)

    def bar(self, interval: Interval) -> Bar | None:
        if math.isnan(interval.estimate) or math.isnan(interval.lower):
            return None
        point = self.share(interval.estimate) if self.low < interval.estimate < self.high else None
        ends = self.share(interval.lower), self.share(interval.upper)
        return Bar(*ends, point, interval.lower < self.low, interval.upper > self.high)

    def ticks(self) -> list[tuple[float, str]]:
        """The finest set of round values whose labels do not touch."""
        for candidates in self._round_values():
            ticks = [(change, label) for change, label in candidates if self.low <= change <= self.high]
            scale = WIDTH_IN_CHARACTERS / (self.high - self.low)
            if all(
                (b - a) * scale > (len(left) + len(right)) / 2 + 1.5
                for (a, left), (b, right) in pairwise(ticks)
            ):
                return ticks
        return [(0.0, "1" if self.measure.is_ratio else "0")]

    def axis(self) -> Axis:
        return Axis(tuple((self.share(logarithm), label) for logarithm, label in self.ticks()), self.share(0))

    def _round_values(self) -> Iterator[list[tuple[float, str]]]:
        if self.measure.is_ratio:
            for ratios in _round_ratios(math.exp(self.low), math.exp(self.high)):
                yield [(math.log(ratio), f"{ratio:.10g}") for ratio in ratios]
        else:
            factor = self.measure.factor
            for step, values in _round_steps(factor * self.low, factor * self.high):
                yield [(value / factor, numbers.tick(value, step)) for value in values]


def scale_for(intervals: Sequence[Interval], measure: Measure) -> Scale:
    """Takes in no change and every finite value (ratios up to 1,000), with room for any arrows."""
    values = [value for interval in intervals for value in vars(interval).values() if not math.isnan(value)]
    widest = WIDEST if measure.is_ratio else math.inf
    finite = [0.0, *(min(max(value, -widest), widest) for value in values if math.isfinite(value))]
    width = max(finite) - min(finite) or 1.0
    below, above = (width * (0.35 if end in values else MARGIN) for end in (-math.inf, math.inf))
    return Scale(min(finite) - below, max(finite) + above, measure)


def _round_ratios(low: float, high: float) -> Iterator[list[float]]:
    if high / low < 5:
        yield from ([1 + value for value in values] for _, values in _round_steps(low - 1, high - 1))
    yield [multiple * 10.0**power for power in range(-6, 7) for multiple in (1, 2, 5)]
    yield [multiple * 10.0**power for power in range(-6, 7) for multiple in (1, 3)]
    for stride in (1, 2, 3):
        yield [10.0**power for power in range(-6, 7, stride)]


def _round_steps(low: float, high: float) -> Iterator[tuple[float, list[float]]]:
    magnitude = 10.0 ** math.floor(math.log10((high - low or 1e-9) / 10))
    for step in (magnitude * multiple for multiple in (1, 2, 5, 10, 20, 50)):
        yield step, [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
