"""A design with a factor of many levels, kept as each row's level and not as a column for each."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.layout import Layout

CODED_FROM_COLUMNS = 12


@dataclass(frozen=True)
class LevelCodes:
    """From a factor's values to the number of the column that each row has."""

    levels: tuple[int, ...]  # Of the columns.

    def __call__(self, values: Array) -> Array:
        codes = np.zeros(max(self.levels) + 2)
        codes[list(self.levels)] = np.arange(1, len(self.levels) + 1)
        return codes.take(values.astype(np.intp), mode="clip")


@dataclass(frozen=True)
class Coded(Layout):
    """A design has the other columns, and last the factor's: counted from 1, or 0 for a row that has none."""

    place: range  # Where the factor's columns stand among all.

    def columns(self, design: Array) -> Array:
        return self._joined(design[:-1], design[-1] == np.arange(1, len(self.place) + 1)[:, None])

    def width(self, design: Array) -> int:
        return len(design) - 1 + len(self.place)

    def reach(self, design: Array) -> Array:
        return self._joined(super().reach(design[:-1]), self._by_level(design, np.ones(design.shape[1])) > 0)

    def combined(self, design: Array, coefficients: Array) -> Array:
        before, levels, after = np.split(coefficients, [self.place.start, self.place.stop], axis=-1)
        levels = np.concatenate([np.zeros_like(levels[..., :1]), levels], axis=-1)
        others = super().combined(design[:-1], np.concatenate([before, after], axis=-1))
        return np.asarray(others + levels.take(design[-1].astype(np.intp), axis=-1))

    def totals(self, design: Array, weights: Array) -> Array:
        return self._joined(super().totals(design[:-1], weights).T, self._by_level(design, weights).T).T

    def packed(self, design: Array, weights: Array | None) -> Array:
        """The other columns' products with all; and last the totals, which for a level are its squares."""
        weights = np.ones(design.shape[1]) if weights is None else weights
        return self.totals(design, np.vstack([design[:-1] * weights, weights]))

    def unpacked(self, packed: Array) -> Array:
        of_others, own = packed[:-1], slice(self.place.start, self.place.stop)
        of_levels = self._joined(of_others[:, own], np.diag(packed[-1, own])).T
        return self._joined(of_others, of_levels)

    def _by_level(self, design: Array, weights: Array) -> Array:
        codes, count = design[-1].astype(np.intp), len(self.place)
        sums = [np.bincount(codes, one, count + 1)[1:] for one in np.atleast_2d(weights)]
        return np.array(sums, float).reshape(*weights.shape[:-1], count)

    def _joined(self, others: Array, levels: Array | Mask) -> Array:
        return np.concatenate([others[: self.place.start], levels, others[self.place.start :]])
