"""Matching the names in a spec to the columns of its data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from reportgen.data.source import Source
from reportgen.errors import Mistake, Problems, suggest
from reportgen.language.terms import EVERYTHING, expand_terms
from reportgen.language.tree import quote_name
from reportgen.spec.fields import Mention
from reportgen.spec.schema import Spec
from reportgen.spec.validation import Draft
from reportgen.text import folded

Setting = TypeVar("Setting")


def match_column(name: str, header: Sequence[str]) -> str | None:
    """The column of that name or, if there is only one, of that name in another letter case."""
    matches = [name] * header.count(name) or [column for column in header if folded(column) == folded(name)]
    if len(matches) > 1:
        raise Mistake(f'{len(matches)} columns are called "{name}". Rename all but one in the data.')
    return matches[0] if matches else None


def check_mentions(draft: Draft, source: Source, problems: Problems) -> None:
    derived = draft.document.keys("data", "derive")
    for mention in draft.mentions:
        place = draft.document.place(*mention.path)
        in_derive = mention.path[:2] == ("data", "derive")
        visible = derived[: derived.index(str(mention.path[2]))] if in_derive else derived
        with problems.at(place):
            is_of_file = mention.path[:2] in (("data", "missing"), ("data", "dates"))
            if is_of_file and mention.expression.text in set(derived).difference(source.header):
                raise Mistake("this applies to the data's own columns. Name the one that this comes from.")
            columns = [*source.header, *visible]
            unknown = []
            for name in mention.expression.names:
                if name in visible or (name == EVERYTHING and mention.is_terms):
                    continue
                column = match_column(name, source.header)
                if column is None or column in visible:
                    unknown.append(name)
            for name in unknown:
                hint = "Derive it before this line." if name in derived else _hint(name, mention, columns)
                problems.add(place, f'no column "{name}" in {source.name}. {hint}')
            if mention.is_terms and not unknown:
                expand_terms(mention.expression, columns, columns)


def with_spellings(spec: Spec, draft: Draft, header: Sequence[str]) -> Spec:
    """What the spec says of a column holds in whichever letter case it names the column."""

    def column_of(name: str) -> str:
        return name if name in spec.data.derive else match_column(name, header) or name

    mentioned = dict.fromkeys(name for mention in draft.mentions for name in mention.expression.names)
    columns = {**{name: name for name in header}, **{name: column_of(name) for name in mentioned}}

    def under_each(settings: Mapping[str, Setting]) -> dict[str, Setting]:
        by_column = {columns.get(name): setting for name, setting in settings.items()}
        respelled = {name: by_column[column] for name, column in columns.items() if column in by_column}
        return {**respelled, **settings}

    in_models = {columns[name]: name for model in spec.models.values() for name in model.terms.names}
    changes = {
        "variables": under_each(spec.variables),
        "data": spec.data.model_copy(
            update={"missing": under_each(spec.data.missing), "dates": under_each(spec.data.dates)}
        ),
        "exposure": tuple(in_models.get(columns[name], columns[name]) for name in spec.exposure),
    }
    return spec.model_copy(update=changes)


def spelled_as_in_models(spec: Spec, used: Iterable[str], given: Mapping[str, Setting]) -> dict[str, Setting]:
    known = {*used, *spec.data.derive, *(name for made in spec.data.derive.values() for name in made.names)}
    by_fold = {folded(name): name for name in sorted(known)}
    return {
        name if name in known else by_fold.get(folded(name), name): value for name, value in given.items()
    }


def _hint(name: str, mention: Mention, columns: list[str]) -> str:
    text = mention.expression.text
    if name == "NA":
        return "To test for a missing value, write missing(x)."
    for column in columns:
        if name in column and column in text and quote_name(column) not in text:
            return f"For the column of that name, write {quote_name(column)}."
    if len(columns) == 1 and name in columns[0] and len(columns[0]) > 2 * len(name):
        return f'Its header is one cell, "{columns[0][:80]}". Set data.separator, as in "separator: space".'
    hint = suggest(name, columns, "columns")
    compared = any(f"{operator}{name}" in text.replace(" ", "") for operator in "=[,")
    return f'If it is a value, put it in quotes: "{name}". {hint}' if compared else hint
