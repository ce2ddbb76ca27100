"""A model in terms of the variables that a reader knows, rather than its design columns.

`age`, `I(age^2)` and a derived `age_squared` are all age: none can change while the others stand still.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.models import Model
from reportgen.analysis.tally import Tally, tally_variable
from reportgen.arrays import Array, Mask
from reportgen.data.sample import Cells, Sample
from reportgen.errors import Mistake
from reportgen.language.expressions import Expression
from reportgen.language.values import Column
from reportgen.parallel import parallel_map

QUARTILES = (0.25, 0.5, 0.75)

Setting = Mapping[str, float]  # By variable: a number, or a position among its levels.


@dataclass(frozen=True)
class ModelVariables:
    model: Model
    sample: Sample
    inputs: dict[str, tuple[str, ...]]  # For each predictor, the variables that determine it.
    _tallies: dict[str, Tally] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for inputs in self.inputs.values() for name in inputs))

    def predictors_of(self, name: str) -> list[str]:
        return [predictor for predictor, inputs in self.inputs.items() if name in inputs]

    def in_term(self, term: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(name for predictor in term for name in self.inputs[predictor]))

    def moderators(self, name: str) -> list[str]:
        """The variables on which this one's odds ratio depends."""
        together = [names for names in map(self.in_term, self.model.terms.terms) if name in names]
        return [other for other in self.names if other != name and any(other in names for names in together)]

    def typical_values(self, name: str) -> list[float]:
        """A factor's levels with the reference first, or a number's quartiles, or all its values if few."""
        variable, tally = self.sample.variables[name], self.tally(name)
        values: list[float] = tally.values.tolist()
        if variable.levels:
            return sorted(values, key=lambda level: level != variable.reference)
        if len(values) <= len(QUARTILES):
            return values
        quartiles = {tally.rounded(tally.observed_quantile(share)) for share in QUARTILES}
        return sorted(quartiles if len(quartiles) > 1 else {*quartiles, values[0], values[-1]})

    def columns_of(self, name: str) -> list[int]:
        predictors = set(self.predictors_of(name))
        columns = self.model.columns
        return [
            index for index, column in enumerate(columns) if predictors & {part for part, _ in column.parts}
        ]

    def is_left_out(self, name: str) -> bool:
        return bool(self.model.fit.aliased[self.columns_of(name)].all())

    def absent_columns(self) -> Mask:
        """The columns of variables that are wholly aliased, and so not in the fitted model at all."""
        absent = np.zeros(len(self.model.columns), bool)
        for name in filter(self.is_left_out, self.names):
            absent[self.columns_of(name)] = True
        return absent

    def tally(self, name: str) -> Tally:
        if name not in self._tallies:
            self._tallies[name] = tally_variable(self.sample, name)
        return self._tallies[name]

    def matrix(self, cells: Cells, setting: Setting, follow: bool = False) -> Array:
        """The design of these cells, had they the setting's values. Not finite where a term is undefined.

        With `follow`, a variable that is read on its own but made from these (old, from age) changes too.
        """
        columns = dict(cells.columns)
        for name, value in setting.items():
            columns[name] = replace(columns[name], values=np.full(len(cells), value))

        def current(name: str) -> Column:
            variable = self.sample.variables[name]
            made = variable.definition
            tied = follow or name not in self.inputs.get(name, (name,))
            if name in setting or not (made and tied and columns.keys() >= set(made.names)):
                return columns[name]
            given = {used: current(used) for used in made.names}
            if all(column is cells.columns[used] for used, column in given.items()):
                return columns[name]
            column = made.evaluate(lambda used: given[used.text])
            return column.relevel(variable.levels) if variable.levels else Column(column.numbers())

        with np.errstate(invalid="ignore"):
            return self.model.matrix(replace(cells, columns={name: current(name) for name in self.inputs}))

    def is_observed(self, setting: Setting) -> bool:
        """Whether the setting's numbers lie within the range of the subjects who have its levels."""
        levels = {name: value for name, value in setting.items() if self.sample.variables[name].levels}
        numbers = {name: value for name, value in setting.items() if name not in levels}
        if not (levels and numbers):
            return True

        def sides(cells: Cells) -> list[list[bool]]:
            group = np.all([cells.columns[name].values == value for name, value in levels.items()], axis=0)
            gaps = [cells.columns[name].values[group] - value for name, value in numbers.items()]
            return [[bool((gap <= 0).any()), bool((gap >= 0).any())] for gap in gaps]

        return bool(np.any(parallel_map(sides, self.sample.blocks), axis=0).all())


def variables_of(model: Model, sample: Sample) -> ModelVariables:
    predictors = model.terms.predictors
    mentions = Counter(name for expression in predictors.values() for name in expression.names)
    fitted = {name for index in np.flatnonzero(~model.fit.aliased) for name, _ in model.columns[index].parts}

    def is_complete(name: str) -> bool:
        return all(np.isfinite(cells.columns[name].values).all() for cells in sample.blocks)

    def inputs(name: str) -> tuple[str, ...]:
        """Categories stand alone, and so does a predictor that the fit leaves out."""
        variable = sample.variables[name]
        made = variable.definition
        if not made or not made.names or variable.levels or (name in predictors and name not in fitted):
            return (name,)
        if name in predictors and not predictors[name].is_name:
            # log(x) is read through x; but I(x / 10) and I(a / b) stand alone unless their columns recur.
            numeric = len(made.names) == 1 and not sample.variables[made.names[0]].levels
            tied = (numeric and not _is_linear(made)) or any(mentions[used] > 1 for used in made.names)
        else:
            tied = all(used in mentions for used in made.names)
        if not (tied and all(map(is_complete, made.names))):
            return (name,)
        return tuple(dict.fromkeys(root for used in made.names for root in inputs(used)))

    return ModelVariables(model, sample, {name: inputs(name) for name in predictors})


def _is_linear(expression: Expression) -> bool:
    probes = np.array([-1e7, -3.3, 0.37, 1.9, 41.7, 1e7])
    try:
        values = expression.evaluate(lambda _: Column(probes)).numbers()
    except Mistake:  # It uses the column as a condition or as text.
        return False
    slopes = np.diff(values) / np.diff(probes) if np.isfinite(values).all() else probes
    return bool(np.allclose(slopes, slopes[0], rtol=1e-6, atol=0))
