"""Separation: rows that a model fits perfectly as its coefficients run off to infinity.

Albert and Anderson (1984) give the theory. The likelihood then has a supremum but no maximum: the
separated rows contribute nothing to it, and the rest (the overlap) have an ordinary finite fit.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Block, Rows, select, subset, view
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
        """For each row that the family compares, +1 or -1 if it goes to that infinity, else 0."""
        return self.fate_of_compared(
            self.method.family.compared(block.with_columns(block.columns[self.kept]))
        )

    def fate_of_compared(self, own: Block) -> Array:
        fate = np.zeros(own.columns.shape[1])
        for direction in self.directions:
            undecided = fate == 0
            left = own if undecided.all() else own.where(undecided)
            margins = direction @ unit_margins(left, self.method, self.scaling, direction)
            fate[undecided] = np.sign(margins) * (np.abs(margins) > STRICT)
        return fate

    def overlap(self, rows: Rows, judged: Rows | None = None) -> Rows:
        """What is left of the rows. Their fate may be `judged` by other columns."""
        fates = parallel_map(lambda block: self.fate(block), judged or rows)
        return view(range(len(rows)), lambda index: self.method.family.overlap(rows[index], fates[index]))


def find_separation(rows: Rows, method: AnyMethod, kept: Mask) -> Separation | None:
    """Peel off the rows that some direction separates, until no more can be."""
    if not kept.any():
        return None
    remaining = independent = view(select(rows, np.flatnonzero(kept)), method.family.compared)
    found = Separation(method, kept, even_scaling(independent), ())
    for _ in range(kept.sum()):  # Each direction lowers the rank of the rows that remain.
        cone = Cone(remaining, method, found.scaling)
        if (direction := cone.furthest(cone.total_margin())) is None:
            break
        found = replace(found, directions=(*found.directions, direction))
        fates = parallel_map(found.fate_of_compared, independent)
        remaining = subset(independent, [fate == 0 for fate in fates])
    return found if found.directions else None
