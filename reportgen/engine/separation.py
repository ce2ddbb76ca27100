"""Separation: rows that a model fits perfectly as its coefficients run off to infinity.

Albert and Anderson (1984) give the theory. The likelihood then has a supremum but no maximum: the
separated rows contribute nothing to it, and the rest (the overlap) have an ordinary finite fit.
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Rows, select, view
from reportgen.engine.cone import STRICT, Cone, even_scaling, unit_rows
from reportgen.engine.family import Family


@dataclass(frozen=True)
class Separation:
    cone: Cone
    kept: Mask  # The columns that are not aliased.
    directions: tuple[Array, ...]  # Each runs off infinitely faster than the next.

    def fate(self, columns: Array) -> Array:
        """For each row, +1 or -1 if its linear predictor goes to that infinity, else 0."""
        return _fate(columns[self.kept], self.cone.scaling, self.directions)

    def overlap(self, rows: Rows) -> Rows:
        return view(rows, lambda block: block.where(self.fate(block.columns) == 0))

    def limit(self, combination: Array) -> float:
        """Where a combination that the overlap leaves open goes: an infinity, or NaN if either will do."""
        aim = combination[self.kept] @ self.cone.scaling
        rises, falls = (self.cone.furthest(sign * aim) is not None for sign in (1, -1))
        return math.nan if rises == falls else math.inf if rises else -math.inf


def find_separation(rows: Rows, family: Family, kept: Mask) -> Separation | None:
    """Peel off the rows that some direction separates, until no more can be."""
    if not kept.any():
        return None
    independent = select(rows, np.flatnonzero(kept))
    scaling = even_scaling(independent)
    whole = cone = Cone(independent, family, scaling)
    directions: tuple[Array, ...] = ()
    # Each direction lowers the rank of the rows that remain.
    while len(directions) < len(scaling) and (direction := cone.furthest(cone.total_margin())) is not None:
        directions = (*directions, direction)
        cone = Cone(_remaining(independent, scaling, directions), family, scaling)
    return Separation(whole, kept, directions) if directions else None


def _remaining(rows: Rows, scaling: Array, directions: tuple[Array, ...]) -> Rows:
    return view(rows, lambda block: block.where(_fate(block.columns, scaling, directions) == 0))


def _fate(columns: Array, scaling: Array, directions: tuple[Array, ...]) -> Array:
    units = unit_rows(scaling.T @ columns)
    fate = np.zeros(columns.shape[1])
    for direction in reversed(directions):
        margins = direction @ units
        fate = np.where(np.abs(margins) > STRICT, np.sign(margins), fate)
    return fate
