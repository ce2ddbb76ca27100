"""The sets on which a conditional fit's residuals and influence are judged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.judged import Judged, Summary, one_step
from reportgen.analysis.models import Model
from reportgen.arrays import Indices
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.conditional import condition
from reportgen.engine.sets import SET, set_numbers, shape_of
from reportgen.lazy import cached, view
from reportgen.parallel import parallel_map

FLAT = 1e-20  # A set whose fitted odds vary no more than this has no residual.


@dataclass(frozen=True)
class SetCells:
    """A conditional fit is judged set by set (Pregibon 1984).

    A set's residual is that of the sum of its events' fitted log odds, and its leverage is the share of
    that sum's variance which fitting absorbs. For pairs, both are those of a regression on the differences.
    """

    model: Model

    def __len__(self) -> int:
        return sum(shape_of(block)[1] for block in self.model.fit.finite.rows)

    def judge(self, summarize: Callable[[Judged], Summary]) -> list[Summary]:
        first_rows = self._first_rows
        return parallel_map(
            lambda block: summarize(self._judged(block, first_rows)), self.model.fit.finite.rows
        )

    def name(self, row: int) -> str:
        return self.model.sample.strata[str(self.model.formula.strata)].shown(row)

    def without(self, row: int) -> Rows:
        number = np.flatnonzero(self._first_rows == row)[0]
        return view(lambda block: block.where(block.response[SET] != number), self.model.fit.rows)

    @cached
    def _first_rows(self) -> Indices:
        entries = self.model.sample.entries
        return entries.rows[np.unique(self.model.formula.sets(entries), return_index=True)[1]]

    def _judged(self, block: Block, first_rows: Indices) -> Judged:
        fit, shape = self.model.fit, shape_of(block)
        coefficients, sets = fit.finite_coefficients, condition(block, fit.finite_coefficients)
        scores, moved = sets.scores, sets.covariances((coefficients @ block.columns).reshape(shape))
        variance = np.where(coefficients @ moved > FLAT, coefficients @ moved, np.inf)
        nothing = np.full(shape[1], np.nan)
        return one_step(
            rows=first_rows[set_numbers(block)],
            sizes=block.response[1].reshape(shape).sum(axis=0),
            fitted=nothing,
            residuals=(coefficients @ scores / np.sqrt(variance), nothing),
            leverage=fit.variances(moved) / variance,
            score_length=fit.variances(scores),
            scores=scores,
        )
