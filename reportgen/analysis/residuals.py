"""Which cells does the model fit worst?"""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.models import FAMILY, Model
from reportgen.arrays import Array
from reportgen.data.sample import Cells, Sample
from reportgen.parallel import parallel_map

LARGEST = 10
MOST_PLOTTED = 600


@dataclass(frozen=True)
class Residual:
    fitted: float
    pearson: float
    deviance: float


@dataclass(frozen=True)
class Residuals:
    largest: dict[str, Residual]  # By the name of the cell's first row, worst first.
    plotted: tuple[Residual, ...]  # All cells or, of many, evenly spaced ones and the largest.
    thinned: bool


def find_residuals(model: Model, sample: Sample) -> Residuals:
    stride = -(-sum(map(len, sample.blocks)) // MOST_PLOTTED)

    def of_block(cells: Cells) -> tuple[Array, Array]:
        linear = model.fit.linear_predictor(model.matrix(cells))
        response = cells.response if cells.copies is None else cells.response / cells.copies
        table = np.column_stack([cells.rows, FAMILY.mean(linear)[0], *FAMILY.residuals(linear, response)])
        return _worst(table), table[::stride].copy()

    worst, thinned = zip(*parallel_map(of_block, sample.blocks), strict=True)
    largest = _worst(np.vstack(worst))
    plotted = np.unique(np.vstack([*thinned, largest]), axis=0)
    return Residuals(
        {sample.row_name(int(row)): Residual(*values) for row, *values in largest.tolist()},
        tuple(Residual(*values) for _, *values in plotted.tolist()),
        thinned=stride > 1,
    )


def _worst(table: Array) -> Array:
    # Rounded, so that cells which tie stay in the data's order on any machine.
    return table[np.argsort(-np.abs(table[:, -1]).round(6), kind="stable")[:LARGEST]]
