"""A document to a typed spec, with every fault put in the user's terms."""

import re
from dataclasses import dataclass
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import Problem, listing, suggest
from reportgen.spec.document import Document
from reportgen.spec.fields import Context, Mention
from reportgen.spec.schema import Section, Spec

_EXAMPLES = {
    "response": "response: {event: y == 1}",
    "models": "models: {main: a + b}",
    "terms": "terms: a + b",
}
_EXPECTED = {
    "dict_type": "expected keys with values, as in {key: value}.",
    "model_type": "expected keys with values, as in {key: value}.",
    "tuple_type": "expected a list, as in [a, b].",
    "int_parsing": "expected a whole number.",
    "too_short": "is empty. Give at least one.",
}


@dataclass(frozen=True)
class Draft:
    """A spec as far as it could be read. `spec` is None if the schema refused it."""

    document: Document
    spec: Spec | None
    mentions: list[Mention]
    problems: list[Problem]


def validate(document: Document) -> Draft:
    context = Context(document.keys("models"))
    try:
        return Draft(
            document, Spec.model_validate(document.tree, context=context), context.mentions, document.problems
        )
    except ValidationError as error:
        problems = [Problem(document.place(*found["loc"]), _explain(found)) for found in error.errors()]
        return Draft(document, None, context.mentions, document.problems + problems)


def _explain(error: ErrorDetails) -> str:
    kind, given, key = error["type"], error["input"], str(error["loc"][-1]) if error["loc"] else ""
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "missing":
        return f'"{key}" is required. Add it, as in "{_EXAMPLES[key]}".'
    if error["loc"] == ("models",) and kind in ("dict_type", "too_short"):
        return f'give each model a name, as in "{_EXAMPLES[key]}".'
    if kind == "extra_forbidden":
        keys = _section_at(error["loc"][:-1]).model_fields
        return f'unknown key "{key}". {suggest(key, keys, "keys here")}'
    if kind == "literal_error":
        choices = re.findall("'(.*?)'", error["ctx"]["expected"])
        return f'"{given}" is not allowed here. The choices are {listing(choices)}.'
    return _EXPECTED.get(kind, f"{error['msg']}.")


def _section_at(path: tuple[str | int, ...]) -> type[Section]:
    """Sections nest one deep, so the first key decides."""
    pending = [Spec.model_fields[str(path[0])].annotation if path else Spec]
    while not (isinstance(annotation := pending.pop(), type) and issubclass(annotation, Section)):
        pending += get_args(annotation)[::-1]
    return annotation
