"""The tables of a model's ratios or differences: with a forest plot, and beside the crude ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.analysis.cautions import Boundary
from reportgen.analysis.effects import Contrast, Effect
from reportgen.engine.family import Pair
from reportgen.report import numbers
from reportgen.report.document import Cell, Rich, Row, Table, TableColumn, plain, styled
from reportgen.report.forest import Scale, scale_for
from reportgen.report.names import capitalized
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording


@dataclass(frozen=True)
class _Line:
    label: Rich
    indented: bool = False
    counts: tuple[float, ...] | None = None
    contrast: Contrast | None = None
    is_reference: bool = False
    p: float = math.nan
    outcome: str = ""


def ratio_table(words: Wording, most_rows: float = math.inf, caption: Rich = ()) -> Table | None:
    """Exposures come first. If rows must go, the variables with the least evidence go first."""
    subject, model = words.subject, words.model
    effects = subject.exhibits.effects[model]
    measure = words.measure
    if not effects:
        return None
    ranked = list(dict.fromkeys([*(name for name in subject.exhibits.read if name in effects), *effects]))
    groups = {name: list(_lines(words, effects[name])) for name in ranked}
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
    note = words.say(
        "estimates.note",
        boundary=subject.has(Boundary, model),
        selected=bool(caption and subject.results.models[model].selection),
        unlimited=any(math.isnan(ratio.lower) and not math.isnan(ratio.estimate) for ratio in ratios),
        others=sum(not effect.left_out for effect in effects.values()) - 1,
        adjusted=any(effect.adjusted_for for effect in shown),
        adjustments=bool(subject.spec.exposure) and any(name not in subject.exhibits.read for name in kept),
        joint=not all(effect.is_one_ratio or effect.left_out for effect in shown),
        infinite=any(math.isinf(ratio.estimate) for ratio in ratios),
        unestimable=len(ratios) < sum(line.contrast is not None for line in lines),
        relative=any(effect.against for effect in shown),
        omitted_strata=any(effect.omitted_strata for effect in shown),
        omitted_rows=sum(map(len, groups.values())) - len(lines),
    )
    return table(columns, [_row(words, line, scale) for line in lines], caption, note)


def crude_table(words: Wording) -> Table | None:
    """Of the final model. A variable in an interaction has no one adjusted estimate to set beside."""
    effects = [
        effect for effect in words.subject.effects.values() if any(one.crude for one in effect.contrasts)
    ]
    rows = []
    for line in (line for effect in effects for line in _lines(words, effect) if not line.is_reference):
        found = line.contrast
        cells = [words.interval(one, words.measure) for one in (found.crude, found.change)] if found else []
        crude, adjusted = cells or [("", ())] * 2
        mark = words.word("reversed") if found and found.reversed else ""
        rows.append(row(line.label, line.outcome, *crude, *adjusted, mark, indented=line.indented))
    columns = [
        words.column("", "text"),
        *words.columns("outcome", "crude", "interval", "adjusted", "interval"),
        words.column("", "label"),
    ]
    note = words.say(
        "estimates.crude_note",
        references=[
            f"{words.names.variable(e.variable)} {words.names.in_prose(e.variable, e.baseline)}"
            for e in effects
            if e.shape != "slope"
        ],
        reversed=any(one.reversed for effect in effects for one in effect.contrasts),
    )
    return table(columns, rows, words.say("estimates.crude"), note) if rows else None


def pairs_table(words: Wording) -> Table | None:
    """Of a nominal response: the odds ratios between the categories other than the baseline."""
    subject = words.subject
    lines = [line for effect in subject.exhibits.other_pairs.values() for line in _lines(words, effect)]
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
    note = words.say("estimates.pairs_note", omitted=len(subject.exhibits.other_pairs) < len(subject.effects))
    return table(columns, rows, words.word("pairs_caption"), note) if rows else None


def pair_label(words: Wording, pair: Pair | None) -> str:
    return words.text("estimates.pair", pair=[words.names.category(category) for category in pair or ()])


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
        setting=names.setting(stratum.setting),
        against=names.setting(effect.against),
        outcomes=words.pair(stratum.pair),
    )


def _within(groups: dict[str, list[_Line]], most_rows: float) -> dict[str, Sequence[_Line]]:
    """Whole variables while they fit; only the first is ever cut short."""
    kept: dict[str, Sequence[_Line]] = {}
    for name, lines in groups.items():
        if len(lines) <= most_rows or not kept:
            kept[name] = lines[: int(min(most_rows, len(lines)))]
            most_rows -= len(kept[name])
    return kept


def _lines(words: Wording, effect: Effect) -> Iterator[_Line]:
    name, names = effect.variable, words.names
    contrasts = effect.contrasts
    per = (
        names.increment(name, contrasts[0].value) if effect.shape == "slope" and not effect.left_out else None
    )
    title = words.say("estimates.variable", label=capitalized(names.variable(name)), per=per)
    if effect.left_out or not contrasts:
        yield _Line(title, contrast=Contrast(0))
    elif effect.moderators or effect.strata[0].pair:
        yield _Line(title, p=math.nan if effect.moderators and not effect.against else effect.p)
        above = title
        for stratum in effect.strata:
            for contrast in stratum.contrasts:
                pair = () if per else (names.value(name, contrast.value), names.value(name, effect.baseline))
                label = words.say(
                    "estimates.stratum",
                    pair=pair,
                    setting=names.setting(stratum.setting),
                    against=names.setting(effect.against),
                    extrapolated=contrast.extrapolated,
                )
                p = math.nan if effect.moderators else contrast.p
                shown, above = () if label == above and stratum.pair else label, label
                yield _Line(
                    shown, indented=True, contrast=contrast, p=p, outcome=pair_label(words, stratum.pair)
                )
        if not (math.isnan(effect.interaction.p) or effect.against):
            label = words.say("estimates.interaction", others=list(map(names.variable, effect.moderators)))
            yield _Line(styled(label, "muted"), indented=True, p=effect.interaction.p)
    elif per:
        yield _Line(title, contrast=contrasts[0], p=effect.p)
    else:
        yield _Line(title, p=math.nan if effect.is_one_ratio else effect.p)
        by_value = {effect.baseline: None, **{contrast.value: contrast for contrast in contrasts}}
        for value in sorted(by_value) if effect.shape == "curve" else by_value:
            ratio = by_value[value]
            p = math.nan if ratio is None else effect.p if effect.is_one_ratio else ratio.p
            yield _Line(
                plain(names.value(name, value)), True, effect.counts.get(value), ratio, ratio is None, p
            )


def _row(words: Wording, line: _Line, scale: Scale) -> Row:
    estimate, interval, bar = "", Rich(), None
    if line.is_reference:
        estimate, interval = "1" if scale.measure.is_ratio else "0", styled(words.word("reference"), "muted")
    elif line.contrast and math.isnan(line.contrast.change.estimate):
        reason = "undetermined" if line.contrast.estimable else "unestimable"
        estimate, interval = numbers.UNDEFINED, styled(words.word(reason), "muted")
    elif line.contrast:
        estimate, interval = words.interval(line.contrast.change, scale.measure)
        bar = scale.bar(line.contrast.change)
    counts = (
        " / ".join([*map(numbers.count, line.counts[:-1]), words.amount(line.counts[-1])])
        if line.counts
        else ""
    )
    p = "" if math.isnan(line.p) or estimate == numbers.UNDEFINED else words.p(line.p)
    return row(line.label, line.outcome, counts, estimate, interval, Cell(bar=bar), p, indented=line.indented)
