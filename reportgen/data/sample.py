"""The one sample that all of a study's models share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import BLOCK_ROWS, Array, Indices, Mask
from reportgen.language.expressions import Expression
from reportgen.language.terms import Terms
from reportgen.language.values import Column
from reportgen.lazy import cached, parts_of
from reportgen.passes import each, fold
from reportgen.spec.response import Kind

# Columns that number the groups of rows. The data's own names are trimmed, so none can start with a space.
CLUSTER, FIT_CELL = " cluster", " cell"


def set_column(strata: str) -> str:
    return f" set {strata}"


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
    """A block of cells: the distinct covariate patterns of subjects' events or categories, else the rows."""

    columns: Mapping[str, Column]
    response: Array  # The total of each outcome, and last the number of subjects.
    rows: Indices  # Each cell's first row in the data, from zero.
    copies: Array | None = None  # Of grouped rows with a frequency: how many rows each stands for.

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Indices | Mask | slice) -> "Cells":
        return Cells(
            {name: column[chosen] for name, column in self.columns.items()},
            self.response[:, chosen],
            self.rows[chosen],
            None if self.copies is None else self.copies[chosen],
        )

    @property
    def sizes(self) -> Array:
        return np.asarray(self.response[-1])

    @property
    def multiplicity(self) -> Array:
        """The copies, or one each where there is no frequency."""
        return np.ones(len(self)) if self.copies is None else self.copies

    def blocks(self) -> list["Cells"]:
        rows = BLOCK_ROWS // freedom(self.response)
        if len(self) <= rows:
            return [self]
        return [self[start : start + rows] for start in range(0, len(self), rows)]


def freedom(response: Array) -> int:
    """The degrees of freedom of one cell: one less than any categories."""
    return max(len(response) - 2, 1)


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
    events: int | None  # Subjects with the event, or the sum of a count.
    mean: float
    categories: dict[str, int]
    dropped: Dropped
    missing: dict[str, int]  # Rows that lack each variable; one row may lack several.
    subjects_missing: int  # In the incomplete rows, as far as their counts are known.

    def with_totals(self, outcome: "Outcome", totals: Array) -> "Counts":
        n, events, mean, categories = outcome.summary(totals)
        return replace(self, n=n, events=events, mean=mean, categories=categories)


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    categories: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    baseline: int = 0

    @property
    def is_amount(self) -> bool:
        """Whether each subject has a number, which a merged row would lose."""
        return self.kind in ("count", "numeric")

    def summary(self, sums: Array) -> tuple[int, int | None, float, dict[str, int]]:
        """As `Counts` has it, from `n` to `categories`."""
        *totals, n = sums.tolist()
        if self.categories:
            return int(n), None, math.nan, dict(zip(self.categories, map(int, totals), strict=True))
        return int(n), None if self.kind == "numeric" else int(totals[0]), totals[0] / n, {}

    def varies(self, response: Array) -> bool:
        """Whether a model can be fitted to these subjects."""
        totals = response.sum(axis=1)
        if self.kind == "numeric":
            values = response[0] / response[1]
            return bool(np.ptp(values) > 1e-15 * np.abs(values).max())
        return bool(totals.all() and (self.kind != "binary" or totals[0] < totals[1]))


@dataclass(frozen=True)
class Sample:
    outcome: Outcome
    blocks: Sequence[Cells]
    cells: int  # In all the blocks.
    totals: Array  # Of their responses.
    as_entered: Cells | Sequence[Cells]  # The `entries`, or a stream of their blocks.
    subsets: Mapping[str, Callable[["Sample"], "Sample"]]  # What each sensitivity analysis keeps of this.
    offsets: Mapping[str, str]  # By model, the column that holds its offset.
    variables: Mapping[str, Variable]
    terms: Mapping[str, Terms]  # By model.
    predictors: Mapping[str, Expression]  # Of all the models, with their offsets.
    given: Mapping[str, Terms]  # By exact test.
    strata: Mapping[str, Column]  # By name, in all the rows that were read; they name the sets.
    counts: Counts
    grouped: bool  # Whether the cells are the rows as entered.
    is_merged: bool  # Whether they are the distinct patterns. If neither, those were too many.
    entered: int  # Rows as entered, a row with a frequency counting as that many.
    pooled: tuple[str, ...]  # The response's values that count as no event, if there are several.
    row_name: Callable[[int], str]  # The row's id if it has one of its own, else its number.

    @property
    def entries(self) -> Cells:
        """The rows as entered, with CLUSTER, FIT_CELL and sets where the spec asks for them."""
        assert isinstance(self.as_entered, Cells), "a study that needs all its rows at once is not streamed"
        return self.as_entered

    @cached
    def entry_blocks(self) -> Sequence[Cells]:
        return self.as_entered.blocks() if isinstance(self.as_entered, Cells) else self.as_entered

    @property
    def is_streamed(self) -> bool:
        return parts_of(self.blocks) is not None

    @property
    def freedom(self) -> int:
        return freedom(self.totals)

    @cached
    def first_cell(self) -> Cells:
        return self.blocks[0][np.zeros(1, np.intp)]

    @cached
    def clusters(self) -> int | None:
        def distinct(found: list[Array]) -> Array:
            return np.unique(np.hstack(found))

        if not self.has(CLUSTER):
            return None
        return len(fold(lambda cells: cells.columns[CLUSTER].values, self.entry_blocks, distinct))

    def has(self, column: str) -> bool:
        return column in self.entry_blocks[0].columns

    def is_complete(self, name: str) -> bool:
        return all(each(lambda cells: bool(np.isfinite(cells.columns[name].values).all()), self.blocks))

    def span(self, values: Callable[[Cells], Array | float]) -> tuple[float, float]:
        """The least and the greatest."""

        def ends(cells: Cells) -> tuple[float, float]:
            own = values(cells)
            return float(np.min(own, initial=np.inf)), float(np.max(own, initial=-np.inf))

        least, greatest = zip(*each(ends, self.blocks), strict=True)
        return min(least), max(greatest)

    @property
    def keys(self) -> list[str]:
        """The columns in which rows must agree for no model to tell them apart."""
        return [*self.predictors, *map(set_column, self.strata)]

    def of(self, entries: Cells, cells: Cells | None = None) -> "Sample":
        """Other rows of the same variables: a subset, or a resample. Some may be merged into `cells`."""
        cells, totals = entries if cells is None else cells, entries.response.sum(axis=1)
        counts = self.counts.with_totals(self.outcome, totals)
        return replace(
            self,
            blocks=cells.blocks(),
            cells=len(cells),
            totals=totals,
            as_entered=entries,
            counts=counts,
            entered=int(entries.multiplicity.sum()) if self.grouped else counts.n,
        )
