"""From a spec and its data to the sample: filter, drop incomplete rows once, fix types, collapse."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.patterns import collapse, repeats_often
from reportgen.data.reading import read_table
from reportgen.data.response import pooled_values, read_response, refuse_one_outcome
from reportgen.data.sample import Cells, Counts, Dropped, Sample
from reportgen.data.source import Source
from reportgen.data.table import Table
from reportgen.data.variables import Predictor, fix_variables, with_predictors
from reportgen.errors import InputError, Problem, Problems, located
from reportgen.language.terms import Terms, expand_terms
from reportgen.parallel import parallel_map
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec

MAX_MAGNITUDE = 1e50
THREADS_FROM_ROWS = 50_000


def load_sample(spec: Spec, document: Document, source: Source, exact_cells: bool = True) -> Sample:
    """Without `exact_cells`, which only diagnostics need, rows are collapsed only where that saves time."""
    terms = _expand_models(spec, document, source)
    predictors: dict[str, Predictor] = {}
    for model, expanded in terms.items():
        for name, expression in expanded.predictors.items():
            predictors.setdefault(name, Predictor(expression, document.place("models", model)))
    expressions = [predictor.expression for predictor in predictors.values()]
    read = read_table(spec, document, source, [*spec.response.expressions.values(), *expressions])

    problems = Problems()
    entered, undecided = _apply_where(spec, document, read)
    response = read_response(spec, document, entered, problems)
    table = with_predictors(spec, document, entered, predictors, problems)
    problems.raise_if_any()

    outcome = next(iter(spec.response.expressions.values())).text
    needed = {outcome: response.counts[0], **{name: table.columns[name].values for name in predictors}}
    keep, missing, incomplete = _complete_rows(table, needed, response.counts[1], problems)
    lacking, subjects_lost = int(incomplete.sum()), int(np.nansum(response.counts[1][incomplete]))
    if not keep.all():
        entered, table, response = entered.keeping(keep), table.keeping(keep), response[keep]
    events, subjects = map(int, response.counts.sum(axis=1))
    dropped = Dropped(
        len(read) - len(keep) - undecided, lacking + undecided, len(keep) - len(table) - lacking
    )
    if not len(table):
        raise InputError(Problem(document.place("data"), _no_rows_left(dropped, missing)))
    with problems.at(document.place("response")):
        refuse_one_outcome(entered, spec.response, events, subjects)
    variables, columns = fix_variables(spec, document, table, predictors, subjects, problems)
    problems.raise_if_any()

    grouped = spec.response.event is None
    cells = Cells(columns, response.counts, table.rows, response.frequency if grouped else None)
    sources = list({name: columns[name] for expression in expressions for name in expression.names}.values())
    if not grouped and (exact_cells or repeats_often(cells, sources)):
        cells = collapse(cells, sources)
    return Sample(
        blocks=cells.blocks(),
        variables=variables,
        terms=terms,
        counts=Counts(len(read), len(table), subjects, events, dropped, missing, subjects_lost),
        grouped=grouped,
        entered=len(table) if response.frequency is None else int(response.frequency.sum()),
        pooled=pooled_values(entered, spec.response, response.counts[0]),
        ids=read.columns[spec.data.id] if spec.data.id else None,
    )


def _expand_models(spec: Spec, document: Document, source: Source) -> dict[str, Terms]:
    """A "." is every column but the response's (and what that derives from), the frequency and the id."""
    data = spec.data
    reserved = {name for expression in spec.response.expressions.values() for name in expression.names}
    for name, expression in reversed(data.derive.items()):
        reserved |= set(expression.names) if name in reserved else set()
    folded = {name.casefold() for name in (*reserved, data.frequency or "", data.id or "")}
    everything = [
        name for name in dict.fromkeys([*source.header, *data.derive]) if name.casefold() not in folded
    ]

    problems, terms = Problems(), {}
    for name, model in spec.models.items():
        with problems.at(document.place("models", name)):
            terms[name] = expand_terms(model.terms, everything)
    problems.raise_if_any()
    return terms


def _apply_where(spec: Spec, document: Document, table: Table) -> tuple[Table, int]:
    """The rows that meet the condition, and the number for which a missing value leaves it undecided."""
    if not spec.data.where:
        return table, 0
    with located(document.place("data", "where")):
        truth = table.evaluate(spec.data.where).truth()
        _refuse_undefined(table, spec.data.where.text, np.isinf(truth))
    return table.keeping(truth == 1), int(np.isnan(truth).sum())


def _complete_rows(
    table: Table, needed: Mapping[str, Array], trials: Array, problems: Problems
) -> tuple[Mask, dict[str, int], Mask]:
    """Which rows stay, how many lack each value, and which lack any."""

    def is_clean(values: Array) -> bool:
        with np.errstate(all="ignore"):  # One product finds NaN, infinities and huge values alike.
            return bool(np.dot(values, values) < MAX_MAGNITUDE**2)

    columns = list(needed.values())
    clean = parallel_map(is_clean, columns) if len(table) > THREADS_FROM_ROWS else map(is_clean, columns)
    suspect = {name: needed[name] for name, passed in zip(needed, clean, strict=True) if not passed}
    gaps = {name: np.isnan(values) for name, values in suspect.items()}
    incomplete = reduce(np.logical_or, gaps.values(), np.isnan(trials))
    keep = ~incomplete & (trials > 0)
    for name, values in suspect.items():
        with problems.at(table.source.place(0, name)):
            _refuse_undefined(table, name, keep & (np.abs(values) > MAX_MAGNITUDE))
    problems.raise_if_any()
    return keep, {name: int(gap.sum()) for name, gap in gaps.items() if gap.any()}, incomplete


def _refuse_undefined(table: Table, name: str, undefined: Mask) -> None:
    table.refuse(
        undefined,
        name,
        lambda _: (
            f"the value is undefined, as log(0) and 1/0 are, or beyond {MAX_MAGNITUDE:.0e}. "
            "Change the expression, or leave such rows out with data.where."
        ),
    )


def _no_rows_left(dropped: Dropped, missing: Mapping[str, int]) -> str:
    worst = f' (most often "{max(missing, key=missing.__getitem__)}")' if missing else ""
    reasons = {
        "not meeting data.where": dropped.where,
        f"with a missing value{worst}": dropped.missing,
        "with a count of zero": dropped.zero,
    }
    return f"no rows are left: {', '.join(f'{count:,} {why}' for why, count in reasons.items() if count)}."
