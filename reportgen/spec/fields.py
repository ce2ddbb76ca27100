"""The types of a spec's values. Each turns text into a value, or says what it expected."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo

from reportgen.errors import Mistake, suggest
from reportgen.language.expressions import Expression, name_alone, parse_expression
from reportgen.language.placeholders import AuthorText, parse_author_text
from reportgen.language.terms import parse_terms
from reportgen.language.values import as_number
from reportgen.spec.document import KeyPath, Scalar
from reportgen.text import as_value

MAX_LABEL, MAX_SENTENCE = 200, 1000
MAX_BREAKS = 50
EVERY_COLUMN = ""
PREVALENCE = "prevalence"


@dataclass(frozen=True)
class Mention:
    """A use of columns, noted during validation so that it is checked even if the spec has other faults."""

    path: KeyPath
    expression: Expression
    is_terms: bool = False


@dataclass
class Context:
    model_names: list[str]
    mentions: list[Mention] = field(default_factory=list)


@dataclass(frozen=True)
class Lowest:
    criterion: Literal["aic", "bic"]


@dataclass(frozen=True)
class Cluster:
    column: str


def scalar(value: object) -> Scalar:
    if not isinstance(value, Scalar):
        raise Mistake("expected one value here. If it starts with [ or {, put quotes around it.")
    return value


def _context(info: ValidationInfo) -> Context:
    assert isinstance(info.context, Context)
    return info.context


def _mentioning(parse: Callable[[str], Expression]) -> Callable[[object, ValidationInfo], Expression]:
    def validate(value: object, info: ValidationInfo) -> Expression:
        if isinstance(value, list) and parse is parse_terms:
            raise Mistake("terms are joined by signs, not listed: a + b, or a * b for every combination.")
        text = scalar(value)
        expression = parse(uncurled(text))
        _context(info).mentions.append(Mention(text.path, expression, is_terms=parse is parse_terms))
        return expression

    return validate


def _column_name(value: object, info: ValidationInfo) -> str:
    if value == EVERY_COLUMN and not isinstance(value, Scalar):
        return EVERY_COLUMN
    if isinstance(value, list):
        raise Mistake("expected one column, not a list. To combine several, make one with data.derive.")
    return _mentioning(lambda text: name_alone(as_value(text.strip("`"))))(value, info).text


def _model_name(value: object, info: ValidationInfo) -> str:
    name, known = _label(value), _context(info).model_names
    if not known:
        raise Mistake(f'no model "{name}": this needs "data", "response" and "models".')
    if name not in known:
        raise Mistake(f'no model "{name}". {suggest(name, known, "models")}')
    return str(name)


def _final(value: object, info: ValidationInfo) -> str | Lowest:
    if not isinstance(value, dict):
        return _model_name(value, info)
    if value not in ({"lowest": "aic"}, {"lowest": "bic"}):
        raise Mistake("expected the name of a model, {lowest: aic} or {lowest: bic}.")
    return Lowest("aic" if value["lowest"] == "aic" else "bic")


def _errors(value: object, info: ValidationInfo) -> str | Cluster:
    if isinstance(value, dict) and list(value) == ["cluster"]:
        return Cluster(_column_name(value["cluster"], info))
    if value not in ("auto", "model", "quasi", "robust"):
        raise Mistake("expected auto, model, quasi, robust or {cluster: COLUMN}.")
    return str(value)


def _cutoff(value: object) -> str:
    if value != PREVALENCE and not 0 < as_number(scalar(value)) < 1:
        raise Mistake(f'a cutoff is a probability between 0 and 1, or {PREVALENCE}, but found "{value}".')
    return str(value)


def _breaks(breaks: tuple[float, ...]) -> tuple[float, ...]:
    if not 0 < len(breaks) <= MAX_BREAKS or sorted(set(breaks)) != list(breaks):
        raise Mistake(f"expected from 1 to {MAX_BREAKS} breaks in increasing order, as in [40, 50, 60].")
    return breaks


def whole(value: object, least: int, most: int) -> int:
    number = as_number(scalar(value))
    if not (least <= number <= most and number.is_integer()):
        raise Mistake(f'expected a whole number from {least:,} to {most:,}, but found "{value}".')
    return int(number)


def whole_number(least: int, most: int) -> PlainValidator:
    return PlainValidator(lambda value: whole(value, least, most))


def between(low: float, high: float) -> PlainValidator:
    def validate(value: object) -> float:
        if not low < (number := as_number(scalar(value))) < high:
            raise Mistake(f'expected a number above {low:g} and below {high:g}, but found "{value}".')
        return number

    return PlainValidator(validate)


def _names_alone(value: object) -> object:
    """Lets a list of names, or a name with `true` or nothing after it, ask for the default options."""
    listed = _one_or_many(value) if value else []
    given = dict.fromkeys(map(scalar, listed), "") if isinstance(listed, list) else listed
    assert isinstance(given, dict)
    return {name: {} if options in ("", "true") else options for name, options in given.items()}


def _pair(value: object) -> object:
    if not (isinstance(value, list) and len(value) == 2 and value[0] != value[1]):
        raise Mistake("a comparison is a pair of different models, as in [[small, large]].")
    return value


def _number(value: object) -> float:
    if not math.isfinite(number := as_number(scalar(value))):
        raise Mistake(f'expected a number, but found "{value}".')
    return number


def _confidence(level: float) -> float:
    if not 0.5 <= level <= 0.999999:
        raise Mistake(f"expected a level from 0.5 to 0.999999, such as 0.95, but found {level:g}.")
    return level


def _per(value: object) -> float | str:
    if value in ("sd", "iqr"):
        return str(value)
    if not 0 < as_number(scalar(value)) < math.inf:
        raise Mistake(f'expected a positive number, sd or iqr, but found "{value}".')
    return _number(value)


def _label(value: object, longest: int = MAX_LABEL) -> str:
    text = re.sub(r"\s*\n\s*", " ", scalar(value))
    if not 0 < len(text) <= longest:
        raise Mistake(f"expected from 1 to {longest:,} characters, but found {len(text):,}.")
    return text


def _sentence(value: object) -> AuthorText:
    return parse_author_text(_label(value, MAX_SENTENCE), only_results=True)


def _title(value: object) -> AuthorText:
    """The limit is on what is printed: a path may be long."""
    title = _sentence(value)
    if (length := sum(len(piece) for piece in title.pieces if isinstance(piece, str))) > MAX_LABEL:
        raise Mistake(f"expected from 1 to {MAX_LABEL} characters, but found {length}.")
    return title


def _claims(value: object) -> object:
    if not isinstance(value, dict):
        raise Mistake(
            'write each claim on a line of its own, with no dash, as "The sentence: its condition". '
            'Put quotes around a sentence that holds "#".'
        )
    return value


def uncurled(text: str) -> str:
    """Without the quotes that a word processor curled, which YAML takes for part of the value."""
    return re.sub(r"^[“„]([^“”]*)[”“]$|^‘(.*)’$", r"\1\2", text)


def _text(value: object) -> str:
    return as_value(uncurled(scalar(value)))


def _file_name(value: object) -> str:
    """As it was typed: a file system may tell apart what looks the same."""
    if "\0" in (name := uncurled(scalar(value).typed.strip())):
        raise Mistake("this is not the name of a file.")
    return name


def _missing_code(value: object) -> str:
    code = _text(value)
    if len(parts := code.replace(", ", " ").replace(",-", " -").split()) > 1 and not any(
        math.isnan(as_number(part)) for part in parts
    ):
        raise Mistake(f"several codes go in a list: [{', '.join(parts)}].")
    return code


def _levels(value: object) -> object:
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        raise Mistake("expected a list of levels, or a mapping of levels to labels.")
    levels = {scalar(level): level for level in value}
    if len(levels) < len(value):
        raise Mistake("a level is listed twice. List each once.")
    return levels


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, Scalar) else value


def shorthand_for(key: str) -> BeforeValidator:
    """Lets one value stand for a mapping that holds only this key."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def each_named(noun: str, *keys: str) -> BeforeValidator:
    """Refuses one entry's own keys where the names of entries belong."""

    def validate(value: object) -> object:
        if isinstance(value, dict) and any(isinstance(value.get(key), Scalar) for key in keys):
            raise Mistake(
                f"give each {noun} a name, as in {{main: {{{', '.join(f'{key}: ...' for key in value)}}}}}."
            )
        return value

    return BeforeValidator(validate)


