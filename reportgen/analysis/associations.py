"""Does a variable matter at all, and does its association depend on others?

Both are tests against a model built by holding variables at one value. Dropping terms would not do: in
`0 + g` that tests whether every probability is a half, and in `g + g:t` whether t matters at all.
"""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.inference import NO_TEST, ModelTest
from reportgen.analysis.nesting import nested_test
from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.data.sample import Cells
from reportgen.engine.climbing import fit_rows
from reportgen.engine.failures import InfeasibleError
from reportgen.lazy import view
from reportgen.passes import each


def association_test(name: str, variables: ModelVariables) -> ModelTest:
    return _against(variables, _without(name, variables))


def interaction_test(name: str, variables: ModelVariables) -> ModelTest:
    """Against the model that is a function of this variable plus a function of the others."""
    rest, own = _without(name, variables), variables.regressors_of(name)
    held = {other: variables.typical_values(other)[-1] for other in variables.moderators(name)}
    return _against(variables, lambda cells: np.vstack([rest(cells), variables.matrix(cells, held)[own]]))


def _without(name: str, variables: ModelVariables) -> Callable[[Cells], Array]:
    plain = variables.predictors_of(name) == [name] and not variables.sample.variables[name].levels
    held, present = (
        {name: 0.0 if plain else variables.typical_values(name)[0]},
        ~variables.absent_regressors(),
    )
    return lambda cells: variables.matrix(cells, held)[present]


def _against(variables: ModelVariables, design: Callable[[Cells], Array]) -> ModelTest:
    """There is no test if the smaller model is undefined or, as for `x:z` alone, not nested."""
    model, formula = variables.model, variables.model.formula
    rows = view(lambda cells: formula.with_matrix(cells, design(cells)), variables.sample.blocks)
    rows = model.design.stored(rows, formula)
    if not all(each(lambda block: bool(np.isfinite(block.columns).all()), rows)):
        return NO_TEST
    try:
        return nested_test(model, fit_rows(rows, formula.method)) or NO_TEST
    except InfeasibleError:
        return NO_TEST
