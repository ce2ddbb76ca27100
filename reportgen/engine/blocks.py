"""Rows of a design, in blocks, and views of them that copy nothing for long."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, overload

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.parallel import parallel_map

# A prime, so that a file which cycles through arms or months is still thinned evenly.
PILOT_STRIDE = 17
PILOT_FROM_BLOCKS = 4
BLOCKS_PER_PILOT_BLOCK = 4
CANCELLED = 1e-13


@dataclass(frozen=True)
class Block:
    """Arrays are stored column by column: their last axis runs over rows."""

    columns: Array
    response: Array
    offset: Array | float = 0.0

    def linear(self, coefficients: Array) -> Array:
        linear: Array = np.dot(coefficients, self.columns)
        return linear if isinstance(self.offset, float) else linear + self.offset

    def with_columns(self, columns: Array) -> "Block":
        return Block(columns, self.response, self.offset)

    def with_response(self, response: Array) -> "Block":
        return Block(self.columns, response, self.offset)

    def where(self, keep: Mask | slice) -> "Block":
        """A copy, so that a few rows do not keep the whole block alive."""

        def part(array: Array) -> Array:
            # Indexing by a mask would store the result row by row.
            return array[..., keep].copy() if isinstance(keep, slice) else array.compress(keep, axis=-1)

        return self._each(part)

    def taking(self, rows: Indices) -> "Block":
        return self._each(lambda array: array.take(rows, axis=-1))

    def _each(self, part: Callable[[Array], Array]) -> "Block":
        offset = self.offset if isinstance(self.offset, float) else part(self.offset)
        return Block(part(self.columns), part(self.response), offset)


Rows = Sequence[Block]
Source = TypeVar("Source")


@dataclass(frozen=True)
class _View(Sequence[Block], Generic[Source]):
    source: Sequence[Source]
    change: Callable[[Source], Block]

    def __len__(self) -> int:
        return len(self.source)

    @overload
    def __getitem__(self, index: int) -> Block: ...
    @overload
    def __getitem__(self, index: slice) -> Rows: ...
    def __getitem__(self, index: int | slice) -> Block | Rows:
        if isinstance(index, slice):
            return _View(self.source[index], self.change)
        return self.change(self.source[index])


def view(rows: Sequence[Source], change: Callable[[Source], Block]) -> Rows:
    """Make each block as it is read, so that large data are never held twice."""
    return [change(rows[0])] if len(rows) == 1 else _View(rows, change)


def select(rows: Rows, columns: Indices) -> Rows:
    leading = np.array_equal(columns, np.arange(len(columns)))
    chosen = slice(len(columns)) if leading else columns  # A slice needs no copy at all.
    return view(rows, lambda block: block.with_columns(block.columns[chosen]))


def subset(rows: Rows, keep: Sequence[Mask]) -> Rows:
    return view(range(len(rows)), lambda index: rows[index].where(keep[index]))


def transform(rows: Rows, basis: Array) -> Rows:
    """The design X @ basis."""
    return view(rows, lambda block: block.with_columns(basis.T @ block.columns))


def combine(columns: Array, directions: Array) -> Array:
    """X @ directions, exactly zero wherever its terms cancel: rounding's leftovers would pass for data."""
    largest = np.abs(directions).argmax(axis=0)
    combined: Array = columns[largest]
    # Most directions just pick one column, and need no product.
    mixed = (np.count_nonzero(directions, axis=0) != 1) | (directions.sum(axis=0) != 1)
    if mixed.any():
        used = directions[:, mixed].any(axis=1)
        weights, terms = directions[np.ix_(used, mixed)].T, columns[used]
        sums = weights @ terms
        combined[mixed] = np.where(np.abs(sums) < CANCELLED * (np.abs(weights) @ np.abs(terms)), 0, sums)
    return combined


@dataclass(frozen=True)
class Survey:
    """What one first pass learns: each column's largest magnitude and, of large data, a thinned copy."""

    reach: Array
    pilot: Rows | None


def survey(rows: Rows, may_thin: bool = True) -> Survey:
    large = may_thin and len(rows) >= PILOT_FROM_BLOCKS

    def look(block: Block) -> tuple[Array, Block]:
        reach = np.maximum(block.columns.max(axis=1, initial=0), -block.columns.min(axis=1, initial=0))
        return reach, block.where(slice(0, None if large else 0, PILOT_STRIDE))

    reaches, thinned = zip(*parallel_map(look, rows), strict=True)
    starts = range(0, len(thinned), BLOCKS_PER_PILOT_BLOCK)
    pilot = (
        [join_blocks(thinned[start : start + BLOCKS_PER_PILOT_BLOCK]) for start in starts] if large else None
    )
    return Survey(np.max(reaches, axis=0), pilot)


def join_blocks(rows: Rows) -> Block:
    blocks = list(rows)  # A view makes each block anew whenever it is read.
    return Block(
        np.hstack([block.columns for block in blocks]),
        np.hstack([block.response for block in blocks]),
        0.0 if isinstance(blocks[0].offset, float) else np.hstack([block.offset for block in blocks]),
    )
