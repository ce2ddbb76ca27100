"""A study's design columns, each made once for all the models that hold it."""

import math
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

import numpy as np

from reportgen.analysis.tally import Tally, tally_variable
from reportgen.arrays import Array, Mask
from reportgen.data.sample import Cells, Sample, set_column
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.coded import CODED_FROM_COLUMNS, Coded, LevelCodes
from reportgen.engine.design import (
    MAX_IN_ALL_EQUATIONS,
    Coding,
    DesignColumn,
    Factor,
    code_terms,
    column_values,
    stack,
)
from reportgen.engine.family import Family
from reportgen.engine.layout import DENSE, Layout
from reportgen.engine.method import AnyMethod
from reportgen.engine.splines import Spline
from reportgen.errors import Mistake
from reportgen.language.terms import Terms, spline_df
from reportgen.lazy import cached, view
from reportgen.passes import are_many, total

THREADS_FROM_VALUES = 100_000
STORED_BELOW_VALUES = 4_000_000  # 32 MB.


@dataclass(frozen=True)
class Formula:
    """A model before it is fitted."""

    terms: Terms
    regressors: tuple[DesignColumn, ...]  # The design's own columns.
    method: AnyMethod
    offset: str | None  # The column that holds it.
    strata: str | None

    @property
    def family(self) -> Family:
        return self.method.family

    @cached
    def columns(self) -> tuple[DesignColumn, ...]:
        """One for each coefficient."""
        return self.family.coefficients(self.regressors)

    @property
    def has_exposure(self) -> bool:
        """Whether its means are rates, per unit of the offset's exponential."""
        return self.family.is_rate and self.offset is not None

    @property
    def measure(self) -> str:
        return "rate" if self.has_exposure else self.family.measure

    @property
    def outcomes(self) -> tuple[str | None, ...]:
        """What has a mean: each category, or else the response itself."""
        return self.family.categories or (None,)

    def exposure(self, cells: Cells) -> Array:
        """What a total is divided by, to make a mean or a rate."""
        return cells.sizes * np.exp(self.offsets(cells)) if self.has_exposure else cells.sizes

    def offsets(self, cells: Cells) -> Array | float:
        return cells.columns[self.offset].values if self.offset else 0.0

    def is_like(self, other: "Formula") -> bool:
        """Whether they can differ only in their columns."""
        return (self.method, self.offset, self.strata) == (other.method, other.offset, other.strata)

    def sets(self, cells: Cells) -> Array:
        return cells.columns[set_column(str(self.strata))].values

    def block(self, cells: Cells) -> Block:
        return self.with_matrix(cells, design_matrix(self.regressors, cells))

    def with_matrix(self, cells: Cells, matrix: Array) -> Block:
        response = (
            np.vstack([cells.response, self.sets(cells), cells.multiplicity])
            if self.strata
            else cells.response
        )
        return self.family.block(matrix, response, self.offsets(cells))

    def unit(self, column: int) -> Array:
        """The combination that picks one coefficient."""
        return np.eye(1, len(self.columns), column).ravel()

    def columns_of(self, term: str) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.term == term]

    def holds(self, other: "Formula") -> bool:
        return {column.parts for column in self.regressors} >= {column.parts for column in other.regressors}

    def positions_in(self, other: "Formula") -> list[int] | None:
        """Of its columns among another model's, if that holds them all."""
        position = {column.key: index for index, column in enumerate(other.columns)}
        return [position[column.key] for column in self.columns] if other.holds(self) else None

    def start_from(self, other: "Formula", coefficients: Array) -> Array:
        """Another model's coefficients, with zero for the columns that it lacks."""
        known = dict(zip((column.key for column in other.columns), coefficients.tolist(), strict=True))
        return np.array([known.get(column.key, 0.0) for column in self.columns])


class _ByBlock(list[Array | Mask]):
    """One column in every block. A plain list cannot be held weakly."""


