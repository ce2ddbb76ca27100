"""Why is a fit separated? The cells that have one outcome, and the predictors that part the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.models import Model
from reportgen.arrays import Array, Indices, Mask
from reportgen.data.patterns import patterns
from reportgen.data.sample import Cells, join
from reportgen.engine.blocks import select
from reportgen.engine.separation import find_separation
from reportgen.language.terms import Term, spline_df, term_name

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


@dataclass(frozen=True)
class Causes:
    coefficients: tuple[str, ...]  # Those with no finite estimate.
    subjects: int  # Those whose outcome is predicted perfectly.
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
    separated = [np.isinf(fit.linear_predictor(block)) for block in fit.rows]
    subjects = sum(block.response[1] @ among for block, among in zip(fit.rows, separated, strict=True))

    # In a conditional fit a cell with one outcome explains nothing: only its sets' other members do.
    found, unexplained = [], np.concatenate(separated)
    if not formula.strata:
        cells, is_separated = join(model.sample.blocks), unexplained.copy()
        for conditions, members in (one for term in terms for one in _pure_cells(model, term, cells)):
            if is_separated[members].all() and unexplained[members].any():
                unexplained[members] = False
                events, n = map(int, cells.response[:, members].sum(axis=1))
                found.append(PureCell(conditions, n, events))
    together = _fewest(model, terms, unexplained) if unexplained.any() else ()
    names = tuple(column.name for column in unbounded)
    return Causes(names, int(subjects), tuple(found[:MOST_CELLS]), len(found[MOST_CELLS:]), together)


def _pure_cells(model: Model, term: Term, cells: Cells) -> Iterator[tuple[tuple[Condition, ...], Indices]]:
    """Among the combinations of the term's levels; and within each, beyond a threshold of its one number."""
    columns, variables = cells.columns, model.sample.variables
    factors = [name for name in term if variables[name].levels or np.isin(columns[name].values, (0, 1)).all()]
    numbers = [name for name in term if name not in factors]
    group, _ = patterns([columns[name] for name in factors], len(cells))
    for members in np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1]):
        levels = tuple(Condition(name, "==", columns[name].shown(int(members[0]))) for name in factors)
        events, trials = cells.response[:, members]
        if events.sum() in (0, trials.sum()):
            yield levels, members
        elif len(numbers) == 1 and not spline_df(model.formula.terms.predictors[numbers[0]]):
            values = columns[numbers[0]].values[members]
            for condition, beyond in _thresholds(numbers[0], values, events > 0, events < trials):
                yield (*levels, condition), members[beyond]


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
        if separation and not np.concatenate(separation.overlapping(rows))[wanted].any():
            needed.remove(name)
    return tuple(needed)
