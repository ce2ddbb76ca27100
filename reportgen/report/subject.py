"""Everything that a report is written from."""

import math
from dataclasses import dataclass

from reportgen.analysis.cautions import Caution, OfSample
from reportgen.analysis.diagnostics import Diagnostics
from reportgen.analysis.effects import Effect
from reportgen.analysis.power import PowerPoint
from reportgen.analysis.results import Exhibits, Json, PlanResults, Results, to_json
from reportgen.errors import Mistake, Problems, suggest
from reportgen.language.expressions import Expression
from reportgen.language.syntax import Name
from reportgen.language.values import Column, constant
from reportgen.report import numbers
from reportgen.spec.document import Document
from reportgen.spec.schema import Planning, Spec


@dataclass(frozen=True)
class Subject:
    spec: Spec
    results: Results
    exhibits: Exhibits
    introduction: str  # Markdown, with its numbers filled in.
    spec_file: str | None
    data_file: str | None

    @property
    def effects(self) -> dict[str, Effect]:
        """Those of the final model."""
        return self.exhibits.effects[self.results.final]

    @property
    def diagnostics(self) -> Diagnostics:
        return self.results.diagnostics

    def cautions(self, model: str | None = None) -> list[Caution]:
        """The warnings about the sample and one model, by default the final one."""
        name = model or self.results.final
        return [one for one in self.results.warnings if isinstance(one, OfSample) or one.model == name]

    def has(self, kind: type[Caution], model: str | None = None) -> bool:
        return any(isinstance(one, kind) for one in self.cautions(model))

    @property
    def has_risks(self) -> bool:
        return self.spec.has_risks(self.results.final)

    @property
    def is_conditional(self) -> bool:
        return bool(self.results.models[self.results.final].strata)


@dataclass(frozen=True)
class PlanSubject:
    spec: Planning
    results: PlanResults
    curves: dict[str, tuple[PowerPoint, ...]]
    introduction: str
    spec_file: str | None


def fill_introduction(spec: Planning, document: Document, results: Results | PlanResults) -> str:
    problems, filled = Problems(), []
    tree = to_json(results) if spec.introduction.pieces else None
    for piece in spec.introduction.pieces:
        with problems.at(document.place("introduction")):
            filled.append(piece if isinstance(piece, str) else _show(piece, tree))
    problems.raise_if_any()
    return "".join(filled)


def _show(expression: Expression, results: Json) -> str:
    column = expression.evaluate(lambda name: _look_up(name, results))
    value = float(column.values[0])
    if column.kind != "number":
        # Markdown takes a backslash before any punctuation as that character itself.
        return "".join(
            f"\\{mark}" if mark.isascii() and not mark.isalnum() and mark != " " else mark
            for mark in column.shown(0)
        )
    if math.isnan(value):
        return "undefined"
    if isinstance(expression.tree, Name) and expression.tree.segments[-1] == "p":
        return numbers.p_value(value)
    return numbers.count(value) if value.is_integer() else numbers.significant(value)


def _look_up(name: Name, results: Json) -> Column:
    value = results
    for segment in name.segments:
        if not isinstance(value, dict) or segment not in value:
            hint = suggest(segment, value if isinstance(value, dict) else (), "fields there")
            raise Mistake(f'the results have no "{segment}" in {name.text}. {hint}')
        value = value[segment]
    if isinstance(value, dict | list):
        raise Mistake(f"{name.text} is a group of results, not one value. Name one of its fields.")
    return constant(math.nan if value is None else float(value) if value in ("inf", "-inf") else value)
