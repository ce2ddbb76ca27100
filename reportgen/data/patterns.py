"""Merging rows that share a covariate pattern. No likelihood can tell the difference."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import BLOCK_ROWS, Indices
from reportgen.data.sample import Cells
from reportgen.distinct import number_distinct
from reportgen.language.values import Column

MOST_CELLS = 500_000  # More could not be merged in a stream, whose results must be the same.


def collapse(cells: Cells, by: Sequence[Column]) -> Cells:
    """One cell for each distinct combination of these columns, in order of first appearance."""
    return _merge(cells, *patterns(by, len(cells)))


def merge_if_few(cells: Cells, by: Sequence[str]) -> Cells | None:
    pattern, count = number_distinct([cells.columns[name].values for name in by], len(cells), MOST_CELLS)
    return _merge(cells, pattern, count) if count <= MOST_CELLS else None


def _merge(cells: Cells, pattern: Indices, count: int) -> Cells:
    if count == len(cells):
        return cells
    first = np.empty(count, np.intp)
    first[pattern[::-1]] = np.arange(len(cells))[::-1]
    order = np.argsort(first)
    totals = np.stack([np.bincount(pattern, weights)[order] for weights in cells.response], dtype=float)
    merged = cells[first[order]]
    return Cells(merged.columns, totals, merged.rows)


def repeats_often(cells: Cells, by: Sequence[str]) -> bool:
    """Whether a glance at evenly spaced rows promises that collapsing will repay its cost."""
    if len(cells) <= BLOCK_ROWS:
        return False
    glance = slice(None, None, len(cells) // BLOCK_ROWS)
    size = len(cells.rows[glance])
    return patterns([cells.columns[name][glance] for name in by], size)[1] < size / 2


def patterns(columns: Sequence[Column], size: int) -> tuple[Indices, int]:
    return number_distinct([column.values for column in columns], size)
