"""The final model on the scale of the response, and the predictions and contrasts that the spec asks for."""

import math
from collections.abc import Mapping

from reportgen.analysis.estimates import TestedModel
from reportgen.analysis.inference import Interval
from reportgen.analysis.margins import Margins
from reportgen.analysis.predictions import NamedContrast, Prediction
from reportgen.report import numbers
from reportgen.report.document import Figures, Paragraph, Rich, Table, TableColumn, joined, plain, styled
from reportgen.report.figures import Gallery
from reportgen.report.measures import PLAIN, RATIO
from reportgen.report.names import capitalized, quoted
from reportgen.report.ratios import pair_label
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

MOST_IN_PROSE = 4
MOST_MARGINS = 16


def effects(words: Wording, gallery: Gallery) -> Section:
    figures = (*gallery.curves, *gallery.by_group)
    yield Figures(figures) if figures else None
    readings = [_margin_reading(words, name) for name in words.subject.exhibits.read[:MOST_IN_PROSE]]
    text = joined(*readings, *(_median_reading(words, name) for name in words.subject.exhibits.effects))
    yield Paragraph(text) if text else None
    yield _risks_table(words)
    yield _slopes_table(words)
    yield from _predictions(words)
    yield from _contrasts(words)


def _margin_reading(words: Wording, name: str) -> Rich:
    """Of a response with one mean."""
    names, effect, points = words.names, words.subject.effects[name], words.measure.of_means
    if not (margins := words.subject.exhibits.margins.get(name, {}).get(None)):
        return ()
    if margins.average_slope and effect.shape == "slope":
        size = effect.contrasts[0].value
        change = points.interval(margins.average_slope.times(size))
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
        difference=points.interval(risk.difference),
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


def _each_margin(words: Wording) -> list[tuple[str, str, Margins]]:
    """With its variable, and any category in prose. Several categories leave room only for the first few."""
    found = list(words.subject.exhibits.margins.items())
    shown = found[: max(MOST_MARGINS // len(words.categories), 1)] if words.categories else found
    return [(name, words.outcome(outcome), one) for name, each in shown for outcome, one in each.items()]


def _risks_table(words: Wording) -> Table | None:
    subject, names, every, rows = words.subject, words.names, _each_margin(words), []
    risks = [risk for _, _, margins in every for risk in margins.risks.values()]
    is_cumulative = any(risk.cumulative for risk in risks)
    for name, outcome, margins in every:
        title = words.say("effects.heading", label=capitalized(names.variable(name)), outcome=outcome)
        rows.append(row(title, *[""] * 6))
        rows += [
            row(
                names.value(name, value),
                *_means(words, risk.mean),
                *words.interval(risk.difference, words.measure.of_means),
                *(_means(words, risk.cumulative) if is_cumulative else words.interval(risk.log_ratio, RATIO)),
                indented=True,
            )
            for value, risk in margins.risks.items()
        ]
    last = "cumulative" if is_cumulative else "risk_ratio"
    columns = words.columns("", "probability", "interval", "difference", "interval", last, "interval")
    shown = {name for name, _, _ in every}
    note = words.say(
        "effects.risks_note",
        adjusted=len(subject.effects) > 1,
        offset=bool(subject.results.models[subject.results.final].offset),
        quartiles=any(margins.at_quartiles for _, _, margins in every),
        ratios=not is_cumulative and any(risk.log_ratio for risk in risks),
        unlimited=any(math.isnan(risk.mean.lower) for risk in risks),
        left_out=[
            names.variable(name) for name in subject.exhibits.read if name not in subject.exhibits.margins
        ],
        elsewhere=len(shown) < len(subject.exhibits.margins),
    )
    return table(columns, rows, words.say("effects.risks_caption"), note) if rows else None


def _increment(words: Wording, name: str) -> float:
    effect, per = words.subject.effects.get(name), words.subject.spec.variable(name).per
    if effect and effect.shape == "slope":
        return effect.contrasts[0].value
    return per if isinstance(per, float) else 1.0


def _slopes_table(words: Wording) -> Table | None:
    subject, names, every, rows = words.subject, words.names, _each_margin(words), []

    def slopes(margins: Margins | None, size: float) -> tuple[str, Rich, str]:
        if not (margins and margins.average_slope):
            return "", (), ""
        points = words.measure.of_means
        local = [points.factor * risk.slope.estimate * size for risk in margins.risks.values() if risk.slope]
        return *words.interval(margins.average_slope.times(size), points), ", ".join(
            numbers.together(*local, apart=False)
        )

    for name in subject.effects:
        size, standardized = _increment(words, name), subject.results.effects[name].standardized
        own = {
            outcome: margins
            for variable, outcome, margins in every
            if variable == name and margins.average_slope
        }
        if own or standardized:
            title = words.say(
                "estimates.variable", label=capitalized(names.variable(name)), per=names.increment(name, size)
            )
            rows.append(row(title, *slopes(own.pop("", None), size), *words.interval(standardized, PLAIN)))
            rows += [row(outcome, *slopes(one, size), "", "", indented=True) for outcome, one in own.items()]
    columns = words.columns("", "average_slope", "interval", "local_slopes", "standardized", "interval")
    sloped = any(margins.average_slope for _, _, margins in every)
    scaled = any(reading.standardized for reading in subject.results.effects.values())
    local_slopes = any(risk.slope for _, _, one in every for risk in one.risks.values())
    note = words.say("effects.slopes_note", sloped=sloped, scaled=scaled, local=local_slopes)
    return (
        table(columns, rows, words.say("effects.slopes", sloped=sloped, scaled=scaled), note)
        if rows
        else None
    )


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


def _predictions(words: Wording) -> Section:
    subject, rows = words.subject, []
    for name, found in subject.results.predictions.items():
        labels = name, words.names.given(subject.spec.predictions[name])
        for outcome, one in found.items():
            mark = _mark(words, one) if labels[0] else ()
            rows.append(
                row(
                    *labels, words.outcome(outcome), *_means(words, one), *_means(words, one.cumulative), mark
                )
            )
            labels = "", ""
    if rows:
        yield Paragraph(prediction_reading(words, MOST_IN_PROSE))
        columns = [
            *(words.column(key, "text") for key in ("", "at", "outcome")),
            TableColumn(plain(capitalized(words.measure.words["predicted"])), "number"),
            *words.columns("", "interval", "cumulative", "interval")[1:],
            words.column("", "label"),
        ]
        yield table(columns, rows, words.say("effects.predictions"), words.say("effects.predictions_note"))


def _contrasts(words: Wording) -> Section:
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


def _means(words: Wording, means: Interval | None) -> tuple[str, Rich]:
    return words.cells(*words.measure.means(means.estimate, means.lower, means.upper)) if means else ("", ())
