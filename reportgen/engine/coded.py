"""A block with a factor of many levels, kept as each row's level and not as a column for each."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.engine.blocks import Block, weighted_products

CODED_FROM_COLUMNS = 12


@dataclass(frozen=True)
class LevelCodes:
    """From a factor's values to the number of the column that each row has."""

    levels: tuple[int, ...]  # Of the columns.

    def __call__(self, values: Array) -> Array:
        codes = np.zeros(max(self.levels) + 2)
        codes[list(self.levels)] = np.arange(1, len(self.levels) + 1)
        return codes.take(values.astype(np.intp), mode="clip")


@dataclass(frozen=True, kw_only=True)
class CodedBlock(Block):
    """`design` has the other columns, and last the factor's: counted from 1, or 0 for a row that has none."""

    coded: range  # Where the factor's columns stand among all.

    @property
    def columns(self) -> Array:
        return self._joined(self.design[:-1], self.design[-1] == np.arange(1, len(self.coded) + 1)[:, None])

    @property
    def width(self) -> int:
        return len(self.design) - 1 + len(self.coded)

    @property
    def reach(self) -> Array:
        return self._joined(super().reach[:-1], self._sums(self.design[-1].astype(np.intp), None) > 0)

    def linear(self, coefficients: Array) -> Array:
        levels = np.append(0, coefficients[self.coded.start : self.coded.stop])
        others = np.dot(np.delete(coefficients, self.coded), self.design[:-1])
        return np.asarray(others + levels.take(self.design[-1].astype(np.intp)) + self.offset)

    def gradient(self, score: Array) -> Array:
        return self._joined(
            np.dot(self.design[:-1], score), self._sums(self.design[-1].astype(np.intp), score)
        )

    def products(self, weights: Array, contrasts: Array | None) -> Array:
        others, codes = self.design[:-1], self.design[-1].astype(np.intp)
        across = np.reshape(
            [self._sums(codes, column * weights) for column in others], (len(others), len(self.coded))
        )
        of_others = self._joined(weighted_products(others, weights), across.T)
        return self._joined(of_others.T, self._joined(across, np.diag(self._sums(codes, weights))).T)

    def cross_products(self) -> Array:
        return self.products(np.ones(self.design.shape[1]), None)

    def _sums(self, codes: Indices, weights: Array | None) -> Array:
        return np.asarray(np.bincount(codes, weights, len(self.coded) + 1)[1:], float)

    def _joined(self, others: Array, levels: Array | Mask) -> Array:
        return np.concatenate([others[: self.coded.start], levels, others[self.coded.start :]])
