"""Sentences from templates/text, as spans that any format can print."""

import re
from collections.abc import Mapping, Sequence
from html import unescape
from typing import Literal

from reportgen.report import numbers
from reportgen.report.document import Rich, Span, TableColumn, text_of
from reportgen.report.names import capitalized
from reportgen.report.templating import environment, values_in

_TAG = re.compile(r"<(/?)(b|i|sub|sup|code)>")
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Phrases:
    """Templates are handed plain data, with numbers already formatted. Every sentence sees `context`."""

    def __init__(self, subjects: str, link: Mapping[str, str] | None = None, **context: object) -> None:
        helpers = {"series": _series, "capitalized": capitalized, "spelled": _spelled}
        self._vocabulary = link or {}
        self._context = {"subjects": subjects, "link": link, **helpers, **context}
        self._modules: dict[str, object] = {}

    def say(self, sentence: str, /, **facts: object) -> Rich:
        """`say("checks.fit")` calls the macro `fit` of text/checks.j2, or a family's `checks_fit`."""
        file, name = sentence.split(".")
        families = (self._module(f"families/{one}") for one in self._vocabulary.get("sentences", "").split())
        own = next(filter(None, (getattr(module, f"{file}_{name}", None) for module in families)), None)
        return parse_spans(str((own or getattr(self._module(file), name))(**facts)))

    def _module(self, file: str) -> object:
        if file not in self._modules:
            self._modules[file] = environment().get_template(f"text/{file}.j2").make_module(self._context)
        return self._modules[file]

    def text(self, sentence: str, **facts: object) -> str:
        return text_of(self.say(sentence, **facts))

    def word(self, key: str) -> Rich:
        """A heading or a label from templates/text/words.yaml."""
        text = self._vocabulary.get(key) or values_in("text/words.yaml")[key]
        return parse_spans(text.replace("LEVEL", str(self._context.get("level"))))

    def columns(self, *keys: str) -> list[TableColumn]:
        """The first holds text, an interval's a label, and the rest numbers."""
        first, *rest = keys
        return [
            self.column(first, "text"),
            *(self.column(key, "label" if key.endswith("interval") else "number") for key in rest),
        ]

    def column(self, key: str, holds: Literal["text", "label", "number"] = "number") -> TableColumn:
        return TableColumn(self.word(key) if key else (), holds)


def parse_spans(html: str) -> Rich:
    """Escaped HTML with only b, i, sub, sup and code. As in HTML, any run of white space is one space."""
    # A template may break a line before a comma or a full stop without leaving a space there.
    html = re.sub(r"[ \t\r\n]+", " ", re.sub(r"[ \t]*\n\s*(?=[,.;:)])", "", html)).strip(" ")
    first, *rest = _TAG.split(html)
    spans, styles = [Span(unescape(first))], list[str]()
    for closing, style, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        styles = [other for other in styles if other != style] + ([] if closing else [style])
        spans.append(Span(unescape(text), tuple(styles)))
    return tuple(span for span in spans if span.text)


def _series(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def _spelled(count: int) -> str:
    return NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else numbers.count(count)
