"""Fitting a study's models to its sample, from one shared design."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Indices, Mask
from reportgen.data.sample import Cells, Sample
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block, Rows, view
from reportgen.engine.design import DesignColumn, Factor, code_terms, column_values, stack
from reportgen.engine.fit import Fit, fit_rows
from reportgen.errors import Problems
from reportgen.language.terms import Terms
from reportgen.spec.document import Document

FAMILY = Binomial()


@dataclass(frozen=True)
class SharedBlock:
    """The columns of all of a study's models, for one block of cells."""

    columns: list[Array | Mask]
    response: Array


@dataclass(frozen=True)
class Model:
    name: str
    terms: Terms
    columns: tuple[DesignColumn, ...]
    fit: Fit
    shared: Sequence[SharedBlock]
    positions: Indices  # Of this model's columns among the shared ones.

    def matrix(self, cells: Cells) -> Array:
        return stack(_values(self.columns, cells))

    def unit(self, column: int) -> Array:
        """The combination that picks one coefficient."""
        return np.eye(1, len(self.columns), column).ravel()

    def columns_of(self, term: str) -> Indices:
        return np.flatnonzero([column.term == term for column in self.columns])


def fit_models(sample: Sample, document: Document) -> dict[str, Model]:
    problems = Problems()
    coded = {}
    for name, terms in sample.terms.items():
        with problems.at(document.place("models", name)):
            coded[name] = code_terms(terms, _factors(sample))
    problems.raise_if_any()

    union = {column.parts: column for columns in coded.values() for column in columns}
    position = {parts: index for index, parts in enumerate(union)}
    shared = [SharedBlock(_values(union.values(), cells), cells.response) for cells in sample.blocks]

    models: dict[str, Model] = {}
    for name, columns in coded.items():
        positions = np.array([position[column.parts] for column in columns])
        with problems.at(document.place("models", name)):
            fit = fit_rows(design_rows(shared, positions), FAMILY, _warm_start(models, positions))
            models[name] = Model(name, sample.terms[name], columns, fit, shared, positions)
    problems.raise_if_any()
    return models


def design_rows(shared: Sequence[SharedBlock], positions: Indices) -> Rows:
    """Gathered anew in each pass: that costs little more than reading a stored copy, and needs no memory."""
    chosen = positions.tolist()
    return view(
        shared, lambda block: Block(stack([block.columns[index] for index in chosen]), block.response)
    )


def intercept_only(model: Model) -> Model:
    """The baseline of a model that has an intercept."""
    positions = model.positions[:1]
    fit = fit_rows(design_rows(model.shared, positions), FAMILY)
    return Model("", Terms((), True, {}), model.columns[:1], fit, model.shared, positions)


def _factors(sample: Sample) -> dict[str, Factor]:
    return {
        name: Factor(variable.levels, variable.reference, variable.logical)
        for name, variable in sample.variables.items()
        if variable.levels
    }


def _values(columns: Iterable[DesignColumn], cells: Cells) -> list[Array | Mask]:
    predictors = {name: column.values for name, column in cells.columns.items()}
    return [column_values(column, predictors, len(cells)) for column in columns]


def _warm_start(fitted: Mapping[str, Model], positions: Indices) -> Array | None:
    """The best finite fit so far whose columns this model also has."""
    nested = [
        model
        for model in fitted.values()
        if not model.fit.separation and np.isin(model.positions, positions).all()
    ]
    if not nested:
        return None
    best = max(nested, key=lambda model: model.fit.loglik)
    known = dict(zip(best.positions, best.fit.finite_coefficients, strict=True))
    return np.array([known.get(position, 0.0) for position in positions])
