"""Which rows stay: those that meet the condition, and are complete. Each row is judged on its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.predictors import with_predictors
from reportgen.data.reading import meets_where, read_table
from reportgen.data.recipe import Recipe
from reportgen.data.response import Response, read_response
from reportgen.data.sample import Dropped
from reportgen.data.source import Source
from reportgen.data.table import MAX_MAGNITUDE, Table, map_columns
from reportgen.data.totals import refuse_totals
from reportgen.errors import Problems


@dataclass(frozen=True)
class Flow:
    """Of rows. Those of batches add up."""

    read: int
    used: int
    subjects: float
    entered: int  # A row with a frequency counts as that many.
    dropped: Dropped
    missing: dict[str, int]
    subjects_missing: int

    def __add__(self, other: "Flow") -> "Flow":
        return Flow(
            self.read + other.read,
            self.used + other.used,
            self.subjects + other.subjects,
            self.entered + other.entered,
            Dropped(*map(sum, zip(vars(self.dropped).values(), vars(other.dropped).values(), strict=True))),
            dict(Counter(self.missing) + Counter(other.missing)),
            self.subjects_missing + other.subjects_missing,
        )


@dataclass(frozen=True)
class Sifted:
    read: Table  # All the rows.
    entered: Table  # Those that stay.
    table: Table  # The same, with the predictors.
    response: Response
    flow: Flow


def sift(recipe: Recipe, source: Source, is_screened: bool = True) -> Sifted:
    """Screening looks for signs of dirt in whole columns, which a batch cannot show."""
    spec, document, predictors = recipe.spec, recipe.document, recipe.predictors
    read = read_table(spec, document, source, recipe.expressions, is_screened)
    problems = Problems()
    meets = meets_where(spec, document, read)
    if is_screened:
        refuse_totals(read, meets == 0, spec.all_listed_levels)
    entered, undecided = read.keeping(meets == 1), int(np.isnan(meets).sum())
    response = read_response(spec, document, entered, problems)
    table = with_predictors(spec, document, entered, predictors, problems)
    problems.raise_if_any()

    needed = {
        one.text: values for one, values in zip(spec.response.expressions, response.values, strict=True)
    }
    if spec.data.frequency and response.frequency is not None:
        needed[spec.data.frequency] = response.frequency
    needed |= {name: table.columns[name].values for name in (*predictors, *spec.groupings)}
    keep, missing, incomplete = _complete_rows(table, needed, response.sizes, problems)
    if undecided and spec.data.where:
        for name in dict.fromkeys(spec.data.where.names):
            if gaps := int(np.isnan(read.columns[name].values[np.isnan(meets)]).sum()):
                missing[name] = missing.get(name, 0) + gaps
    lacking, subjects_lost = int(incomplete.sum()), int(np.nansum(response.sizes[incomplete]))
    if not keep.all():
        entered, table, response = entered.keeping(keep), table.keeping(keep), response[keep]
    dropped = Dropped(
        len(read) - len(keep) - undecided, lacking + undecided, len(keep) - len(table) - lacking
    )
    copies = len(table) if response.frequency is None else int(response.frequency.sum())
    flow = Flow(len(read), len(table), float(response.sizes.sum()), copies, dropped, missing, subjects_lost)
    return Sifted(read, entered, table, response, flow)


def _complete_rows(
    table: Table, needed: Mapping[str, Array], trials: Array, problems: Problems
) -> tuple[Mask, dict[str, int], Mask]:
    """Which rows stay, how many lack each value, and which lack any."""

    def is_clean(values: Array) -> bool:
        with np.errstate(all="ignore"):  # One product finds NaN, infinities and huge values alike.
            return bool(np.dot(values, values) < MAX_MAGNITUDE**2)

    clean = map_columns(is_clean, list(needed.values()), len(table))
    suspect = {name: needed[name] for name, passed in zip(needed, clean, strict=True) if not passed}
    gaps = {name: np.isnan(values) for name, values in suspect.items()}
    incomplete = reduce(np.logical_or, gaps.values(), np.isnan(trials))
    keep = ~incomplete & (trials > 0)
    for name, values in suspect.items():
        with problems.at(table.source.place(0, name)):
            table.refuse_undefined(name, keep & (np.abs(values) > MAX_MAGNITUDE))
    problems.raise_if_any()
    return keep, {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}, incomplete
