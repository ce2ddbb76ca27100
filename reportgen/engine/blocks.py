"""Rows of a design, in blocks, and views of them that copy nothing for long."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.engine.layout import DENSE, Layout, Products, flat, weighted_products
from reportgen.lazy import view
from reportgen.passes import each

LEAST_PILOT_STRIDE = 17
PILOT_FROM_BLOCKS = 4
MOST_PILOT_BLOCKS = 5  # So that its size does not grow with the data's.
CANCELLED, CANCELLED_DIFFERENCE = 1e-13, 1e-11


@dataclass(frozen=True)
class Block:
    """Arrays are stored column by column: their last axis runs over rows.

    Where a row has several linear predictors, `columns` has a middle axis for them. A family whose columns
    mostly repeat the design's stores only that, in a subclass that does this arithmetic without the rest.
    """

    design: Array
    response: Array
    offset: Array | float = 0.0
    layout: Layout = DENSE

    @property
    def columns(self) -> Array:
        """One for each coefficient."""
        return self.layout.columns(self.design)

    @property
    def width(self) -> int:
        return self.layout.width(self.design)

    @property
    def reach(self) -> Array:
        """Each column's largest magnitude."""
        return self.layout.reach(self.design)

    def linear(self, coefficients: Array) -> Array:
        linear = self.layout.combined(self.design, coefficients)
        return linear if isinstance(self.offset, float) else linear + self.offset

    def gradient(self, score: Array) -> Array:
        """Of the coefficients, from that of the linear predictors."""
        return self.layout.totals(self.design, score.ravel())

    def gradients(self, score: Array) -> Array:
        """Each row's part of that."""
        return self.columns * score if score.ndim == 1 else np.einsum("ijk,jk->ik", self.columns, score)

    def products(self, weights: Array, contrasts: Array | None) -> Products:
        """Weighted cross-products: of the columns, or of each contrast among a row's linear predictors."""
        if contrasts is None:
            return Products((self.layout.packed(self.design, weights),), self.layout.unpacked)
        each = zip(contrasts, weights, strict=True)
        return Products(
            (np.asarray(sum(weighted_products(one @ self.columns, weight) for one, weight in each)),),
            np.asarray,
        )

    def cross_products(self) -> Products:
        return Products((self.layout.packed(self.design, None),), self.layout.unpacked)

    def with_columns(self, columns: Array) -> "Block":
        return Block(columns, self.response, self.offset)

    def with_response(self, response: Array) -> "Block":
        return replace(self, response=response)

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
        return replace(self, design=part(self.design), response=part(self.response), offset=offset)


Rows = Sequence[Block]


def select(rows: Rows, columns: Indices) -> Rows:
    leading = np.array_equal(columns, np.arange(len(columns)))
    chosen = slice(len(columns)) if leading else columns  # A slice needs no copy at all.

    def of_block(block: Block) -> Block:
        return block if leading and len(columns) == block.width else block.with_columns(block.columns[chosen])

    return view(of_block, rows)


def subset(rows: Rows, keep: Sequence[Mask]) -> Rows:
    return view(lambda block, own: block.where(own), rows, keep)


def transform(rows: Rows, basis: Array) -> Rows:
    """The design X @ basis."""
    return view(lambda block: block.with_columns(np.tensordot(basis.T, block.columns, 1)), rows)


def combine(columns: Array, directions: Array) -> Array:
    """X @ directions, exactly zero wherever its terms cancel: rounding's leftovers would pass for data."""
    largest = np.abs(directions).argmax(axis=0)
    combined: Array = columns[largest]
    # Most directions just pick one column, and need no product.
    mixed = (np.count_nonzero(directions, axis=0) != 1) | (directions.sum(axis=0) != 1)
    if mixed.any():
        used = directions[:, mixed].any(axis=1)
        weights, terms = directions[np.ix_(used, mixed)].T, flat(columns[used])
        sums = weights @ terms
        sums[np.abs(sums) < CANCELLED * (np.abs(weights) @ np.abs(terms))] = 0
        combined[mixed] = sums.reshape(len(sums), *columns.shape[1:])
    return combined


def difference(columns: Array, anchors: Array) -> Array:
    """Likewise exactly zero where they agree but for rounding."""
    gaps = columns - anchors
    return np.where(np.abs(gaps) > CANCELLED_DIFFERENCE * np.abs(anchors), gaps, 0)


@dataclass(frozen=True)
class Survey:
    """What one first pass learns: each column's largest magnitude and, of large data, a thinned copy."""

    reach: Array
    pilot: Rows | None


def survey(rows: Rows, may_thin: bool = True) -> Survey:
    large, stride = may_thin and len(rows) >= PILOT_FROM_BLOCKS, pilot_stride(rows)

    def look(block: Block) -> tuple[Array, Block]:
        return block.reach, block.where(slice(0, None if large else 0, stride))

    reaches, thinned = zip(*each(look, rows), strict=True)
    joined = stride // 2
    starts = range(0, len(thinned), joined)
    pilot = [join_blocks(thinned[start : start + joined]) for start in starts] if large else None
    return Survey(np.max(reaches, axis=0), pilot)


def pilot_stride(rows: Rows) -> int:
    """A prime, so that a file which cycles through arms or months is still thinned evenly."""
    strides = count(max(LEAST_PILOT_STRIDE, len(rows) // MOST_PILOT_BLOCKS))
    return next(one for one in strides if all(one % factor for factor in range(2, math.isqrt(one) + 1)))


def join_blocks(rows: Rows) -> Block:
    blocks = list(rows)  # A view makes each block anew whenever it is read.
    return replace(
        blocks[0],
        design=np.concatenate([block.design for block in blocks], axis=-1),
        response=np.hstack([block.response for block in blocks]),
        offset=0.0 if isinstance(blocks[0].offset, float) else np.hstack([block.offset for block in blocks]),
    )
