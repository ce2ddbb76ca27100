"""Cells of text to a typed column.

Arrays leave Arrow through DLPack, because its other routes import pandas, which a run does not need.
"""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data.source import Reading
from reportgen.language.values import LOGICAL_LEVELS, Column, Kind, as_number, default_order

MISSING_NUMBERS = (".", "NaN", "N/A", "#N/A", "NULL")
_TRAILING_ZEROS = re.compile(r"(?<=\d)\.0*$|(\.\d*[1-9])0+$")


def type_cells(cells: pa.ChunkedArray, reading: Reading) -> Column:
    """Numbers if every value is one, true/false if every value is that, and otherwise text."""
    trimmed = pc.utf8_trim_whitespace(cells).combine_chunks()
    blanks = ("", *reading.missing) if reading.na_is_value else ("", "NA", *reading.missing)
    numbers = None if reading.keep_spelling else _numbers(trimmed, (*blanks, *MISSING_NUMBERS))
    return (
        _coded(trimmed, blanks, reading.keep_zeros)
        if numbers is None
        else Column(without_codes(numbers, reading))
    )


def without_codes(numbers: Array, reading: Reading) -> Array:
    """Missing codes match by value: -99 finds -99.0."""
    if not reading.missing:
        return numbers
    return np.where(np.isin(numbers, [as_number(code) for code in reading.missing]), np.nan, numbers)


def _numbers(cells: pa.Array, blanks: tuple[str, ...]) -> Array | None:
    if (numbers := _cast(cells)) is not None:
        return numbers
    present = pc.invert(pc.match_substring_regex(cells, f"^({'|'.join(map(re.escape, blanks))})$"))
    if (numbers := _cast(cells.filter(present))) is None:
        return None
    values = np.full(len(cells), np.nan)
    values[np.from_dlpack(present.cast(pa.uint8())).view(bool)] = numbers
    return values


def _cast(cells: pa.Array) -> Array | None:
    try:
        cells[:100].cast(pa.float64())  # A cast goes on to the end even after it has failed.
        return np.asarray(np.from_dlpack(cells.cast(pa.float64())), float) if len(cells) else np.zeros(0)
    except pa.ArrowInvalid:
        return None


def _coded(cells: pa.Array, blanks: tuple[str, ...], keep_zeros: bool) -> Column:
    encoded = cells.dictionary_encode()
    spellings: list[str] = encoded.dictionary.to_pylist()
    codes = {number for number in map(as_number, blanks) if not math.isnan(number)}
    names = {text: text for text in spellings if text not in blanks and as_number(text) not in codes}

    kind: Kind = "text"
    values = [text for text in names if text not in MISSING_NUMBERS]
    if values and all(text.lower() in LOGICAL_LEVELS for text in values):
        kind, names = "logical", {text: text.lower() for text in values}
    elif not any(math.isnan(as_number(text)) for text in values):
        # Programs that save 2 as "2.0" do not mean another level; but "02" is kept, as a code.
        names = {text: text if keep_zeros else _TRAILING_ZEROS.sub(r"\1", text) for text in values}
        kind = "number"

    levels = LOGICAL_LEVELS if kind == "logical" else tuple(default_order(names.values()))
    positions = {level: position for position, level in enumerate(levels)}
    table = np.array([positions[names[text]] if text in names else np.nan for text in spellings], dtype=float)
    return Column(table[np.from_dlpack(encoded.indices).astype(np.intp)], kind, levels)
