"""Merging rows that share a covariate pattern. No likelihood can tell the difference."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Indices
from reportgen.data.sample import BLOCK_ROWS, Cells
from reportgen.language.values import Column


def collapse(cells: Cells, by: Sequence[Column]) -> Cells:
    """One cell for each distinct combination of these columns, in order of first appearance."""
    pattern, count = patterns(by, len(cells))
    if count == len(cells):
        return cells
    first = np.empty(count, np.intp)
    first[pattern[::-1]] = np.arange(len(cells))[::-1]
    order = np.argsort(first)
    totals = np.stack([np.bincount(pattern, weights)[order] for weights in cells.response], dtype=float)
    merged = cells[first[order]]
    return Cells(merged.columns, totals, merged.rows)


def repeats_often(cells: Cells, by: Sequence[Column]) -> bool:
    """Whether a glance at evenly spaced rows promises that collapsing will repay its cost."""
    if len(cells) <= BLOCK_ROWS:
        return False
    glance = slice(None, None, len(cells) // BLOCK_ROWS)
    size = len(cells.rows[glance])
    return patterns([column[glance] for column in by], size)[1] < size / 2


def patterns(columns: Sequence[Column], size: int) -> tuple[Indices, int]:
    """Each row's rank among the distinct combinations of values, and their number."""
    pattern, span = np.zeros(size, np.intp), 1
    for column in columns:
        codes, count = _codes(column)
        pattern, span = pattern * count + codes, span * count
        if span >= size:
            pattern, span = _renumber(pattern, span)
            if span == size:
                return pattern, span
    return _renumber(pattern, span)


def _codes(column: Column) -> tuple[Indices, int]:
    values = column.values
    # Levels and small whole numbers are codes already, which spares a sort.
    if (
        values.min() >= 0
        and values.max() < len(values)
        and np.array_equal(codes := values.astype(np.intp), values)
    ):
        return codes, int(codes.max()) + 1
    distinct, codes = np.unique(values, return_inverse=True)
    return codes, len(distinct)


def _renumber(pattern: Indices, span: int) -> tuple[Indices, int]:
    if span > 4 * len(pattern):
        distinct, renumbered = np.unique(pattern, return_inverse=True)
        return renumbered, len(distinct)
    ranks = np.cumsum(np.bincount(pattern) > 0)
    return ranks[pattern] - 1, int(ranks[-1])
