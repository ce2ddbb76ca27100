"""What the reader calls each variable, level and term."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.language.terms import Term
from reportgen.language.tree import Call, Chain, Literal, Name
from reportgen.language.values import LOGICAL_LEVELS, as_number, find_level, spell
from reportgen.report import numbers
from reportgen.report.subject import Subject
from reportgen.text import shortened

LONGEST_LEVEL = 120
_POWERS = {2.0: "square", 3.0: "cube"}


@dataclass(frozen=True)
class Names:
    subject: Subject

    @property
    def event(self) -> str:
        """With no label it is quoted, since a column's name ("died") may not be a noun."""
        response = self.subject.spec.response
        expression = response.expressions[0]
        if len(response.columns) > 1:
            return response.label or "the outcome"
        if label := response.label or (
            response.kind != "binary" and self.subject.spec.variable(expression.text).label
        ):
            # The sentences about a count supply these words themselves.
            return re.sub(r"(?i)^(the )?(number|count) of (?=\S)", "", label) if response.count else label
        match expression.tree:
            case Chain(Name() as name, (("==", Literal(float(value))),)) if label := self._label_of(
                name.text, value
            ):
                return quoted(f"{self.column(name.text)} = {label}")
            case Name() as name if label := self._label_of(name.text, 1.0):
                return quoted(f"{self.column(name.text)} = {label}")
            case (Name() as name) | Chain(Name() as name, (("==", Literal(1)),)):
                return quoted(self.column(name.text))
            case Chain(Name() as name, ((operator, Literal(float(value) | str(value))),)):
                shown = spell(value) if isinstance(value, float) else value
                sign = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}.get(operator, operator)
                return quoted(f"{self.column(name.text)} {sign} {shown}")
        return quoted(shortened(expression.text, LONGEST_LEVEL))

    def _label_of(self, name: str, value: float) -> str | None:
        """Unless it adds nothing to the column's name, as "yes" does not."""
        label = (self.subject.spec.variable(name).levels or {}).get(spell(value), spell(value))
        return None if label == spell(value) or (value == 1 and label.lower() in ("yes", "true")) else label

    @property
    def response_unit(self) -> str:
        return self.unit(self.subject.spec.response.expressions[0].text) or ""

    @property
    def identifier(self) -> str | None:
        """What names the final model's sets or, if it has none, the rows."""
        results = self.subject.results
        name = results.models[results.final].strata or self.subject.spec.data.id
        return self.column(name) if name else None

    def exposure(self, model: str) -> tuple[float, str]:
        """How many of what a rate is per."""
        offset, size, name = self.subject.spec.models[model].offset, 1.0, None
        match offset and offset.tree:
            case Call("log", (Name() as found,)):
                name = found.text
            case Call("log", (Chain(Name() as found, (("/", Literal(float(size))),)),)):
                name = found.text
        return size, (self.unit(name) or f"units of {self.column(name)}") if name else "units of exposure"

    def rate_unit(self, model: str) -> str:
        size, unit = self.exposure(model)
        return f"per {_singular(unit) if size == 1 else f'{size:,.10g} {unit}'}"

    def category(self, index: int) -> str:
        outcome = self.subject.exhibits.outcome
        name, label = outcome.categories[index], outcome.labels[index]
        return label if label != name else shortened(_spaced(name), LONGEST_LEVEL)

    def variable(self, name: str) -> str:
        variable = self.subject.exhibits.variables[name]
        if variable.column:
            return self.column(variable.column)
        match variable.definition and variable.definition.tree:
            case Call("I", (Chain(Name() as base, (("^", Literal(float(power))),)),)) if power in _POWERS:
                label, word = self.column(base.text), _POWERS[power]
                # "Time at the coalface squared" would square the coalface.
                return f"the {word} of {label}" if len(label.split()) > 2 else f"{label} {word}d"
            case Call("spline", (Name() as argument, Literal(df))):
                return f"{self.column(argument.text)} (spline, {df:g} df)"
            case Call(function, (Name() as argument,)) if function != "I":
                return f"{function}({self.column(argument.text)})"
        return shortened(name[2:-1] if name.startswith("I(") else name, LONGEST_LEVEL)

    def predictor(self, name: str) -> str:
        """Tells factor(x) from x where a study uses both."""
        variables = self.subject.exhibits.variables
        column = variables[name].column
        twin = column != name and any(
            column in step.terms.predictors for step in self.subject.exhibits.sequence
        )
        return f"{self.variable(name)} as categories" if twin else self.variable(name)

    def term(self, term: Term) -> str:
        return " × ".join(map(self.predictor, term))

    def unit(self, name: str) -> str | None:
        return self.subject.spec.variable(name).unit

    def is_factor(self, name: str) -> bool:
        return self.subject.exhibits.variables[name].levels is not None

    def value(self, name: str, value: float) -> str:
        """A level's label, or a number with its unit."""
        variable = self.subject.exhibits.variables[name]
        if variable.levels is None:
            return _with_unit(value, self.unit(name))
        level, label = variable.levels[int(value)], variable.level_labels[int(value)]
        if label != level:
            return label
        if variable.logical:
            return "yes" if level == LOGICAL_LEVELS[1] else "no"
        return shortened(_spaced(level), LONGEST_LEVEL)

    def recorded(self, name: str, value: float) -> str:
        """Likewise, but a score goes by the categories that it stands for."""
        scores = self.subject.spec.variable(name).scores or {}
        return ", ".join(level for level, score in scores.items() if score == value) or self.value(
            name, value
        )

    def axis(self, name: str) -> str:
        label, unit = self.variable(name), self.unit(name)
        return capitalized(label) + (f" ({unit})" if unit and unit not in label.split() else "")

    def in_prose(self, name: str, value: float) -> str:
        return quoted(self.value(name, value)) if self.is_factor(name) else self.value(name, value)

    def increment(self, name: str, size: float) -> str:
        """As it follows "per" or "each additional": cm, year, 10 years, unit, 2.11 cm (1 SD)."""
        unit = self.unit(name) or "units"
        if size == 1 and not (len(unit) == 1 and unit.isalpha()):
            return _singular(unit)
        return self.step(name, size)

    def step(self, name: str, size: float) -> str:
        """As it follows "an increase of": 1 cm, 10 years."""
        per = self.subject.spec.variable(name).per
        return _with_unit(size, self.unit(name) or "units") + (
            f" (1 {per.upper()})" if isinstance(per, str) else ""
        )

    def setting(self, values: Mapping[str, float]) -> str:
        return ", ".join(f"{self.variable(name)} = {self.in_prose(name, x)}" for name, x in values.items())

    def cell(self, name: str, brief: bool = False) -> str:
        """Its name and, in a small grouped table, its values."""
        if not (values := self.subject.exhibits.diagnostics.settings.get(name)):
            return name

        def shown(variable: str, value: float) -> str:
            text = self.recorded(variable, value)
            is_level = self.is_factor(variable) or text != self.value(variable, value)
            return text if brief else f"{self.variable(variable)} = {quoted(text) if is_level else text}"

        return f"{name} ({', '.join(shown(*item) for item in values.items())})"

    def given(self, values: Mapping[str, str]) -> str:
        """Values as a spec gives them."""
        return ", ".join(f"{self.column(name)} = {self.written(name, text)}" for name, text in values.items())

    def written(self, name: str, text: str) -> str:
        variable = self.subject.exhibits.variables.get(name)
        if variable and variable.levels and (level := find_level(text, variable.levels)) is not None:
            return self.in_prose(name, level)
        number = as_number(text)
        return (
            quoted(shortened(text, LONGEST_LEVEL))
            if math.isnan(number)
            else _with_unit(number, self.unit(name))
        )

    def column(self, name: str) -> str:
        return self.subject.spec.variable(name).label or shortened(_spaced(name), LONGEST_LEVEL)


