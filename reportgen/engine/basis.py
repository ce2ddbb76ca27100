"""Which columns of a design are aliased, and coordinates in which the rest are well conditioned."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Rows, select, transform
from reportgen.engine.layout import flat
from reportgen.passes import fold, total

# Cross-products of unit columns lose as many digits as their smallest eigenvalue has zeros.
SMALLEST_EIGENVALUE = 1e-6
# A column is aliased when the earlier ones leave less than this share of it, as in R's glm,
ALIASED = 1e-11
# or no more than rounding would leave: the difference of two large columns can be small.
ROUNDING = 1e-14
NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Basis:
    """Coefficients are `matrix` times working coordinates; an aliased column's is held at zero."""

    aliased: Mask
    matrix: Array
    dependencies: Array  # For each aliased column, a combination d with X @ d = 0.
    rotated: bool

    @property
    def rank(self) -> int:
        return int(self.matrix.shape[1])

    def apply(self, rows: Rows) -> Rows:
        return transform(rows, self.matrix) if self.rotated else select(rows, np.flatnonzero(~self.aliased))

    def coordinates(self, coefficients: Array) -> Array:
        kept = ~self.aliased
        return np.linalg.solve(self.matrix[kept], coefficients[kept]).astype(float)


def find_basis(rows: Rows, pilot: Rows | None = None) -> Basis:
    """Cross-products settle the usual case, from the pilot alone if it can; the rest go to QR."""
    width = rows[0].width
    if any(is_well_conditioned(_cross_products(part)) for part in (pilot, rows) if part):
        return Basis(np.zeros(width, bool), np.eye(width), np.zeros((width, 0)), rotated=False)

    factor = triangular_factor(rows)
    aliased, dependencies = _find_aliased(factor)
    independent = factor[:, ~aliased]
    matrix = np.eye(width)[:, ~aliased]
    rotated = not is_well_conditioned(independent.T @ independent)
    if rotated:
        matrix = matrix @ np.linalg.inv(triangle(independent))
    return Basis(aliased, matrix, dependencies, rotated)


def triangular_factor(rows: Rows) -> Array:
    """R of the design's QR decomposition, merged from those of its blocks."""
    return fold(lambda block: triangle(flat(block.columns).T), rows, lambda found: triangle(np.vstack(found)))


def triangle(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"), dtype=float)


def is_orthogonal(combination: Array, directions: Array) -> bool:
    """Whether moving along the directions leaves a combination of coefficients unchanged."""
    magnitude = np.abs(combination) @ np.abs(directions)
    return bool(np.all(np.abs(combination @ directions) <= NEGLIGIBLE * magnitude))


def null_space(constraints: Array, reach: Array) -> tuple[Array, Array]:
    """Directions that the constraints leave free, and for each constraint one that changes it by 1.

    Found by elimination, not by rotation: columns that no constraint involves stay exactly as they are.
    """
    free = np.eye(constraints.shape[1])
    across = np.zeros((constraints.shape[1], 0))
    for constraint in constraints:
        weights = constraint @ free
        pivot = int(np.argmax(np.abs(weights) / (reach @ np.abs(free))))
        direction = free[:, pivot] / weights[pivot]
        free = np.delete(free - np.outer(direction, weights), pivot, axis=1)
        across = np.column_stack([across - np.outer(direction, constraint @ across), direction])
    return free, across


def _cross_products(rows: Rows) -> Array:
    return total(lambda block: block.cross_products(), rows).matrix


def is_well_conditioned(products: Array) -> bool:
    norms = np.sqrt(np.diag(products))
    if not norms.all():
        return False
    eigenvalues = np.linalg.eigvalsh(products / norms / norms[:, None])
    return bool(eigenvalues.min(initial=1.0) > SMALLEST_EIGENVALUE)


def _find_aliased(factor: Array) -> tuple[Mask, Array]:
    """Gram-Schmidt in the columns' own order, so that of two equal columns the later is aliased."""
    width = factor.shape[1]
    norms = np.linalg.norm(factor, axis=0)
    aliased = np.zeros(width, bool)
    units = np.zeros((width, len(factor)))
    recipes = np.zeros((width, width))  # Row j builds units[j] from the design's columns.
    dependencies = []
    for column in range(width):
        residual, recipe = factor[:, column], np.eye(1, width, column)[0]
        for _ in range(2):  # A second sweep restores the orthogonality that rounding takes from the first.
            overlap = units[:column] @ residual
            residual, recipe = residual - overlap @ units[:column], recipe - overlap @ recipes[:column]
        length = float(np.linalg.norm(residual))
        contributions = np.abs(recipe) * norms
        if length > max(ALIASED * norms[column], ROUNDING * contributions.sum()):
            units[column], recipes[column] = residual / length, recipe / length
        else:
            aliased[column] = True
            recipe[contributions < NEGLIGIBLE * norms[column]] = 0
            dependencies.append(recipe)
    return aliased, np.array(dependencies).reshape(len(dependencies), width).T
