"""A sample of more rows than memory holds.

Rows are sifted a batch at a time. A first pass picks witnesses: a few rows that between them show every level
and outcome. They are settled as any sample is, which fixes the types for all the batches.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain
from operator import add

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, Indices
from reportgen.data.categories import counts_of
from reportgen.data.columns import match_column
from reportgen.data.patterns import merge_if_few
from reportgen.data.readers.parquet import Excerpt, ParquetData, Spellings
from reportgen.data.readers.pieces import Part
from reportgen.data.reading import plan_readings
from reportgen.data.recipe import Recipe
from reportgen.data.sample import Cells, Outcome, Sample, join
from reportgen.data.settling import settle
from reportgen.data.sifting import Flow, Sifted, sift
from reportgen.data.source import Reading, Source
from reportgen.data.stream import Stream
from reportgen.data.totals import MOST_ROWS_BY_HAND
from reportgen.language.values import Column
from reportgen.parallel import cluster, stoppable, tracked_map
from reportgen.passes import fold
from reportgen.spec.schema import Spec

STREAMED_FROM_VALUES = 40_000_000
LEAST_WIDTH = 8  # A row costs about this many values besides its own.
MOST_WITNESSES = 2001  # Of a number, in one batch: more than a factor or a response may have levels.
GLANCED_BLOCKS = 40


@dataclass(frozen=True)
class _Reader:
    recipe: Recipe
    source: ParquetData
    columns: Sequence[str]
    spellings: Spellings

    def sifted(self, part: Part) -> Iterator[tuple[Excerpt, Sifted]]:
        for batch in stoppable(self.source.batches(part, self.columns, self.spellings)):
            yield batch, sift(self.recipe, batch, is_screened=False)

    def survey(self, part: Part) -> list[tuple[Flow, pa.Table, Indices]]:
        """For each batch: what became of its rows, and its witnesses."""
        found = []
        for batch, sifted in self.sifted(part):
            chosen = batch.taking(_witnesses(self.recipe.spec, sifted, is_first=not batch.rows[0]))
            found.append((sifted.flow, chosen.table, chosen.rows))
        return found

    def blocks(self, outcome: Outcome, like: Mapping[str, Column], part: Part) -> Iterator[Cells]:
        spec = self.recipe.spec
        for batch, sifted in self.sifted(part):
            if len(sifted.table):
                columns = {name: _typed_like(sifted.table.columns[name], one) for name, one in like.items()}
                response = sifted.response
                outcomes = (
                    counts_of(spec, outcome, sifted.entered, response.values)
                    if outcome.categories
                    else response.values[:1]
                )
                copies = response.frequency if self.recipe.is_grouped else None
                yield from Cells(
                    columns, response.totals(outcomes), batch.rows[sifted.table.rows], copies
                ).blocks()


def stream_sample(recipe: Recipe, source: Source) -> Sample | None:
    """None if the rows are better held in memory, or must be."""
    assert isinstance(source, ParquetData)
    spec, named = recipe.spec, recipe.spec.data.id
    # Rows are named only in the end, and few of them.
    recipe = replace(recipe, spec=spec.model_copy(update={"data": spec.data.model_copy(update={"id": None})}))
    columns = list(plan_readings(recipe.spec, source, recipe.expressions)[1])
    is_large = source.rows * (len(columns) + LEAST_WIDTH) > STREAMED_FROM_VALUES
    if not (source.rows and columns and (is_large or cluster.get())) or _needs_all_rows(spec):
        return None
    if (spellings := source.spellings(columns)) is None:
        return None
    reader, parts = _Reader(recipe, source, columns, spellings), source.parts

    surveys = tracked_map("Surveying the data", reader.survey, parts, threads=True)
    flows, tables, rows = zip(*chain.from_iterable(surveys), strict=True)
    witnesses = sift(recipe, Excerpt(source, pa.concat_tables(tables), np.concatenate(rows), spellings))
    settled = settle(recipe, replace(witnesses, flow=reduce(add, flows)), exact_cells=False)

    like = {name: column[np.zeros(1, np.intp)] for name, column in settled.entries.columns.items()}
    read = partial(reader.blocks, settled.outcome, like)

    def count(part: Part) -> list[Array]:
        return [cells.response.sum(axis=1) for cells in read(part)]

    sums = tracked_map("Counting", count, parts, threads=True)
    stream = Stream(read, list(zip(parts, map(len, sums), strict=True)))
    totals = np.sum(list(chain.from_iterable(sums)), axis=0)
    merged = None if recipe.is_grouped else _merged(stream, recipe.sources)
    return replace(
        settled,
        blocks=merged.blocks() if merged else stream,
        cells=len(merged) if merged else settled.counts.rows_used,
        totals=totals,
        held=merged,
        is_merged=merged is not None,
        counts=settled.counts.with_totals(settled.outcome, totals),
        row_name=partial(_row_name, source, named and match_column(named, source.header)),
    )


def _needs_all_rows(spec: Spec) -> bool:
    """These group, sort or draw rows from anywhere in the data."""
    is_simulated = any(plan.method == "simulation" for plan in spec.power.values())
    groups = spec.strata or spec.inference.cluster or spec.diagnostics.fit.by
    return bool(groups or spec.sensitivity or spec.exact or spec.diagnostics.validation or is_simulated)


def _witnesses(spec: Spec, sifted: Sifted, is_first: bool) -> Indices:
    """The first row with each level and outcome; and, for screening, the top of the data."""
    table, responses = sifted.table, {name for one in spec.response.expressions for name in one.names}
    chosen = [np.arange(min(len(sifted.read), MOST_ROWS_BY_HAND + 1) if is_first else 0)]
    for name, column in table.columns.items():
        is_coded = column.kind == "logical" or spec.variable(name).is_categorical
        if (
            column.levels
            or is_coded
            or (name in responses and spec.response.kind not in ("count", "numeric"))
        ):
            first = np.unique(column.values, return_index=True)[1]
            chosen.append(table.rows[first if column.levels else first[:MOST_WITNESSES]])
    for values in sifted.response.values if len(table) else ():
        others = sifted.response.values[-1] - values  # Of events in trials, the rest.
        chosen.append(table.rows[[values.argmin(), values.argmax(), others.argmax()]])
    return np.unique(np.concatenate(chosen))


def _typed_like(column: Column, settled: Column) -> Column:
    return column.relevel(settled.levels) if settled.levels else Column(column.numbers(), settled.kind)


def _merged(stream: Stream, sources: Sequence[str]) -> Cells | None:
    def merge(found: Sequence[Cells | None]) -> Cells | None:
        parts = list(filter(None, found))
        return merge_if_few(join(parts), sources) if len(parts) == len(found) else None

    # The first blocks usually show that the patterns are too many, which spares a pass.
    return merge([merge([cells]) for cells in stream[:GLANCED_BLOCKS]]) and fold(
        lambda cells: merge([cells]), stream, merge
    )


def _row_name(source: ParquetData, column: str | None, row: int) -> str:
    """Whether an id is the row's alone is not known."""
    if not column:
        return str(row + 1)
    return f"{source.value(row, column, Reading(keep_spelling=True))} (row {row + 1})"
