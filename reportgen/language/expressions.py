"""Checking and evaluating expressions. Nothing here runs anything but the listed functions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reportgen.errors import Mistake, suggest
from reportgen.language.functions import FUNCTIONS, OPERATORS, PREFIXES
from reportgen.language.syntax import parse
from reportgen.language.tree import Call, Chain, Literal, Name, Node, names_in, walk
from reportgen.language.values import Column, constant
from reportgen.lazy import cached

_ELSEWHERE = {"is.na": "missing", "ln": "log", "C": "factor", "min": "pmin", "max": "pmax", "cond": "if_else"}
_ELSEWHERE |= dict.fromkeys(["ns", "bs", "rcs", "s", "poly"], "spline")

_CONTINUOUS = {*"+-*/^", "I", "log", "log2", "log10", "exp", "sqrt", "abs", "pmin", "pmax", "spline"}

Lookup = Callable[[Name], Column]


@dataclass(frozen=True)
class Expression:
    text: str
    tree: Node

    @cached
    def names(self) -> tuple[str, ...]:
        return names_in(self.tree)

    @property
    def is_name(self) -> bool:
        return isinstance(self.tree, Name)

    @property
    def is_smooth(self) -> bool:
        """Whether it has no jumps, and so has a slope."""
        nodes = list(walk(self.tree))
        functions = {node.function for node in nodes if isinstance(node, Call)}
        operators = {operator for node in nodes if isinstance(node, Chain) for operator, _ in node.rest}
        return functions | operators <= _CONTINUOUS

    def evaluate(self, lookup: Lookup) -> Column:
        return _evaluate(self.tree, lookup)

    def spelled_names(self) -> set[str]:
        """Columns whose spelling matters: those compared with text, or made into factors."""
        return self.factor_names() | {name for name, _ in self.compared_texts()}

    def factor_names(self) -> set[str]:
        factors = (node for node in walk(self.tree) if isinstance(node, Call) and node.function == "factor")
        return {
            argument.text for node in factors for argument in node.arguments if isinstance(argument, Name)
        }

    def compared_texts(self) -> Iterator[tuple[str, str]]:
        """Each column that is tested for being some text, with that text."""
        for node in walk(self.tree):
            if isinstance(node, Chain) and node.rest[0][0] in ("==", "!=", "in", "not in"):
                texts = [
                    part.value
                    for part in walk(node)
                    if isinstance(part, Literal) and isinstance(part.value, str)
                ]
                sides = node.first, node.rest[0][1]
                yield from ((side.text, text) for side in sides if isinstance(side, Name) for text in texts)


def name_alone(name: str) -> Expression:
    return Expression(name, Name((name,)))


def parse_expression(text: str) -> Expression:
    tree = parse(text)
    check(tree)
    return Expression(text.strip(), tree)


def check(node: Node, listed: bool = False) -> None:
    """Find every fault that needs no data to find."""
    if listed != (isinstance(node, Call) and node.function == "["):
        if listed:
            raise Mistake("a list is needed here, in square brackets: x in [1, 2], or cut(x, [10, 20]).")
        raise Mistake('a list goes only after "in", or inside cut.')
    if node == Name((".",)):
        raise Mistake('"." is a model term on its own. To test for a missing value, write missing(x).')
    if isinstance(node, Chain):
        check(node.first)
        for operator, operand in node.rest:
            if operator == ":":
                raise Mistake('":" belongs in model terms. Multiply with "*", or list values as [1, 2, 3].')
            check(operand, listed=operator in ("in", "not in"))
    elif isinstance(node, Call):
        lists = () if listed or node.function in PREFIXES else _check_call(node)
        if listed and not node.arguments:
            raise Mistake("the list is empty.")
        for position, argument in enumerate(node.arguments):
            check(argument, listed=position in lists)


def _check_call(call: Call) -> tuple[int, ...]:
    if call.function not in FUNCTIONS:
        meant = _ELSEWHERE.get(call.function, call.function)
        raise Mistake(f'no function "{call.function}". {suggest(meant, FUNCTIONS, "functions")}')
    if call.function == "spline":
        raise Mistake("a spline is a model term of its own, as in a + spline(x, 3).")
    function = FUNCTIONS[call.function]
    if len(call.arguments) not in function.counts:
        raise Mistake(f"{call.text} has the wrong number of arguments. Write {function.usage}.")
    return function.lists


def _evaluate(node: Node, lookup: Lookup) -> Column:
    def argument(item: Node) -> Column | list[Column]:
        if isinstance(item, Call) and item.function == "[":
            return [_evaluate(element, lookup) for element in item.arguments]
        return _evaluate(item, lookup)

    match node:
        case Literal(value):
            return constant(value)
        case Name():
            return lookup(node)
        case Call(function, arguments):
            return (PREFIXES.get(function) or FUNCTIONS[function].call)(*map(argument, arguments))
        case Chain(first, rest):
            result = _evaluate(first, lookup)
            for operator, operand in rest:
                result = OPERATORS[operator](result, argument(operand))
            return result
