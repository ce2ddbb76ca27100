"""The models side by side, and the path that any selection took."""

from reportgen.analysis.cautions import Aliased, Boundary
from reportgen.analysis.selection import Selection, Stop
from reportgen.language.terms import term_name
from reportgen.report import numbers
from reportgen.report.coefficients import coefficient_labels
from reportgen.report.deviance import (
    SEPARATED,
    comparisons_table,
    deviance_reading,
    deviance_table,
    sets_reading,
)
from reportgen.report.document import Paragraph, Row, joined, plain
from reportgen.report.figures import Gallery
from reportgen.report.findings import is_harmless_aliasing
from reportgen.report.names import capitalized, quoted
from reportgen.report.sections import Section
from reportgen.report.separation import separation_blocks
from reportgen.report.side_by_side import models_table
from reportgen.report.tables import row, table
from reportgen.report.wording import Wording


def models(words: Wording, _: Gallery) -> Section:
    steps, results = words.subject.exhibits.sequence, words.subject.results
    notes = [
        words.about(warning.model).say(
            "models.boundary", model=quoted(warning.model), count=numbers.count(warning.subjects)
        )
        if isinstance(warning, Boundary)
        else words.say(
            "models.aliased",
            model=quoted(warning.model),
            names=coefficient_labels(words.about(warning.model), warning.coefficients),
            conditional=bool(results.models[warning.model].strata),
            harmless=is_harmless_aliasing(words, warning.model),
        )
        for warning in results.warnings
        if isinstance(warning, Aliased | Boundary)
    ]
    # Models on the same sets have the same counts of them.
    matched = {model.strata: name for name, model in results.models.items() if model.strata}
    notes += [sets_reading(words, name, named=True) for name in matched.values()]
    yield deviance_table(words, steps, detailed=True)
    yield from (Paragraph(text) for text in (deviance_reading(words, steps), joined(*notes)) if text)
    yield comparisons_table(words)
    yield models_table(words)
    for name, model in results.models.items():
        if model.selection:
            yield from _selection(words, name, model.selection)
    yield from separation_blocks(words)


def _selection(words: Wording, name: str, selection: Selection) -> Section:
    candidates = words.subject.exhibits.candidates[name]
    labels = {term_name(term): words.names.term(term) for term in candidates.terms}
    chosen = words.terms_by_name(name)
    stops, subsets = list(selection.path.values()), selection.method == "subsets"
    yield Paragraph(
        words.say(
            "models.selection",
            model=quoted(name),
            method=selection.method,
            by=selection.by,
            offered=len(labels),
            chosen=[labels[term] for term in chosen],
            kept=[labels[term] for term in selection.kept],
        )
    )

    def line(step: str, stop: Stop) -> Row:
        described = [labels[term] for term in stop.terms] if stop.term is None else [labels[stop.term]]
        move, test = words.text("models.move", action=stop.action, labels=described), stop.test
        return row(
            step,
            plain(capitalized(move) + SEPARATED * stop.separated),
            str(stop.parameters),
            *((numbers.fixed(test.statistic, 2), str(test.df), words.p(test.p)) if test else [""] * 3),
            numbers.fixed(stop.aic, 1),
            numbers.fixed(stop.bic, 1),
            strong=stop is stops[0 if subsets else -1],
        )

    columns = [
        words.column("rank" if subsets else "step", "label"),
        *words.columns(
            "terms" if subsets else "move", "parameters", words.statistic, "df", "p", "aic", "bic"
        ),
    ]
    caption = words.say("models.path", model=quoted(name), subsets=subsets)
    yield table(
        f"selection {name}",
        columns,
        [line(*item) for item in selection.path.items()],
        caption,
        words.say("models.path_note", subsets=subsets, separated=any(stop.separated for stop in stops)),
    )
