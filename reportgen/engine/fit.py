"""A fitted model, and what can be read from it: also on a boundary and under separation."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.basis import NEGLIGIBLE, Basis, is_orthogonal
from reportgen.engine.blocks import Block, Rows, combine
from reportgen.engine.cone import Cone, even_scaling
from reportgen.engine.family import Family
from reportgen.engine.layout import flat
from reportgen.engine.method import AnyMethod
from reportgen.engine.objective import Likelihood
from reportgen.engine.separation import Separation
from reportgen.engine.solver import (
    Optimum,
    invert,
)
from reportgen.lazy import cached
from reportgen.passes import each

MOST_LIMITS = 12  # Each costs a linear program.
MOST_HELD = 0.49  # Short of one half, which balanced designs would hit exactly.


@dataclass(frozen=True)
class Problem:
    """A likelihood in well-conditioned working coordinates."""

    rows: Rows  # As the method arranges them.
    basis: Basis
    likelihood: Likelihood
    pilot: Rows | None
    reach: Array  # Of the design's own columns.


@dataclass(frozen=True)
class Fit:
    method: AnyMethod
    whole: Problem
    finite: Problem  # The whole problem or, under separation, that of the overlapping rows.
    optimum: Optimum
    separation: Separation | None

    @property
    def rows(self) -> Rows:
        return self.whole.rows

    @property
    def family(self) -> Family:
        return self.method.family

    @property
    def supremum(self) -> float:
        """Of what was maximised, with any penalty."""
        return self.optimum.value

    @cached
    def loglik(self) -> float:
        """At the estimates: without any penalty, and with the family's own constants left out."""
        if not self.method.is_penalized:
            return self.supremum
        return Likelihood(self.rows, self.family, self.whole.reach).at(self.finite_coefficients, False).value

    @property
    def rank(self) -> int:
        return self.whole.basis.rank

    @property
    def aliased(self) -> Mask:
        return self.whole.basis.aliased

    @property
    def finite_coefficients(self) -> Array:
        return self.finite.basis.matrix @ self.optimum.coefficients

    @cached
    def on_boundary(self) -> bool:
        """Whether the maximum puts some row at a bound of its link, where the score need not be zero."""
        return self.family.is_bounded and any(
            each(lambda block: self.family.touches(self.linear_predictor(block)).any(), self.rows)
        )

    @cached
    def covariance(self) -> Array:
        """Of the working coordinates. On a boundary the expected information is infinite."""
        if (self.family.is_canonical and not self.method.is_penalized) or self.on_boundary:
            return self.optimum.covariance
        return self.expected_covariance

    @cached
    def expected_covariance(self) -> Array:
        likelihood = self.finite.likelihood
        return invert(likelihood.information(self.optimum.coefficients), None, likelihood.reach)[0]

    @cached
    def covariance_root(self) -> Array:
        """L, with L L' the covariance. Rounding may have left that short of positive definite."""
        scale = np.sqrt(np.diag(self.covariance))
        values, vectors = np.linalg.eigh(self.covariance / scale / scale[:, None])
        return np.asarray(scale[:, None] * vectors * np.sqrt(np.maximum(values, 1e-30)))

    def variances(self, columns: Array) -> Array:
        """Of each row's linear predictor, under the model."""
        basis, columns = self.finite.basis, flat(columns)
        working = basis.matrix.T @ columns if basis.rotated or basis.aliased.any() else columns
        return np.asarray(np.einsum("ij,ij->j", self.covariance @ working, working))

    @cached
    def greatest_variance(self) -> float:
        """Among the fitted rows."""
        return max(each(lambda block: float(self.variances(block.columns).max()), self.rows))

    @cached
    def _held_directions(self) -> Array:
        """Those in which the rows on a bound stop the estimates; orthonormal, in units of the covariance."""

        def touching(block: Block) -> Array:
            return block.columns[:, self.family.touches(block.linear(self.optimum.coefficients))].T

        rows = np.vstack(each(touching, self.finite.likelihood.rows)) @ self.covariance_root
        rows = rows[rows.any(axis=1)]
        _, sizes, directions = np.linalg.svd(
            rows / np.linalg.norm(rows, axis=1)[:, None], full_matrices=False
        )
        return np.asarray(directions[sizes > NEGLIGIBLE])

    @cached
    def open_directions(self) -> Array:
        """Those in which the overlapping rows leave the coefficients free, aliasing apart."""
        return self.finite.basis.dependencies[:, ~self.aliased[self.finite.basis.aliased]]

    @cached
    def _cone(self) -> Cone:
        """Only the separated rows constrain the open directions, so this is far smaller than the design."""

        def separated(block: Block) -> Block:
            part = self.family.compared(block)
            if self.separation and not self.method.is_conditional:
                part = part.where(self.separation.fate(block) != 0)
            return Block(combine(part.columns, self.open_directions), part.response)

        rows = each(separated, self.rows)
        return Cone(rows, self.method, even_scaling(rows))

    def working(self, combination: Array) -> Array:
        """A combination of coefficients (or one in each row) as a combination of working coordinates."""
        basis = self.finite.basis
        return combination @ basis.matrix if basis.rotated else combination[..., ~basis.aliased]

    def is_finite(self, combination: Array) -> bool:
        if self.separation is None:
            return True
        return is_orthogonal(combination, self.open_directions)

    def is_regular(self, combinations: Array) -> bool:
        """Whether Wald's theory serves them: they are finite, and no bound takes much of their variance.

        A bound cuts off one side of an estimate's scatter, so a variance that ignores it is if anything
        too large.
        """
        if not all(map(self.is_finite, combinations)):
            return False
        if not self.on_boundary:
            return True
        axes = np.linalg.qr((self.working(combinations) @ self.covariance_root).T)[0]
        shares = np.linalg.svd(self._held_directions @ axes, compute_uv=False) ** 2
        return bool(shares.max(initial=0) < MOST_HELD)

    def estimate(self, combination: Array) -> float:
        """Infinite under separation, or NaN where the data fix no direction. Aliased columns count as 0."""
        if self.is_finite(combination):
            working = self.working(combination)
            value = float(working @ self.optimum.coefficients)
            # A bound may hold it at zero, and rounding must not give it a sign.
            held = self.on_boundary and abs(value) < 1e-12 * (
                np.abs(working) @ (1 / self.finite.likelihood.reach)
            )
            return 0.0 if held else value
        return self._cone.limit(combine(combination[:, None], self.open_directions)[:, 0])

    def determines(self, block: Block) -> bool:
        """Whether each of these rows has one limit under separation. Too many kinds of row are not tried."""
        moves = combine(self.family.compared(block).columns, self.open_directions)
        kinds, kind_of = np.unique(moves, axis=1, return_inverse=True)
        if kinds.shape[1] > MOST_LIMITS * (len(self.family.categories) or 1):
            return False
        fates = np.sign([self._cone.limit(kind) if kind.any() else 0 for kind in kinds.T])[kind_of.ravel()]
        # The odds between two categories that both vanish have no limit, and need none.
        linear = block.linear(np.zeros(block.width))
        one, other = (self.family.limit(linear, np.nan_to_num(fates, nan=side)) for side in (-1, 1))
        return np.array_equal(one, other)

    def linear_predictor(self, block: Block) -> Array:
        linear = self.family.snapped(block.linear(self.finite_coefficients))
        return self.family.limit(linear, self.separation.fate(block)) if self.separation else linear
