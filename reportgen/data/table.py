"""The columns that a study uses, for the rows that are still in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Indices, Mask
from reportgen.data.source import Source
from reportgen.language.expressions import Expression
from reportgen.language.values import Column
from reportgen.parallel import Item, Result, parallel_map

MAX_MAGNITUDE = 1e50
THREADS_FROM_ROWS = 50_000


@dataclass(frozen=True)
class Table:
    source: Source
    columns: Mapping[str, Column]
    rows: Indices  # Each row's position in the source.

    def __len__(self) -> int:
        return len(self.rows)

    def evaluate(self, expression: Expression) -> Column:
        column = expression.evaluate(lambda name: self.columns[name.text])
        if len(column.values) == len(self):
            return column
        return replace(column, values=np.full(len(self), column.values[0]))

    def adding(self, columns: Mapping[str, Column]) -> "Table":
        return Table(self.source, {**self.columns, **columns}, self.rows)

    def keeping(self, keep: Mask) -> "Table":
        if keep.all():
            return self
        kept = {name: column[keep] for name, column in self.columns.items()}
        return Table(self.source, {name: tidy(column) for name, column in kept.items()}, self.rows[keep])

    def refuse(self, bad: Mask, name: str, describe: Callable[[int], str]) -> None:
        """Raise an error at the first bad row, if there is one."""
        if bad.any():
            row, others = int(bad.argmax()), int(bad.sum()) - 1 if self.source.is_whole else 0
            more = f" ({others:,} more {'row is' if others == 1 else 'rows are'} affected.)" if others else ""
            raise self.source.refusal(int(self.rows[row]), name, describe(row) + more)

    def refuse_undefined(self, name: str, undefined: Mask) -> None:
        self.refuse(
            undefined,
            name,
            lambda _: (
                f"the value is undefined or infinite, as log(0) and 1/0 are, or beyond {MAX_MAGNITUDE:.0e}. "
                "Correct it, or leave such rows out with data.where."
            ),
        )


def map_columns(function: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> list[Result]:
    """For short columns, starting threads takes longer than the work."""
    return parallel_map(function, columns) if rows > THREADS_FROM_ROWS else list(map(function, columns))


def tidy(column: Column) -> Column:
    """Unused levels go, except that true/false always has both."""
    if column.kind == "logical":
        return Column(column.values, "logical")
    return column if column.levels is None else column.used()
