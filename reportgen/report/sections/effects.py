"""The final model on the scale of the response."""

import math
from collections.abc import Sequence

from reportgen.analysis.estimates import TestedModel
from reportgen.analysis.margins import Margins
from reportgen.report import numbers
from reportgen.report.document import Figures, Paragraph, Rich, Table, joined
from reportgen.report.figures import Gallery
from reportgen.report.measures import PLAIN, RATIO
from reportgen.report.names import capitalized, quoted
from reportgen.report.sections import Section
from reportgen.report.sections.scenarios import contrasts, predictions
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording

MOST_IN_PROSE = 4
MOST_MARGINS = 16


def effects(words: Wording, gallery: Gallery) -> Section:
    figures = (*gallery.curves, *gallery.by_group)
    yield Figures(figures) if figures else None
    read, readings = words.subject.exhibits.read[:MOST_IN_PROSE], list[Rich]()
    for name in _with_median(words):
        readings.append(_median_reading(words, name, is_first=not any(readings)))
    text = joined(_slopes_reading(words, read), *(_levels_reading(words, name) for name in read), *readings)
    yield Paragraph(joined(text, words.say("estimates.optimism"))) if text else None
    yield _risks_table(words)
    yield _slopes_table(words)
    yield from predictions(words)
    yield from contrasts(words)


def _slopes_reading(words: Wording, read: Sequence[str]) -> Rich:
    """Of a response with one mean, as is the next."""
    slopes = []
    for name in read:
        margins, effect = words.subject.exhibits.margins.get(name, {}).get(None), words.subject.effects[name]
        if margins and margins.average_slope and effect.shape == "slope" and not effect.moderators:
            size = effect.contrasts[0].value
            change = words.measure.of_means.interval(margins.average_slope.times(size))
            # With no interval of its own, an uncertain direction would read as a settled one.
            if change[1] != numbers.UNDEFINED or effect.contrasts[0].change.excludes_zero:
                slopes.append((words.names.variable(name), words.names.increment(name, size), change))
    return words.say("effects.average", slopes=slopes) if slopes else ()


def _levels_reading(words: Wording, name: str) -> Rich:
    names, points = words.names, words.measure.of_means
    margins = words.subject.exhibits.margins.get(name, {}).get(None)
    if (
        not margins
        or words.subject.effects[name].moderators
        or len(margins.risks) != 2
        or (margins.average_slope and words.subject.effects[name].shape == "slope")
    ):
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
        adjusted=[names.variable(other) for other in words.subject.effects if other != name],
    )


def _with_median(words: Wording) -> list[str]:
    """Other models' medians serve for comparison, if the reported model has one within the data."""
    results = words.subject.results
    final = results.models[results.final]
    median = final.median_effective if isinstance(final, TestedModel) else None
    return list(words.subject.exhibits.effects) if median and not median.extrapolated else [results.final]


def _median_reading(words: Wording, model: str, is_first: bool) -> Rich:
    tested = words.subject.results.models[model]
    if not (isinstance(tested, TestedModel) and (median := tested.median_effective)):
        return ()
    name, names = median.predictor, words.names
    return words.say(
        "effects.median",
        first=is_first,
        reported=model == words.subject.results.final,
        model=quoted(model) if len(words.subject.exhibits.effects) > 1 else None,
        label=names.variable(name),
        values=PLAIN.interval(median),
        unit=names.unit(name),
        slope=numbers.significant(100 * median.slope * _increment(words, name)),
        per=names.increment(name, _increment(words, name)),
        extrapolated=median.extrapolated,
        unclear=not tested.overall.p < words.alpha,
    )


