"""One table from a value to its totals and subjects. Blocks' tables merge, and answer many questions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.data.sample import Sample
from reportgen.engine.blocks import Block, Rows
from reportgen.parallel import parallel_map


@dataclass(frozen=True)
class Tally:
    """Values ascend and are distinct. Everything computed from a tally counts subjects, not rows."""

    values: Array
    totals: Array  # By outcome.
    trials: Array

    @property
    def events(self) -> Array:
        return np.asarray(self.totals[0])

    @cached_property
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


def tally(values: Array, response: Array) -> Tally:
    distinct, sums = sum_by(values, response)
    return Tally(distinct, sums[:-1], sums[-1])


def merge(tallies: Sequence[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    response = np.hstack([np.vstack([part.totals, part.trials]) for part in tallies])
    return tally(np.concatenate([part.values for part in tallies]), response)


def tally_linear(rows: Rows, linear: Callable[[Block], Array]) -> Tally:
    """By linear predictor, rounded so that equal fits stay tied whatever the order of summation."""
    return merge(parallel_map(lambda block: tally(linear(block).round(9), block.response), rows))


def tally_variable(sample: Sample, name: str) -> Tally:
    return merge(parallel_map(lambda cells: tally(cells.columns[name].values, cells.response), sample.blocks))
