"""Keeping every row's linear predictor within the bounds of its link.

The bounds are linear in the coefficients, so the best step within them is the point of a polyhedron nearest
to Newton's, with distance measured by the curvature. Lawson and Hanson (1974, chapter 23) find that point by
non-negative least squares. Only rows that some earlier point violated take part.
"""

import math

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.engine.family import Family
from reportgen.passes import each, fold

ROUNDING = 1e-13
IMMOVABLE = 1e-9
ROWS_PER_ROUND = 50
# How far inside a start is placed, where the bound itself has no likelihood: the first that is possible.
MARGINS = (2e-2, 1e-4, 1e-6, 1e-9)
ATTAINABLE = -1e300  # As a margin, it leaves only the bounds at which a row has some likelihood.


class Walls:
    """Constraints a'b <= limit, on coefficients that may move only along `free` directions."""

    def __init__(self, rows: Rows, family: Family, reach: Array, free: Array | None) -> None:
        self.rows, self.family, self.reach = rows, family, reach
        self.free = np.diag(1 / reach) if free is None else free / (reach @ np.abs(free))
        self.known = np.zeros((0, len(reach) + 1))  # Each row is a, then its limit.
        self._measured, self._room = np.zeros(len(reach)), 0.0  # A point, and its rows' least gap to a wall.

    def enter(self, start: Array) -> Array:
        """A point near the start at which the likelihood is positive."""
        if not len(self._violated(start, MARGINS[-1])):
            return start
        for margin in MARGINS:
            try:
                return self._nearest(start, self.free, self.known, margin)[0]
            except InfeasibleError:
                continue
        raise InfeasibleError

    def confine(self, point: Array, step: Array, inverse: Array) -> tuple[Array, Array]:
        """The step within the walls, and the part of the gradient that they bear.

        Bounds where the likelihood vanishes repel by themselves, and are left to the line search.
        """
        if not len(self.known) and self._is_clear(point + step):
            return step, np.zeros(len(step))
        values, vectors = np.linalg.eigh(inverse * self.reach * self.reach[:, None])
        kept = slice(len(values) - self.free.shape[1], None)
        root = vectors[:, kept] * np.sqrt(np.maximum(values[kept], 0)) / self.reach[:, None]
        nearest, pressure, self.known = self._nearest(point + step, root, self.known, ATTAINABLE)
        return nearest - point if pressure.any() else step, pressure

    def _is_clear(self, point: Array) -> bool:
        """Near a point that had room to spare, no pass is needed."""

        def room(block: Block) -> float:
            linear, (low, high) = block.linear(point), self.family.walls(block.response, ATTAINABLE)
            return float(np.minimum(linear - low, high - linear).min(initial=math.inf))

        if self.reach @ np.abs(point - self._measured) >= self._room:
            self._measured, self._room = point, min(each(room, self.rows))
        return self._room > 0

    def _nearest(self, target: Array, root: Array, known: Array, margin: float) -> tuple[Array, Array, Array]:
        for _ in range(200):
            point, pressure = self._project(target, root, known)
            point, _ = self._project(point, root, known)  # A far target leaves its rounding behind.
            if (known @ np.append(point, -1) > self._slack(point)).any():
                raise InfeasibleError
            if not len(violated := self._violated(point, margin)):
                return point, pressure, known
            known = np.vstack([known, violated])
        raise ConvergenceError

    def _project(self, target: Array, root: Array, known: Array) -> tuple[Array, Array]:
        """The least z that brings target + root @ z within the known walls, and their pressure."""
        normals, excess = known[:, :-1], known @ np.append(target, -1)
        moves = normals @ root
        lengths = np.linalg.norm(moves, axis=1)
        movable = lengths > IMMOVABLE * np.abs(root * self.reach[:, None]).max(initial=0)
        distances = excess[movable] / lengths[movable]
        if not (excess[movable] > self._slack(target) / 100).any():
            return target, np.zeros(len(target))
        from scipy.optimize import nnls  # Slow to import, and needed only at a bound.

        scale = distances.max()
        system = np.vstack([-moves[movable].T / lengths[movable], distances / scale])
        aim = np.eye(len(system))[-1]
        weights, _ = nnls(system, aim, maxiter=100 * len(distances))
        residual = system @ weights - aim
        if not -residual[-1] > ROUNDING:
            raise InfeasibleError
        factor = -scale / residual[-1]
        return target + factor * root @ residual[:-1], factor * weights / lengths[movable] @ normals[movable]

    def _violated(self, point: Array, margin: float) -> Array:
        slack = self._slack(point)

        def worst(constraints: Array) -> Array:
            return constraints[np.argsort(constraints @ np.append(-point, 1), kind="stable")[:ROWS_PER_ROUND]]

        def of_block(block: Block) -> Array:
            linear, found = block.linear(point), []
            for sign, wall in zip((-1, 1), self.family.walls(block.response, margin), strict=True):
                beyond = sign * (linear - wall) > slack
                columns = block.where(beyond).columns
                found.append(sign * np.vstack([columns, (wall - block.offset)[beyond]]).T)
            return worst(np.vstack(found))

        return fold(of_block, self.rows, lambda found: worst(np.vstack(found)))

    def _slack(self, point: Array) -> float:
        return ROUNDING * (1 + math.fsum(self.reach * np.abs(point)))
