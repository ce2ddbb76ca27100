"""Sifting large data a batch of rows at a time, on any machine."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, Indices, Mask
from reportgen.data.categories import counts_of
from reportgen.data.groups import in_subset
from reportgen.data.readers.parquet import Excerpt, ParquetData, Spellings
from reportgen.data.readers.pieces import Part
from reportgen.data.recipe import Recipe
from reportgen.data.sample import CLUSTER, Cells, Outcome
from reportgen.data.sifting import Flow, Sifted, sift
from reportgen.data.totals import MOST_ROWS_BY_HAND
from reportgen.errors import located
from reportgen.language.values import Column, as_number, spell
from reportgen.parallel import stoppable

RUN_ROWS, GOLDEN_RATIO = 10, (1 + 5**0.5) / 2
MOST_WITNESSES = 2001  # Of a number, in one batch: more than a factor or a response may have levels.


@dataclass(frozen=True)
class Batches:
    recipe: Recipe
    source: ParquetData
    columns: Sequence[str]
    spellings: Spellings

    def survey(self, part: Part) -> list[tuple[Flow, pa.Table, Indices, dict[str, float]]]:
        """For each batch: what became of its rows, its witnesses, and the sums of its numbers."""
        found, seen = [], set[tuple[str | None, str, str]]()
        share = 2 * MOST_ROWS_BY_HAND / self.source.rows
        for batch, sifted in self._sifted(part):
            # Screening looks at both ends, and at how often values recur: so runs of rows, with no period.
            is_drawn = batch.rows // RUN_ROWS * GOLDEN_RATIO % 1 < share
            chosen = [np.flatnonzero(is_drawn | (batch.rows == self.source.rows - 1))]
            for subset in (None, *self.recipe.spec.sensitivity):
                chosen += self._witnesses(sifted, subset, seen)
            taken = batch.taking(np.unique(np.concatenate(chosen)))
            numbers = {name: one for name, one in sifted.read.columns.items() if one.kind == "number"}
            sums = {name: float(np.nansum(one.numbers())) for name, one in numbers.items()}
            found.append((sifted.flow, taken.table, taken.rows, sums))
        return found

    def blocks(
        self, outcome: Outcome, like: Mapping[str, Column], subset: str | None, part: Part
    ) -> Iterator[Cells]:
        """With columns of the kinds and levels of those `like` them."""
        spec = self.recipe.spec
        for batch, sifted in self._sifted(part):
            if not (keep := self._kept(sifted, subset)).any():
                continue
            table, response = sifted.table, sifted.response
            columns = {
                name: _clusters(sifted.entered.columns[str(spec.inference.cluster)])
                if name == CLUSTER
                else _typed_like(table.columns[name], one)
                for name, one in like.items()
            }
            outcomes = (
                counts_of(spec, outcome, sifted.entered, response.values)
                if outcome.categories
                else response.values[:1]
            )
            copies = response.frequency if self.recipe.is_grouped else None
            cells = Cells(columns, response.totals(outcomes), batch.rows[table.rows], copies)
            yield from (cells[keep] if subset else cells).blocks()

    def _sifted(self, part: Part) -> Iterator[tuple[Excerpt, Sifted]]:
        for batch in stoppable(self.source.batches(part, self.columns, self.spellings)):
            yield batch, sift(self.recipe, batch, is_screened=False)

    def _kept(self, sifted: Sifted, subset: str | None) -> Mask:
        if subset is None:
            return np.ones(len(sifted.table), bool)
        with located(self.recipe.document.place("sensitivity", subset, "where")):
            return in_subset(sifted.entered, self.recipe.spec.sensitivity[subset].where)

    def _witnesses(
        self, sifted: Sifted, subset: str | None, seen: set[tuple[str | None, str, str]]
    ) -> Iterator[Indices]:
        """The first row with each level that is not yet `seen`, and those with the extreme outcomes."""
        spec, keep = self.recipe.spec, self._kept(sifted, subset)
        if not keep.any():
            return
        rows, outcomes = sifted.table.rows[keep], sifted.response.values[:, keep]
        responses = {
            name
            for one in spec.response.expressions
            for name in one.names
            if spec.response.kind not in ("count", "numeric")
        }
        for name in {*self.recipe.predictors, *self.recipe.sources, *responses}:
            column = sifted.table.columns[name]
            if (
                column.levels
                or column.kind == "logical"
                or name in responses
                or spec.variable(name).is_categorical
            ):
                first = np.unique((column := column[keep]).values, return_index=True)[1]
                levels = {
                    (subset, name, column.shown(row)): row
                    for row in first[: None if column.levels else MOST_WITNESSES]
                }
                yield rows[[row for level, row in levels.items() if level not in seen]]
                seen.update(levels)
        # Of events in trials, the rest are an outcome too.
        extremes = [*outcomes, outcomes[-1] - outcomes[0]]
        if spec.inference.cluster:
            extremes.append(sifted.entered.columns[spec.inference.cluster].values[keep])
        yield rows[[end(values) for values in extremes for end in (np.argmin, np.argmax)]]


def _typed_like(column: Column, settled: Column) -> Column:
    return column.relevel(settled.levels) if settled.levels else Column(column.numbers(), settled.kind)


def _clusters(column: Column) -> Column:
    """A number for each, which is the same in every batch: its own, or else a hash of its name."""

    def number(name: str) -> float:
        if abs(own := as_number(name)) < 2**53 and spell(own) == name:
            return own
        return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) % 2**52 + 0.5

    values: Array = column.look_up(list(map(number, column.levels))) if column.levels else column.values
    return Column(values)