@dataclass(frozen=True)
class Design:
    sample: Sample
    codings: Mapping[str, Coding]
    # Held weakly, so that the columns of a passing model leave memory with it.
    _made: WeakValueDictionary[object, _ByBlock] = field(default_factory=WeakValueDictionary, init=False)
    _constants: dict[Family, float] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Another machine makes its own columns."""
        return Design, (self.sample, self.codings)

    def loglik(self, formula: Formula, height: float) -> float:
        """From the height that the solver reached."""
        if (family := formula.family) not in self._constants:
            self._constants[family] = total(lambda cells: family.constant(cells.response), self.sample.blocks)
        return family.loglik(height, self.sample.counts.n) + self._constants[family]

    def criterion(self, formula: Formula, height: float, rank: int, by: str) -> float:
        """AIC or BIC. A variance counts as a parameter, as in R; a penalised fit has neither."""
        if formula.method.is_penalized:
            return math.nan
        cost = math.log(self.sample.counts.n) if by == "bic" else 2
        return cost * (rank + formula.family.has_variance) - 2 * self.loglik(formula, height)

    def recoded(self, formula: Formula, terms: Terms | None = None) -> Formula:
        terms = terms or formula.terms
        columns = code_terms(terms, self.codings)
        formula = replace(formula, terms=terms, regressors=columns[1:] if formula.strata else columns)
        if len(formula.columns) > MAX_IN_ALL_EQUATIONS:
            raise Mistake(
                f"with {len(formula.outcomes)} categories the model has more than {MAX_IN_ALL_EQUATIONS:,} "
                "parameters. Drop terms, or merge levels or categories."
            )
        return formula

    def rows(self, formula: Formula) -> Rows:
        layout, columns = _with_codes(formula) if self.is_large(formula) else (DENSE, formula.regressors)

        def block(cells: Cells, *made: Array | Mask) -> Block:
            matrix = stack(made, len(cells)) if made else design_matrix(columns, cells)
            return replace(formula.with_matrix(cells, matrix), layout=layout)

        kept = [] if self.sample.is_streamed else map(self._column, columns)
        return self.stored(view(block, self.sample.blocks, *kept), formula)

    def stored(self, rows: Rows, formula: Formula) -> Rows:
        """Unless they are large: those are gathered anew in each pass, and so never held twice."""
        is_small = self._size(formula.regressors) < STORED_BELOW_VALUES and not are_many(rows)
        return list(rows) if is_small else rows

    def is_large(self, formula: Formula) -> bool:
        """Whether arithmetic outweighs Python's own work in a pass, without which threads only collide."""
        return self._size(formula.columns) > THREADS_FROM_VALUES

    def _size(self, columns: Sequence[DesignColumn]) -> int:
        return self.sample.cells * len(columns)

    def _column(self, column: DesignColumn) -> _ByBlock:
        if (made := self._made.get(column.parts)) is None:
            made = self._made[column.parts] = _ByBlock(_values(column, cells) for cells in self.sample.blocks)
        return made


def _with_codes(formula: Formula) -> tuple[Layout, Sequence[DesignColumn]]:
    """The columns as a Coded design has them, if some factor's are many."""
    columns = formula.regressors
    levels = [column for column in columns if [type(part) for _, part in column.parts] == [int]]
    term, count = next(iter(Counter(column.term for column in levels).most_common(1)), ("", 0))
    if count < CODED_FROM_COLUMNS or formula.strata:
        return DENSE, columns
    own = [column for column in levels if column.term == term]
    coded = range(columns.index(own[0]), columns.index(own[-1]) + 1)
    (name,), parts = (
        dict(own[0].parts),
        [part for one in own for _, part in one.parts if isinstance(part, int)],
    )
    codes = DesignColumn(term, term, frozenset([(name, LevelCodes(tuple(parts)))]))
    return Coded(coded), [*columns[: coded.start], *columns[coded.stop :], codes]


def factors(sample: Sample) -> dict[str, Coding]:
    return {
        name: Factor(variable.levels, variable.reference, variable.logical)
        for name, variable in sample.variables.items()
        if variable.levels
    }


def splines(terms: Terms, sample: Sample, known: Container[str]) -> dict[str, Coding]:
    """Those not yet `known`: placing knots sorts a whole column, and they are the same in every model."""
    found: dict[str, Coding] = {}
    for name, predictor in terms.predictors.items():
        if name not in known and (df := spline_df(predictor)):
            tally = tally_variable(sample, name)
            if len(knots := quantile_knots(tally, df)) <= df or len(tally.values) <= df:
                raise Mistake(
                    f"{name} needs {df + 1} different knots, but its values are too few or too often tied. "
                    "Lower its df, or use categories."
                )
            found[name] = Spline(tuple(knots))
    return found


def quantile_knots(tally: Tally, df: int) -> Sequence[float]:
    """The range, cut at equal shares of the subjects. Ties may leave fewer than df + 1."""
    return sorted({tally.quantile(knot / df) for knot in range(df + 1)})


def design_matrix(columns: Sequence[DesignColumn], cells: Cells) -> Array:
    return stack([_values(column, cells) for column in columns], len(cells))


def _values(column: DesignColumn, cells: Cells) -> Array | Mask:
    return column_values(column, {name: cells.columns[name].values for name, _ in column.parts}, len(cells))