def shown_margins(words: Wording) -> list[tuple[str, str, Margins]]:
    """With its variable, and any category in prose. Several categories leave room only for the first few."""
    # An average over a clear interaction would hide what the finding says.
    effects, margins = words.subject.effects, words.subject.exhibits.margins
    found = [(name, each) for name, each in margins.items() if not effects[name].interaction.p < words.alpha]
    shown = found[: max(MOST_MARGINS // len(words.categories), 1)] if words.categories else found
    return [(name, words.outcome(outcome), one) for name, each in shown for outcome, one in each.items()]


def _risks_table(words: Wording) -> Table | None:
    subject, names, every, rows = words.subject, words.names, shown_margins(words), []
    risks = [risk for _, _, margins in every for risk in margins.risks.values()]
    is_cumulative = any(risk.cumulative for risk in risks)
    for name, outcome, margins in every:
        size, points = _increment(words, name), words.measure.of_means
        local = [
            points.factor * risk.slope.estimate * size if risk.slope else math.nan
            for risk in margins.risks.values()
        ]
        per = any(risk.slope for risk in margins.risks.values()) and names.increment(name, size)
        slopes = (
            numbers.together(*local, apart=False, points=points.factor == 100) if per else [""] * len(local)
        )
        rows.append(
            row(
                words.say(
                    "effects.heading", label=capitalized(names.variable(name)), outcome=outcome, per=per
                ),
                *[""] * 7,
            )
        )
        rows += [
            row(
                names.value(name, value),
                *words.means(risk.mean),
                *words.interval(risk.difference, words.measure.of_means),
                *(words.means(risk.cumulative) if is_cumulative else words.interval(risk.log_ratio, RATIO)),
                slope,
                indented=True,
            )
            for (value, risk), slope in zip(margins.risks.items(), slopes, strict=True)
        ]
    last = "cumulative" if is_cumulative else "risk_ratio"
    columns = words.columns(
        "", "probability", "interval", "difference", "interval", last, "interval", "local_slope"
    )
    shown = {name for name, _, _ in every}
    note = words.say(
        "effects.risks_note",
        adjusted=len(subject.effects) > 1,
        offset=bool(subject.results.models[subject.results.final].offset),
        quartiles=any(margins.at_quartiles for _, _, margins in every),
        ratios=not is_cumulative and any(risk.log_ratio for risk in risks),
        limited=not all(math.isnan(risk.mean.lower) for risk in risks),
        unlimited=any(math.isnan(risk.mean.lower) for risk in risks),
        sloped=any(risk.slope for risk in risks),
        moderated=[
            names.variable(name)
            for name in subject.effects
            if name in shown and subject.effects[name].moderators
        ],
        left_out=[
            names.variable(name) for name in subject.exhibits.read if name not in subject.exhibits.margins
        ],
        elsewhere=len(shown) < len(subject.exhibits.margins),
    )
    return table("margins", columns, rows, words.say("effects.risks_caption"), note) if rows else None


def _increment(words: Wording, name: str) -> float:
    effect, per = words.subject.effects.get(name), words.subject.spec.variable(name).per
    if effect and effect.shape == "slope":
        return effect.contrasts[0].value
    return per if isinstance(per, float) else 1.0


def _slopes_table(words: Wording) -> Table | None:
    subject, names, every, rows = words.subject, words.names, shown_margins(words), []

    def slopes(margins: Margins | None, size: float) -> tuple[str, Rich]:
        average = margins.average_slope if margins else None
        return words.interval(average and average.times(size), words.measure.of_means)

    for name in (name for name in subject.effects if name in subject.exhibits.read):
        size, standardized = _increment(words, name), subject.results.effects[name].standardized
        own = {
            outcome: margins
            for variable, outcome, margins in every
            if variable == name and margins.average_slope
        }
        if own or standardized:
            title = words.say(
                "estimates.variable",
                label=capitalized(names.variable(name)),
                per=own and names.increment(name, size),
            )
            rows.append(row(title, *slopes(own.pop("", None), size), *words.interval(standardized, PLAIN)))
            rows += [row(outcome, *slopes(one, size), "", "", indented=True) for outcome, one in own.items()]
    columns = words.columns("", "average_slope", "interval", "standardized", "interval")
    sloped = any(margins.average_slope for _, _, margins in every)
    scaled = any(subject.results.effects[name].standardized for name in subject.exhibits.read)
    note = words.say("effects.slopes_note", sloped=sloped, scaled=scaled)
    return (
        table("slopes", columns, rows, words.say("effects.slopes", sloped=sloped, scaled=scaled), note)
        if rows
        else None
    )
