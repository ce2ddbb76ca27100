"""Rows in matched sets. A response then has four rows: events, trials, the set's number, and copies."""

import math

import numpy as np

from reportgen.arrays import BLOCK_ROWS, Array, Indices, Mask
from reportgen.engine.blocks import Block, Rows, difference, join_blocks

SET, COPIES = 2, 3


def arrange(rows: Rows) -> Rows:
    """The sets that hold both outcomes, each less its own first row, so that what it matches on is zero.

    A block is a rectangle: the first row of each of its sets, then the second, and so on. Sets of
    similar size share one, and the shorter are filled out with rows of no trials.
    """
    whole = join_blocks(rows)
    trials, sets = whole.response[1], whole.response[SET].astype(np.intp)
    is_mixed = is_informative(sets, whole.response)
    kept = np.flatnonzero(is_mixed[sets] & (trials > 0))
    order = kept[np.argsort(sets[kept], kind="stable")]
    sizes = np.bincount(sets[kept], minlength=len(is_mixed))[is_mixed]
    starts, kinds = np.cumsum(sizes) - sizes, np.ceil(np.log2(np.maximum(sizes, 1)))

    def rectangle(chosen: Indices) -> Block:
        position = np.arange(sizes[chosen].max())[:, None]
        present = position < sizes[chosen]
        block = whole.taking(order[starts[chosen] + position * present].ravel())
        block.response[:SET] *= present.ravel()
        columns = block.columns.reshape(len(block.columns), *present.shape)
        columns -= columns[:, :1].copy()
        return block

    blocks: list[Block] = []
    for kind in np.unique(kinds):
        alike = np.flatnonzero(kinds == kind)
        parts = min(math.ceil(sizes[alike].sum() / BLOCK_ROWS), len(alike))
        blocks += map(rectangle, np.array_split(alike, parts))
    return blocks or [whole.where(slice(0))]


def is_informative(sets: Indices, response: Array) -> Mask:
    """By set: whether it holds both outcomes."""
    events, trials = (np.bincount(sets, counts) for counts in response[:SET])
    return (events > 0) & (events < trials)


def shape_of(block: Block) -> tuple[int, int]:
    """Of an arranged block: the rows in each set, and the sets."""
    numbers = block.response[SET]
    size = int(np.count_nonzero(numbers == numbers[:1].sum())) or 1
    return size, len(numbers) // size


def set_numbers(block: Block) -> Indices:
    return block.response[SET, : shape_of(block)[1]].astype(np.intp)


def anchor(block: Block, direction: Array) -> Block:
    """A direction separates if in no set is a non-event above an event.

    So each event is measured from its set's highest non-event, and each non-event from its lowest event.
    A row with both outcomes must lie on the divide, and then serves for its whole set.
    """
    events, trials, numbers = block.response[: SET + 1]
    heights, sets = direction @ block.columns, np.unique(numbers, return_inverse=True)[1]
    has_event, has_other = events > 0, events < trials

    def first_by(key: Array) -> Indices:
        key = np.where(has_event & has_other, -np.inf, key)
        order = np.lexsort([key, sets])
        first = order[np.flatnonzero(np.diff(sets[order], prepend=-1))][sets]
        return np.where((key[first] < np.inf) & (trials > 0), first, np.arange(len(sets)))

    highest_other = first_by(np.where(has_other, -heights, np.inf))
    lowest_event = first_by(np.where(has_event, heights, np.inf))
    anchors = block.columns[:, np.where(has_event, highest_other, lowest_event)]
    return block.with_columns(difference(block.columns, anchors))
