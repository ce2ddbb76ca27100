"""Matching the names in a spec to the columns of its data."""

from collections.abc import Sequence

from reportgen.data.source import Source
from reportgen.errors import Mistake, Problems, suggest
from reportgen.language.syntax import quote_name
from reportgen.language.terms import EVERYTHING, expand_terms
from reportgen.spec.fields import Mention
from reportgen.spec.validation import Draft


def match_column(name: str, header: Sequence[str]) -> str | None:
    """The column of that name or, if there is only one, of that name in another letter case."""
    matches = [name] * header.count(name) or [
        column for column in header if column.casefold() == name.casefold()
    ]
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
            columns = [*source.header, *visible]
            if mention.is_terms:
                expand_terms(mention.expression, columns, columns)
            for name in mention.expression.names:
                if (
                    name in visible
                    or (mention.is_terms and name == EVERYTHING)
                    or match_column(name, source.header)
                ):
                    continue
                hint = "Derive it before this line." if name in derived else _hint(name, mention, columns)
                problems.add(place, f'no column "{name}" in {source.name}. {hint}')


def _hint(name: str, mention: Mention, columns: list[str]) -> str:
    text = mention.expression.text
    for column in columns:
        if name in column and column in text and quote_name(column) not in text:
            return f"For the column of that name, write {quote_name(column)}."
    if len(columns) == 1 and any(separator in columns[0] for separator in ";\t"):
        return "Its header is a single cell: save the file with commas between the cells."
    hint = suggest(name, columns, "columns")
    compared = any(f"{operator}{name}" in text.replace(" ", "") for operator in "=[,")
    return f'If it is a value, put it in quotes: "{name}". {hint}' if compared else hint
