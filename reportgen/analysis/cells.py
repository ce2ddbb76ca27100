"""The cells on which a model's fit, residuals and influence are judged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.category_cells import judge_categories
from reportgen.analysis.design import Design
from reportgen.analysis.judged import Judged, Summary, one_step
from reportgen.analysis.models import Model
from reportgen.analysis.tally import sum_by
from reportgen.arrays import BLOCK_ROWS, Array, Indices
from reportgen.data.sample import FIT_CELL, Cells, freedom
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.fit import Fit
from reportgen.lazy import view
from reportgen.passes import each


@dataclass(frozen=True)
class CellBlock:
    block: Block  # With the response of one copy.
    linear: Array
    copies: Array
    rows: Indices  # Each cell's first row in the data, which names it.

    def judged(self, fit: Fit) -> Judged:
        family, linear, response = fit.family, self.linear, self.block.response
        if family.categories:
            return judge_categories(fit, self.block, linear, self.rows)
        leverage = np.full(len(self.rows), np.nan)
        if not fit.on_boundary:
            leverage = np.minimum(family.information(linear, response) * fit.variances(self.block.columns), 1)
        residuals, scores = (
            family.residuals(linear, response),
            self.block.gradients(family.scores(linear, response)),
        )
        fitted = family.mean(linear)[0]
        return one_step(
            self.rows, response[-1], fitted, residuals, leverage, scores, residuals[0] ** 2 * leverage
        )


@dataclass(frozen=True)
class FitCells:
    model: Model
    merged: list[CellBlock] | None = None  # Under fit.by. Otherwise they are the sample's own cells.
    pooled: bool = False  # Whether some cell holds several fitted values.

    def map(self, summarize: Callable[[CellBlock], Summary]) -> list[Summary]:
        if self.merged is not None:
            return each(summarize, self.merged)
        return each(lambda cells: summarize(_own(self.model, cells)), self.model.sample.blocks)

    def judge(self, summarize: Callable[[Judged], Summary]) -> list[Summary]:
        return self.map(lambda block: summarize(block.judged(self.model.fit)))

    def name(self, row: int) -> str:
        return self.model.sample.row_name(row)

    def __len__(self) -> int:
        return sum(len(block.rows) for block in self.merged) if self.merged else self.model.sample.cells

    @property
    def parameters(self) -> int:
        """What fitting takes from the cells' df. Pooled cells lose only the leverage that they retain."""
        fit = self.model.fit
        if not self.pooled or fit.on_boundary:
            return fit.rank

        def taken(cells: CellBlock) -> float:
            return float(
                cells.judged(fit).leverage.sum() * freedom(cells.block.response)
                + np.isinf(cells.linear).sum()
            )

        return round(sum(self.map(taken)))

    def without(self, row: int) -> Rows:
        """The model's rows, less one copy of the cell of that name."""
        sample, rows = self.model.sample, self.model.fit.rows
        if self.merged is not None:
            cell = sample.entries.columns[FIT_CELL].values
            rest = sample.entries[cell != cell[np.searchsorted(sample.entries.rows, row)]]
            return Design(sample.of(rest), self.model.design.codings).rows(self.model.formula)

        def less(block: Block, cells: Cells) -> Block:
            if not cells.rows[0] <= row <= cells.rows[-1]:
                return block
            share = 1 - (cells.rows == row) / cells.multiplicity
            return block.with_response(cells.response * share).where(share > 0)

        return view(less, rows, sample.blocks)


def fit_cells(model: Model) -> FitCells:
    """Cells that the spec names sum their subjects' observed and fitted counts (Agresti 2007, 5.2.3)."""
    if not model.sample.has(FIT_CELL):
        return FitCells(model)
    entries, family = model.sample.entries, model.formula.family

    def of_block(cells: Cells) -> tuple[Array, Array]:
        block = model.formula.block(cells)
        mean, complement, slope = family.mean(model.fit.linear_predictor(block))
        weight = np.abs(slope).reshape(-1, len(cells)).sum(axis=0)
        own = np.vstack([mean, complement, mean**2, weight, weight * block.design])
        return sum_by(cells.columns[FIT_CELL].values, np.vstack([cells.response, cells.sizes * own]))

    keys, sums = zip(*each(of_block, entries.blocks()), strict=True)
    first = np.unique(entries.columns[FIT_CELL].values, return_index=True)[1]
    totals = sum_by(np.concatenate(keys), np.hstack(sums))[1][:, np.argsort(first)]
    response, outcomes = totals[: len(entries.response)], len(model.formula.outcomes)
    means = totals[len(response) :] / response[-1]
    (mean, complement, square), weight = np.split(means[: 3 * outcomes], 3), means[3 * outcomes]
    with np.errstate(divide="ignore"):
        top = family.mean_range[1]
        linear = family.linear_of(np.minimum(mean, np.where(complement > 0, top - 1e-16, top)))
    whole = family.block(means[3 * outcomes + 1 :] / np.where(weight > 0, weight, 1), response, 0.0)
    linear, rows = linear if family.categories else linear[0], entries.rows[np.sort(first)]
    spans = [slice(start, start + BLOCK_ROWS) for start in range(0, len(rows), BLOCK_ROWS)]
    merged = [
        CellBlock(whole.where(one), linear[..., one], np.ones(len(rows[one])), rows[one]) for one in spans
    ]
    return FitCells(model, merged, pooled=bool((square - mean**2 > 1e-10 * np.maximum(square, 1)).any()))


def _own(model: Model, cells: Cells) -> CellBlock:
    block, copies = model.formula.block(cells), cells.multiplicity
    return CellBlock(
        block.with_response(cells.response / copies), model.fit.linear_predictor(block), copies, cells.rows
    )
