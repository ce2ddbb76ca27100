"""An exact test's rows: the strata and the other columns that it conditions on, and the column it tests."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.design import design_matrix, factors
from reportgen.arrays import Array, Indices
from reportgen.data.patterns import collapse, patterns
from reportgen.data.sample import Cells, Sample
from reportgen.engine.basis import find_basis
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.design import code_terms
from reportgen.errors import Mistake, listing
from reportgen.language.terms import Term, Terms, spline_df


@dataclass(frozen=True)
class Conditioning:
    cells: Cells
    strata: Indices
    by: tuple[str, ...]  # The predictors whose combinations are the strata.
    columns: Array  # The others that are conditioned on, and last the one that is tested.

    @property
    def is_stratified(self) -> bool:
        """Whether the strata are all that is conditioned on."""
        return len(self.columns) == 1

    def rows(self, columns: slice = slice(None)) -> Rows:
        """As a conditional likelihood takes them."""
        response = np.vstack([self.cells.response, self.strata, np.ones(len(self.strata))])
        return [Block(self.columns[columns], response)]


def condition_on(sample: Sample, term: str, given: Terms) -> Conditioning:
    """The factor, or interaction of factors, with most levels makes the strata, and needs no columns."""
    _check(sample, term, given)
    entries, variables = sample.entries, sample.variables
    cells = collapse(entries, [entries.columns[name] for name in (*given.predictors, term)])

    def numbered(names: Term) -> tuple[Indices, int]:
        return patterns([cells.columns[name] for name in names], len(cells))

    categorical = [one for one in given.terms if all(variables[name].levels for name in one)]
    by = max(categorical, key=lambda one: numbered(one)[1], default=())
    rest = Terms(tuple(one for one in given.terms if not set(one) <= set(by)), True, given.predictors)
    strata, count = numbered(by)
    tested = cells.columns[term].values
    if variables[term].levels:
        tested = (tested != variables[term].reference).astype(float)

    others = design_matrix(code_terms(rest, factors(sample)), cells)
    first = np.unique(strata, return_index=True)[1][strata]
    basis = find_basis([Block(others - others[:, first], cells.response)])
    finest, combinations = numbered(tuple(given.predictors))
    if count + basis.rank == combinations:  # The terms fix the events of every combination.
        return Conditioning(cells, finest, tuple(given.predictors), tested[None])
    return Conditioning(cells, strata, by, np.vstack([others[~basis.aliased], tested]))


def _check(sample: Sample, term: str, given: Terms) -> None:
    if (levels := sample.variables[term].levels) and len(levels) > 2:
        raise Mistake(
            f'an exact test needs two levels or a number, but "{term}" has {listing(levels, 5)}. '
            "For a trend, give it scores; to compare two levels, derive a condition or use data.where."
        )
    if any(term.casefold() in map(str.casefold, used.names) for used in given.predictors.values()):
        raise Mistake(f'"{term}" is what is tested, so it cannot also be given. Remove it from "given".')
    if any(map(spline_df, given.predictors.values())):
        raise Mistake("an exact test cannot be given a spline. Give the number itself, or bands of it.")
