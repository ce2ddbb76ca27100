"""The data frame `d`: the columns that a study names, those that it derives, and the rows that it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.columns import match_column
from reportgen.data.reading import read_table
from reportgen.data.source import Source
from reportgen.data.table import Table, tidy
from reportgen.language.expressions import Expression, name_alone
from reportgen.reproduce.r import code
from reportgen.reproduce.r.columns import typed_column
from reportgen.reproduce.r.expressions import condition, translate
from reportgen.reproduce.r.files import read_raw
from reportgen.reproduce.r.values import Value, storage_of
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


@dataclass
class Frame:
    """The R code so far, and what each of the spec's names then means."""

    names: code.Names
    steps: list[str]
    scope: dict[str, Value]
    size: int

    def value(self, expression: Expression) -> Value:
        return translate(expression.tree, self.scope)

    def assign(self, name: str, value: Value) -> Value:
        if value.code != name:
            self.steps.append(f"d${name} <- {value.code if value.is_constant else f'with(d, {value.code})'}")
        column = value.column[np.zeros(self.size, np.intp)] if value.is_constant else value.column
        return Value(name, column, value.storage)

    def column(self, wanted: str, value: Value) -> str:
        """The name of a column that holds the value, which is made unless there is one."""
        is_held = any(value.code == one.code for one in self.scope.values())
        return value.code if is_held else self.assign(self.names.fresh(wanted), value).code

    def keep(self, value: Value) -> None:
        self.steps.append(f"d <- subset(d, {value.code})")
        kept = value.column.truth().repeat(self.size if value.is_constant else 1) == 1
        self.scope = {name: replace(one, column=tidy(one.column[kept])) for name, one in self.scope.items()}
        self.size = int(kept.sum())


def read_frame(
    spec: Spec, document: Document, source: Source, expressions: Sequence[Expression], reserved: Sequence[str]
) -> Frame:
    """`reserved` are names that the script needs for columns of its own."""
    data = spec.data
    wanted = _own_columns(spec, expressions)
    table = _as_read(spec, document, source, expressions, wanted)
    raw, names = read_raw(source, len(table)), code.Names([*wanted, *data.derive])
    for name in reserved:
        names.own(name)
    frame, typed = Frame(names, [*raw.steps], {}, len(table)), []
    for name in wanted:
        column = table.columns[_copy_of(name)]
        frame.scope[name] = value = Value(names.own(name), column, storage_of(column))
        in_file = str(match_column(name, source.header))
        typed.append(f"  {value.code} = {typed_column(raw, in_file, column, spec.date_form(name).century)}")
    frame.steps.append("d <- data.frame(\n" + ",\n".join(typed) + "\n)")
    for name, expression in data.derive.items():
        target = frame.scope[name].code if name in frame.scope else names.own(name)
        frame.scope[name] = frame.assign(target, frame.value(expression))
    if data.where:
        frame.keep(condition(frame.value(data.where)))
    return frame


def _own_columns(spec: Spec, expressions: Sequence[Expression]) -> list[str]:
    """Those of the file, in order of mention."""
    data = spec.data
    named = [name for one in (*expressions, data.where) if one for name in one.names]
    named += filter(None, [data.frequency, *spec.groupings])
    for name, expression in reversed(data.derive.items()):
        named = [*expression.names, *(other for other in named if other != name)]
    return list(dict.fromkeys(named))


def _as_read(
    spec: Spec, document: Document, source: Source, expressions: Sequence[Expression], wanted: Sequence[str]
) -> Table:
    """With a copy of each column from before any derivation replaces it."""
    replaced = {_copy_of(name): name_alone(name) for name in wanted if name in spec.data.derive}
    copying = spec.data.model_copy(update={"derive": replaced | spec.data.derive})
    table = read_table(spec.model_copy(update={"data": copying}), document, source, expressions)
    return table.adding(
        {_copy_of(name): table.columns[name] for name in wanted if name not in spec.data.derive}
    )


def _copy_of(name: str) -> str:
    """The data's own names are trimmed, so none can start with a space."""
    return f" {name}"
