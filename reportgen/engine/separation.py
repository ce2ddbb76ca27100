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
from reportgen.lazy import view
from reportgen.passes import each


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

    def is_undecided(self, compared: Block) -> Mask:
        return np.asarray(self.fate_of_compared(compared) == 0)

    def overlap(self, rows: Rows, judged: Rows | None = None) -> Rows:
        """What is left of the rows. Their fate may be `judged` by other columns."""
        fates = each(lambda block: self.fate(block).astype(np.int8), judged or rows)
        return view(self.method.family.overlap, rows, fates)


def find_separation(rows: Rows, method: AnyMethod, kept: Mask) -> Separation | None:
    """Peel off the rows that some direction separates, until no more can be."""
    if not kept.any():
        return None
    remaining = independent = view(method.family.compared, select(rows, np.flatnonzero(kept)))
    found = Separation(method, kept, even_scaling(independent), ())
    for _ in range(kept.sum()):  # Each direction lowers the rank of the rows that remain.
        cone = Cone(remaining, method, found.scaling)
        if (direction := cone.furthest(cone.total_margin())) is None:
            break
        found = replace(found, directions=(*found.directions, direction))
        remaining = subset(independent, each(found.is_undecided, independent))
    return found if found.directions else None
