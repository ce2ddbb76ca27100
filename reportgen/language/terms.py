"""R's model terms: `a * b`, `(a + b + c)^2 - a:b`, `0 + g`, `.`, `I(x^2)`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.errors import Mistake
from reportgen.language.expressions import Expression, check
from reportgen.language.syntax import parse
from reportgen.language.tree import Call, Chain, Literal, Name, Node, quote_name, source_of

MAX_TERMS = 2000
MAX_WORK = 3_000_000  # Adding the most terms one by one takes two thirds of this.
MAX_SPLINE_DF = 20
EVERYTHING = "."

Term = tuple[str, ...]
_Set = list[frozenset[str]]


@dataclass(frozen=True)
class Terms:
    """Terms by order, then as written; the predictors within one by first mention."""

    terms: tuple[Term, ...]
    intercept: bool
    predictors: Mapping[str, Expression]

    def droppable(self) -> list[Term]:
        """The terms that no other contains, as in R's drop1."""
        sets = [set(term) for term in self.terms]
        return [term for term, own in zip(self.terms, sets, strict=True) if not any(map(own.__lt__, sets))]

    def only(self, chosen: Collection[Term]) -> "Terms":
        terms = tuple(term for term in self.terms if term in chosen)
        used = {name for term in terms for name in term}
        return Terms(terms, self.intercept, {name: x for name, x in self.predictors.items() if name in used})

    @property
    def text(self) -> str:
        """As a spec would write them."""
        terms = [":".join(source_of(self.predictors[name].tree) for name in term) for term in self.terms]
        return " + ".join(terms if self.intercept else ["0", *terms]) or "1"


def spline_df(predictor: Expression) -> int | None:
    match predictor.tree:
        case Call("spline", (_, Literal(float(df)))):
            return int(df)
    return None


def term_name(term: Term) -> str:
    return ":".join(term)


def parse_terms(text: str) -> Expression:
    """Terms as written; expanding them waits for the data's columns."""
    return Expression(text.strip(), parse(text))


def expand_terms(written: Expression, everything: Sequence[str] = (), columns: Iterable[str] = ()) -> Terms:
    """`everything` is what "." stands for; `columns` only improves a suggestion."""
    hyphenated = [name for name in columns if "-" in name and name in written.text]
    return _Expansion(everything, hyphenated).terms(written.tree)


