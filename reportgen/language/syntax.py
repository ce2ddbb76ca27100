"""Text to a tree. Expressions and model terms share this grammar, with R's precedence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from reportgen.errors import Mistake
from reportgen.language.tree import Call, Chain, Literal, Name, Node
from reportgen.text import as_value

MAX_DEPTH = 30
MAX_TOKENS = 10_000

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")
_PRECEDENCE = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(COMPARISONS, 4),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    ":": 7,
    "^": 9,
}
_PREFIX = {"not": 3, "-": 8, "+": 8}
# As R, SAS and Stata have them, and as a word processor leaves them.
_SPELLINGS = {"=": "==", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "**": "^", "%in%": "in"}
_SPELLINGS |= {"=>": ">=", "=<": "<=", "~=": "!=", "^=": "!=", "<>": "!="}
_SPELLINGS |= {"≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "–": "-", "×": "*"}
_WORDS = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "and": "and",
    "or": "or",
    "in": "in",
}
_SEGMENT = r"`[^`]+`|\w+"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<text>"[^"]*"|'[^']*'|[“„”][^“”]*[”“]|[‘’][^‘’]*’)
    | (?P<symbol>(?:not\s+in|and|or|not|in)(?![\w.])|[=!<>~^]=|<>|=[<>]|&&|\|\||\*\*|%in%
        |[-+*/^:<>=&|!()\[\],.~≠≤≥−–×])
    | (?P<name>(?:{_SEGMENT})(?:\.(?:{_SEGMENT}))*)
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str

    @property
    def symbol(self) -> str | None:
        return _SPELLINGS.get(self.text, " ".join(self.text.split())) if self.kind == "symbol" else None


def parse(text: str) -> Node:
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    parser.expect(None)
    return tree


def parse_formula(text: str) -> tuple[str, str]:
    """The two sides of `response ~ terms`, as text."""
    sides = re.fullmatch(r"""((?:`[^`]*`|"[^"]*"|'[^']*'|[^~`"'])+)~(.*)""", text, re.DOTALL)
    if not sides:
        raise Mistake('a formula has a response, a tilde and terms, such as "y ~ a + b".')
    return sides[1].strip(), sides[2].strip()


def tokens_of(text: str) -> list[str]:
    """Alike for every way of spacing and quoting them."""
    return [f'"{token.text[1:-1]}"' if token.kind == "text" else token.text for token in _tokenize(text)]


class _Parser:
    """Precedence climbing."""

    def __init__(self, text: str) -> None:
        self.tokens = [*islice(_tokenize(text), MAX_TOKENS + 1), _Token("end", "")]
        if len(self.tokens) > MAX_TOKENS + 1:
            raise Mistake(
                f"this has more than {MAX_TOKENS:,} names, values and signs. Write it more briefly."
            )
        self.position = 0

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, symbol: str | None) -> None:
        token = self.take()
        if token.symbol == symbol and (symbol or token.kind == "end"):
            return
        if token.kind == "end":
            raise Mistake(f'a closing "{symbol}" is missing.')
        if token.symbol == "~":
            raise Mistake('write only what follows the "~". The response has a key of its own.')
        hint = "" if token.symbol else " Is an operator missing? A name with spaces goes in `backticks`."
        if token.symbol == ",":
            hint = " Join terms with +, and conditions with and."
        if token.symbol in ("[", "."):
            hint = " A name with spaces or brackets goes in backticks, as in `color[2]`."
        if meant := _WORDS.get(token.text.lower()):
            hint = f' Write "{meant}".'
        raise Mistake(f'unexpected "{token.text}" after "{self.tokens[self.position - 2].text}".{hint}')

    def expression(self, above: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise Mistake(f"nested more than {MAX_DEPTH} deep. Split it into steps under data.derive.")
        left = self.operand(depth + 1)
        while (level := _PRECEDENCE.get(self.next.symbol or "", 0)) > above:
            rest = []
            while _PRECEDENCE.get(operator := self.next.symbol or "") == level:
                self.take()
                if operator in ("in", "not in") and self.next.text in ("c", "("):
                    rest.append((operator, self.round_list(depth + 1)))
                else:
                    rest.append((operator, self.expression(level - (operator == "^"), depth + 1)))
            if len(rest) > 1 and rest[0][0] in COMPARISONS:
                raise Mistake('comparisons do not chain. Join them with "and", as in "1 < x and x < 3".')
            left = Chain(left, tuple(rest))
        return left

    def operand(self, depth: int) -> Node:
        start, token = self.position, self.take()
        if token.kind == "number":
            return Literal(float(token.text))
        if token.kind == "text":
            return Literal(as_value(token.text[1:-1]))
        if token.kind == "name" and self.next.symbol == "(":
            self.take()
            arguments, tokens = self.items(")", depth), self.tokens[start : self.position]
            words = [token.text.replace("`", "") if token.kind == "name" else token.text for token in tokens]
            return Call(token.text, arguments, _compact(words), _compact([token.text for token in tokens]))
        if token.kind == "name" and token.text.lower() in ("true", "false"):
            return Literal(token.text.lower() == "true")
        if token.kind == "name":
            return Name(tuple(segment.strip("`") for segment in re.findall(_SEGMENT, token.text)))
        if token.symbol == ".":
            return Name((".",))
        if token.symbol == "[":
            return Call("[", self.items("]", depth))
        if token.symbol in _PREFIX:
            return Call(token.symbol, (self.expression(_PREFIX[token.symbol], depth),))
        if token.symbol == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return inner
        if token.kind == "end":
            raise Mistake(f'something must follow "{self.tokens[start - 1].text}".' if start else "is empty.")
        if token.symbol == "~":
            raise Mistake('write only what follows the "~". To negate a condition, write "not".')
        raise Mistake(f'expected a name or a value, but found "{token.text}".')

    def round_list(self, depth: int) -> Node:
        """As R and SAS write one: c(1, 2) and (1, 2)."""
        if self.take().text == "c" and self.take().symbol != "(":
            raise Mistake("a list is needed here, in square brackets: x in [1, 2].")
        return Call("[", self.items(")", depth))

    def items(self, closing: str, depth: int) -> tuple[Node, ...]:
        items = [] if self.next.symbol == closing else [self.expression(0, depth)]
        while self.next.symbol == ",":
            self.take()
            items.append(self.expression(0, depth))
        self.expect(closing)
        return tuple(items)


def _tokenize(text: str) -> Iterator[_Token]:
    position, text = 0, text.rstrip()
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match or not match.lastgroup:
            character = text[position:].lstrip()[0]
            if character == "#":
                raise Mistake("Stata's a##b is a * b here, and a#b is a:b.")
            if character in "\"'`":
                raise Mistake(f"the quote {character} is never closed.")
            raise Mistake(f'unexpected "{character}". Text goes in "quotes", and an odd name in `backticks`.')
        yield _Token(match.lastgroup, match[match.lastgroup])
        position = match.end()


def _compact(words: list[str]) -> str:
    """Without spaces, except between words."""
    pieces = [words[0]]
    for before, word in pairwise(words):
        pieces.append(f" {word}" if re.fullmatch(r"\w\w", before[-1] + word[0]) else word)
    return "".join(pieces)
