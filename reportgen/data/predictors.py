"""Computing each predictor, row by row, before its type and levels are fixed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.data.levels import match_levels
from reportgen.data.table import Table
from reportgen.errors import Mistake, Place, Problems
from reportgen.language.expressions import Expression
from reportgen.language.tree import quote_name
from reportgen.language.values import Column
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


@dataclass(frozen=True)
class Predictor:
    expression: Expression
    place: Place  # The first model that uses it.


def with_predictors(
    spec: Spec, document: Document, table: Table, predictors: Mapping[str, Predictor], problems: Problems
) -> Table:
    """Add a column for each predictor. Terms see a column's scores, unless they ask for its levels."""
    scores = {}
    for name in dict.fromkeys(
        name for predictor in predictors.values() for name in predictor.expression.names
    ):
        if given := spec.variable(name).scores:
            with problems.at(document.place("variables", name, "scores")):
                scores[name] = _scored(table, name, given)
    computed = {}
    for name, predictor in predictors.items():
        spelled = predictor.expression.spelled_names()
        seen = table.adding({key: column for key, column in scores.items() if key not in spelled})
        with problems.at(predictor.place):
            if dates := [used for used in predictor.expression.names if table.columns[used].kind == "date"]:
                raise Mistake(
                    f'"{dates[0]}" holds dates, which no term can take. Make a number under data.derive, '
                    f'as in days: {quote_name(dates[0])} - "2020-01-01"; or declare it categorical.'
                )
            computed[name] = seen.evaluate(predictor.expression)
    return table.adding({**scores, **computed})


def _scored(table: Table, name: str, scores: Mapping[str, float]) -> Column:
    column = table.columns[name].with_levels()
    matched = match_levels(table, name, column, scores, "scores")
    return Column(
        column.look_up(
            [scores[matched[level]] if level in matched else math.nan for level in column.levels or ()]
        )
    )
