"""The predictions and contrasts that the spec asks for."""

from collections.abc import Mapping

from reportgen.analysis.cautions import Boundary, Separated
from reportgen.analysis.predictions import NamedContrast, Prediction
from reportgen.report import numbers
from reportgen.report.document import Paragraph, Rich, TableColumn, joined, plain, styled
from reportgen.report.effect_lines import pair_label
from reportgen.report.names import capitalized, quoted
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

MOST_IN_PROSE = 4


def prediction_reading(words: Wording, most: int) -> Rich:
    subject, sentences = words.subject, []
    for name, found in list(subject.results.predictions.items())[:most]:
        given, first = words.names.given(subject.spec.predictions[name]), next(iter(found.values()))
        shown = [words.measure.means(one.estimate, one.lower, one.upper) for one in found.values()]
        sentences.append(words.say("effects.prediction", name=quoted(name), given=given, shown=shown))
        if words.measure.words["percent"] and abs(first.estimate - 0.5) > 0.5 + 1e-9:
            sentences.append(words.say("effects.improper"))
        sentences.append(_remoteness(words, first))
    return joined(*sentences)


def predictions(words: Wording) -> Section:
    subject, rows = words.subject, []
    for name, found in subject.results.predictions.items():
        labels = name, words.names.given(subject.spec.predictions[name])
        for outcome, one in found.items():
            mark = _mark(words, one) if labels[0] else ()
            rows.append(
                row(*labels, words.outcome(outcome), *words.means(one), *words.means(one.cumulative), mark)
            )
            labels = "", ""
    if rows:
        yield Paragraph(prediction_reading(words, MOST_IN_PROSE))
        columns = [
            *(words.column(key, "text") for key in ("", "at", "outcome")),
            TableColumn(plain(capitalized(words.measure.words["predicted"])), "number"),
            words.column("interval", "label"),
            words.column("cumulative"),
            words.column("interval", "label"),
            words.column("", "label"),
        ]
        yield table(
            "predictions",
            columns,
            rows,
            words.say("effects.predictions"),
            words.say("effects.predictions_note", irregular=subject.has(Separated) or subject.has(Boundary)),
        )


def contrasts(words: Wording) -> Section:
    subject, sentences, rows = words.subject, [], []
    for name, each in subject.results.contrasts.items():
        given, found = subject.spec.contrasts[name], next(iter(each.values()))
        sides = _sides(words, given.start, given.end)
        shown = {
            pair: words.measure.interval(change) for pair, change in subject.exhibits.contrasts[name].items()
        }
        sentence = words.say(
            "effects.contrast",
            name=quoted(name),
            sides=sides,
            shown=[(words.pair(pair), one) for pair, one in shown.items()],
            adjusted=len(subject.effects) > len(given.start | given.end),
            of_adjustment=bool(subject.spec.exposure)
            and all(given.start.get(name) == given.end.get(name) for name in _exposure_columns(words)),
            offset=found.offset and words.measure.shown(found.offset)[0],
        )
        sentences.append(joined(sentence, _remoteness(words, found)))
        for index, (pair, one) in enumerate(shown.items()):
            labels = ("", "") if index else (name, sides)
            rows.append(
                row(
                    *labels, pair_label(words, pair), *words.cells(*one), () if index else _mark(words, found)
                )
            )
    if rows:
        yield Paragraph(joined(*sentences[:MOST_IN_PROSE]))
        columns = [
            *(words.column(key, "text") for key in ("", "comparison", "outcome")),
            words.measure_column(words.measure),
            words.column("interval", "label"),
            words.column("", "label"),
        ]
        yield table(
            "contrasts", columns, rows, words.say("effects.contrasts"), words.say("effects.contrasts_note")
        )


def _sides(words: Wording, start: Mapping[str, str], end: Mapping[str, str]) -> str:
    names = words.names
    moved = [name for name in start if end.get(name, start[name]) != start[name]]
    changes = [
        (names.column(name), names.written(name, end[name]), names.written(name, start[name]))
        for name in moved
    ]
    held = names.given({name: text for name, text in {**start, **end}.items() if name not in moved})
    return words.text("effects.sides", changes=changes, held=held)


def _exposure_columns(words: Wording) -> set[str]:
    """By which a scenario may set an exposure: its own, those made from it and those it is made from."""
    spec, variables = words.subject.spec, words.subject.exhibits.variables
    made = {name for column in spec.exposure for name in spec.made_from(column)}
    definitions = [variables[name].definition for name in made if name in variables]
    return made.union(*(one.names for one in definitions if one))


def _remoteness(words: Wording, found: Prediction | NamedContrast) -> Rich:
    names = words.names
    ranges = [
        (names.variable(name), numbers.measured(low), names.value(name, high))
        for name, (low, high) in found.outside.items()
    ]
    return words.say("effects.extrapolation", ranges=ranges) if found.extrapolated else ()


def _mark(words: Wording, found: Prediction | NamedContrast) -> Rich:
    return styled(words.word("extrapolation"), "bad") if found.extrapolated else ()
