"""The columns that a study uses, read and derived, for the rows that are still in it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Indices, Mask
from reportgen.data.columns import match_column
from reportgen.data.source import Reading, Source
from reportgen.errors import InputError, Problem, Problems, listing, located
from reportgen.language.expressions import Expression
from reportgen.language.values import Column, as_number
from reportgen.spec.document import Document
from reportgen.spec.fields import EVERY_COLUMN
from reportgen.spec.schema import Spec

_DRESSED_NUMBER = re.compile(r"[-+]?[$€£]?[0-9][0-9.,]* ?[%€]?")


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
        return Table(self.source, {name: _tidy(column) for name, column in kept.items()}, self.rows[keep])

    def refuse(self, bad: Mask, name: str, describe: Callable[[int], str]) -> None:
        """Raise an error at the first bad row, if there is one."""
        if bad.any():
            row, others = int(bad.argmax()), int(bad.sum()) - 1
            more = f" ({others:,} more {'row is' if others == 1 else 'rows are'} affected.)" if others else ""
            raise InputError(Problem(self.source.place(int(self.rows[row]), name), describe(row) + more))

    def refuse_stray_text(self, name: str) -> None:
        """One "<5" among numbers must not turn a measurement into categories."""
        column = self.columns[name]
        if column.kind != "text" or not column.levels:
            return
        numeric = column.look_up([not math.isnan(as_number(level)) for level in column.levels])
        dressed = column.look_up([bool(_DRESSED_NUMBER.fullmatch(level)) for level in column.levels])
        if np.nanmean(np.maximum(numeric, dressed)) > 0.5:
            self.refuse(
                numeric == 0,
                name,
                lambda row: (
                    f'"{column.shown(row)}" is not a plain number, in a column of numbers. Correct it, '
                    f"list it under data.missing, or declare {name}: {{type: categorical}} under variables."
                ),
            )

    def refuse_mixed_case(self, name: str) -> None:
        column = self.columns[name]
        levels = column.levels or ()
        spellings = Counter(level.casefold() for level in levels)
        if clash := next((folded for folded, count in spellings.items() if count > 1), None):
            alike = [position for position, level in enumerate(levels) if level.casefold() == clash]
            rarest = min(alike, key=lambda position: int((column.values == position).sum()))
            self.refuse(
                column.values == rarest,
                name,
                lambda _: (
                    f"{listing([levels[position] for position in alike])} differ only in letter case. "
                    "Spell them alike or, if they really differ, list the levels under variables."
                ),
            )


def read_table(spec: Spec, document: Document, source: Source, expressions: Iterable[Expression]) -> Table:
    """Read the columns that these expressions and the data section name, then derive the rest."""
    data = spec.data
    later = [*expressions, *filter(None, [data.where])]
    named = {
        *(name for expression in later for name in expression.names),
        *filter(None, [data.frequency, data.id]),
    }
    for name, expression in reversed(data.derive.items()):
        named = (named - {name}) | set(expression.names)
    spelled = {name for expression in (*later, *data.derive.values()) for name in expression.spelled_names()}
    spelled |= {name for name, given in spec.variables.items() if given.is_categorical or given.scores}
    spelled |= {data.id} if data.id else set()

    matched = {name: str(match_column(name, source.header)) for name in sorted(named)}
    columns, size = source.read({matched[name]: _reading(spec, name, name in spelled) for name in matched})
    table = Table(source, {name: _tidy(columns[matched[name]]) for name in matched}, np.arange(size))

    problems = Problems()
    if not size:
        problems.add(document.place("data"), f"{source.name} has a header but no rows.")
    for name in matched:
        with problems.at(document.place("data")):
            if name not in spelled:
                table.refuse_stray_text(name)
            if name != data.id and not (spec.variable(name).levels or spec.variable(name).scores):
                table.refuse_mixed_case(name)
    problems.raise_if_any()

    for name, expression in data.derive.items():
        with located(document.place("data", "derive", name)):
            table = table.adding({name: table.evaluate(expression)})
    return table


def _reading(spec: Spec, name: str, keep_spelling: bool) -> Reading:
    given = spec.variable(name)
    codes = spec.data.missing.get(name, spec.data.missing.get(EVERY_COLUMN))
    listed = "NA" in (given.levels or given.scores or ())
    return Reading(codes or (), na_is_value=listed or codes == (), keep_spelling=keep_spelling)


def _tidy(column: Column) -> Column:
    """Unused levels go, except that true/false always has both."""
    if column.kind == "logical":
        return Column(column.values, "logical")
    return column if column.levels is None else column.used()
