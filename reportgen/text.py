"""Bytes to text, and the forms in which two pieces of text are compared."""

import logging
import re
import unicodedata

# What pasting and fixed-width exports leave around a value, besides white space.
_INVISIBLE = "\x00\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
_NO_BREAK = re.compile("[\u00a0\u2007\u202f]")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_TYPESET_MINUS = re.compile(r"^[−–](?=\.?[0-9])")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # Our own message says more.


def encoding_of(raw: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or Windows-1252. Text in none of them will fail to decode."""
    from bs4.dammit import UnicodeDammit  # Too slow to import for `--help`.

    return UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).original_encoding or "utf-8"


def normalized(text: str) -> str:
    """One form for what looks the same: accents composed, and no-break spaces plain."""
    return text if text.isascii() else _NO_BREAK.sub(" ", unicodedata.normalize("NFC", text))


def as_value(text: str) -> str:
    """A cell, a column's name or a level, whether it comes from the data or from the spec."""
    trimmed = text.strip().strip(_INVISIBLE).strip()
    return trimmed if trimmed.isascii() else _TYPESET_MINUS.sub("-", normalized(trimmed))


def folded(text: str) -> str:
    """Without letter case, the width of letters or the kind and amount of white space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def printable(text: str) -> str:
    """On one line, whatever it holds: a terminal or a CI log would act on control characters."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"
