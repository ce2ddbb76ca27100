"""Blocks that are read from their files anew in each pass."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from reportgen.data.readers.pieces import Part
from reportgen.data.sample import Cells
from reportgen.lazy import Lazy, Memo

_thread = threading.local()


@dataclass
class _Cursor:
    stream: "Stream"
    part: int
    rest: Iterator[Cells]
    index: int
    cells: Cells


class Stream(Lazy[Cells]):
    """A part can be read only from its start, so each thread keeps its place in one."""

    def __init__(self, read: Callable[[Part], Iterator[Cells]], blocks: Sequence[tuple[Part, int]]) -> None:
        """`blocks` has each part with the number of them that it gives."""
        self._read, self._sources = read, [part for part, count in blocks if count]
        self._starts = [0, *accumulate(count for _, count in blocks if count)]
        first = next(read(self._sources[0]))
        # Every fit looks at it, and must not read and hold a whole batch for that. Other machines do without.
        self._first = Memo({0: first[np.arange(len(first))]})
        self._parts = [range(*ends) for ends in pairwise(self._starts)]

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def parts(self) -> Sequence[range]:
        return self._parts

    def make(self, index: int) -> Cells:
        if index in self._first:
            return self._first[index]
        part = bisect_right(self._starts, index) - 1
        cursor: _Cursor | None = getattr(_thread, "cursor", None)
        _thread.cursor = None  # An error must not leave a spent reader in place.
        if not (cursor and cursor.stream is self and cursor.part == part and cursor.index <= index):
            rest = self._read(self._sources[part])
            cursor = _Cursor(self, part, rest, self._starts[part], next(rest))
        while cursor.index < index:
            cursor.index, cursor.cells = cursor.index + 1, next(cursor.rest)
        _thread.cursor = cursor
        return cursor.cells
