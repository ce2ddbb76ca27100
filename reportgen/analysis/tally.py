"""One table from a value to its totals and subjects. Blocks' tables merge, and answer many questions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import BLOCK_ROWS, Array, Indices
from reportgen.data.sample import Sample
from reportgen.engine.blocks import Block, Rows
from reportgen.lazy import cached
from reportgen.parallel import Item
from reportgen.passes import fold

MOST_EXACT = 2**20  # Cells.
FEW_VALUES = 2000  # No factor has more levels.
ROUNDING = 2**-12

Listed = tuple[Array, Array]  # Values, and the response at each.


@dataclass(frozen=True)
class Tally:
    """Values ascend and are distinct. Everything computed from a tally counts subjects, not rows."""

    values: Array
    totals: Array  # By outcome.
    trials: Array
    is_rounded: bool = False

    @property
    def events(self) -> Array:
        return np.asarray(self.totals[0])

    @cached
    def cumulative(self) -> Array:
        return np.cumsum(self.trials)

    def observed_quantile(self, share: float) -> float:
        """The smallest value with at least this share of the subjects at or below it."""
        return float(self.values[np.searchsorted(self.cumulative, share * self.cumulative[-1])])

    def quantile(self, share: float) -> float:
        """Interpolated, as R's default (type 7) would on one row for each subject."""
        position = share * (self.cumulative[-1] - 1)
        low, high = self.values[
            np.searchsorted(self.cumulative, [np.floor(position), np.ceil(position)], side="right")
        ]
        return float(low + (high - low) * (position % 1))

    def rounded(self, value: float) -> float:
        """To three digits of the spread, so that a value stated in prose is the one computed with."""
        spread = self.quantile(0.75) - self.quantile(0.25)
        short = round(value, 2 - math.floor(math.log10(spread))) if spread else value
        return short if self.values[0] <= short <= self.values[-1] else value

    def standard_deviation(self) -> float:
        deviations = self.values - np.average(self.values, weights=self.trials)
        return float(np.sqrt(self.trials @ deviations**2 / max(self.trials.sum() - 1, 1)))

    def group_starts(self, groups: int) -> Indices:
        """Groups of about equal size that never split a value, by SAS's rule for Hosmer-Lemeshow.

        A value joins the current group while that is short of the target and half of the value's own
        subjects would fit. The last group takes what remains, and is merged if under half the target.
        """
        before = self.cumulative - self.trials
        total = self.trials.sum()
        target = max(np.floor(total / groups + 0.5), 1)
        midpoints = before + np.floor(self.trials / 2)
        starts = [0]
        while len(starts) < groups:
            full = before[starts[-1]] + target
            stop = min(
                int(np.searchsorted(before, full)), int(np.searchsorted(midpoints, full, side="right"))
            )
            if (start := max(stop, starts[-1] + 1)) == len(self.values):
                break
            starts.append(start)
        if len(starts) > 1 and total - before[starts[-1]] < target / 2:
            starts.pop()
        return np.array(starts)


def sum_by(groups: Array, values: Array) -> tuple[Array, Array]:
    """The distinct groups, and each one's total of every row of `values`."""
    distinct, index = np.unique(groups, return_inverse=True)
    totals = np.array([np.bincount(index, row) for row in values], float)
    return distinct, totals.reshape(len(values), len(distinct))


def merge_sums(found: Sequence[Listed]) -> Listed:
    return sum_by(*map(np.hstack, zip(*found, strict=True)))


def tallies(of_block: Callable[[Item], Sequence[Listed]], blocks: Sequence[Item]) -> list[Tally]:
    """Of large data, values with many digits are rounded, so that the table does not grow with them."""
    if len(blocks) * BLOCK_ROWS <= MOST_EXACT:
        return _exactly(of_block, blocks)
    seen = fold(
        lambda block: [(len(values), _thinned([values])) for values, _ in of_block(block)],
        blocks,
        lambda found: [
            (sum(size for size, _ in own), _thinned([values for _, values in own]))
            for own in zip(*found, strict=True)
        ],
    )
    spans = [
        (values[0], values[-1]) if size > MOST_EXACT and len(values) > FEW_VALUES else None
        for size, values in seen
    ]

    def rounded(block: Item) -> list[Listed]:
        lists = zip(of_block(block), spans, strict=True)
        return [(_rounded(values, *span) if span else values, counts) for (values, counts), span in lists]

    found = zip(_exactly(rounded, blocks), spans, strict=True)
    return [replace(one, is_rounded=bool(span)) for one, span in found]


def tally(of_block: Callable[[Item], Listed], blocks: Sequence[Item]) -> Tally:
    return tallies(lambda block: [of_block(block)], blocks)[0]


def tally_linear(rows: Rows, linear: Callable[[Block], Array]) -> Tally:
    """By linear predictor, rounded so that equal fits stay tied whatever the order of summation."""
    return tally(lambda block: (linear(block).round(9), block.response), rows)


def tally_variable(sample: Sample, name: str) -> Tally:
    return tally(lambda cells: (cells.columns[name].values, cells.response), sample.blocks)


def _exactly(of_block: Callable[[Item], Sequence[Listed]], blocks: Sequence[Item]) -> list[Tally]:
    def merge(found: list[Sequence[Listed]]) -> Sequence[Listed]:
        return list(map(merge_sums, zip(*found, strict=True)))

    return [Tally(values, sums[:-1], sums[-1]) for values, sums in fold(of_block, blocks, merge)]


def _thinned(found: Sequence[Array]) -> Array:
    """The distinct finite values or, of many, enough to show that they are many, with the two ends."""
    values = np.hstack(found)
    distinct = np.unique(values[np.isfinite(values)])
    return np.append(distinct[:-1][:FEW_VALUES], distinct[-1:])


def _rounded(values: Array, least: float, greatest: float) -> Array:
    """Each moves by at most ROUNDING of its distance from zero or, if zero is out of range, the nearer end.

    The ends and infinities stay as they are.
    """
    origin = min(max(0.0, least), greatest)
    fraction, exponent = np.frexp(values - origin)
    near = origin + np.ldexp(np.rint(fraction / ROUNDING) * ROUNDING, exponent)
    return np.where((least < values) & (values < greatest), near.clip(least, greatest), values)
