"""Separation in words: its causes, what still stands, and the way to finite estimates."""

import json
import math
import re

from reportgen.analysis.cautions import FiniteByPenalty, Separated
from reportgen.analysis.separating import Causes, Condition, PureCell
from reportgen.engine.design import INTERCEPT
from reportgen.report import numbers
from reportgen.report.coefficients import coefficient_labels
from reportgen.report.document import Heading, Paragraph, Rich, joined
from reportgen.report.names import capitalized, quoted
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import ModelSpec

MOST_CELLS_IN_PROSE = 3
LONGEST_LINE = 100


def cause_reading(words: Wording, warning: Separated | FiniteByPenalty) -> Rich:
    words, causes, results = words.about(warning.model), warning.causes, words.subject.results
    listed = len(causes.cells) <= MOST_CELLS_IN_PROSE
    cells = [
        {
            "described": _described(words, cell),
            "category": words.outcome(cell.category),
            "n": numbers.count(cell.n),
            "events": numbers.count(cell.events),
        }
        for cell in causes.cells
    ]
    parting = [words.names.variable(one.predictor) for cell in causes.cells for one in cell.conditions]
    together = list(map(words.names.variable, causes.together))
    reading = words.say(
        "separation.causes",
        count=numbers.count(causes.subjects),
        total=numbers.count(results.sample.n),
        cells=cells if listed else [],
        more=0 if listed else len(cells) + causes.more_cells,
        parting=list(dict.fromkeys(parting)),
        together=together,
        conditional=bool(results.models[warning.model].strata),
    )
    if isinstance(warning, Separated):
        return reading
    labels = list(dict.fromkeys([*parting, *together]))
    several = len(set(causes.coefficients) - {INTERCEPT}) > 1
    return joined(reading, words.say("separation.penalized", labels=labels, several=several))


def separation_check(words: Wording, warning: Separated) -> Rich:
    return joined(words.say("separation.check", **_estimates(words, warning)), _remedy(words, warning.model))


def _estimates(words: Wording, warning: Separated) -> dict[str, object]:
    coefficients = words.subject.results.models[warning.model].coefficients.values()
    return {
        "unbounded": coefficient_labels(words, warning.causes.coefficients),
        "finite": any(math.isfinite(one.estimate) for one in coefficients),
    }


def _remedy(words: Wording, name: str) -> Rich:
    return words.about(name).say("separation.remedy", way=_way(words, name), rival=_firth_rival(words, name))


def firth_lines(words: Wording) -> list[Rich]:
    """The change to the spec, wherever an account of separation offers Firth's method."""
    spec, results, notes = words.subject.spec, words.subject.results, []
    for told in (_told(words, warnings) for warnings in _alike(words)):
        name = told.model
        if isinstance(told, Separated) and _way(words, name) == "firth" and not _firth_rival(words, name):
            line = f"{_scalar(name)}: {{{_as_firth(spec.models[name])}}}"
            note = words.about(name).say(
                "separation.firth_line",
                model=quoted(name),
                line=line if len(line) <= LONGEST_LINE else None,
                final=f"final: {_scalar(results.final)}" if isinstance(spec.final, Lowest) else None,
                others=len(results.models) > 1,
            )
            notes.append(note)
    return list(filter(None, notes))


def _way(words: Wording, name: str) -> str:
    if words.subject.results.models[name].strata:
        return "exact"
    return "firth" if words.inference.trusts_likelihood else "errors"


def _firth_rival(words: Wording, name: str) -> str | None:
    models = words.subject.results.models
    rivals = (
        quoted(other)
        for other, rival in models.items()
        if rival.method == "firth" and rival.coefficients.keys() == models[name].coefficients.keys()
    )
    return next(rivals, None)


def _as_firth(model: ModelSpec) -> str:
    """A selection stays one, or its result would pass for a planned model."""
    keys = {"terms": _scalar(model.terms.text), "offset": model.offset and _scalar(model.offset.text)}
    if model.select:
        kept = ", ".join(_scalar(terms.text) for terms in model.keep)
        keys |= {"select": model.select.replace("subsets", "both"), "by": "p", "keep": kept and f"[{kept}]"}
    return ", ".join(f"{key}: {value}" for key, value in {**keys, "method": "firth"}.items() if value)


def separation_blocks(words: Wording) -> Section:
    for warnings in _alike(words):
        yield Heading(words.say("separation.heading", models=[quoted(one.model) for one in warnings]), 2)
        named = any(isinstance(one, FiniteByPenalty) for one in warnings)
        yield from _account(words, _told(words, warnings), named)


def _alike(words: Wording) -> list[list[Separated | FiniteByPenalty]]:
    """Models with the same causes share one account."""
    alike = dict[Causes, list[Separated | FiniteByPenalty]]()
    for warning in words.subject.results.warnings:
        if isinstance(warning, Separated | FiniteByPenalty):
            alike.setdefault(warning.causes, []).append(warning)
    return list(alike.values())


def _told(words: Wording, warnings: list[Separated | FiniteByPenalty]) -> Separated | FiniteByPenalty:
    """That account is of the reported model, if it is among them."""
    final = words.subject.results.final
    return min(warnings, key=lambda one: (not isinstance(one, Separated), one.model != final))


def _account(words: Wording, warning: Separated | FiniteByPenalty, named: bool) -> Section:
    words, causes, name = words.about(warning.model), warning.causes, warning.model
    sentences = [cause_reading(words, warning)]
    if isinstance(warning, Separated):
        sentences += [
            words.say(
                "separation.standing",
                model=named and quoted(name),
                **_estimates(words, warning),
                valid=words.inference.trusts_likelihood,
            ),
            _remedy(words, name),
        ]
    yield Paragraph(joined(*sentences))
    if len(causes.cells) > MOST_CELLS_IN_PROSE:
        yield table(
            f"separation {name}",
            [words.column("cell", "text"), *words.columns("outcome", "size", "observed")],
            [
                row(
                    capitalized(_described(words, cell)),
                    words.outcome(cell.category),
                    numbers.count(cell.n),
                    numbers.count(cell.events),
                )
                for cell in causes.cells
            ],
            words.word("cells_caption"),
            words.say("separation.cells_note", more=causes.more_cells),
        )


def _described(words: Wording, cell: PureCell) -> str:
    def shown(condition: Condition) -> str:
        if isinstance(condition.value, str):
            return words.names.written(condition.predictor, condition.value)
        return words.names.value(condition.predictor, condition.value)

    conditions = [(words.names.variable(one.predictor), one.relation, shown(one)) for one in cell.conditions]
    return words.text("separation.cell", conditions=conditions)


def _scalar(text: str) -> str:
    """As YAML takes it inside braces."""
    return (
        text
        if re.fullmatch(r"[\w(.]([\w ().+*^/-]|:(?=\w))*", text)
        else json.dumps(text, ensure_ascii=False)
    )
