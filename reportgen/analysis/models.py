"""Fitting a study's models to its sample, from one shared design."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Indices
from reportgen.data.sample import Cells, Sample
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block, Rows, select
from reportgen.engine.design import DesignColumn, Factor, code_terms, design_matrix
from reportgen.engine.fit import Fit, fit_rows
from reportgen.errors import Problems
from reportgen.language.terms import Terms
from reportgen.parallel import parallel_map
from reportgen.spec.document import Document

FAMILY = Binomial()


@dataclass(frozen=True)
class Model:
    name: str
    terms: Terms
    columns: tuple[DesignColumn, ...]
    fit: Fit
    shared: Rows  # Every column of every model.
    positions: Indices  # This model's columns among them.

    def matrix(self, cells: Cells) -> Array:
        return _matrix(self.columns, cells)

    def unit(self, column: int) -> Array:
        """The combination that picks one coefficient."""
        return np.eye(1, len(self.columns), column)[0]

    def columns_of(self, term: str) -> Indices:
        return np.flatnonzero([column.term == term for column in self.columns])


def fit_models(sample: Sample, document: Document, first: str | None = None) -> dict[str, Model]:
    """The columns of `first`, which will be refitted most, lead the design: it then needs no copy."""
    problems = Problems()
    coded = {}
    for name, terms in sample.terms.items():
        with problems.at(document.place("models", name)):
            coded[name] = code_terms(terms, _factors(sample))
    problems.raise_if_any()

    leading = sorted(coded, key=lambda name: name != first)
    union = {column.parts: column for name in leading for column in coded[name]}
    position = {parts: index for index, parts in enumerate(union)}
    everything = tuple(union.values())
    shared = parallel_map(lambda cells: Block(_matrix(everything, cells), cells.response), sample.blocks)

    models: dict[str, Model] = {}
    for name, columns in coded.items():
        positions = np.array([position[column.parts] for column in columns])
        with problems.at(document.place("models", name)):
            fit = fit_rows(select(shared, positions), FAMILY, _warm_start(models, positions))
            models[name] = Model(name, sample.terms[name], columns, fit, shared, positions)
    problems.raise_if_any()
    return models


def intercept_only(model: Model) -> Model:
    """The baseline of a model that has an intercept."""
    positions = model.positions[:1]
    fit = fit_rows(select(model.shared, positions), FAMILY)
    return Model("", Terms((), True, {}), model.columns[:1], fit, model.shared, positions)


def _factors(sample: Sample) -> dict[str, Factor]:
    return {
        name: Factor(variable.levels, variable.reference, variable.logical)
        for name, variable in sample.variables.items()
        if variable.levels
    }


def _matrix(columns: tuple[DesignColumn, ...], cells: Cells) -> Array:
    return design_matrix(columns, {name: column.values for name, column in cells.columns.items()}, len(cells))


def _warm_start(fitted: Mapping[str, Model], positions: Indices) -> Array | None:
    """The best finite fit so far whose columns this model also has."""
    nested = [
        model for model in fitted.values() if not model.fit.separation and np.isin(model.positions, positions).all()
    ]
    if not nested:
        return None
    best = max(nested, key=lambda model: model.fit.loglik)
    known = dict(zip(best.positions, best.fit.finite_coefficients, strict=True))
    return np.array([known.get(position, 0.0) for position in positions])
