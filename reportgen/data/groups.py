"""The groups and subsets of rows that a spec names: sets, clusters, cells of the fit checks, sensitivity."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.patterns import patterns
from reportgen.data.sample import CLUSTER, FIT_CELL, Outcome, set_column
from reportgen.data.table import Table
from reportgen.errors import Mistake, Problems
from reportgen.language.expressions import Expression
from reportgen.language.values import Column
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


def number_groups(spec: Spec, document: Document, table: Table, problems: Problems) -> dict[str, Column]:
    def numbered(names: Sequence[str]) -> Column:
        return Column(patterns([table.columns[name] for name in names], len(table))[0].astype(float))

    groups = {set_column(name): numbered([name]) for name in spec.strata}
    if cluster := spec.inference.cluster:
        groups[CLUSTER] = numbered([cluster])
        if not groups[CLUSTER].values.any():
            message = f'every row has the same "{cluster}", and cluster errors need two clusters or more.'
            problems.add(document.place("inference", "errors"), message)
    if spec.diagnostics.fit.by:
        groups[FIT_CELL] = numbered(spec.diagnostics.fit.by)
    return groups


def refuse_counted_sets(strata: str, sets: Array, frequency: Array) -> None:
    """A table of pairs by their pattern means that many sets, where a frequency makes one large set."""
    numbers = sets.astype(np.intp)
    own = np.empty(numbers.max() + 1)
    own[numbers] = frequency
    if np.ptp(own) and np.array_equal(own[numbers], frequency) and np.bincount(numbers).max() > 1:
        raise Mistake(
            f'the rows of each "{strata}" share one frequency, as if it counted whole sets; but a frequency '
            "counts the members of one set. Give each set its own rows and its own value."
        )


def in_subset(table: Table, condition: Expression) -> Mask:
    """As in data.where, a row that a missing value leaves undecided is not kept."""
    truth = table.evaluate(condition).truth()
    table.refuse_undefined(condition.text, np.isinf(truth))
    return np.asarray(truth == 1)


def find_subsets(
    spec: Spec, document: Document, table: Table, outcome: Outcome, response: Array, problems: Problems
) -> dict[str, Mask]:
    subsets = {}
    for name, subset in spec.sensitivity.items():
        with problems.at(document.place("sensitivity", name, "where")):
            subsets[name] = in_subset(table, subset.where)
            kept = response[:, subsets[name]]
            if not kept.size:
                raise Mistake("no row of the sample meets this condition. It names the rows to keep.")
            if lost := [one for one, row in zip(outcome.categories, kept, strict=False) if not row.any()]:
                raise Mistake(
                    f'no row that meets this condition has the category "{lost[0]}", so the model would be '
                    "another. Use data.where, in a spec of its own."
                )
            if not outcome.varies(kept):
                raise Mistake(
                    "the rows that meet this condition all have one outcome, and a model needs more."
                )
    return subsets
