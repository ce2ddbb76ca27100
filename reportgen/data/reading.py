"""Reading the columns that a study names, and deriving the rest."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Array
from reportgen.data.columns import match_column
from reportgen.data.headers import refuse_more_headers
from reportgen.data.screening import refuse_idle_codes, refuse_odd_levels, refuse_stray_text
from reportgen.data.source import Reading, Source
from reportgen.data.table import Table, map_columns, tidy
from reportgen.errors import Problems, located
from reportgen.language.expressions import Expression
from reportgen.language.values import as_number
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


def read_table(
    spec: Spec,
    document: Document,
    source: Source,
    expressions: Sequence[Expression],
    is_screened: bool = True,
) -> Table:
    """Only what these expressions and the data section name is read."""
    data, (matched, readings) = spec.data, plan_readings(spec, source, expressions)
    columns, size = source.read(readings)
    tidied = map_columns(tidy, [columns[column] for column in matched.values()], size)
    table = Table(source, dict(zip(matched, tidied, strict=True)), np.arange(size))

    problems = Problems()
    if not size:
        problems.add(document.place("data"), f"{source.name} has a header but no rows.")
    if is_screened:
        refuse_more_headers(table, matched, spec.all_listed_levels)
    for name, column in matched.items():
        with problems.at(document.place("data")):
            refuse_idle_codes(table, name, spec.missing_codes(name) or (), spec.listed_levels(name))
            if is_screened and not readings[column].keep_spelling:
                refuse_stray_text(table, name)
            if is_screened and name != data.id and not spec.listed_or_scored(name):
                refuse_odd_levels(table, name)
    problems.raise_if_any()

    for name, expression in data.derive.items():
        if table.columns.keys() >= set(expression.names):  # Not so if it builds on one that failed.
            with problems.at(document.place("data", "derive", name)):
                table = table.adding({name: table.evaluate(expression)})
    problems.raise_if_any()
    return table


def plan_readings(
    spec: Spec, source: Source, expressions: Sequence[Expression]
) -> tuple[dict[str, str], dict[str, Reading]]:
    """The column that each name means, and how to read each of those."""
    data = spec.data
    later = [*expressions, *filter(None, [data.where])]
    named = {name for expression in later for name in expression.names}
    # These only name rows or groups of them, so they may hold anything.
    labels = set(filter(None, [data.id, *spec.groupings, *spec.diagnostics.fit.by])) - named
    named.update(labels, filter(None, [data.frequency]))
    for name, expression in reversed(data.derive.items()):
        named = (named - {name}) | set(expression.names)
    matched = {name: str(match_column(name, source.header)) for name in sorted(named)}

    as_text = {name for expression in (*later, *data.derive.values()) for name in expression.spelled_names()}
    coded = {name for name, given in spec.variables.items() if given.is_categorical or given.scores}
    coded.update(*(expression.factor_names() for expression in expressions))
    coded.update(labels, filter(None, [spec.response.category_column]))
    spelled = {
        column for name, column in matched.items() if name in as_text or name in coded or name == data.id
    }
    stepwise = [*data.derive.values(), *(expression for expression in later if not expression.is_smooth)]
    compared = {name for expression in stepwise for name in expression.names}
    return matched, {
        column: _reading(spec, name, column in spelled, name in coded, name in compared)
        for name, column in matched.items()
    }


def meets_where(spec: Spec, document: Document, table: Table) -> Array:
    """1 or 0 for each row, or NaN where a missing value leaves the condition undecided."""
    if not spec.data.where:
        return np.broadcast_to(1.0, len(table))
    with located(document.place("data", "where")):
        truth = table.evaluate(spec.data.where).truth()
        table.refuse_undefined(spec.data.where.text, np.isinf(truth))
    return truth


def _reading(spec: Spec, name: str, keep_spelling: bool, is_code: bool, is_compared: bool) -> Reading:
    codes, listed = spec.missing_codes(name), spec.listed_or_scored(name)
    equal_values = len({as_number(level) for level in listed}) < len(listed)
    dates = None if is_code else spec.date_form(name)
    na_is_value = "NA" in listed or codes == ()
    return Reading(codes or (), na_is_value, keep_spelling, equal_values, dates, is_compared)
