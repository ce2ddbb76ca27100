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
from reportgen.language.values import Column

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

    def matrix(self, cells: Cells, setting: Setting) -> Array:
        """The design of these cells, had they the setting's values. Not finite where a term is undefined."""
        columns = dict(cells.columns)
        for name, value in setting.items():
            columns[name] = replace(columns[name], values=np.full(len(cells), value))

        def current(name: str) -> Column:
            variable = self.sample.variables[name]
            inputs = self.inputs.get(name, (name,))
            if variable.definition is None or name in inputs or setting.keys().isdisjoint(inputs):
                return columns[name]
            column = variable.definition.evaluate(lambda used: current(used.text))
            return column.relevel(variable.levels) if variable.levels else Column(column.numbers())

        with np.errstate(invalid="ignore"):
            return self.model.matrix(replace(cells, columns={name: current(name) for name in self.inputs}))


def variables_of(model: Model, sample: Sample) -> ModelVariables:
    predictors = model.terms.predictors
    mentions = Counter(name for expression in predictors.values() for name in expression.names)

    def is_complete(name: str) -> bool:
        return all(np.isfinite(cells.columns[name].values).all() for cells in sample.blocks)

    def inputs(name: str) -> tuple[str, ...]:
        variable = sample.variables[name]
        used = variable.definition.names if variable.definition else ()
        if name in predictors and not predictors[name].is_name:
            # log(x) is read through x; but factor(x) and I(a / b) stand alone unless their columns recur.
            curve = len(used) == 1 and not variable.levels and not sample.variables[used[0]].levels
            tied = curve or any(mentions[column] > 1 for column in used)
        else:
            tied = all(column in mentions for column in used)
        if not (used and tied and all(map(is_complete, used))):
            return (name,)
        return tuple(dict.fromkeys(root for column in used for root in inputs(column)))

    found = {name: inputs(name) for name in predictors}
    return ModelVariables(model, sample, found)
