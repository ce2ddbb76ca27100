"""The kinds of array that pass between layers, and the size of a block of them."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

BLOCK_ROWS = 16384
