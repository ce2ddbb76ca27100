"""Does a variable matter at all, and does its odds ratio depend on others?

Both are likelihood-ratio tests against a model built by holding variables at one value. Dropping terms would
not do: in `0 + g` that tests whether every probability is a half, and in `g + g:t` whether t matters at all.
"""

import math
from collections.abc import Callable

import numpy as np

from reportgen.analysis.inference import ChiSquareTest, chi_square_test
from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.data.sample import Cells
from reportgen.engine.basis import find_basis
from reportgen.engine.blocks import Block, Rows, view
from reportgen.engine.fit import fit_rows
from reportgen.parallel import parallel_map

NO_TEST = ChiSquareTest(math.nan, 0, math.nan)


def association_test(name: str, variables: ModelVariables) -> ChiSquareTest:
    return _against(variables, _without(name, variables))


def interaction_test(name: str, variables: ModelVariables) -> ChiSquareTest:
    """Against the model that is a function of this variable plus a function of the others."""
    rest, own = _without(name, variables), variables.columns_of(name)
    held = {other: variables.typical_values(other)[-1] for other in variables.moderators(name)}
    return _against(variables, lambda cells: np.vstack([rest(cells), variables.matrix(cells, held)[own]]))


def _without(name: str, variables: ModelVariables) -> Callable[[Cells], Array]:
    plain = variables.predictors_of(name) == [name] and not variables.sample.variables[name].levels
    held, present = {name: 0.0 if plain else variables.typical_values(name)[0]}, ~variables.absent_columns()
    return lambda cells: variables.matrix(cells, held)[present]


def _against(variables: ModelVariables, design: Callable[[Cells], Array]) -> ChiSquareTest:
    """There is no test if the smaller model is undefined or, as for `x:z` alone, not nested."""
    model = variables.model

    def rows(columns: Callable[[Cells], Array]) -> Rows:
        return view(variables.sample.blocks, lambda cells: Block(columns(cells), cells.response))

    if not all(parallel_map(lambda block: bool(np.isfinite(block.columns).all()), rows(design))):
        return NO_TEST
    if find_basis(rows(lambda cells: np.vstack([model.matrix(cells), design(cells)]))).rank > model.fit.rank:
        return NO_TEST
    smaller = fit_rows(rows(design), model.fit.family)
    return chi_square_test(max(0.0, 2 * (model.fit.loglik - smaller.loglik)), model.fit.rank - smaller.rank)
