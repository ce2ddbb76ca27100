"""Residuals, leverage, and the fit without each of the weightiest cells."""

import math

from reportgen.analysis.influence import LARGE_RESIDUAL
from reportgen.report import numbers
from reportgen.report.deletions import influence_reading, watched_variables
from reportgen.report.document import Figures, Paragraph, Table, TableColumn, joined, text_of
from reportgen.report.figures import Gallery
from reportgen.report.omissions import omission
from reportgen.report.ratios import contrast_label
from reportgen.report.sections import Section
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording
from reportgen.text import shortened

LONGEST_NAME, LONGEST_CATEGORY = 40, 12
UNUSUAL_RESIDUAL = 3.5  # Beyond it, to speak of chance would be to excuse it.


def influence(words: Wording, gallery: Gallery) -> Section:
    found = words.subject.diagnostics
    if found.omitted.get("influence") in ("saturated", "few_sets"):
        yield Paragraph(omission(words, "influence"))
        return
    if gallery.is_exact:
        yield Paragraph(words.say("influence.exact", unit=words.cell_noun))
        return
    large = {
        name: cell.standardized_residual
        for name, cell in found.influence.items()
        if abs(cell.standardized_residual) > LARGE_RESIDUAL
    }
    residuals = words.say(
        "influence.residuals",
        unit=words.cell_noun,
        id=words.names.identifier,
        count=words.subject.exhibits.diagnostics.influence.large_residuals,
        cells=numbers.count(found.fit.cells),
        usual=all(abs(value) < UNUSUAL_RESIDUAL for value in large.values())
        and (words.has_variance or not math.isnan(found.fit.deviance.p)),
        worst=next(
            ((words.names.cell(name), numbers.fixed(value, 2)) for name, value in large.items()), None
        ),
    )
    is_pattern = words.cell_noun == "cell" and not words.subject.spec.diagnostics.fit.by
    meaning = words.say("influence.cell_meaning") if is_pattern else ()
    yield Paragraph(
        omission(words, "influence")
        or joined(meaning, residuals, influence_reading(words, prose=True) if found.deletions.worst else ())
    )
    yield Figures(tuple(filter(None, [gallery.residuals, *gallery.binned, *gallery.influence])))
    yield _flagged_table(words)
    yield _deletions_table(words)


def _rule(words: Wording) -> str:
    """As far as it bears on the cells that were left out."""
    subject = words.subject
    if subject.diagnostics.deletions.verdict == "not assessed":
        return ""
    is_poisson = subject.results.models[subject.results.final].family == "poisson"
    large = [is_poisson or cell.n > 1 for cell in subject.exhibits.diagnostics.influence.weightiest]
    return words.text("influence.rule", unit=words.cell_noun, singles=not all(large), groups=any(large))


def _flagged_table(words: Wording) -> Table | None:
    subject = words.subject
    stepped = "influence" not in subject.diagnostics.omitted
    measures = words.measure.words["influence_measures"].split() if stepped else ["pearson", "deviance"]
    if subject.is_conditional:
        measures = [measure for measure in measures if "deviance" not in measure]
    rows = [
        row(
            shortened(words.names.cell(name, brief=True), LONGEST_NAME),
            shortened(words.outcome(cell.category)[1:-1], LONGEST_CATEGORY),
            words.measure.means(cell.fitted)[0] if subject.has_risks else "",
            *(
                numbers.fixed(getattr(cell, measure), 3 if measure in ("leverage", "c") else 2)
                for measure in measures
            ),
        )
        for name, cell in subject.diagnostics.influence.items()
    ]
    note = words.say(
        "influence.flagged_note",
        id=words.names.identifier,
        unit=words.cell_noun,
        stepped=stepped,
        shared=words.cell_noun == "cell"
        and not (subject.exhibits.grouped and not subject.spec.diagnostics.fit.by),
    )
    columns = [
        words.column("set" if subject.is_conditional else "row", "text"),
        words.column("category", "label"),
        *map(words.column, ["fitted", *(f"short_{measure}" for measure in measures)]),
    ]
    return (
        table("influence", columns, rows, words.say("influence.flagged", unit=words.cell_noun), note)
        if rows
        else None
    )


def _deletions_table(words: Wording) -> Table | None:
    subject, shown = words.subject, words.subject.exhibits.diagnostics
    if subject.diagnostics.deletions.worst is None:
        return None
    name, position = shown.watched[shown.most_moved]
    effect = subject.effects[name]
    whole, *each = words.measure.shown(
        effect.contrasts[position].change.estimate,
        *(found[shown.most_moved] for found in shown.without.values()),
    )
    rows = [row(words.word("nothing"), whole, "", strong=True)]
    for (cell, deletion), estimate in zip(subject.diagnostics.deletions.without.items(), each, strict=True):
        rows.append(
            row(
                shortened(words.names.cell(cell, brief=True), LONGEST_NAME),
                estimate,
                numbers.fixed(deletion.largest_shift, 2),
            )
        )
    columns = [
        TableColumn(words.say("influence.left_out", id=words.names.identifier), "text"),
        words.measure_column(words.measure),
        words.column("shift"),
    ]
    caption = words.say(
        "influence.deletions", label=text_of(contrast_label(words, effect, position)), unit=words.cell_noun
    )
    return table(
        "deletions",
        columns,
        rows,
        caption,
        words.say(
            "influence.deletions_note",
            several=len(shown.watched) > 1 and watched_variables(words),
            rule=_rule(words),
        ),
    )
