"""The geometry of a forest plot that stands inside a table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reportgen.analysis.inference import Interval
from reportgen.report.document import Axis, Bar

WIDEST = math.log(1000)
MARGIN = 0.07
WIDTH_IN_CHARACTERS = 30


@dataclass(frozen=True)
class LogScale:
    low: float
    high: float

    def share(self, logarithm: float) -> float:
        return round(min(max((logarithm - self.low) / (self.high - self.low), 0.0), 1.0), 4)

    def bar(self, interval: Interval) -> Bar | None:
        if math.isnan(interval.estimate) or math.isnan(interval.lower):
            return None
        point = self.share(interval.estimate) if self.low < interval.estimate < self.high else None
        ends = self.share(interval.lower), self.share(interval.upper)
        return Bar(*ends, point, interval.lower < self.low, interval.upper > self.high)

    def ticks(self) -> list[tuple[float, str]]:
        """The finest set of round ratios whose labels do not touch."""
        for ratios in _round_ratios(math.exp(self.low), math.exp(self.high)):
            ticks = [
                (math.log(ratio), f"{ratio:.10g}")
                for ratio in ratios
                if self.low <= math.log(ratio) <= self.high
            ]
            scale = WIDTH_IN_CHARACTERS / (self.high - self.low)
            if all(
                (b - a) * scale > (len(left) + len(right)) / 2 + 1.5
                for (a, left), (b, right) in pairwise(ticks)
            ):
                return ticks
        return [(0.0, "1")]

    def axis(self) -> Axis:
        return Axis(tuple((self.share(logarithm), label) for logarithm, label in self.ticks()), self.share(0))


def scale_for(intervals: Sequence[Interval]) -> LogScale:
    """Takes in 1 and every finite value up to a ratio of 1,000, with room for an arrow at an infinite one."""
    values = [value for interval in intervals for value in vars(interval).values() if not math.isnan(value)]
    finite = [0.0, *(min(max(value, -WIDEST), WIDEST) for value in values if math.isfinite(value))]
    width = max(finite) - min(finite) or 1.0
    below, above = (width * (0.35 if end in values else MARGIN) for end in (-math.inf, math.inf))
    return LogScale(min(finite) - below, max(finite) + above)


def _round_ratios(low: float, high: float) -> Iterator[list[float]]:
    if high / low < 5:
        magnitude = 10.0 ** math.floor(math.log10(max(high - low, 1e-9) / 10))
        for step in (magnitude * multiple for multiple in (1, 2, 5, 10, 20, 50)):
            counts = range(math.ceil((low - 1) / step), math.floor((high - 1) / step) + 1)
            yield [1 + count * step for count in counts]
    yield [multiple * 10.0**power for power in range(-6, 7) for multiple in (1, 2, 5)]
    yield [multiple * 10.0**power for power in range(-6, 7) for multiple in (1, 3)]
    for stride in (1, 2, 3):
        yield [10.0**power for power in range(-6, 7, stride)]
