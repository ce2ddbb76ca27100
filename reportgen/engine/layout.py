"""The arithmetic of a design matrix, apart from how it is stored. The last axis runs over rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array


@dataclass(frozen=True)
class Products:
    """Cross-products in parts that add as they do. The parts may be far smaller than the matrix."""

    parts: tuple[Array, ...]
    assemble: Callable[..., Array]

    def __add__(self, other: "Products") -> "Products":
        return replace(self, parts=tuple(map(np.add, self.parts, other.parts)))

    @property
    def matrix(self) -> Array:
        return self.assemble(*self.parts)


@dataclass(frozen=True)
class Layout:
    """The usual one: a column for each coefficient."""

    def columns(self, design: Array) -> Array:
        return design

    def width(self, design: Array) -> int:
        return len(design)

    def reach(self, design: Array) -> Array:
        columns = flat(design)
        return np.asarray(np.maximum(columns.max(axis=1, initial=0), -columns.min(axis=1, initial=0)))

    def combined(self, design: Array, coefficients: Array) -> Array:
        """X b, for one b or for each of several."""
        return np.reshape(np.dot(coefficients, flat(design)), coefficients.shape[:-1] + design.shape[1:])

    def totals(self, design: Array, weights: Array) -> Array:
        """X'w, likewise."""
        return np.asarray(np.dot(weights, flat(design).T))

    def packed(self, design: Array, weights: Array | None) -> Array:
        """X'WX, in a form that can be summed and then unpacked."""
        columns = flat(design)
        return columns @ columns.T if weights is None else weighted_products(columns, weights)

    def unpacked(self, packed: Array) -> Array:
        return packed


DENSE = Layout()


def flat(columns: Array) -> Array:
    """With each linear predictor of a row as a row of its own."""
    return columns if columns.ndim == 2 else columns.reshape(len(columns), math.prod(columns.shape[1:]))


def weighted_products(columns: Array, weight: Array) -> Array:
    # numpy sees a product with its own transpose, and computes only half of it.
    weighted = columns * np.sqrt(weight)
    return np.asarray(np.dot(weighted, weighted.T))
