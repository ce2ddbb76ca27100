"""The final model on the scale of probabilities, and the predictions and contrasts that the spec asks for."""

import math
from collections.abc import Mapping

from reportgen.analysis.estimates import TestedModel
from reportgen.analysis.inference import Interval
from reportgen.analysis.predictions import NamedContrast, Prediction
from reportgen.report import numbers
from reportgen.report.document import Figures, Paragraph, Rich, Table, joined, plain, styled
from reportgen.report.figures import Gallery
from reportgen.report.measures import PLAIN, POINTS, RATIO
from reportgen.report.names import capitalized, quoted
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

MOST_IN_PROSE = 4


def effects(words: Wording, gallery: Gallery) -> Section:
    figures = tuple(filter(None, [*gallery.curves, gallery.by_group]))
    yield Figures(figures) if figures else None
    readings = [_margin_reading(words, name) for name in words.subject.exhibits.read[:MOST_IN_PROSE]]
    text = joined(*readings, *(_median_reading(words, name) for name in words.subject.exhibits.effects))
    yield Paragraph(text) if text else None
    yield _risks_table(words)
    yield _slopes_table(words)
    yield from _predictions(words)
    yield from _contrasts(words)


def _margin_reading(words: Wording, name: str) -> Rich:
    names, effect, margins = (
        words.names,
        words.subject.effects[name],
        words.subject.exhibits.margins.get(name),
    )
    if not margins:
        return ()
    if margins.average_slope and effect.shape == "slope":
        size = effect.contrasts[0].value
        change = POINTS.interval(margins.average_slope.times(size))
        return words.say(
            "effects.average", label=names.variable(name), per=names.increment(name, size), change=change
        )
    if len(margins.risks) != 2:
        return ()
    (baseline, _), (value, risk) = margins.risks.items()
    if not (risk.difference and risk.log_ratio):
        return ()
    return words.say(
        "effects.two_levels",
        label=names.variable(name),
        pair=[names.in_prose(name, level) for level in (value, baseline)],
        difference=POINTS.interval(risk.difference),
        ratio=RATIO.interval(risk.log_ratio),
        adjusted=len(words.subject.effects) > 1,
    )


def _median_reading(words: Wording, model: str) -> Rich:
    tested = words.subject.results.models[model]
    if not (isinstance(tested, TestedModel) and (median := tested.median_effective)):
        return ()
    name, names = median.predictor, words.names
    return words.say(
        "effects.median",
        model=quoted(model) if len(words.subject.exhibits.effects) > 1 else None,
        label=names.variable(name),
        values=PLAIN.interval(median),
        unit=names.unit(name),
        slope=numbers.significant(100 * median.slope * _increment(words, name)),
        per=names.increment(name, _increment(words, name)),
        extrapolated=median.extrapolated,
        unclear=not tested.overall.p < words.alpha,
    )


def _risks_table(words: Wording) -> Table | None:
    subject, names, rows = words.subject, words.names, []
    for name, margins in subject.exhibits.margins.items():
        rows.append(row(plain(capitalized(names.variable(name)), "b"), *[""] * 6))
        rows += [
            row(
                names.value(name, value),
                *_shares(words, risk.probability),
                *words.interval(risk.difference, POINTS),
                *words.interval(risk.log_ratio, RATIO),
                indented=True,
            )
            for value, risk in margins.risks.items()
        ]
    columns = words.columns("", "probability", "interval", "difference", "interval", "risk_ratio", "interval")
    note = words.say(
        "effects.risks_note",
        adjusted=len(subject.effects) > 1,
        offset=bool(subject.results.models[subject.results.final].offset),
        quartiles=any(margins.at_quartiles for margins in subject.exhibits.margins.values()),
        unlimited=any(
            math.isnan(risk.probability.lower)
            for one in subject.exhibits.margins.values()
            for risk in one.risks.values()
        ),
        left_out=[
            names.variable(name) for name in subject.exhibits.read if name not in subject.exhibits.margins
        ],
    )
    return table(columns, rows, words.say("effects.risks_caption"), note) if rows else None


def _increment(words: Wording, name: str) -> float:
    effect, per = words.subject.effects.get(name), words.subject.spec.variable(name).per
    if effect and effect.shape == "slope":
        return effect.contrasts[0].value
    return per if isinstance(per, float) else 1.0


