"""Expressions and terms. Expected values are R's, except where docs/spec.md says otherwise."""

import math

import numpy as np
import pytest

from reportgen.errors import Mistake
from reportgen.language.expressions import parse_expression
from reportgen.language.terms import expand_terms, parse_terms
from reportgen.language.values import Column

NA = math.nan
COLUMNS = {
    "x": Column(np.array([1, 2, NA])),
    "body mass": Column(np.array([10.0, 20, 30])),
    "Sepal.Length": Column(np.array([5.0, 6, 7])),
    "class": Column(np.array([0, 1, NA]), "text", ("a", "b")),
}


def evaluate(text):
    return parse_expression(text).evaluate(lambda name: COLUMNS[name.text])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", [-4]),
        ("2^3^2", [512]),
        ("2^-1 * 6 - 8 / 4 / 2 - 1", [1]),
        ("not 1 > 2 and 1 > 2", [0]),
        ("1 > 2 and 1 > 2 or true", [1]),
        ("`body mass` + Sepal.Length", [15, 26, 37]),
        ("x^0", [1, 1, NA]),
        ("x > 1", [0, 1, NA]),
        ("class != 'a'", [0, 1, NA]),
        ("x in [2, 3]", [0, 1, NA]),
        ('class not in ["a"]', [0, 1, NA]),
        ("x = 1 | !(x < 2)", [1, 1, NA]),
        ("x > 1 and `body mass` < 25", [0, 1, 0]),
        ("if_else(missing(x), 0, x)", [1, 2, 0]),
        ("if_else(x > 1, log(x - 1), 5)", [5, 0, NA]),
        ("log(x - 1) > 0", [math.inf, 0, NA]),
        ("x %in% c(2, 3) & x in (2)", [0, 1, NA]),
        ("x <> 1 & x ~= 1 & x ^= 1 & x ≠ 1", [0, 1, NA]),
        ("x => 2 | x =< 0", [0, 1, NA]),
        ("x ≥ 2 × 3 − 4", [0, 1, NA]),
        ("class == “a” or class == ‘a’", [1, 0, NA]),
        ("round(pmax(x, 1.26), 1)", [1.3, 2, NA]),
    ],
)
def test_expression(text, expected):
    np.testing.assert_array_equal(evaluate(text).values, expected)


def test_cut_is_closed_on_the_right_and_loses_no_row():
    column = evaluate("cut(`body mass`, [10, 20])")
    assert [column.shown(row) for row in range(3)] == ["(-inf,10]", "(10,20]", "(20,inf]"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("__import__('os')", "no function"),
        ("lg(x)", 'Did you mean "log"'),
        ("1 < x < 3", "do not chain"),
        ("(x + 1", "closing"),
        ("class + 1", "text"),
        ("class == 'A'", 'Did you mean "a"'),
        ("x and x", "condition"),
        ("x > 1 AND x < 3", 'Write "and"'),
        ("x ## x", r"a \* b"),
        ("x ge 1", 'Write ">="'),
        ("(" * 500 + "x" + ")" * 500, "nested"),
    ],
)
def test_bad_expression(text, words):
    with pytest.raises(Mistake, match=words):
        evaluate(text)


def test_a_long_sum_is_not_too_deep():
    assert evaluate(" + ".join(["1"] * 5000)).values == [5000]


def test_terms_are_named_as_written_and_ordered_by_first_mention():
    terms = expand_terms(parse_terms("b:a + I( `body mass` ^ 2 ) + a:b + . - c"), ["a", "c"])
    assert terms.terms == (("I(body mass^2)",), ("a",), ("b", "a"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a + b - c", "does not hold"),
        ("a + a^2", r"I\(a\^2\)"),
        ("a / b", "no meaning"),
        ("2 * a", "not a term"),
        ("0", "no terms"),
        ("*".join(f"x{index}" for index in range(30)), "more than 2,000 terms"),
    ],
)
def test_bad_terms(text, words):
    with pytest.raises(Mistake, match=words):
        expand_terms(parse_terms(text))
