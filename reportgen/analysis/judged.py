"""What influence is measured on: the cells of an ordinary fit, or the sets of a conditional one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from reportgen.analysis.models import Model
from reportgen.arrays import Array, Indices
from reportgen.engine.blocks import Rows

Summary = TypeVar("Summary")
# A cell with more leverage has a parameter to itself, and no residual to standardise.
FULL_LEVERAGE = 1 - 1e-8


@dataclass(frozen=True)
class Judged:
    """A block of cells or sets, before any allowance for dispersion."""

    rows: Indices  # Each one's first row in the data.
    sizes: Array
    fitted: Array
    pearson: Array
    deviance: Array
    leverage: Array
    rest: Array  # The share of the residual's variance that fitting leaves; NaN if it leaves none.
    change: Array  # In Pearson's statistic, on leaving it out.
    absorbed: Array  # The part of that which goes into the coefficients.
    displacement: Array  # The squared length of their move, by the covariance.
    pulls: Array  # By coefficient: the score that moves them.
    category: Indices  # That of `fitted` and the residuals, if there are several.


def one_step(
    rows: Indices,
    sizes: Array,
    fitted: Array,
    residuals: tuple[Array, Array],
    leverage: Array,
    scores: Array,
    score_length: Array,
) -> Judged:
    """Of units that have one residual each. `score_length` is squared, by the covariance."""
    rest = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)
    change = residuals[0] ** 2 / rest
    moves = change, change * leverage, score_length / rest**2, scores / rest
    return Judged(rows, sizes, fitted, *residuals, leverage, rest, *moves, np.zeros(len(rows), np.intp))


class Units(Protocol):
    @property
    def model(self) -> Model: ...

    def __len__(self) -> int: ...

    def judge(self, summarize: Callable[[Judged], Summary]) -> list[Summary]: ...

    def name(self, row: int) -> str:
        """Of the unit with this first row."""

    def without(self, row: int) -> Rows:
        """The model's rows, less that unit."""