def _slopes_table(words: Wording) -> Table | None:
    subject, names, rows = words.subject, words.names, []
    for name in subject.effects:
        margins, standardized = subject.exhibits.margins.get(name), subject.results.effects[name].standardized
        if not (standardized or (margins and margins.average_slope)):
            continue
        size = _increment(words, name)
        average = margins and margins.average_slope and margins.average_slope.times(size)
        local = (
            [risk.slope.estimate * size for risk in margins.risks.values() if risk.slope] if margins else []
        )
        title = words.say(
            "estimates.variable", label=capitalized(names.variable(name)), per=names.increment(name, size)
        )
        slopes = ", ".join(numbers.together(*(100 * slope for slope in local), apart=False))
        rows.append(
            row(title, *words.interval(average or None, POINTS), slopes, *words.interval(standardized, PLAIN))
        )
    columns = words.columns("", "average_slope", "interval", "local_slopes", "standardized", "interval")
    every = subject.exhibits.margins.values()
    sloped = any(margins.average_slope for margins in every)
    note = words.say(
        "effects.slopes_note",
        sloped=sloped,
        local=any(risk.slope for one in every for risk in one.risks.values()),
    )
    return table(columns, rows, words.say("effects.slopes", sloped=sloped), note) if rows else None


def prediction_reading(words: Wording, most: int) -> Rich:
    subject, sentences = words.subject, []
    for name, found in list(subject.results.predictions.items())[:most]:
        given = words.names.given(subject.spec.predictions[name])
        shown = list(map(numbers.percent, (found.estimate, found.lower, found.upper)))
        sentences += [
            words.say("effects.prediction", name=quoted(name), given=given, shown=shown),
            _remoteness(words, found),
        ]
    return joined(*sentences)


def _predictions(words: Wording) -> Section:
    subject = words.subject
    if not subject.results.predictions:
        return
    yield Paragraph(prediction_reading(words, MOST_IN_PROSE))
    rows = [
        row(
            name,
            words.names.given(subject.spec.predictions[name]),
            *_shares(words, found),
            _mark(words, found),
        )
        for name, found in subject.results.predictions.items()
    ]
    columns = [
        words.column("", "text"),
        *words.columns("at", "probability", "interval"),
        words.column("", "label"),
    ]
    yield table(columns, rows, words.say("effects.predictions"), words.say("effects.predictions_note"))


def _contrasts(words: Wording) -> Section:
    subject, sentences, rows = words.subject, [], []
    for name, found in subject.results.contrasts.items():
        given, change = subject.spec.contrasts[name], subject.exhibits.contrasts[name]
        sides, shown = _sides(words, given.start, given.end), words.measure.interval(change)
        adjusted = len(subject.effects) > len(given.start | given.end)
        sentence = words.say(
            "effects.contrast",
            name=quoted(name),
            sides=sides,
            shown=shown,
            adjusted=adjusted,
            offset=found.offset and words.measure.shown(found.offset)[0],
        )
        sentences.append(joined(sentence, _remoteness(words, found)))
        rows.append(row(name, sides, *words.cells(*shown), _mark(words, found)))
    if rows:
        yield Paragraph(joined(*sentences[:MOST_IN_PROSE]))
        columns = [
            words.column("", "text"),
            words.column("comparison", "text"),
            words.measure_column(words.measure),
            words.column("interval", "label"),
            words.column("", "label"),
        ]
        yield table(columns, rows, words.say("effects.contrasts"), words.say("effects.contrasts_note"))


def _sides(words: Wording, start: Mapping[str, str], end: Mapping[str, str]) -> str:
    names = words.names
    moved = [name for name in start if end.get(name, start[name]) != start[name]]
    changes = [
        (names.column(name), names.written(name, end[name]), names.written(name, start[name]))
        for name in moved
    ]
    held = names.given({name: text for name, text in {**start, **end}.items() if name not in moved})
    return words.text("effects.sides", changes=changes, held=held)


def _remoteness(words: Wording, found: Prediction | NamedContrast) -> Rich:
    names = words.names
    ranges = [
        (names.variable(name), numbers.measured(low), names.value(name, high))
        for name, (low, high) in found.outside.items()
    ]
    return words.say("effects.extrapolation", ranges=ranges) if found.extrapolated else ()


def _mark(words: Wording, found: Prediction | NamedContrast) -> Rich:
    return styled(words.word("extrapolation"), "bad") if found.extrapolated else ()


def _shares(words: Wording, shares: Interval) -> tuple[str, Rich]:
    return words.cells(*map(numbers.percent, (shares.estimate, shares.lower, shares.upper)))
