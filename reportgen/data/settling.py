"""From the rows that stay to the sample: fix the outcome, types and groups, and merge rows into cells."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reportgen.arrays import Mask
from reportgen.data.groups import find_subsets, number_groups, refuse_counted_sets
from reportgen.data.patterns import merge_if_few, repeats_often
from reportgen.data.recipe import Recipe
from reportgen.data.response import pooled_values, settle_outcome
from reportgen.data.sample import Cells, Counts, Dropped, Sample, set_column
from reportgen.data.sifting import Sifted
from reportgen.data.variables import fix_variables
from reportgen.errors import InputError, Problem, Problems
from reportgen.language.values import Column


def settle(recipe: Recipe, sifted: Sifted, exact_cells: bool) -> Sample:
    spec, document, problems = recipe.spec, recipe.document, Problems()
    entered, table, response, flow = sifted.entered, sifted.table, sifted.response, sifted.flow
    if not len(table):
        raise InputError(Problem(document.place("data"), _no_rows_left(flow.dropped, flow.missing)))
    outcome, totals = settle_outcome(spec, document, entered, response, flow.subjects)
    sums = totals.sum(axis=1)
    counts = Counts(
        flow.read, flow.used, *outcome.summary(sums), flow.dropped, flow.missing, flow.subjects_missing
    )
    variables, columns = fix_variables(spec, document, table, recipe.predictors, int(flow.subjects), problems)
    subsets = find_subsets(spec, document, entered, outcome, totals, problems)
    groups = number_groups(spec, document, entered, problems)
    if response.frequency is not None:
        with problems.at(document.place("data", "frequency")):
            for name in spec.strata:
                refuse_counted_sets(name, groups[set_column(name)].values, response.frequency)
    problems.raise_if_any()

    sets = {name: groups[name] for name in map(set_column, spec.strata)}
    cells = Cells({**columns, **sets}, totals, table.rows, response.frequency if recipe.is_grouped else None)
    entries, merged = replace(cells, columns={**columns, **groups}), None
    if not recipe.is_grouped and (exact_cells or repeats_often(cells, recipe.sources)):
        merged = merge_if_few(cells, recipe.sources)
    return Sample(
        outcome=outcome,
        blocks=(merged or cells).blocks(),
        cells=len(merged or cells),
        totals=sums,
        as_entered=entries,
        subsets={name: partial(_keeping, keep) for name, keep in subsets.items()},
        offsets={model: offset.text for model, offset in recipe.offsets.items()},
        variables=variables,
        terms=recipe.terms,
        predictors=recipe.modelled,
        given=recipe.given,
        strata={name: sifted.read.columns[name] for name in spec.strata},
        counts=counts,
        grouped=recipe.is_grouped,
        is_merged=merged is not None,
        entered=flow.entered,
        pooled=pooled_values(entered, spec.response, totals[0]),
        row_name=partial(_row_name, sifted.read.columns[spec.data.id] if spec.data.id else None),
    )


def _keeping(keep: Mask, sample: Sample) -> Sample:
    entries = sample.entries[keep]
    return sample.of(entries, None if sample.grouped else merge_if_few(entries, sample.keys))


def _row_name(ids: Column | None, row: int) -> str:
    if ids is None:
        return str(row + 1)
    unique = (ids.values == ids.values[row]).sum() == 1
    return ids.shown(row) if unique else f"{ids.shown(row)} (row {row + 1})"


def _no_rows_left(dropped: Dropped, missing: Mapping[str, int]) -> str:
    worst = f' (most often "{max(missing, key=missing.__getitem__)}")' if missing else ""
    reasons = {
        "not meeting data.where": dropped.where,
        f"with a missing value{worst}": dropped.missing,
        "with a count of zero": dropped.zero,
    }
    return f"no rows are left: {', '.join(f'{count:,} {why}' for why, count in reasons.items() if count)}."
