"""Discrimination, classification, calibration and validation."""

import math
from collections.abc import Mapping

from reportgen.analysis.categories import CategoryClassification
from reportgen.analysis.classification import Classification, Confusion
from reportgen.analysis.validation import Validation
from reportgen.report import numbers
from reportgen.report.checks import skill_reading
from reportgen.report.document import Figures, Paragraph, Rich, Row, Table, joined
from reportgen.report.figures import Gallery
from reportgen.report.names import capitalized
from reportgen.report.omissions import omission
from reportgen.report.sections import Section, categories
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording
from reportgen.spec.fields import PREVALENCE


def prediction(words: Wording, gallery: Gallery) -> Section:
    found = words.subject.diagnostics
    if not (reading := skill_reading(words)):
        yield Paragraph(omission(words, "roc") or omission(words, "explained"))
    elif found.explained:
        yield Paragraph(
            joined(reading, words.say("prediction.explained_meaning", validated=bool(found.validation)))
        )
    else:
        meaning = words.say("prediction.auc_meaning", validated=bool(found.validation))
        yield Paragraph(joined(reading, meaning, _scores(words)))
        yield (
            Figures(figures) if (figures := tuple(filter(None, [gallery.roc, gallery.calibration]))) else None
        )
    if isinstance(found.classification, CategoryClassification):
        yield from categories.classification(words, found.classification)
    elif found.classification:
        yield from _classification(words, found.classification)
    yield _rivals_table(words)
    if found.validation:
        yield from _validation(words, found.validation)


def _rivals_table(words: Wording) -> Table | None:
    subject = words.subject
    rows = [
        row(
            name,
            capitalized(words.about(name).measure.words["regression"]),
            numbers.fixed(100 * rival.accuracy, 1) + "%",
            "" if words.categories else numbers.fixed(rival.auc, 3),
            strong=name == subject.results.final,
        )
        for name, rival in subject.diagnostics.rivals.items()
    ]
    columns = [words.column("model", "text"), *words.columns("method", "accuracy", "short_auc")]
    note = words.say("prediction.rivals_note", cutoff=subject.spec.diagnostics.classification.cutoffs[0])
    return table("rivals", columns, rows, words.word("rivals_caption"), note) if rows else None


def _scores(words: Wording) -> Rich:
    if not (found := words.subject.diagnostics.calibration):
        return omission(words, "calibration")
    brier, base = numbers.together(found.brier, found.brier_base)
    correlation = None if math.isnan(found.correlation) else numbers.fixed(found.correlation, 2)
    return words.say("prediction.scores", brier=brier, base=base, correlation=correlation)


def _classification(words: Wording, found: Mapping[str, Classification]) -> Section:
    def line(cutoff: Rich | str, kind: str, counts: Confusion) -> Row:
        cells = counts.true_positives, counts.false_negatives, counts.false_positives, counts.true_negatives
        shares = counts.sensitivity, counts.specificity, counts.accuracy
        return row(cutoff, words.word(kind), *map(numbers.count, cells), *map(numbers.percent, shares))

    rows = []
    for written, one in found.items():
        label = (
            words.say("prediction.prevalence", share=numbers.significant(one.cutoff))
            if written == PREVALENCE
            else written
        )
        rows.append(line(label, "in_sample", one))
        if one.leave_one_out:
            rows.append(line("", "leave_one_out", one.leave_one_out))
    first = next(iter(found.values()))
    judged = first.leave_one_out or first
    accuracy, base = numbers.percents(judged.accuracy, first.base_rate)
    stepped = bool(first.leave_one_out)
    yield Paragraph(
        words.say(
            "prediction.accuracy",
            cutoff=numbers.measured(float(f"{first.cutoff:.3g}")),
            accuracy=accuracy,
            base=base,
            stepped=stepped,
        )
    )
    columns = [
        words.column("cutoff", "label"),
        *words.columns(
            "",
            "true_positives",
            "false_negatives",
            "false_positives",
            "true_negatives",
            "sensitivity",
            "specificity",
            "accuracy",
        ),
    ]
    note = words.say("prediction.classification_note", base=numbers.percent(first.base_rate), stepped=stepped)
    yield table("classification", columns, rows, words.word("classification_caption"), note)


def _validation(words: Wording, found: Validation) -> Section:
    measures = {"auc": found.auc, "explained": found.explained, "calibration_slope": found.calibration_slope}
    slope, skill = found.calibration_slope, found.auc or found.explained
    yield Paragraph(
        words.say(
            "prediction.validation",
            count=numbers.count(found.bootstrap),
            resampled=found.resampled,
            reselected=found.reselected,
            skill=words.text("prediction.skill"),
            area=skill and numbers.fixed(skill.corrected, 2),
            slope=slope and not math.isnan(slope.corrected) and numbers.fixed(slope.corrected, 2),
            no_slope=slope and math.isnan(slope.corrected),
            lost=slope and numbers.count(found.bootstrap - slope.resamples),
        )
    )
    rows = [
        row(
            words.word(key),
            *(
                numbers.fixed(value, 3)
                for value in (one.apparent, one.optimism, one.corrected, one.monte_carlo_se)
            ),
            numbers.count(one.resamples),
        )
        for key, one in measures.items()
        if one
    ]
    columns = words.columns("", "apparent", "optimism", "corrected", "monte_carlo_se", "resamples")
    yield table("validation", columns, rows, words.word("validation_caption"))
