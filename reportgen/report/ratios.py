"""The tables of a model's ratios or differences: with a forest plot, and between other categories."""

import math
from collections.abc import Sequence

from reportgen.analysis.cautions import Boundary
from reportgen.analysis.effects import Effect
from reportgen.report import numbers
from reportgen.report.document import Cell, Rich, Row, Table, TableColumn
from reportgen.report.effect_lines import Line, effect_lines, estimate_cells, setting_facts
from reportgen.report.forest import Scale, scale_for
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording


def ratio_table(words: Wording, most_rows: float = math.inf, caption: Rich = ()) -> Table | None:
    """Exposures come first. If rows must go, the variables with the least evidence go first."""
    subject, model = words.subject, words.model
    effects = subject.exhibits.effects[model]
    measure = words.measure
    if not effects:
        return None
    ranked = list(dict.fromkeys([*(name for name in subject.exhibits.read if name in effects), *effects]))
    groups = {name: list(effect_lines(words, effects[name])) for name in ranked}
    kept = _within(groups, most_rows)
    lines = [line for name in (ranked if subject.spec.exposure else effects) for line in kept.get(name, ())]

    scale = scale_for([line.contrast.change for line in lines if line.contrast], measure)
    columns = [
        words.column("", "text"),
        words.column("outcome", "text"),
        TableColumn(words.say("estimates.counts"), "number"),
        words.measure_column(measure),
        words.column("interval", "label"),
        TableColumn(words.word("forest"), "forest", scale.axis()),
        words.column("p"),
    ]
    shown = [effects[name] for name in kept]
    ratios = [line.contrast.change for line in lines if line.contrast and line.contrast.estimable]
    read = {
        name
        for one in shown
        if one.variable in subject.exhibits.read
        for name in (one.variable, *one.moderators)
    }
    note = words.say(
        "estimates.note",
        boundary=subject.has(Boundary, model),
        stands_alone=bool(caption),
        unlimited=any(math.isnan(ratio.lower) and not math.isnan(ratio.estimate) for ratio in ratios),
        others=sum(not effect.left_out for effect in effects.values()) - 1,
        adjusted=[words.names.variable(name) for effect in shown for name in effect.adjusted_for],
        lone=len(shown) == 1,
        adjustments=[
            words.names.variable(name) for name in kept if subject.spec.exposure and name not in read
        ],
        joint=not all(effect.is_one_ratio or effect.left_out for effect in shown),
        infinite=any(math.isinf(ratio.estimate) for ratio in ratios),
        unestimable=len(ratios) < sum(line.contrast is not None for line in lines),
        relative=[words.names.variable(effect.variable) for effect in shown if effect.against],
        options=[
            words.names.variable(one.variable)
            for one in shown
            if any(one.variable in other.against for other in shown)
        ],
        omitted_strata=any(effect.omitted_strata for effect in shown),
        omitted_rows=sum(map(len, groups.values())) - len(lines),
    )
    return table(
        words.file_name("estimates"), columns, [_row(words, line, scale) for line in lines], caption, note
    )


def pairs_table(words: Wording) -> Table | None:
    """Of a nominal response: the odds ratios between the categories other than the baseline."""
    subject = words.subject
    lines = [line for effect in subject.exhibits.other_pairs.values() for line in effect_lines(words, effect)]
    rows = [
        row(
            line.label,
            line.outcome,
            *words.interval(line.contrast.change if line.contrast else None, words.measure),
            indented=line.indented,
        )
        for line in lines
        if line.contrast or not line.indented
    ]
    columns = [
        words.column("", "text"),
        words.column("outcome", "text"),
        words.measure_column(words.measure),
        words.column("interval", "label"),
    ]
    note = words.say(
        "estimates.pairs_note",
        adjusted=len(subject.effects) > 1,
        omitted=len(subject.exhibits.other_pairs) < len(subject.effects),
    )
    return table("other pairs", columns, rows, words.say("estimates.pairs"), note) if rows else None


def contrast_label(words: Wording, effect: Effect, position: int) -> Rich:
    """One of an effect's contrasts, in words that stand alone."""
    name, names = effect.variable, words.names
    stratum, contrast = [(stratum, one) for stratum in effect.strata for one in stratum.contrasts][position]
    slope = effect.shape == "slope"
    return words.say(
        "estimates.contrast",
        label=names.variable(name),
        per=names.increment(name, contrast.value) if slope else None,
        pair=() if slope else (names.in_prose(name, contrast.value), names.in_prose(name, effect.baseline)),
        **setting_facts(words, effect, stratum),
        outcomes=words.pair(stratum.pair),
    )


def _within(groups: dict[str, list[Line]], most_rows: float) -> dict[str, Sequence[Line]]:
    """Whole variables while they fit; only the first is ever cut short."""
    kept: dict[str, Sequence[Line]] = {}
    for name, lines in groups.items():
        if len(lines) <= most_rows or not kept:
            kept[name] = lines[: int(min(most_rows, len(lines)))]
            most_rows -= len(kept[name])
    return kept


def _row(words: Wording, line: Line, scale: Scale) -> Row:
    estimate, interval = estimate_cells(words, line)
    bar = scale.bar(line.contrast.change) if line.contrast else None
    counts = (
        " / ".join([*map(numbers.count, line.counts[:-1]), words.amount(line.counts[-1])])
        if line.counts
        else ""
    )
    p = "" if math.isnan(line.p) or estimate == numbers.UNDEFINED else words.p(line.p)
    return row(line.label, line.outcome, counts, estimate, interval, Cell(bar=bar), p, indented=line.indented)
