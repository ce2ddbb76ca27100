"""Sentences from templates/text, as spans that any format can print."""

import re
from collections.abc import Sequence
from html import unescape
from typing import Literal

from reportgen.analysis.inference import Interval
from reportgen.language.terms import Term, term_name
from reportgen.report import numbers
from reportgen.report.document import Rich, Span, TableColumn, plain, text_of
from reportgen.report.measures import Measure
from reportgen.report.names import Names, capitalized
from reportgen.report.subject import Subject
from reportgen.report.templating import environment, values_in

_TAG = re.compile(r"<(/?)(b|i|sub|sup|code)>")
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Wording:
    """One study's sentences. Templates are handed plain data, with numbers already formatted."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.names = Names(subject)
        self.alpha = 1 - subject.spec.inference.level
        self.inference = subject.results.inference
        self.measure = self.measure_of(subject.results.final)
        self._context = {
            "link": self.measure.words,
            "errors": self.inference.errors,
            "event": self.names.event,
            "subjects": subject.spec.data.subjects,
            "level": f"{100 * subject.spec.inference.level:g}%",
            "profile": self.inference.intervals == "profile",
            "risks": subject.has_risks,
            "series": _series,
            "capitalized": capitalized,
            "spelled": _spelled,
        }
        self._modules: dict[str, object] = {}

    def measure_of(self, model: str) -> Measure:
        return Measure(self.subject.results.models[model].link)

    def terms_by_name(self, model: str) -> dict[str, Term]:
        terms = next(step.terms for step in self.subject.exhibits.sequence if step.name == model)
        return {term_name(term): term for term in terms.terms}

    def say(self, sentence: str, **facts: object) -> Rich:
        """`say("checks.fit")` calls the macro `fit` of templates/text/checks.j2."""
        file, macro = sentence.split(".")
        if file not in self._modules:
            self._modules[file] = environment().get_template(f"text/{file}.j2").make_module(self._context)
        return parse_spans(str(getattr(self._modules[file], macro)(**facts)))

    def text(self, sentence: str, **facts: object) -> str:
        return text_of(self.say(sentence, **facts))

    def word(self, key: str) -> Rich:
        """A heading or a label from templates/text/words.yaml."""
        return parse_spans(values_in("text/words.yaml")[key].replace("LEVEL", str(self._context["level"])))

    def columns(self, *keys: str) -> list[TableColumn]:
        """The first holds text, an interval's a label, and the rest numbers."""
        first, *rest = keys
        return [
            self.column(first, "text"),
            *(self.column(key, "label" if key.endswith("interval") else "number") for key in rest),
        ]

    @property
    def cell_noun(self) -> str:
        """A cell is called a row if it is just one row of the data."""
        subject = self.subject
        return "row" if subject.diagnostics.fit.cells == subject.results.sample.rows_used else "cell"

    @property
    def statistic(self) -> str:
        """The word for the statistic that compares models."""
        return {"model": "chi_square", "robust": "wald_chi_square"}.get(self.inference.errors, "f")

    def column(self, key: str, holds: Literal["text", "label", "number"] = "number") -> TableColumn:
        return TableColumn(self.word(key) if key else (), holds)

    def measure_column(self, measure: Measure) -> TableColumn:
        return TableColumn(plain(measure.words["heading"]), "number")

    def interval(self, interval: Interval | None, measure: Measure) -> tuple[str, Rich]:
        """Two cells of a table: the estimate, and its limits."""
        return self.cells(*measure.interval(interval)) if interval else ("", ())

    def cells(self, estimate: str, lower: str, upper: str) -> tuple[str, Rich]:
        known = lower != numbers.UNDEFINED
        return estimate, self.say("estimates.limits", lower=lower, upper=upper) if known else plain(lower)

    def p(self, value: float) -> str:
        return numbers.p_value(value, self.alpha)

    def p_is(self, value: float) -> str:
        """With its sign, to follow a p: "= 0.03" or "< 0.001"."""
        shown = self.p(value)
        return (shown if shown[0] in "<>" else f"= {shown}").replace(" ", "\N{NO-BREAK SPACE}")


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
