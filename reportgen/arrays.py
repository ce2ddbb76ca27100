"""The kinds of array that pass between layers, and the size of a block of them."""

import ctypes
import platform

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

BLOCK_ROWS = 16384
_M_ARENA_MAX = -8  # Of malloc.h.

# glibc keeps freed memory up to twice the largest allocation yet freed (mallopt(3), M_MMAP_THRESHOLD). Left
# low, it gives back a block's temporaries after each step and faults them in again, at up to twice the time.
np.empty(30 * 2**20, np.uint8)


def limit_heaps(count: int) -> None:
    """glibc would make eight a core, for threads that mostly wait, and keep freed memory in each."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, count)
