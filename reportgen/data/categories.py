"""The categories of a response: which occur, in what order, and each row's count of them."""

import math

import numpy as np

from reportgen.arrays import Array
from reportgen.data.levels import find_reference, match_levels
from reportgen.data.sample import Outcome
from reportgen.data.table import Table
from reportgen.errors import Mistake, listing, located
from reportgen.language.values import as_number, default_order
from reportgen.spec.document import Document
from reportgen.spec.response import MAX_CATEGORIES
from reportgen.spec.schema import Spec


def find_categories(spec: Spec, document: Document, table: Table, values: Array) -> Outcome:
    """`values` are the response's columns. A category that no subject has is dropped."""
    response, name = spec.response, spec.response.category_column
    if name:
        labels = _listed(spec, table, name)
    else:
        used = [column for column, row in zip(response.columns, values, strict=True) if row.any()]
        labels = {column: spec.variable(column).label or column for column in used}
    _refuse_number(list(labels))
    with located(document.place("response", "baseline")):
        wanted = response.baseline or (spec.variable(name).reference if name else None)
        baseline = find_reference(wanted, labels, list(labels), "baseline category")
    return Outcome(response.kind, tuple(labels), tuple(labels.values()), baseline)


def counts_of(spec: Spec, outcome: Outcome, table: Table, values: Array) -> Array:
    """By category and row."""
    if name := spec.response.category_column:
        positions = table.columns[name].relevel(outcome.categories).values
        return np.asarray(positions == np.arange(len(outcome.categories))[:, None], float)
    return values[list(map(spec.response.columns.index, outcome.categories))]


def _listed(spec: Spec, table: Table, name: str) -> dict[str, str]:
    """The levels, in their order, with their labels."""
    column = table.columns[name].with_levels().used()
    levels = list(column.levels or ())
    if listed := spec.listed_levels(name):
        matched = match_levels(table, name, column, listed, "categories")
        return {level: listed[key] for level, key in matched.items()}
    is_text = column.is_textual and any(math.isnan(as_number(level)) for level in levels)
    if spec.response.ordinal and is_text and levels == default_order(levels) and len(levels) > 1:
        raise Mistake(
            f'"{name}" is text, so the order of its categories must be given, lowest first: '
            f'add "order: [...]". It holds {listing(levels)}.'
        )
    return {level: level for level in levels}


def _refuse_number(categories: list[str]) -> None:
    if len(categories) == 1:
        raise Mistake(f'every subject has the category "{categories[0]}", and a model needs two or more.')
    if len(categories) > MAX_CATEGORIES:
        raise Mistake(
            f"a response may have at most {MAX_CATEGORIES} categories, but this has {len(categories):,} "
            f'({listing(categories, 4)}). Merge some, or model it as "numeric" or a "count".'
        )
