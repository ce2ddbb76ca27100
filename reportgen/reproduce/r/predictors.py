"""Each predictor as R's formulas name it: with its scores, its levels and its reference."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reportgen.data.sample import Variable
from reportgen.language.expressions import Expression
from reportgen.language.tree import Call
from reportgen.language.values import Column, find_level
from reportgen.reproduce.r import code
from reportgen.reproduce.r.expressions import translate
from reportgen.reproduce.r.table import Frame
from reportgen.reproduce.r.values import ATOM, Value
from reportgen.spec.schema import Spec


def predictor_values(spec: Spec, frame: Frame, predictors: Mapping[str, Expression]) -> dict[str, Value]:
    """Terms see a column's scores, unless they ask for its levels."""
    named = dict.fromkeys(name for one in predictors.values() for name in one.names)
    scored = {name: _scored(frame, name, given) for name in named if (given := spec.variable(name).scores)}

    def value(predictor: Expression) -> Value:
        seen = {name: one for name, one in scored.items() if name not in predictor.spelled_names()}
        return translate(predictor.tree, frame.scope | seen)

    return {name: value(predictor) for name, predictor in predictors.items()}


def as_term(
    frame: Frame, predictor: Expression, value: Value, variable: Variable, shared: Collection[str]
) -> str:
    """`shared` columns are also used in expressions."""
    if variable.levels and not (variable.logical and value.storage == "logical" and not variable.reference):
        order = [variable.levels[variable.reference], *variable.levels]
        return converted(frame, variable.name, value, factor(value, list(dict.fromkeys(order))), shared)
    if value.storage != "number" and not variable.levels:
        function = "as_number" if value.is_text else "as.numeric"
        return converted(
            frame, variable.name, value, Value(f"{function}({value.code})", value.column, "number"), shared
        )
    if value.is_constant:
        return frame.column("constant", value)
    is_marked = isinstance(predictor.tree, Call) and predictor.tree.function == "I"
    is_bare = value.precedence == ATOM and not is_marked and not value.code.startswith("(")
    return value.code if is_bare else f"I({value.code})"


def factor(value: Value, levels: Sequence[str]) -> Value:
    """The levels are listed, since R would sort text by its locale."""
    listed = code.vector(map(value.level, levels))
    return replace(value, code=f"factor({value.code}, {listed})", storage="factor", precedence=ATOM)


def converted(frame: Frame, name: str, value: Value, new: Value, shared: Collection[str]) -> str:
    """In the column's own place, unless an expression would then mean something else."""
    if name in frame.scope and frame.scope[name].code == value.code and name not in shared:
        frame.scope[name] = frame.assign(value.code, new)
        return value.code
    return frame.assign(frame.names.fresh(f"{name}_{new.storage}" if name in frame.scope else name), new).code


def _scored(frame: Frame, name: str, scores: Mapping[str, float]) -> Value:
    value = frame.scope[name]
    column = value.column.with_levels()
    levels = column.levels or ()
    found = {
        levels[at]: score for key, score in scores.items() if (at := find_level(key, levels)) is not None
    }
    found |= {level: scores[level] for level in levels if level in scores}
    text = f"{code.vector(found.values())}[match({value.code}, {code.vector(map(value.level, found))})]"
    numbers = Column(column.look_up([found.get(level, math.nan) for level in levels]))
    return frame.assign(frame.names.fresh(f"{name}_score"), Value(text, numbers, "number"))