def quoted(text: str) -> str:
    return f"“{text}”"


def capitalized(text: str) -> str:
    """Only an ordinary first word: pH, x1 and log(x) keep their case."""
    return text[0].upper() + text[1:] if re.match(r"[a-z][a-zà-ÿ]{2,}($|[ '’,-])|(an?|no) \w", text) else text


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[^\W\d_])_(?=[^\W\d_])", " ", name)


def _with_unit(value: float, unit: str | None) -> str:
    if not unit:
        return numbers.measured(value)
    if thousands := re.fullmatch(r"thousands? (?:of )?(.+)", unit):
        # Nobody writes "10 thousand dollars".
        return _with_unit(1000 * value, thousands[1])
    gap = "" if unit == "%" else "\N{NO-BREAK SPACE}"
    return f"{numbers.measured(value)}{gap}{_singular(unit) if value == 1 else unit}"


def _singular(unit: str) -> str:
    """Of a regular English plural; symbols such as "ms" and "Celsius" stay as they are."""
    for plural, singular in (
        (r"(calorie)s", r"\1"),
        (r"([a-z]{2,})ies", r"\1y"),
        (r"([a-z]+(?:ch|sh|x|ss))es", r"\1"),
    ):
        unit = re.sub(rf"^{plural}\b", singular, unit)
    return re.sub(r"^((?:[a-z]+-)?[a-z]{2,}[^\Wsui])s\b", r"\1", unit)
