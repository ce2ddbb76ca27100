"""Numbering the distinct combinations of some columns' values."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Array, Indices


def number_distinct(columns: Sequence[Array], size: int, most: float = math.inf) -> tuple[Indices, int]:
    """Each row's rank among the distinct combinations of values, and their number. It stops beyond `most`."""
    pattern, span = np.zeros(size, np.intp), 1
    for column in columns:
        codes, count = _codes(column)
        pattern, span = pattern * count + codes if span > 1 else codes, span * count
        if span >= size:
            pattern, span = _renumber(pattern, span)
            if span == size or span > most:
                return pattern, span
    return _renumber(pattern, span)


def _codes(values: Array) -> tuple[Indices, int]:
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
    ranks = np.cumsum(np.bincount(pattern) > 0) - 1
    return ranks[pattern], int(ranks[-1]) + 1
