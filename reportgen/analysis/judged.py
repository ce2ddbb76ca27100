"""What influence is measured on: the cells of an ordinary fit, or the sets of a conditional one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from reportgen.analysis.models import Model
from reportgen.arrays import Array, Indices
from reportgen.engine.blocks import Rows

Summary = TypeVar("Summary")


@dataclass(frozen=True)
class Judged:
    """A block of cells or sets, before any allowance for dispersion."""

    rows: Indices  # Each one's first row in the data.
    sizes: Array
    fitted: Array
    pearson: Array
    deviance: Array
    leverage: Array
    displacement: Array  # The squared length of its score, by the covariance.
    scores: Array  # By design column.


class Units(Protocol):
    @property
    def model(self) -> Model: ...

    def __len__(self) -> int: ...

    def judge(self, summarize: Callable[[Judged], Summary]) -> list[Summary]: ...

    def name(self, row: int) -> str:
        """Of the unit with this first row."""

    def without(self, row: int) -> Rows:
        """The model's rows, less that unit."""
