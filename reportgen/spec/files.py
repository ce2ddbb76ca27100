"""The keys that say how to read a data file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import PlainValidator, model_validator

from reportgen.errors import Mistake, listing
from reportgen.spec import fields
from reportgen.spec.fields import ColumnName, Text, shorthand_for
from reportgen.spec.section import Section

MAX_LINE = 10**9

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_DECIMALS = {"point": ".", "comma": ","}
_THOUSANDS = {"comma": ",", "point": ".", "space": " ", "apostrophe": "'"}
_OTHER_NAMES = {"\\t": "tab", "dot": "point", "period": "point", "whitespace": "space"}


@dataclass(frozen=True)
class DateForm:
    """What a column of dates cannot always prove for itself."""

    first: str = ""  # d, m or y.
    century: int | None = None  # Of years written with two digits.
    is_compact: bool = False  # As in 20240131, which would otherwise be a number.


def _mark(names: Mapping[str, str]) -> PlainValidator:
    def validate(value: object) -> str:
        typed = fields.scalar(value).typed
        name = fields.uncurled(typed.strip()).lower() or typed
        mark = names.get(_OTHER_NAMES.get(name, name), name)
        if mark not in names.values():
            raise Mistake(f'expected one of {listing(list(names))}, but found "{value}".')
        return mark

    return PlainValidator(validate)


def _encoding(value: object) -> str:
    name = fields.uncurled(fields.scalar(value))
    with suppress(LookupError, ValueError):
        if "a,1".encode(name).decode(name) == "a,1" and not re.search("(?i)escape|puny|idna", name):
            return name
    raise Mistake(f'no encoding "{name}". Usual ones are utf-8, utf-16, cp1250, cp1251 and shift_jis.')


def _date_form(value: object) -> DateForm:
    text = fields.uncurled(fields.scalar(value)).lower()
    if text == "yyyymmdd":
        return DateForm("y", is_compact=True)
    century = re.search(r"(\d\d)yy", text)
    order = re.sub(r"(.)\1+", r"\1", re.sub(r"[\W\d]", "", text))
    if order in ("dmy", "mdy", "ymd") or re.fullmatch("(day|month|year).?first", text):
        return DateForm(order[0], 100 * int(century[1]) if century else None)
    raise Mistake(f'expected dmy, mdy, ymd, yyyymmdd or a form such as dd/mm/20yy, but found "{value}".')


def _lines(value: object) -> range | frozenset[int]:
    if isinstance(value, list):
        return frozenset(fields.whole(line, 1, MAX_LINE) for line in value)
    return range(1, fields.whole(value, 0, MAX_LINE) + 1)


class FileSpec(Section):
    file: fields.FileName | None = None
    sheet: Text | None = None
    skip_rows: Annotated[range | frozenset[int], PlainValidator(_lines)] = range(0)
    separator: Annotated[str, _mark(_SEPARATORS)] | None = None
    decimal: Annotated[str, _mark(_DECIMALS)] | None = None
    thousands: Annotated[str, _mark(_THOUSANDS)] | None = None
    encoding: Annotated[str, PlainValidator(_encoding)] | None = None

    @model_validator(mode="after")
    def _has_two_marks(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise Mistake('"decimal" and "thousands" are the same mark. Correct one.')
        return self


DateForms = Annotated[
    dict[ColumnName, Annotated[DateForm, PlainValidator(_date_form)]], shorthand_for(fields.EVERY_COLUMN)
]
