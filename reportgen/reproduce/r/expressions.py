"""Expressions in R. Each is evaluated here too, since its types decide what R must be told."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.language.functions import FUNCTIONS, OPERATORS, PREFIXES
from reportgen.language.syntax import COMPARISONS
from reportgen.language.tree import Call, Chain, Literal, Name, Node
from reportgen.language.values import Column, constant
from reportgen.reproduce.r import code
from reportgen.reproduce.r.values import ATOM, DATE_AS_CATEGORY, Value, storage_of

Scope = Mapping[str, Value]

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _SIGN, _POWER = range(1, ATOM)
_PRECEDENCE = {"|": _OR, "&": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_PRECEDENCE |= dict.fromkeys(COMPARISONS, _COMPARISON)
_CONNECTIVES = {"and": "&", "or": "|"}


def translate(node: Node, scope: Scope) -> Value:
    match node:
        case Literal(value):
            return Value(code.literal(value), constant(value), storage_of(constant(value)), is_constant=True)
        case Name():
            return scope[node.text]
        case Call(function, (operand,)) if function in PREFIXES:
            return _prefixed(function, translate(operand, scope))
        case Call("cut", (operand, *lists)):
            return _cut(translate(operand, scope), *(_items(listed, scope) for listed in lists))
        case Call(function, arguments):
            return _called(function, [translate(argument, scope) for argument in arguments])
        case Chain(first, rest):
            left = translate(first, scope)
            for operator, operand in rest:
                if operator in ("in", "not in"):
                    left = _among(left, _items(operand, scope), negated=operator == "not in")
                else:
                    left = _combined(left, operator, translate(operand, scope))
            return left


def condition(value: Value) -> Value:
    """True or false, where reportgen also takes ones and zeros."""
    if value.storage == "logical":
        return value
    return _combined(value.as_number(), "==", translate(Literal(1.0), {}))


def _items(listed: Node, scope: Scope) -> list[Value]:
    assert isinstance(listed, Call)
    return [translate(item, scope) for item in listed.arguments]


def _result(text: str, column: Column, operands: Sequence[Value], precedence: int = ATOM) -> Value:
    return Value(text, column, storage_of(column), precedence, all(one.is_constant for one in operands))


def _measured(operands: Sequence[Value]) -> list[Value]:
    """Text counts as days if it holds dates, and otherwise as numbers."""
    return [one.as_days() if one.column.is_date else one.as_number() for one in operands]


def _prefixed(operator: str, operand: Value) -> Value:
    sign, precedence = ("!", _NOT) if operator == "not" else (operator, _SIGN)
    text = f"{sign}{operand.as_number().within(_POWER)}"
    return _result(text, PREFIXES[operator](operand.column), [operand], precedence)


def _combined(left: Value, operator: str, right: Value) -> Value:
    column = OPERATORS[operator](left.column, right.column)
    if operator in ("==", "!=") and _compares_levels(left, right):
        if left.is_constant != right.is_constant:
            varying, fixed = (right, left) if left.is_constant else (left, right)
            return _among(varying, [fixed], negated=operator == "!=")
        left, right = left.as_text(), right.as_text()
    else:
        left, right = _measured([left, right])
    if (
        operator == "^"
        and np.isnan(column.values).any()
        and not (right.is_constant and right.column.values[0])
    ):
        return _result(code.call("power", left.code, right.code), column, [left, right])
    return _infix(left, _CONNECTIVES.get(operator, operator), right, column)


def _infix(left: Value, sign: str, right: Value, column: Column) -> Value:
    precedence = _PRECEDENCE[sign]
    groups_leftwards = precedence not in (_COMPARISON, _POWER)
    sides = left.within(precedence + (not groups_leftwards)), right.within(precedence + 1)
    return _result((sign if sign == "^" else f" {sign} ").join(sides), column, [left, right], precedence)


def _compares_levels(*operands: Value) -> bool:
    columns = [one.column for one in operands]
    return any(one.is_textual for one in columns) and all(one.kind != "date" for one in columns)


def _among(value: Value, choices: Sequence[Value], negated: bool) -> Value:
    column = OPERATORS["not in" if negated else "in"](value.column, [one.column for one in choices])
    if value.is_constant or not all(one.is_constant for one in choices):
        found = _combined(value, "==", choices[0])
        for choice in choices[1:]:
            found = _combined(found, "or", _combined(value, "==", choice))
        return _prefixed("not", found) if negated else found
    if not any(_compares_levels(value, one) for one in choices):
        value, *numbers = _measured([value, *choices])
        wanted = [one.within(_SUM) for one in numbers]
    else:
        wanted = [text for one in choices for text in _matching(value, one)]
    if len(wanted) == 1:
        text = f"{value.within(_SUM)} {'!=' if negated else '=='} {wanted[0]}"
        return _result(text, column, [value], _COMPARISON)
    listed = code.call("c", *wanted)
    if value.has_gaps:
        return _result(
            f"{'!' * negated}among({value.code}, {listed})", column, [value], _NOT if negated else ATOM
        )
    text = f"{value.within(_SIGN)} %in% {listed}"
    return _result(f"!({text})" if negated else text, column, [value], _NOT if negated else _SPECIAL)


def _matching(value: Value, choice: Value) -> list[str]:
    """The levels that a constant stands for: 2 finds "02", and "TRUE" finds true."""
    spelled = value.column.with_levels()
    levels = spelled.levels or ()
    # Two missing rows come first, since a column of one row would pass for a constant.
    each = replace(spelled, values=np.append([np.nan, np.nan], range(len(levels))))
    matches = OPERATORS["=="](each, choice.column).values[2:]
    found = [
        code.literal(value.level(level)) for level, match in zip(levels, matches, strict=True) if match == 1
    ]
    return found or [code.string(choice.column.shown(0))]


def _called(function: str, operands: Sequence[Value]) -> Value:
    column = FUNCTIONS[function].call(*(one.column for one in operands))
    first = operands[0]
    match function:
        case "factor" if first.column.kind == "date":
            raise code.Unsupported(DATE_AS_CATEGORY)
        case "I" | "factor":
            return replace(first, column=column)
        case "spline":
            return replace(first.as_number(), column=column)
        case "if_else":
            return _if_else(column, *operands)
        case "missing" if np.isinf(first.column.values).any():
            raise code.Unsupported(
                "missing() meets an undefined value, such as 0/0, which R takes for missing"
            )
        case "missing":
            return _result(f"is.na({first.code})", column, operands)
        case "round" if len(operands) == 2:
            # R's own round(0.15, 1) goes by the binary value, and is 0.1.
            scale = f"10^{operands[1].as_number().within(ATOM)}"
            text = f"round({first.as_number().within(_PRODUCT)} * {scale}) / {scale}"
            return _result(text, column, operands, _PRODUCT)
    return _result(code.call(function, *(one.code for one in _measured(operands))), column, operands)


def _if_else(column: Column, test: Value, *branches: Value) -> Value:
    yes, no = [one.as_text() for one in branches] if column.is_textual else _measured(branches)
    if test.is_constant:  # R's ifelse would give one value.
        text = f"if ({test.as_number().code}) {yes.code} else {no.code}"
        return _result(f"({text})", column, [yes if test.column.truth()[0] else no])
    return _result(code.call("ifelse", test.as_number().code, yes.code, no.code), column, [test])


def _cut(value: Value, breaks: Sequence[Value], labels: Sequence[Value] = ()) -> Value:
    column = FUNCTIONS["cut"].call(
        value.column, [one.column for one in breaks], [one.column for one in labels]
    )
    measure, *edges = (one.code for one in _measured([value, *breaks]))
    measure = f"as.numeric({measure})" if value.storage == "logical" else measure
    text = code.call("cut", measure, code.call("c", "-Inf", *edges, "Inf"), code.vector(column.levels or ()))
    return Value(text, column, "factor", is_constant=value.is_constant)
