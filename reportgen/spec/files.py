"""The keys that say how to read a data file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import model_validator

from reportgen.errors import Mistake, listing
from reportgen.spec import fields
from reportgen.spec.fields import ColumnName, Text, shorthand_for
from reportgen.spec.section import Section
from reportgen.spec.shapes import SCALAR, STRING, Parsed, either, in_any_case, list_of, one_of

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


def _mark(names: Mapping[str, str]) -> Parsed:
    def validate(value: object) -> str:
        typed = fields.scalar(value).typed
        name = fields.uncurled(typed.strip()).lower() or typed
        mark = names.get(_OTHER_NAMES.get(name, name), name)
        if mark not in names.values():
            raise Mistake(f'expected one of {listing(list(names))}, but found "{value}".')
        return mark

    others = [other for other, name in _OTHER_NAMES.items() if name in names]
    return Parsed(validate, either(in_any_case(names), one_of(*names.values(), *others)))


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


_LINE = fields.whole_number(0, MAX_LINE).shape


class FileSpec(Section):
    file: fields.FileName | None = None
    """A local data file, relative to the spec: CSV, Excel, Stata, SPSS, SAS, or Parquet, even a folder."""
    sheet: Text | None = None
    """A workbook's sheet, by name or by number from 1. By default, the one with the spec's columns."""
    skip_rows: Annotated[range | frozenset[int], Parsed(_lines, either(_LINE, list_of(_LINE)))] = range(0)
    """A count of lines above the header, or a list of the numbers of lines that are not data."""
    separator: Annotated[str, _mark(_SEPARATORS)] | None = None
    """What parts the cells of a text file. By default, the one that reveals the spec's columns."""
    decimal: Annotated[str, _mark(_DECIMALS)] | None = None
    """The decimal mark. By default a point or, with semicolons, what the numbers show."""
    thousands: Annotated[str, _mark(_THOUSANDS)] | None = None
    """The mark between thousands, as in 1,250. By default there is none."""
    encoding: Annotated[str, Parsed(_encoding, SCALAR)] | None = None
    """Such as cp1251 or shift_jis. UTF-8, UTF-16 and Windows-1252 need not be named."""

    @model_validator(mode="after")
    def _has_two_marks(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise Mistake('"decimal" and "thousands" are the same mark. Correct one.')
        return self


_DATE_FORM = Parsed(_date_form, STRING | {"examples": ["dmy", "mdy", "ymd", "yyyymmdd", "dd/mm/20yy"]})
DateForms = Annotated[dict[ColumnName, Annotated[DateForm, _DATE_FORM]], shorthand_for(fields.EVERY_COLUMN)]
