"""The right side of a model's formula in R."""

from collections.abc import Mapping

from reportgen.language.expressions import Expression
from reportgen.language.terms import EVERYTHING, Terms, expand_terms, spline_df
from reportgen.language.tree import Call, Chain, Literal, Name, Node
from reportgen.reproduce.r import code

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, ":": 3, "^": 4}


def right_side(written: Expression, terms: Terms, named: Mapping[str, str], subjects: str | None) -> str:
    """As the spec has it where R would read that alike, and otherwise term by term.

    `named` has each predictor in R, and `subjects` counts those of each row, by which knots are placed.
    """
    predictors = {
        name: code.call("spline_heights", named[name], str(df), subjects)
        if (df := spline_df(one))
        else named[name]
        for name, one in terms.predictors.items()
    }
    if EVERYTHING not in written.names and expand_terms(written) == terms:
        try:
            return _as_written(written.tree, predictors, 0)
        except KeyError:  # A predictor that is only removed has no column.
            pass
    return _term_by_term(terms, predictors)


def _as_written(node: Node, predictors: Mapping[str, str], above: int) -> str:
    match node:
        case Literal(value):
            return code.literal(value)
        case Call("+" | "-" as sign, (operand,)):
            text = f"{sign}{_as_written(operand, predictors, len(_PRECEDENCE))}"
            return f"({text})" if above else text
        case Name() | Call():
            return predictors[node.text]
        case Chain(first, rest):
            level = _PRECEDENCE[rest[0][0]]
            text = _as_written(first, predictors, level) + "".join(
                (sign if sign in ":^" else f" {sign} ") + _as_written(operand, predictors, level)
                for sign, operand in rest
            )
            return f"({text})" if level <= above else text


def _term_by_term(terms: Terms, predictors: Mapping[str, str]) -> str:
    parts = [":".join(predictors[name] for name in term) for term in terms.terms]
    mentioned = list(dict.fromkeys(name for term in terms.terms for name in term))
    if any(list(term) != sorted(term, key=mentioned.index) for term in terms.terms):
        # R orders the variables of an interaction, and so its columns, by their first mention.
        every = " + ".join(predictors.values())
        parts.insert(0, f"({every}) - ({every})")
    return " + ".join(parts if terms.intercept else ["0", *parts]) or "1"
