"""The lines of a text file, decoded only as far as they are asked for."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, Place, Problem
from reportgen.text import encoding_of

# A gzipped file may unpack to the larger of these. Real tables shrink by a factor of 3 to 30.
MAX_UNPACKED_BYTES, MAX_PACKING = 250_000_000, 100
_PIECE = 2**18


class Lines:
    def __init__(self, content: memoryview, encoding: str | None, file: Place) -> None:
        self.content, self.file = content, file
        self.tried = encoding or "one of UTF-8, UTF-16 and Windows-1252"
        self.encoding = encoding or encoding_of(self._first_beyond_ascii())

    def __iter__(self) -> Iterator[str]:
        with suppress(UnicodeError):
            for line in io.TextIOWrapper(pa.BufferReader(self.content), self.encoding):
                if line.count("\0") > 2 and "\0" in line[:2]:  # As UTF-16 with no byte-order mark has.
                    break
                yield line.lstrip("\ufeff")
            else:
                return
        remedy = (
            'Set data.encoding, as in "encoding: shift_jis"; or, if it is no text, correct its extension.'
        )
        raise InputError(Problem(self.file, f"this is not all text in {self.tried}. {remedy}"))

    def count(self) -> int:
        """Without any empty lines at the end."""
        ends = sum(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")) for piece in self._pieces())
        tail = bytes(self.content[-1000:])
        return int(ends) - tail[len(tail.rstrip(b"\r\n\0")) :].count(b"\n") + 1

    def has_quotes(self) -> bool:
        return any(b'"' in bytes(piece) for piece in self._pieces())

    def digest(self) -> str:
        """As if each line ended in a line feed alone, so that a Windows checkout has the same data."""
        digest, held = hashlib.sha256(), b""
        for piece in self._pieces():
            text = held + piece
            held = b"\r" if text.endswith(b"\r") else b""  # Its line feed may open the next piece.
            digest.update(text.replace(b"\r\n", b"\n").removesuffix(held) if b"\r" in text else text)
        digest.update(held)
        return digest.hexdigest()

    def _pieces(self) -> Iterator[memoryview]:
        return (self.content[start : start + _PIECE] for start in range(0, len(self.content), _PIECE))

    def _first_beyond_ascii(self) -> bytes:
        """Only such a piece says anything of the encoding. It ends between two characters."""
        start = _PIECE * next(
            (at for at, piece in enumerate(self._pieces()) if not bytes(piece).isascii()), 0
        )
        plain = re.compile(rb"[\0-\x7f]{2}").search(self.content, start + _PIECE)
        return bytes(self.content[start : plain.end() // 2 * 2 if plain else None])


def unpacked(content: memoryview, file: Place) -> memoryview:
    packed, whole = pa.BufferReader(content), bytearray()
    try:
        with gzip.open(packed) as stream:
            while piece := stream.read(2**22):
                whole += piece
                if len(whole) > max(MAX_UNPACKED_BYTES, MAX_PACKING * packed.tell()):
                    message = f"it unpacks to more than {MAX_PACKING} times its size. Unpack it first."
                    raise InputError(Problem(file, message))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(Problem(file, f"cannot be unpacked ({error}). Save or download it again.")) from None
    return memoryview(whole)
