"""Separation: rows that a model fits perfectly as its coefficients run off to infinity.

Albert and Anderson (1984) give the theory. The likelihood then has a supremum but no maximum: the
separated rows contribute nothing to it, and the rest (the overlap) have an ordinary finite fit.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Rows, select, subset
from reportgen.engine.cone import STRICT, Cone, even_scaling, unit_rows
from reportgen.engine.family import Family
from reportgen.parallel import parallel_map


@dataclass(frozen=True)
class Separation:
    kept: Mask  # The columns that are not aliased.
    scaling: Array
    directions: tuple[Array, ...]  # Each runs off infinitely faster than the next.

    def fate(self, columns: Array) -> Array:
        """For each row, +1 or -1 if its linear predictor goes to that infinity, else 0."""
        units = unit_rows(self.scaling.T @ columns[self.kept])
        fate = np.zeros(columns.shape[1])
        for direction in reversed(self.directions):
            margins = direction @ units
            fate = np.where(np.abs(margins) > STRICT, np.sign(margins), fate)
        return fate

    def overlapping(self, rows: Rows) -> list[Mask]:
        return parallel_map(lambda block: self.fate(block.columns) == 0, rows)


def find_separation(rows: Rows, family: Family, kept: Mask) -> Separation | None:
    """Peel off the rows that some direction separates, until no more can be."""
    if not kept.any():
        return None
    remaining = independent = select(rows, np.flatnonzero(kept))
    found = Separation(kept, even_scaling(independent), ())
    for _ in range(kept.sum()):  # Each direction lowers the rank of the rows that remain.
        cone = Cone(remaining, family, found.scaling)
        if (direction := cone.furthest(cone.total_margin())) is None:
            break
        found = replace(found, directions=(*found.directions, direction))
        remaining = subset(independent, found.overlapping(rows))
    return found if found.directions else None
