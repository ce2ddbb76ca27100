"""Why is a fit separated? The cells that have one outcome, and the predictors that part the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.models import Model
from reportgen.arrays import Array, Indices, Mask
from reportgen.data.patterns import collapse, patterns
from reportgen.data.sample import Cells, join
from reportgen.engine.blocks import select
from reportgen.engine.separation import find_separation
from reportgen.language.terms import Term, spline_df, term_name
from reportgen.language.values import Column
from reportgen.passes import fold

MOST_CELLS = 50
MOST_TRIED = 12  # Each predictor costs a linear program.


@dataclass(frozen=True)
class Condition:
    predictor: str
    relation: Literal["==", ">=", "<="]
    value: str | float


@dataclass(frozen=True)
class PureCell:
    conditions: tuple[Condition, ...]
    n: int
    events: int  # All of them, or none.
    category: str | None  # What counts as the event, of several.


@dataclass(frozen=True)
class Causes:
    coefficients: tuple[str, ...]  # Those with no finite estimate.
    subjects: int  # Those for whom some outcome is certain or impossible.
    cells: tuple[PureCell, ...]
    more_cells: int
    together: tuple[str, ...]  # Predictors that in combination part the subjects who are in no such cell.


def find_causes(model: Model) -> Causes:
    fit, formula = model.fit, model.formula
    unbounded = [
        column
        for index, column in enumerate(formula.columns)
        if not (fit.aliased[index] or fit.is_finite(formula.unit(index)))
    ]
    terms = [term for term in formula.terms.terms if term_name(term) in {column.term for column in unbounded}]
    cells = None if formula.strata else _cells_of(model, terms)
    linear = np.concatenate(
        [fit.linear_predictor(block) for block in map(formula.block, cells.blocks())]
        if cells
        else list(map(fit.linear_predictor, fit.rows)),
        axis=-1,
    )
    separated = np.isinf(linear)
    affected = separated.reshape(-1, separated.shape[-1]).any(axis=0)

    # In a conditional fit a cell with one outcome explains nothing: only its sets' other members do.
    found, unexplained = [], np.array(affected)
    if cells is None:
        subjects = np.concatenate([block.response[1] for block in fit.rows]) @ affected
    else:
        subjects, (means, complements, _) = cells.sizes @ affected, fit.family.means(linear)
        certain = (means == 0) | (complements == 0)
        left: Mask = np.asarray(certain & affected)
        for index, conditions, members in _pure_cells(model, terms, cells):
            if (certain[index] & affected)[members].all() and left[index, members].any():
                events, n = map(int, cells.response[[index, -1]][:, members].sum(axis=1))
                left[slice(None) if events else index, members] = False
                unexplained[members] = False
                found.append(PureCell(conditions, n, events, formula.outcomes[index]))
    together = _fewest(model, terms, separated & unexplained) if unexplained.any() else ()
    names = tuple(column.name for column in unbounded)
    return Causes(names, int(subjects), tuple(found[:MOST_CELLS]), len(found[MOST_CELLS:]), together)


def _cells_of(model: Model, terms: Sequence[Term]) -> Cells:
    """Of a large stream, one stands for all that agree in these terms and in the outcomes ruled out."""
    if not (model.sample.is_streamed and model.design.is_large(model.formula)):
        return join(list(model.sample.blocks))
    names = dict.fromkeys(name for term in terms for name in term)

    def merged(cells: Cells) -> Cells:
        linear = np.atleast_2d(model.fit.linear_predictor(model.formula.block(cells)))
        fates = map(Column, np.where(np.isinf(linear), np.sign(linear), 0) + 1)
        return collapse(cells, [*(cells.columns[name] for name in names), *fates])

    return fold(merged, model.sample.blocks, lambda found: merged(join(found)))


def _pure_cells(
    model: Model, terms: Sequence[Term], cells: Cells
) -> Iterator[tuple[int, tuple[Condition, ...], Indices]]:
    """With the outcome that all or none of their subjects have.

    They are among the combinations of a term's levels; and within each, beyond a threshold of its one number.
    """
    columns, variables = cells.columns, model.sample.variables
    has, lacks = cells.response[:-1] > 0, (cells.response[:-1] < cells.sizes) | model.formula.family.is_rate
    for term in terms:
        factors = [
            name for name in term if variables[name].levels or np.isin(columns[name].values, (0, 1)).all()
        ]
        numbers = [name for name in term if name not in factors]
        group, _ = patterns([columns[name] for name in factors], len(cells))
        for members in np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1]):
            levels = tuple(Condition(name, "==", columns[name].shown(int(members[0]))) for name in factors)
            # An outcome that all have comes first, since it accounts for the lack of the others.
            for index in np.argsort(lacks[:, members].any(axis=1), kind="stable").tolist():
                outcomes = has[index, members], lacks[index, members]
                if not all(map(np.any, outcomes)):
                    yield index, levels, members
                elif len(numbers) == 1 and not spline_df(model.formula.terms.predictors[numbers[0]]):
                    values = columns[numbers[0]].values[members]
                    for condition, beyond in _thresholds(numbers[0], values, *outcomes):
                        yield index, (*levels, condition), members[beyond]


def _thresholds(name: str, values: Array, *outcomes: Mask) -> Iterator[tuple[Condition, Mask]]:
    for lower, upper in (outcomes, outcomes[::-1]):
        if values[lower].max() <= values[upper].min():
            if (below := values < values[upper].min()).any():
                yield Condition(name, "<=", float(values[below].max())), below
            if (above := values > values[lower].max()).any():
                yield Condition(name, ">=", float(values[above].min())), above


def _fewest(model: Model, terms: Sequence[Term], wanted: Mask) -> tuple[str, ...]:
    """The terms' predictors, less each without which the wanted rows are still separated."""
    fit, formula = model.fit, model.formula
    needed = list(dict.fromkeys(name for term in terms for name in term))
    if len(needed) > MOST_TRIED or model.design.is_large(formula):
        return tuple(needed)
    for name in needed[::-1]:
        rest = set(needed) - {name}
        own = np.flatnonzero(
            [rest.issuperset(dict(column.parts)) for column in formula.columns] & ~fit.aliased
        )
        rows = select(fit.rows, own)
        separation = find_separation(rows, fit.method, np.ones(len(own), bool))
        if separation:
            limits = [
                fit.family.limit(block.linear(np.zeros(len(own))), separation.fate(block)) for block in rows
            ]
            if np.isinf(np.concatenate(limits, axis=-1))[wanted].all():
                needed.remove(name)
    return tuple(needed)
