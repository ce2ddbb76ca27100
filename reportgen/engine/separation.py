"""Separation: rows that a model fits perfectly as its coefficients run off to infinity.

Albert and Anderson (1984) give the theory. The likelihood then has a supremum but no maximum: the
separated rows contribute nothing to it, and the rest (the overlap) have an ordinary finite fit.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Block, Rows, select, subset
from reportgen.engine.cone import STRICT, Cone, even_scaling, unit_margins
from reportgen.engine.method import AnyMethod
from reportgen.parallel import parallel_map


@dataclass(frozen=True)
class Separation:
    method: AnyMethod
    kept: Mask  # The columns that are not aliased.
    scaling: Array
    directions: tuple[Array, ...]  # Each runs off infinitely faster than the next.

    def fate(self, block: Block) -> Array:
        """For each row, +1 or -1 if its linear predictor goes to that infinity, else 0."""
        fate, own = np.zeros(block.columns.shape[1]), block.with_columns(block.columns[self.kept])
        for direction in self.directions:
            undecided = fate == 0
            left = own if undecided.all() else own.where(undecided)
            margins = direction @ unit_margins(left, self.method, self.scaling, direction)
            fate[undecided] = np.sign(margins) * (np.abs(margins) > STRICT)
        return fate

    def overlapping(self, rows: Rows) -> list[Mask]:
        return parallel_map(lambda block: self.fate(block) == 0, rows)


def find_separation(rows: Rows, method: AnyMethod, kept: Mask) -> Separation | None:
    """Peel off the rows that some direction separates, until no more can be."""
    if not kept.any():
        return None
    remaining = independent = select(rows, np.flatnonzero(kept))
    found = Separation(method, kept, even_scaling(independent), ())
    for _ in range(kept.sum()):  # Each direction lowers the rank of the rows that remain.
        cone = Cone(remaining, method, found.scaling)
        if (direction := cone.furthest(cone.total_margin())) is None:
            break
        found = replace(found, directions=(*found.directions, direction))
        remaining = subset(independent, found.overlapping(rows))
    return found if found.directions else None
