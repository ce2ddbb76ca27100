"""The cells on which a model's fit, residuals and influence are judged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.design import Design
from reportgen.analysis.judged import Judged, Summary
from reportgen.analysis.models import Model
from reportgen.analysis.tally import sum_by
from reportgen.arrays import BLOCK_ROWS, Array, Indices
from reportgen.data.sample import FIT_CELL, Cells
from reportgen.engine.blocks import Block, Rows, view
from reportgen.engine.fit import Fit
from reportgen.parallel import parallel_map


@dataclass(frozen=True)
class CellBlock:
    columns: Array
    linear: Array
    response: Array  # Of one copy.
    copies: Array
    rows: Indices  # Each cell's first row in the data, which names it.

    def leverage(self, fit: Fit) -> Array:
        if fit.on_boundary:
            return np.full(len(self.rows), np.nan)
        return fit.family.information(self.linear, self.response) * fit.variances(self.columns)

    def judged(self, model: Model) -> Judged:
        family, leverage = model.formula.family, np.minimum(self.leverage(model.fit), 1)
        pearson, deviance = family.residuals(self.linear, self.response)
        return Judged(
            rows=self.rows,
            sizes=self.response[1],
            fitted=family.mean(self.linear)[0],
            pearson=pearson,
            deviance=deviance,
            leverage=leverage,
            displacement=pearson**2 * leverage,
            scores=self.columns * family.scores(self.linear, self.response),
        )


@dataclass(frozen=True)
class FitCells:
    model: Model
    merged: list[CellBlock] | None = None  # Under fit.by. Otherwise they are the sample's own cells.
    pooled: bool = False  # Whether some cell holds several fitted values.

    def map(self, summarize: Callable[[CellBlock], Summary]) -> list[Summary]:
        if self.merged is not None:
            return parallel_map(summarize, self.merged)
        return parallel_map(lambda cells: summarize(_own(self.model, cells)), self.model.sample.blocks)

    def judge(self, summarize: Callable[[Judged], Summary]) -> list[Summary]:
        return self.map(lambda block: summarize(block.judged(self.model)))

    def name(self, row: int) -> str:
        return self.model.sample.row_name(row)

    def __len__(self) -> int:
        return sum(len(block.rows) for block in self.merged or self.model.sample.blocks)

    @property
    def parameters(self) -> int:
        """What fitting takes from the cells' df. Pooled cells lose only the leverage that they retain."""
        fit = self.model.fit
        if not self.pooled or fit.on_boundary:
            return fit.rank
        return round(sum(self.map(lambda block: float(np.sum(block.leverage(fit) + np.isinf(block.linear))))))

    def without(self, row: int) -> Rows:
        """The model's rows, less one copy of the cell of that name."""
        sample, rows = self.model.sample, self.model.fit.rows
        if self.merged is not None:
            cell = sample.entries.columns[FIT_CELL].values
            rest = sample.entries[cell != cell[np.searchsorted(sample.entries.rows, row)]]
            return Design(sample.of(rest), self.model.design.codings).rows(self.model.formula)

        def block(index: int) -> Block:
            cells = sample.blocks[index]
            if not cells.rows[0] <= row <= cells.rows[-1]:
                return rows[index]
            share = 1 - (cells.rows == row) / cells.multiplicity
            return rows[index].with_response(cells.response * share).where(share > 0)

        return view(range(len(rows)), block)


def fit_cells(model: Model) -> FitCells:
    """Cells that the spec names sum their subjects' observed and fitted counts (Agresti 2007, 5.2.3)."""
    entries, family = model.sample.entries, model.formula.family
    if FIT_CELL not in entries.columns:
        return FitCells(model)

    def of_block(cells: Cells) -> tuple[Array, Array]:
        block = model.formula.block(cells)
        probability, complement, slope = family.mean(model.fit.linear_predictor(block))
        each = np.vstack([probability, complement, probability * complement, slope, slope * block.columns])
        return sum_by(cells.columns[FIT_CELL].values, np.vstack([cells.response, cells.response[1] * each]))

    keys, sums = zip(*parallel_map(of_block, entries.blocks()), strict=True)
    first = np.unique(entries.columns[FIT_CELL].values, return_index=True)[1]
    totals = sum_by(np.concatenate(keys), np.hstack(sums))[1][:, np.argsort(first)]
    response, (probability, complement, variance, slope) = totals[:2], totals[2:6] / totals[1]
    with np.errstate(divide="ignore"):
        linear = family.link.of(np.minimum(probability, np.where(complement > 0, 1 - 1e-16, 1)))
    columns = totals[6:] / np.where(slope > 0, slope * totals[1], 1)
    parts = columns, linear, response, np.ones(len(linear)), entries.rows[np.sort(first)]
    starts = range(0, len(linear), BLOCK_ROWS)
    merged = [CellBlock(*(part[..., start : start + BLOCK_ROWS] for part in parts)) for start in starts]  # type: ignore[arg-type]
    return FitCells(model, merged, pooled=bool((probability * complement - variance > 1e-10).any()))


def _own(model: Model, cells: Cells) -> CellBlock:
    block = model.formula.block(cells)
    copies = cells.multiplicity
    return CellBlock(
        block.columns, model.fit.linear_predictor(block), cells.response / copies, copies, cells.rows
    )