class _Expansion:
    def __init__(self, everything: Sequence[str], hyphenated: Sequence[str]) -> None:
        self.everything = everything
        self.hyphenated = hyphenated
        self.predictors: dict[str, Expression] = {}
        self.intercept = True
        self.work = 0

    def terms(self, tree: Node) -> Terms:
        found = sorted(self.expand(tree), key=len)
        if not found and not self.intercept:
            raise Mistake('the model has no terms and no intercept. Write "1" for the intercept alone.')
        order = {name: position for position, name in enumerate(self.predictors)}
        used = frozenset[str]().union(*found)
        return Terms(
            tuple(tuple(sorted(term, key=order.__getitem__)) for term in found),
            self.intercept,
            {name: predictor for name, predictor in self.predictors.items() if name in used},
        )

    def expand(self, node: Node, adding: bool = True) -> _Set:
        match node:
            case Literal(float(value)) if value in (0, 1):
                self.intercept = (value == 1) == adding
                return []
            case Literal(value):
                shown = value if isinstance(value, str) else f"{value:g}"
                raise Mistake(
                    f'"{shown}" is not a term. Arithmetic goes inside I(), and odd names in `backticks`.'
                )
            case Name((".",)):
                return [term for name in self.everything for term in self.predictor(name, Name((name,)))]
            case Name():
                return self.predictor(node.text, node)
            case Call("+", (operand,)):
                return self.expand(operand, adding)
            case Call("-", (operand,)):
                return self.remove([], self.expand(operand, not adding))
            case Call("spline", (inner, Literal(float(df)))) if df.is_integer() and 1 <= df <= MAX_SPLINE_DF:
                check(inner)
                return self.predictor(node.text, node)
            case Call("spline"):
                raise Mistake(
                    f"write spline(x, df), as in spline(age, 3), with df from 1 to {MAX_SPLINE_DF}."
                )
            case Call("offset"):
                raise Mistake("an offset has a key of its own, as in {terms: a + b, offset: log(time)}.")
            case Call("strata"):
                raise Mistake("matched sets have a key of their own, as in {terms: a + b, strata: pair}.")
            case Call():
                if not node.text:
                    raise Mistake("a condition or a list in a model goes inside I(), as in I(not x).")
                check(node)
                return self.predictor(node.text, node)
            case Chain(first, rest):
                terms = self.expand(first, adding)
                for operator, operand in rest:
                    terms = self.combine(terms, operator, operand, adding)
                return terms

    def combine(self, left: _Set, operator: str, operand: Node, adding: bool) -> _Set:
        if operator == "+":
            return self.distinct([*left, *self.expand(operand, adding)])
        if operator == "-":
            return self.remove(left, self.expand(operand, not adding))
        if operator == "^":
            return _power(left, operand, self.cross)
        if operator == "or":
            raise Mistake("random effects such as (1 | g) are not supported. A condition goes inside I().")
        if operator not in (":", "*"):
            raise Mistake(
                f'"{operator}" has no meaning between terms. To compute with it, use I(a {operator} b).'
            )
        right = self.expand(operand, adding)
        if not (left and right):
            raise Mistake(
                f'"{operator}" joins two terms, not a term and a number. Arithmetic goes inside I().'
            )
        crossed = self.cross(left, right)
        return crossed if operator == ":" else self.distinct([*left, *right, *crossed])

    def cross(self, left: _Set, right: _Set) -> _Set:
        return self.distinct(first | second for first in left for second in right)

    def distinct(self, terms: Iterable[frozenset[str]]) -> _Set:
        found: dict[frozenset[str], None] = {}
        for term in terms:
            found[term] = None
            self.work += 1 + len(term) // 10
            if len(found) > MAX_TERMS:
                raise Mistake(
                    f"the model expands to more than {MAX_TERMS:,} terms. Use fewer, or a lower order."
                )
            if self.work > MAX_WORK:
                raise Mistake(
                    f"writing out these terms takes more than {MAX_WORK:,} steps. Write them more simply."
                )
        return list(found)

    def remove(self, terms: _Set, unwanted: _Set) -> _Set:
        held, gone = set(self.distinct(terms)), set(unwanted)
        if absent := [term for term in unwanted if term not in held]:
            hint = "To subtract, use I(a - b)."
            if self.hyphenated:
                hint = f"For the column of that name, write {quote_name(self.hyphenated[0])}."
            raise Mistake(
                f'"{":".join(sorted(absent[0]))}" is removed, but the model does not hold it. {hint}'
            )
        return [term for term in terms if term not in gone]

    def predictor(self, name: str, node: Node) -> _Set:
        self.predictors.setdefault(name, Expression(name, node))
        return [frozenset([name])]


def _power(terms: _Set, exponent: Node, cross: Callable[[_Set, _Set], _Set]) -> _Set:
    order = exponent.value if isinstance(exponent, Literal) else None
    if not (isinstance(order, float) and order.is_integer() and order >= 1):
        raise Mistake('"^" between terms takes a whole number, as in (a + b)^2. For a power, use I(x^0.5).')
    if len(terms) == 1 and order > 1:
        # R would fit the plain term without a word, which is never what was meant.
        name = ":".join(map(quote_name, sorted(terms[0])))
        raise Mistake(
            f'"^" crosses terms, so {name}^{order:g} is just {name}. For a power, write I({name}^{order:g}).'
        )
    result = terms
    for _ in range(min(int(order), len(terms)) - 1):
        before, result = result, cross(terms, result)
        if result == before:
            break
    return result