OneOrMany = BeforeValidator(_one_or_many)
NamesAlone = BeforeValidator(_names_alone)
Text = Annotated[str, PlainValidator(_text)]
FileName = Annotated[str, PlainValidator(_file_name)]
Label = Annotated[str, PlainValidator(_label)]
Number = Annotated[float, PlainValidator(_number)]
Confidence = Annotated[Number, AfterValidator(_confidence)]
Per = Annotated[float | str, PlainValidator(_per)]
Levels = Annotated[dict[Text, Label], BeforeValidator(_levels)]
ColumnName = Annotated[str, PlainValidator(_column_name)]
RowExpression = Annotated[Expression, PlainValidator(_mentioning(parse_expression))]
WrittenTerms = Annotated[Expression, PlainValidator(_mentioning(parse_terms))]
Markdown = Annotated[AuthorText, PlainValidator(lambda value: parse_author_text(scalar(value)))]
Title = Annotated[AuthorText, PlainValidator(_title)]
Sentence = Annotated[AuthorText, PlainValidator(_sentence)]
Condition = Annotated[Expression, PlainValidator(lambda value: parse_expression(uncurled(scalar(value))))]
Claims = Annotated[dict[Sentence, Condition], BeforeValidator(_claims)]
ModelName = Annotated[str, PlainValidator(_model_name)]
ModelPair = Annotated[tuple[ModelName, ModelName], BeforeValidator(_pair)]
Final = Annotated[str | Lowest, PlainValidator(_final)]
Errors = Annotated[str | Cluster, PlainValidator(_errors)]
Cutoff = Annotated[str, PlainValidator(_cutoff)]
Breaks = Annotated[tuple[Number, ...], OneOrMany, AfterValidator(_breaks)]
Values = dict[ColumnName, Text]
MissingCode = Annotated[str, PlainValidator(_missing_code)]
MissingCodes = Annotated[
    dict[ColumnName, Annotated[tuple[MissingCode, ...], OneOrMany]], shorthand_for(EVERY_COLUMN)
]
