"""Counting the outcomes that share some sufficient statistics (Hirji, Mehta and Patel 1987).

Cells are taken in turn. Partial outcomes with the same sums merge, and those that can no longer reach the
observed sums are dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from reportgen.arrays import Array, Indices, Mask
from reportgen.distinct import number_distinct
from reportgen.engine.exact import Distribution
from reportgen.engine.lattice import on_lattice

# Work is the partial sums formed, and a fixed charge for each step. It is counted, not timed, so that the
# limit falls in the same place on every machine.
MOST_WORK = 30_000_000
STEP_WORK = 3_000
ROUNDING = 1e-15


class TooLargeError(Exception):
    """The enumeration would pass its limit of work."""


@dataclass(frozen=True)
class Outcomes:
    """Distinct sums, a statistic to a row, in order of each in turn; and the log of the ways to get each."""

    sums: Array
    log_ways: Array

    def where(self, keep: Mask) -> "Outcomes":
        return Outcomes(self.sums.compress(keep, axis=1), self.log_ways[keep])

    def at(self, first: float) -> "Outcomes":
        span = slice(*np.searchsorted(self.sums[0], [first - 0.5, first + 0.5]))
        return Outcomes(self.sums[:, span], self.log_ways[span])


def exact_distribution(strata: Indices, columns: Array, response: Array) -> Distribution:
    """Of the last column's sum over the events, given those of the others and each stratum's events.

    Every stratum must hold both outcomes.
    """
    cell, first, _ = _distinct(np.vstack([strata, columns]))
    strata, columns = strata[first], columns[:, first]
    events, trials = (np.bincount(cell, counts).astype(float) for counts in response)
    work = Enumeration()
    work.foresee(len(first) * STEP_WORK)

    starts = np.flatnonzero(np.diff(strata, prepend=-1))
    least = np.repeat(np.minimum.reduceat(columns, starts, axis=1), np.diff(starts, append=len(strata)), 1)
    noises = 4 * ROUNDING * np.abs(columns).max(axis=1)
    *given, term = (on_lattice(*pair, events.sum()) for pair in zip(columns - least, noises, strict=True))
    given.sort(key=lambda lattice: -lattice.multiples.max())  # The first is searched by, so should vary most.
    multiples = np.array([lattice.multiples for lattice in (*given, term)])
    observed, slack = multiples @ events, np.array([lattice.slack for lattice in given])
    low, high = observed[:-1] - slack, observed[:-1] + slack

    parts = [
        _Stratum(multiples[:, members], trials[members], events[members].sum())
        for members in np.split(np.arange(len(strata)), starts[1:])
        if multiples[:, members].any()
    ]
    if not parts:
        return Distribution(np.zeros(1), np.zeros(1))
    reaches = np.array([part.reach(0, np.array([part.events]))[..., 0] for part in parts])
    outside = reaches.sum(axis=0) - reaches
    tables = [
        work.within(part, low - rest[1], high - rest[0]) for part, rest in zip(parts, outside, strict=True)
    ]
    found = work.across(tables, low, high)

    offsets = found.sums[-1] - observed[-1]
    order = np.argsort(offsets, kind="stable")
    offsets = np.where(np.abs(offsets[order]) <= term.slack, 0, offsets[order])
    apart = np.flatnonzero(np.diff(offsets, prepend=-np.inf) > term.slack)
    values = np.where(np.minimum.reduceat(np.abs(offsets), apart) == 0, 0, offsets[apart])
    return Distribution(values * term.step, np.logaddexp.reduceat(found.log_ways[order], apart))


def log_binomial(trials: float, events: Array) -> Array:
    """Less the log of trials factorial, which is the same for every outcome."""
    return np.asarray(-gammaln(events + 1) - gammaln(trials - events + 1))


@dataclass(frozen=True)
class _Stratum:
    multiples: Array
    trials: Array
    events: float

    def reach(self, start: int, events: Array) -> Array:
        """The least and the most that so many events add to each given sum, in the cells from `start` on."""
        found = np.empty((2, len(self.multiples) - 1, len(events)))
        for row, values in enumerate(self.multiples[:-1, start:]):
            order = np.argsort(values, kind="stable")
            trials = self.trials[start:][order]
            taken, sums = (np.append(0, np.cumsum(each)) for each in (trials, trials * values[order]))
            found[0, row] = np.interp(events, taken, sums)
            found[1, row] = sums[-1] - np.interp(taken[-1] - events, taken, sums)
        return found.round()


class Enumeration:
    """Raises TooLargeError before any step that would pass the limit."""

    def __init__(self, limit: float = MOST_WORK) -> None:
        self.left = limit

    def foresee(self, work: float) -> None:
        if work > self.left:
            raise TooLargeError

    def spend(self, work: float) -> None:
        self.foresee(work)
        self.left -= work

    def within(self, stratum: _Stratum, low: Array, high: Array) -> Outcomes:
        """A stratum's outcomes with its own number of events, and the given sums between these."""
        found, total, later = _nothing(1 + len(stratum.multiples)), stratum.events, stratum.trials.sum()
        for cell, trials in enumerate(stratum.trials):
            later -= trials
            fewest, most = max(total - later - found.sums[0, -1], 0), min(total - found.sums[0, 0], trials)
            self.foresee((most - fewest) * len(found.sums))
            events = np.arange(fewest, most + 1)
            own = Outcomes(np.outer([1, *stratum.multiples[:, cell]], events), log_binomial(trials, events))
            found = self._pairs(found, own, total - later, total)
            if len(low):
                least, greatest = stratum.reach(cell + 1, total - found.sums[0]) + found.sums[1:-1]
                found = found.where(_overlaps(least, greatest, low, high))
            found = _merged(found)
        return Outcomes(found.sums[1:], found.log_ways)

    def across(self, tables: Sequence[Outcomes], low: Array, high: Array) -> Outcomes:
        """The sums of independent tables, of which all but the last must end between these."""
        found = _nothing(len(low) + 1)
        reaches = np.array([(table.sums[:-1].min(axis=1), table.sums[:-1].max(axis=1)) for table in tables])
        for table, (least, most) in zip(
            tables, reaches.sum(axis=0) - np.cumsum(reaches, axis=0), strict=True
        ):
            wanted = low - most, high - least
            found = self._pairs(found, table, *((wanted[0][0], wanted[1][0]) if len(low) else (0, np.inf)))
            if len(low) > 1:
                found = found.where(_overlaps(found.sums[:-1], found.sums[:-1], *wanted))
            found = _merged(found)
        return found

    def _pairs(self, first: Outcomes, second: Outcomes, low: float, high: float) -> Outcomes:
        """Each sum of one from each table whose first statistic lies between these."""
        starts = np.searchsorted(second.sums[0], low - first.sums[0])
        counts = np.searchsorted(second.sums[0], high - first.sums[0], side="right") - starts
        self.spend(float(counts.sum()) * len(first.sums) + STEP_WORK)
        partner = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        return Outcomes(
            np.repeat(first.sums, counts, axis=1) + second.sums.take(partner, axis=1),
            np.repeat(first.log_ways, counts) + second.log_ways[partner],
        )


def _nothing(statistics: int) -> Outcomes:
    return Outcomes(np.zeros((statistics, 1)), np.zeros(1))


def _overlaps(least: Array, most: Array, low: Array, high: Array) -> Mask:
    return np.asarray(((least <= high[:, None]) & (most >= low[:, None])).all(axis=0))


def _distinct(rows: Array) -> tuple[Indices, Indices, int]:
    """Each column's rank among the distinct ones, one column of each rank, and their number."""
    rank, count = number_distinct(list(rows), rows.shape[1])
    example = np.empty(count, np.intp)
    example[rank] = np.arange(len(rank))
    return rank, example, count


def _merged(outcomes: Outcomes) -> Outcomes:
    rank, example, count = _distinct(outcomes.sums)
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, rank, outcomes.log_ways)
    ways = np.bincount(rank, np.exp(outcomes.log_ways - largest[rank]))
    return Outcomes(outcomes.sums[:, example], largest + np.log(ways))
