"""Taking over the labels that a file has for its columns and their values. The spec's own come first."""

from collections import Counter
from collections.abc import Mapping

from reportgen.data.columns import match_column
from reportgen.data.reading import reading_of
from reportgen.data.source import Labels, Source
from reportgen.errors import Problems
from reportgen.language.terms import EVERYTHING
from reportgen.language.values import find_level
from reportgen.spec.fields import MAX_LABEL
from reportgen.spec.schema import Spec, VariableSpec
from reportgen.spec.validation import Draft
from reportgen.text import as_value, shortened


def with_labels(spec: Spec, draft: Draft, source: Source) -> Spec:
    if not source.labels:
        return spec
    names = dict.fromkeys(name for mention in draft.mentions for name in mention.expression.names)
    everything = source.header if EVERYTHING in names else []
    matched = {name: match_column(name, source.header) for name in [*names, *everything]}
    columns = {name: column for name, column in matched.items() if column and name not in spec.data.derive}
    _refuse_labels_for_values(draft, {name: source.labels[column] for name, column in columns.items()})
    titles = {column: _tidy(source.labels[column].variable or "") for column in columns.values()}
    uses = Counter(titles.values())

    variables = dict(spec.variables)
    for name, column in columns.items():
        given, title = spec.variable(name), titles[column]
        # Stata cuts a label at 80 characters, which can leave two columns with the same.
        changes: dict[str, object] = {"label": given.label or (title if title and uses[title] == 1 else None)}
        if (labels := source.labels[column].values) and not (
            given.type == "numeric" or given.scores or given.per
        ):
            held = source.read({column: reading_of(spec, name, keep_spelling=True)})[0][column]
            changes["levels"] = _levels(given, held.with_levels().used().levels or (), labels)
        variables[name] = given.model_copy(update=changes)
    return spec.model_copy(update={"variables": variables})


def _levels(given: VariableSpec, held: tuple[str, ...], labels: Mapping[str, str]) -> dict[str, str] | None:
    """Labels on only some values, such as "99 refused", leave a measurement what it is."""
    values = list(labels)
    if not (given.is_categorical or (held and set(held) <= set(values))):
        return None
    uses = Counter(labels.values())

    def label_of(level: str) -> str:
        position = find_level(level, values)
        label = "" if position is None else labels[values[position]]
        return _tidy(f"{label} ({level})" if uses[label] > 1 else label) or level

    listed = given.levels or {level: level for level in held}
    return {level: label_of(level) if own == level else own for level, own in listed.items()}


def _refuse_labels_for_values(draft: Draft, labelled: Mapping[str, Labels]) -> None:
    problems = Problems()
    for mention in draft.mentions:
        for name, text in mention.expression.compared_texts():
            labels = labelled.get(name, Labels()).values
            meant = [value for value, label in labels.items() if as_value(label) == text]
            if meant and text not in labels:
                message = (
                    f'"{text}" is a label of {name}. A level goes by its value in the data: write {meant[0]}.'
                )
                problems.add(draft.document.place(*mention.path), message)
    problems.raise_if_any()


def _tidy(label: str) -> str:
    return shortened(" ".join(as_value(label).split()), MAX_LABEL)
