"""The operators and the fixed list of functions. Each works row by row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.errors import Mistake, listing, suggest
from reportgen.language.values import Column, Kind, as_number, default_order, find_level, spell

Operation = Callable[..., Column]


def _carry_gaps(result: Array, inputs: Sequence[Array]) -> Array:
    """Missing stays missing, and undefined stays undefined, even where IEEE arithmetic would forget."""
    missing = reduce(np.logical_or, map(np.isnan, inputs))
    undefined = reduce(np.logical_or, map(np.isinf, inputs), ~np.isfinite(result))
    return np.where(missing, np.nan, np.where(undefined, np.inf, result))


def _numbers_among(column: Column) -> Array:
    """Text among numbers is undefined, so that `x != "<5" and x > 9` and if_else can step around it."""
    numbers = [as_number(level) for level in column.levels or ()] if column.kind == "text" else []
    if all(map(math.isnan, numbers)):
        return column.numbers()
    return column.look_up(np.nan_to_num(numbers, nan=math.inf))


def _numeric(function: Callable[..., Array], kind: Kind = "number") -> Operation:
    def operation(*operands: Column) -> Column:
        inputs = list(map(_numbers_among, operands))
        with np.errstate(all="ignore"):
            result = function(*inputs)
        if any(operand.may_be_infinite for operand in operands):
            return Column(np.where(np.isnan(inputs).any(axis=0), np.nan, result), kind, may_be_infinite=True)
        return Column(_carry_gaps(result, inputs), kind)

    return operation


def _dated(function: Callable[..., Array], kind: Kind, of_dates: Kind | None = None) -> Operation:
    """Of two numbers, or else of two dates."""

    def operation(left: Column, right: Column) -> Column:
        if not (left.is_date or right.is_date):
            return _numeric(function, kind)(left, right)
        return _numeric(function, of_dates or kind)(Column(left.days()), Column(right.days()))

    return operation


def _add(left: Column, right: Column) -> Column:
    """A number added to a date is of days."""
    date, other = (right, left) if right.is_date else (left, right)
    if not date.is_date:
        return _numeric(np.add)(left, right)
    return _numeric(np.add, "date")(Column(date.days()), other)


def _subtract(left: Column, right: Column) -> Column:
    if left.is_date and not (right.is_date or right.is_textual):
        return _add(left, _numeric(np.negative)(right))
    if _are_compact_dates(left) and _are_compact_dates(right):
        raise Mistake(
            "these numbers look like dates, whose difference as numbers is not one of days. "
            'Declare each under data, as in "dates: {visit: yyyymmdd}".'
        )
    return _dated(np.subtract, "number")(left, right)


def _are_compact_dates(column: Column) -> bool:
    if column.kind != "number" or not (np.abs(column.numbers() - 20e6) < 1e6).any():
        return False
    known = column.numbers()[np.isfinite(column.values)]
    month, day = np.divmod(known % 10000, 100)
    return bool(
        ((np.abs(known - 20e6) < 1e6) & np.isin(month, range(1, 13)) & np.isin(day, range(1, 32))).all()
    )


def _calendar(part: Callable[[Indices], Indices]) -> Operation:
    """`part` takes the months since the start of the year 0."""

    def operation(dates: Column) -> Column:
        days = dates.days()
        whole = np.floor(np.where(np.abs(days) < 1e9, days, 0)).astype("datetime64[D]")
        months = whole.astype("datetime64[M]").astype(np.intp) + 12 * 1970
        return Column(_carry_gaps(part(months).astype(float), [days]))

    return operation


def _equal(left: Column, right: Column) -> Column:
    if "date" in (left.kind, right.kind) or not (left.is_textual or right.is_textual):
        return _dated(np.equal, "logical")(left, right)
    if len(left.values) == 1 < len(right.values):
        left, right = right, left
    left = left.with_levels()
    if len(right.values) == 1 and math.isfinite(right.values[0]) and len(left.values) != 1:
        return Column(left.look_up(_matching_levels(left, right)), "logical")
    right = right.with_levels()
    levels = list(dict.fromkeys([*(left.levels or ()), *(right.levels or ())]))
    return _equal(Column(left.relevel(levels).values), Column(right.relevel(levels).values))


def _matching_levels(column: Column, value: Column) -> list[bool]:
    """Refuses a constant that is plainly a slip, since it would quietly match no row."""
    levels, text = column.levels or (), value.shown(0)
    numbers = [as_number(level) for level in levels]
    if value.kind == "number":
        matches = [number == value.values[0] for number in numbers]
        slip = all(map(math.isnan, numbers))
    else:
        position = None if column.is_textual else find_level(text, levels)
        matches = [level == text or index == position for index, level in enumerate(levels)]
        misspelt = get_close_matches(
            text.casefold(), map(str.casefold, levels), 1, 0.8 if text.isalpha() else 1
        )
        slip = bool(misspelt) or (not column.is_textual and text[:1].isalpha())
    if slip and levels and not any(matches):
        raise Mistake(f'no row has "{text}". {suggest(text, levels, "values in the data")}')
    return matches


def _not(operand: Column) -> Column:
    return _numeric(np.logical_not, "logical")(Column(operand.truth()))


def _connective(decisive: int) -> Operation:
    """As in R, one decisive operand settles the answer even if the other is missing."""

    def operation(left: Column, right: Column) -> Column:
        inputs = left.truth(), right.truth()
        otherwise = _carry_gaps(np.array([1.0 - decisive]), inputs)
        return Column(
            np.where((inputs[0] == decisive) | (inputs[1] == decisive), decisive, otherwise), "logical"
        )

    return operation


def _among(value: Column, choices: Sequence[Column]) -> Column:
    return reduce(_connective(1), (_equal(value, choice) for choice in choices))


def _if_else(condition: Column, yes: Column, no: Column) -> Column:
    truth = condition.truth()
    if "date" in (yes.kind, no.kind):
        return replace(_if_else(condition, Column(yes.days()), Column(no.days())), kind="date")
    kind: Kind = (
        "factor" if yes.is_textual or no.is_textual else yes.kind if yes.kind == no.kind else "number"
    )
    if kind == "factor":
        levels = tuple(default_order([*(yes.with_levels().levels or ()), *(no.with_levels().levels or ())]))
        chosen = np.where(truth == 1, yes.relevel(levels).values, no.relevel(levels).values)
    else:
        levels, chosen = None, np.where(truth == 1, yes.numbers(), no.numbers())
    may_be_infinite = yes.may_be_infinite or no.may_be_infinite
    result = Column(np.where(np.isfinite(truth), chosen, truth), kind, levels, may_be_infinite)
    if {yes.kind, no.kind} != {"number", "text"} or len((yes if yes.is_textual else no).values) == 1:
        return result
    # As in if_else(x == "<5", 2.5, x), which must not make categories of a measurement.
    result = replace(result.used(), kind="text")
    return (
        result if any(math.isnan(as_number(one)) for one in result.levels or ()) else Column(result.numbers())
    )


def _cut(value: Column, breaks: Sequence[Column], labels: Sequence[Column] = ()) -> Column:
    """Intervals are closed on the right, as in R; but the two outer ones are open, so no row is lost."""
    if any(len(item.values) != 1 for item in (*breaks, *labels)):
        raise Mistake("the breaks and labels of cut must be constants.")
    measure = Column.days if value.is_date else Column.numbers
    edges = [float(measure(edge)[0]) for edge in breaks]
    if any(low >= high for low, high in pairwise(edges)):
        raise Mistake("the breaks of cut must increase.")
    shown = [edge.shown(0) for edge in breaks] if value.is_date else map(spell, edges)
    spans = [f"({low},{high}]" for low, high in pairwise(["-inf", *shown, "inf"])]
    names = [label.shown(0) for label in labels] or spans
    if len(set(names)) != len(spans) or len(names) != len(spans):
        raise Mistake(f"cut needs {len(spans)} different labels, for {listing(spans)}.")
    numbers = measure(value)
    return Column(
        np.where(np.isfinite(numbers), np.searchsorted(edges, numbers), numbers), "factor", tuple(names)
    )


def _round(value: Array, digits: Array | int = 0) -> Array:
    return np.round(value * 10.0**digits) / 10.0**digits


def _missing(value: Column) -> Column:
    return Column(np.isnan(value.values).astype(float), "logical")


@dataclass(frozen=True)
class Function:
    call: Operation
    usage: str
    counts: tuple[int, ...] = (1,)
    lists: tuple[int, ...] = ()  # The arguments that are written as [lists].


FUNCTIONS = {
    "log": Function(_numeric(np.log), "log(x)"),
    "log2": Function(_numeric(np.log2), "log2(x)"),
    "log10": Function(_numeric(np.log10), "log10(x)"),
    "exp": Function(_numeric(np.exp), "exp(x)"),
    "sqrt": Function(_numeric(np.sqrt), "sqrt(x)"),
    "abs": Function(_numeric(np.abs), "abs(x)"),
    "floor": Function(_numeric(np.floor), "floor(x)"),
    "ceiling": Function(_numeric(np.ceil), "ceiling(x)"),
    "round": Function(_numeric(_round), "round(x) or round(x, digits)", (1, 2)),
    "pmin": Function(_dated(np.minimum, "number", "date"), "pmin(x, y)", (2,)),
    "pmax": Function(_dated(np.maximum, "number", "date"), "pmax(x, y)", (2,)),
    "year": Function(_calendar(lambda months: months // 12), "year(date)"),
    "month": Function(_calendar(lambda months: months % 12 + 1), "month(date)"),
    "missing": Function(_missing, "missing(x)"),
    "if_else": Function(_if_else, "if_else(condition, yes, no)", (3,)),
    "cut": Function(_cut, "cut(x, [breaks]) or cut(x, [breaks], [labels])", (2, 3), (1, 2)),
    "factor": Function(lambda value: replace(value.with_levels(), kind="factor"), "factor(x)"),
    "I": Function(lambda value: value, "I(x)"),
    # The design makes its columns, once the knots are known.
    "spline": Function(lambda value, _: Column(value.numbers()), "spline(x, df)", (2,)),
}
PREFIXES: dict[str, Operation] = {"-": _numeric(np.negative), "+": _numeric(np.positive), "not": _not}
OPERATORS: dict[str, Operation] = {
    "+": _add,
    "-": _subtract,
    "*": _numeric(np.multiply),
    "/": _numeric(np.divide),
    "^": _numeric(np.power),
    "<": _dated(np.less, "logical"),
    "<=": _dated(np.less_equal, "logical"),
    ">": _dated(np.greater, "logical"),
    ">=": _dated(np.greater_equal, "logical"),
    "==": _equal,
    "!=": lambda left, right: _not(_equal(left, right)),
    "in": _among,
    "not in": lambda value, choices: _not(_among(value, choices)),
    "and": _connective(0),
    "or": _connective(1),
}
