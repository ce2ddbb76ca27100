"""Fixing each predictor's type, levels and reference from the spec and the rows in the sample."""

import math
import re
from collections.abc import Mapping

import numpy as np

from reportgen.data.levels import find_reference, match_levels
from reportgen.data.predictors import Predictor
from reportgen.data.sample import Variable
from reportgen.data.screening import refuse_stray_text
from reportgen.data.table import Table
from reportgen.errors import Problems, listing
from reportgen.language.expressions import Expression
from reportgen.language.tree import Call, Name
from reportgen.language.values import Column, as_number
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec, VariableSpec

# With fewer subjects than this, text that differs for each of them may be chance.
FEWEST_FOR_IDENTIFIER = 3
MANY_LEVELS, NEARLY_ALL = 20, 0.75
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?id|(subj|subject|patient|participant|case|record|respondent)id|seqn|unnamed: 0)"
    r"|.*[a-z]I[dD]"
)


def fix_variables(
    spec: Spec,
    document: Document,
    table: Table,
    predictors: Mapping[str, Predictor],
    subjects: int,
    problems: Problems,
) -> tuple[dict[str, Variable], dict[str, Column]]:
    """The predictors, and the columns from which they are computed."""
    variables, columns = {}, {}
    for name, predictor in predictors.items():
        declared = _column_behind(predictor.expression) or ""
        place = (
            document.place("variables", declared, "reference")
            if declared in spec.variables
            else predictor.place
        )
        with problems.at(place):
            variables[name], columns[name] = _fix_variable(spec, table, name, predictor.expression)
        if name in variables and (
            fault := _why_not_a_predictor(spec, variables[name], table.columns[name], subjects)
        ):
            problems.add(predictor.place, fault)
    for name in (name for predictor in predictors.values() for name in predictor.expression.names):
        if name not in predictors:
            column = table.columns[name]
            columns[name] = column if column.is_textual else Column(column.numbers(), column.kind)
            levels = columns[name].levels
            variables[name] = Variable(name, levels, levels or (), column=name)
    return variables, columns


def _fix_variable(spec: Spec, table: Table, name: str, expression: Expression) -> tuple[Variable, Column]:
    """The variable, and its column as numbers or as positions among its levels."""
    column = table.columns[name]
    origin = _column_behind(expression)
    given = spec.variable(origin or name)
    definition = _definition(spec, name, expression)
    if expression.is_name and not given.is_categorical and _is_numeric(table, name, given):
        return Variable(name, definition=definition, column=origin), Column(column.numbers())
    if not expression.is_name and column.kind == "number":
        return Variable(name, definition=definition), Column(column.numbers())

    column = column.with_levels()
    if column.kind != "logical":
        column = column.used()
    labels = {level: level for level in column.levels or ()}
    if given.levels:
        matched = match_levels(table, name, column, given.levels, "levels")
        labels = {level: given.levels[key] for level, key in matched.items()}
    logical = column.kind == "logical" and list(labels) == ["false", "true"]
    column = column.relevel(list(labels))
    variable = Variable(
        name,
        tuple(labels),
        tuple(labels.values()),
        find_reference(given.reference, given.levels or {}, column.levels or ()),
        logical,
        definition,
        origin,
    )
    return variable, column


def _column_behind(expression: Expression) -> str | None:
    """The column x, of the predictors x and factor(x)."""
    match expression.tree:
        case (Name() as name) | Call("factor", (Name() as name,)):
            return name.text
    return None


def _why_not_a_predictor(spec: Spec, variable: Variable, column: Column, subjects: int) -> str | None:
    levels, name = variable.levels or (), variable.name
    given, rows = spec.variable(name), len(column.values)
    if len(levels) == 1:
        return (
            f'"{variable.name}" is "{levels[0]}" for every subject in the sample. Remove it from the model.'
        )
    if len(levels) == subjects >= FEWEST_FOR_IDENTIFIER:
        return (
            f'"{variable.name}" differs for every subject. Remove it from the model; it may serve as data.id.'
        )
    if (
        column.kind == "text"
        and not given.is_categorical
        and len(levels) > max(MANY_LEVELS, NEARLY_ALL * subjects)
    ):
        return (
            f'"{name}" has {len(levels):,} values among {subjects:,} subjects, like an identifier '
            f"({listing(levels, 3)}). Remove it from the model, or declare it categorical under variables."
        )
    is_named_so = IDENTIFIER.fullmatch(name) or name == spec.data.id
    if (
        is_named_so
        and not (levels or given.type or given.scores)
        and rows > FEWEST_FOR_IDENTIFIER
        and _numbers_rows(column)
    ):
        return (
            f'"{name}" only numbers the subjects. Remove it from the model (as data.id, "." leaves it out), '
            "or declare it numeric under variables."
        )
    return None


def _numbers_rows(column: Column) -> bool:
    numbers = column.numbers()
    return not (numbers % 1).any() and len(np.unique(numbers)) > NEARLY_ALL * len(numbers)


def _is_numeric(table: Table, name: str, given: VariableSpec) -> bool:
    column = table.columns[name]
    if column.kind == "number" or given.type == "numeric":
        return True
    if column.kind != "text":
        return False
    refuse_stray_text(table, name)
    # A filter may have removed the only text, as `where: x != "<5"` does.
    return not any(math.isnan(as_number(level)) for level in column.levels or ())


def _definition(spec: Spec, name: str, expression: Expression) -> Expression | None:
    """How to recompute the variable, unless scores or a later derivation have replaced its inputs."""
    if not expression.is_name:
        return None if any(spec.variable(used).scores for used in expression.spelled_names()) else expression
    made = spec.derivation(name)
    return None if not made or any(spec.variable(used).scores for used in (name, *made.names)) else made
