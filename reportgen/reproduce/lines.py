"""A line of `check`'s findings, in which users' text is kept apart so that each format can make it safe."""

from itertools import zip_longest

from reportgen.report.document import Rich, Span
from reportgen.text import shortened

LONGEST_NAME = 1000


def line(words: str, *names: object, quoted: bool = True) -> Rich:
    """Each `{}` among our own words stands for the next name."""
    spans = []
    for piece, name in zip_longest(words.split("{}"), map(str, names)):
        spans.append(Span(piece))
        if name is not None:
            spans.append(Span(shortened(name, LONGEST_NAME), ("code", "quoted") if quoted else ("code",)))
    return tuple(spans)
