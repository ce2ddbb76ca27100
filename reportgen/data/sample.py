"""The one sample that all of a study's models share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.language.expressions import Expression
from reportgen.language.terms import Terms
from reportgen.language.values import Column

BLOCK_ROWS = 16384


@dataclass(frozen=True)
class Variable:
    """A predictor, or a column from which one is computed. Its type and levels are fixed before any fit."""

    name: str
    levels: tuple[str, ...] | None = None
    level_labels: tuple[str, ...] = ()
    reference: int = 0
    logical: bool = False
    definition: Expression | None = None  # Given if it can be recomputed from the sample's other variables.
    column: str | None = None  # The column whose label it goes by: itself, or x for factor(x).


@dataclass(frozen=True)
class Cells:
    """A block of cells: the rows as entered for events and trials, else the distinct covariate patterns."""

    columns: Mapping[str, Column]
    response: Array  # Events, then trials; both count subjects.
    rows: Indices  # Each cell's first row in the data, from zero.
    copies: Array | None = None  # Of grouped rows with a frequency: how many rows each stands for.

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Indices | slice) -> "Cells":
        return Cells(
            {name: column[chosen] for name, column in self.columns.items()},
            self.response[:, chosen],
            self.rows[chosen],
            None if self.copies is None else self.copies[chosen],
        )

    def blocks(self) -> list["Cells"]:
        return [self[start : start + BLOCK_ROWS] for start in range(0, len(self), BLOCK_ROWS)]


def join(parts: Sequence[Cells]) -> Cells:
    """Blocks of one sample as a single block, without their copies."""
    columns = {
        name: replace(column, values=np.concatenate([part.columns[name].values for part in parts]))
        for name, column in parts[0].columns.items()
    }
    return Cells(
        columns, np.hstack([part.response for part in parts]), np.concatenate([part.rows for part in parts])
    )


@dataclass(frozen=True)
class Dropped:
    where: int
    missing: int
    zero: int


@dataclass(frozen=True)
class Counts:
    rows_read: int
    rows_used: int
    n: int
    events: int
    dropped: Dropped
    missing: dict[str, int]  # Rows that lack each variable; one row may lack several.
    subjects_missing: int  # In the incomplete rows, as far as their counts are known.


@dataclass(frozen=True)
class Sample:
    blocks: Sequence[Cells]
    variables: Mapping[str, Variable]
    terms: Mapping[str, Terms]  # By model.
    counts: Counts
    grouped: bool
    entered: int  # Rows as entered, a row with a frequency counting as that many.
    pooled: tuple[str, ...]  # The response's values that count as no event, if there are several.
    ids: Column | None

    def row_name(self, row: int) -> str:
        """The row's id if it has one of its own, else its number."""
        if self.ids is None:
            return str(row + 1)
        unique = (self.ids.values == self.ids.values[row]).sum() == 1
        return self.ids.shown(row) if unique else f"{self.ids.shown(row)} (row {row + 1})"
