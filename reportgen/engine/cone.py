"""The directions along which no row's likelihood falls, explored by linear programming."""

import math

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.basis import is_well_conditioned, triangular_factor
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.method import AnyMethod
from reportgen.lazy import view
from reportgen.passes import each, fold, total

# Margins are those of unit rows along a direction in the unit cube.
FEASIBLE = 1e-9
STRICT = 1e-7
ROWS_PER_ROUND = 200


class Cone:
    """All d with s x'd >= 0 for rows that can escape towards s = +1 or -1, and x'd = 0 for the others.

    The program holds only rows that some earlier answer violated, so it stays small however many there are.
    """

    def __init__(self, rows: Rows, method: AnyMethod, scaling: Array) -> None:
        self.rows, self.method, self.scaling = rows, method, scaling
        self.constraints = self._constraints(rows[0].where(slice(ROWS_PER_ROUND)), np.zeros(len(scaling)))

    def furthest(self, aim: Array) -> Array | None:
        """The direction that goes furthest along `aim`, or None if none advances. Both are scaled."""
        from scipy.optimize import linprog  # Slow to import, and needed only near separation.

        length = float(np.linalg.norm(aim))
        if length < FEASIBLE:
            return None
        while True:
            solution = linprog(
                -aim / length,
                A_ub=-self.constraints,
                b_ub=np.zeros(len(self.constraints)),
                bounds=(-1, 1),
                options={"primal_feasibility_tolerance": FEASIBLE / 10, "presolve": False},
            )
            if solution.x is None or not solution.success:
                raise ConvergenceError
            direction = np.asarray(solution.x, dtype=float)
            if aim @ direction < STRICT * length:
                return None
            violated = self._violated(direction)
            if not len(violated):
                return direction
            self.constraints = np.vstack([self.constraints, violated])

    def limit(self, aim: Array) -> float:
        """The infinity to which a combination, not scaled, can run; NaN if it can run to either."""
        rises, falls = (self.furthest(sign * aim @ self.scaling) is not None for sign in (1, -1))
        return math.nan if rises == falls else math.inf if rises else -math.inf

    def total_margin(self) -> Array:
        """The aim that sums the margins of all rows."""

        def of_block(block: Block) -> Array:
            units = unit_margins(block, self.method, self.scaling, np.zeros(len(self.scaling)))
            return units @ np.nan_to_num(self.method.family.escape(block.response))

        return total(of_block, self.rows)

    def _violated(self, direction: Array) -> Array:
        # The solver may leave its own constraints a little violated; adding them again would never end.
        slack = max(FEASIBLE, -2 * (self.constraints @ direction).min(initial=0))

        def worst(constraints: Array) -> Array:
            margins = constraints @ direction
            violated = np.flatnonzero(margins < -slack)
            return constraints[violated[np.argsort(margins[violated], kind="stable")[:ROWS_PER_ROUND]]]

        return fold(
            lambda block: worst(self._constraints(block, direction)),
            self.rows,
            lambda found: worst(np.vstack(found)),
        )

    def _constraints(self, block: Block, direction: Array) -> Array:
        escape = self.method.family.escape(block.response)
        units = unit_margins(block, self.method, self.scaling, direction).T
        return np.vstack([units[escape >= 0], -units[escape <= 0]])


def unit_margins(block: Block, method: AnyMethod, scaling: Array, direction: Array) -> Array:
    """Scaled unit rows, whose products with the direction are the margins along it."""
    return unit_rows(scaling.T @ method.anchored(block, scaling @ direction).columns)


def unit_rows(columns: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return np.asarray(columns / np.where(lengths > 0, lengths, 1))


def even_scaling(rows: Rows) -> Array:
    """Coordinates in which the rows point evenly in all directions, whatever their units or outliers."""

    def typical(block: Block) -> list[float]:
        magnitudes = [np.abs(column[column != 0]) for column in block.columns]
        return [float(np.median(sizes)) if len(sizes) else np.inf for sizes in magnitudes]

    sizes = np.min(each(typical, rows), axis=0)
    evened = view(lambda block: Block(unit_rows(block.columns / sizes[:, None]), block.response), rows)
    factor = triangular_factor(evened)
    # Rotating makes the program dense, and so far slower; it is done only where needed.
    if is_well_conditioned(factor.T @ factor):
        return np.diag(1 / sizes / np.linalg.norm(factor, axis=0))
    return np.asarray(np.linalg.inv(factor) / sizes[:, None])
