"""A sample of more rows than memory holds.

A first pass picks witnesses: a few rows that between them show every level and outcome. They are settled as
any sample is, which fixes the types for all the batches.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain
from operator import add

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, limit_heaps
from reportgen.data.batches import Batches
from reportgen.data.columns import match_column
from reportgen.data.patterns import merge_if_few
from reportgen.data.readers.parquet import Excerpt, ParquetData
from reportgen.data.readers.pieces import Part
from reportgen.data.reading import plan_readings
from reportgen.data.recipe import Recipe
from reportgen.data.sample import CLUSTER, Cells, Sample, join
from reportgen.data.settling import settle
from reportgen.data.sifting import sift
from reportgen.data.source import Reading, Source
from reportgen.data.stream import Stream
from reportgen.data.table import Table
from reportgen.parallel import MOST_AT_ONCE, cluster, core_count, tracked_map
from reportgen.passes import fold
from reportgen.spec.schema import Spec

STREAMED_FROM_VALUES = 40_000_000
LEAST_WIDTH = 8  # A row costs about this many values besides its own.
GLANCED_BLOCKS = 40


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
    is_plain_id = not named or (
        named not in spec.data.derive and match_column(named, source.header) not in columns
    )
    if not is_plain_id or (spellings := source.spellings(columns)) is None:
        return None
    limit_heaps(min(core_count(), MOST_AT_ONCE))
    batches = Batches(recipe, source, columns, spellings)

    surveys = tracked_map("Surveying the data", batches.survey, source.parts, threads=True)
    flows, tables, rows, sums = zip(*chain.from_iterable(surveys), strict=True)
    witnesses = sift(recipe, Excerpt(source, pa.concat_tables(tables), np.concatenate(rows), spellings))
    if _may_end_in_totals(witnesses.read, sums):
        return None
    settled = settle(recipe, replace(witnesses, flow=reduce(add, flows)), exact_cells=False)
    return replace(
        _streamed(batches, None, settled),
        subsets={name: partial(_streamed, batches, name) for name in spec.sensitivity},
        row_name=partial(_row_name, source, named and match_column(named, source.header)),
    )


def _needs_all_rows(spec: Spec) -> bool:
    """These group, sort or draw rows from anywhere in the data."""
    is_simulated = any(plan.method == "simulation" for plan in spec.power.values())
    return bool(
        spec.strata or spec.diagnostics.fit.by or spec.exact or spec.diagnostics.validation or is_simulated
    )


def _may_end_in_totals(read: Table, sums: Sequence[Mapping[str, float]]) -> bool:
    """Whether the last row adds up the others in some column. Only all the columns can settle that."""
    last = {
        name: float(read.columns[name][-1:].numbers()[0])
        for name in sums[-1]
        if read.columns[name].kind == "number"
    }
    return any(
        value > 1 and math.isclose(2 * value, sum(own.get(name, 0) for own in sums))
        for name, value in last.items()
    )


def _streamed(batches: Batches, subset: str | None, settled: Sample) -> Sample:
    """Its cells are held in memory after all, if they are few."""
    like = {name: column[np.zeros(1, np.intp)] for name, column in settled.entry_blocks[0].columns.items()}
    parts, read_entries = batches.source.parts, partial(batches.blocks, settled.outcome, like, subset)
    read = partial(
        batches.blocks, settled.outcome, {name: like[name] for name in like if name != CLUSTER}, subset
    )

    def count(part: Part) -> list[Array]:
        return [
            np.array([len(cells), cells.multiplicity.sum(), *cells.response.sum(axis=1)])
            for cells in read(part)
        ]

    sums = tracked_map("Counting", count, parts, threads=True)
    sizes, summed = list(zip(parts, map(len, sums), strict=True)), np.sum(list(chain(*sums)), axis=0)
    stream, (rows, copies), totals = Stream(read, sizes), map(int, summed[:2]), summed[2:]
    merged = None if settled.grouped else _merged(stream, batches.recipe.sources)
    return replace(
        settled,
        blocks=merged.blocks() if merged else stream,
        as_entered=Stream(read_entries, sizes) if CLUSTER in like else stream,
        cells=len(merged) if merged else rows,
        totals=totals,
        is_merged=merged is not None,
        counts=settled.counts.with_totals(settled.outcome, totals),
        entered=copies if settled.grouped else int(totals[-1]),
    )


def _merged(stream: Stream, sources: Sequence[str]) -> Cells | None:
    def merge(found: Sequence[Cells | None]) -> Cells | None:
        parts = list(filter(None, found))
        return merge_if_few(join(parts), sources) if len(parts) == len(found) else None

    # The first blocks usually show that the patterns are too many, which spares a pass.
    return merge(stream[:GLANCED_BLOCKS]) and fold(lambda cells: merge([cells]), stream, merge)


def _row_name(source: ParquetData, column: str | None, row: int) -> str:
    """Whether an id is the row's alone is not known."""
    if not column:
        return str(row + 1)
    return f"{source.value(row, column, Reading(keep_spelling=True))} (row {row + 1})"
