"""Taking over the labels that a file has for its columns and their values. The spec's own come first."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from reportgen.data.columns import match_column
from reportgen.data.reading import meets_where, read_table
from reportgen.data.source import Source
from reportgen.errors import Problems
from reportgen.language.expressions import name_alone
from reportgen.language.terms import EVERYTHING, expand_terms
from reportgen.language.values import as_number, find_level
from reportgen.spec.fields import MAX_LABEL
from reportgen.spec.schema import Spec
from reportgen.spec.validation import Draft
from reportgen.text import as_value, folded, shortened


def with_labels(spec: Spec, draft: Draft, source: Source) -> Spec:
    if not source.labels:
        return spec
    names = dict.fromkeys(name for mention in draft.mentions for name in mention.expression.names)
    everything = source.header if EVERYTHING in names else []
    matched = {name: match_column(name, source.header) for name in [*names, *everything]}
    columns = {name: column for name, column in matched.items() if column and name not in spec.data.derive}
    labelled = {name: labels for name, column in columns.items() if (labels := source.labels[column].values)}
    _refuse_labels_for_values(spec, draft, labelled)
    levels = _labelled_levels(spec, draft, source, labelled) if labelled else {}
    titles = {column: _tidy(source.labels[column].variable or "") for column in columns.values()}
    uses = Counter(titles.values())

    variables = dict(spec.variables)
    for name, column in columns.items():
        given, title = spec.variable(name), titles[column]
        # Stata cuts a label at 80 characters, which can leave two columns with the same.
        label = given.label or (title if title and uses[title] == 1 else None)
        variables[name] = given.model_copy(update={"label": label, "levels": levels.get(name, given.levels)})
    return spec.model_copy(update={"variables": variables})


def _labelled_levels(
    spec: Spec, draft: Draft, source: Source, labelled: Mapping[str, Mapping[str, str]]
) -> dict[str, dict[str, str]]:
    """Of the columns that are categorical, by the spec or because all their values have labels."""
    table = read_table(spec, draft.document, source, list(map(name_alone, labelled)))
    table = table.keeping(meets_where(spec, draft.document, table) == 1)
    factors, levels = _only_as_factors(spec, [*source.header, *spec.data.derive]), {}
    for name, labels in labelled.items():
        given = spec.variable(name)
        if given.type == "numeric" or given.scores or given.per:
            continue
        held = table.columns[name].with_levels().used().levels or ()
        # Labels on only some values, such as "99 refused", leave a measurement what it is.
        if held and (given.is_categorical or name in factors or labels.keys() >= set(held)):
            levels[name] = _levels(given.levels or {level: level for level in held}, labels)
    return levels


def _only_as_factors(spec: Spec, header: Sequence[str]) -> set[str]:
    terms = [expand_terms(model.terms, header) for model in spec.models.values()]
    predictors = [predictor for one in terms for predictor in one.predictors.values()]
    factors = set(spec.response.columns[:1] if spec.response.category_column else ())
    factors.update(*(predictor.factor_names() for predictor in predictors))
    return factors - {predictor.text for predictor in predictors}


def _levels(listed: Mapping[str, str], labels: Mapping[str, str]) -> dict[str, str]:
    values, uses = list(labels), Counter(labels.values())

    def label_of(level: str) -> str:
        position = find_level(level, values)
        label = "" if position is None else labels[values[position]]
        return _tidy(f"{label} ({level})" if uses[label] > 1 else label) or level

    return {level: label_of(level) if own == level else own for level, own in listed.items()}


def _refuse_labels_for_values(spec: Spec, draft: Draft, labelled: Mapping[str, Mapping[str, str]]) -> None:
    written = [(one.path, *pair) for one in draft.mentions for pair in one.expression.compared_texts()]
    for name in labelled:
        written += [(("data", "missing", name), name, code) for code in spec.missing_codes(name) or ()]
        key = (
            ("response",)
            if name == spec.response.category_column and spec.response.order
            else ("variables", name)
        )
        written += [(key, name, level) for level in spec.listed_or_scored(name)]
    problems = Problems()
    for path, name, text in written:
        labels = labelled.get(name, {})
        meant = [value for value, label in labels.items() if folded(label) == folded(text)]
        if meant and text not in labels and math.isnan(as_number(text)):
            message = (
                f'"{text}" is a label of {name}. A level goes by its value in the data: write {meant[0]}.'
            )
            problems.add(draft.document.place(*path), message)
    problems.raise_if_any()


def _tidy(label: str) -> str:
    return shortened(" ".join(as_value(label).split()), MAX_LABEL)
