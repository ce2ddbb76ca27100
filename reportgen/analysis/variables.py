"""A model in terms of the variables that a reader knows, rather than its design columns.

`age`, `I(age^2)` and a derived `age_squared` are all age: none can change while the others stand still.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.analysis.design import design_matrix
from reportgen.analysis.models import Model
from reportgen.analysis.tally import Tally, tally, tally_variable
from reportgen.arrays import Array, Mask
from reportgen.data.sample import Cells, Sample
from reportgen.engine.basis import is_orthogonal
from reportgen.engine.design import DesignColumn, Factor
from reportgen.engine.family import Pair
from reportgen.errors import Mistake
from reportgen.language.expressions import Expression
from reportgen.language.terms import spline_df
from reportgen.language.values import Column
from reportgen.lazy import Memo
from reportgen.passes import each

QUARTILES = (0.25, 0.5, 0.75)

Setting = Mapping[str, float]  # By variable: a number, or a position among its levels.


@dataclass(frozen=True)
class ModelVariables:
    model: Model
    inputs: dict[str, tuple[str, ...]]  # For each predictor, the variables that determine it.
    _tallies: Memo[str, Tally] = field(default_factory=Memo)

    @property
    def sample(self) -> Sample:
        return self.model.sample

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for inputs in self.inputs.values() for name in inputs))

    def predictors_of(self, name: str) -> list[str]:
        return [predictor for predictor, inputs in self.inputs.items() if name in inputs]

    def in_term(self, term: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(name for predictor in term for name in self.inputs[predictor]))

    def moderators(self, name: str) -> list[str]:
        """The variables on which this one's association depends."""
        together = [names for names in map(self.in_term, self.model.formula.terms.terms) if name in names]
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
        return self._among(self.model.formula.columns, name)

    def regressors_of(self, name: str) -> list[int]:
        return self._among(self.model.formula.regressors, name)

    def _among(self, columns: Sequence[DesignColumn], name: str) -> list[int]:
        predictors = set(self.predictors_of(name))
        return [
            index for index, column in enumerate(columns) if predictors & {part for part, _ in column.parts}
        ]

    def is_smooth(self, name: str) -> bool:
        """Whether the model has a slope in this variable: it is a number, and no term jumps with it."""

        def smooth(predictor: str) -> bool:
            made = self.sample.variables[predictor].definition
            if predictor == name or not made:
                return True
            return made.is_smooth and all(
                smooth(used) for used in made.names if used in self.sample.variables
            )

        return not self.sample.variables[name].levels and all(map(smooth, self.predictors_of(name)))

    def are_tied(self, name: str, other: str) -> bool:
        """Whether some column goes into both."""

        def roots(name: str) -> set[str]:
            made = name in self.sample.variables and self.sample.variables[name].definition
            return {name}.union(*map(roots, made.names if made else ()))

        return bool(roots(name) & roots(other))

    def is_left_out(self, name: str) -> bool:
        return bool(self.model.fit.aliased[self.columns_of(name)].all())

    def is_matched(self, name: str) -> bool:
        """Whether a conditional fit's sets each have one value of it, as a chooser has one income."""
        if not (formula := self.model.formula).strata:
            return False
        entries = self.sample.entries
        sets, values = formula.sets(entries).astype(np.intp), entries.columns[name].values
        return bool((values == values[np.unique(sets, return_index=True)[1]][sets]).all())

    def absent_regressors(self) -> Mask:
        return self._absent(self.model.formula.regressors)

    def _absent(self, columns: Sequence[DesignColumn]) -> Mask:
        """Those of variables that are wholly aliased, and so not in the fitted model at all."""
        absent = np.zeros(len(columns), bool)
        for name in filter(self.is_left_out, self.names):
            absent[self._among(columns, name)] = True
        return absent

    def tally(self, name: str) -> Tally:
        if name not in self._tallies:
            self._tallies[name] = tally_variable(self.sample, name)
        return self._tallies[name]

    def exposures(self, name: str) -> Array:
        """At each value of the variable: what a total is divided by, to make a mean or a rate."""
        if not (formula := self.model.formula).has_exposure:
            return self.tally(name).trials
        return tally(
            lambda cells: (cells.columns[name].values, formula.exposure(cells)[None]), self.sample.blocks
        ).trials

    def matrix(self, cells: Cells, setting: Setting, follow: bool = False) -> Array:
        """The design of these cells, had they the setting's values. Not finite where a term is undefined."""
        with np.errstate(invalid="ignore"):
            return design_matrix(self.model.formula.regressors, self.changed(cells, setting, follow))

    def changed(self, cells: Cells, setting: Mapping[str, float | Array], follow: bool) -> Cells:
        """The model's predictors and offset at the setting. Those it leaves alone are the cells' own objects.

        With `follow`, a variable that is read on its own but made from these (old, from age) changes too.
        """
        names = filter(None, [*self.inputs, self.model.formula.offset])
        return replace(cells, columns={name: self._current(name, cells, setting, follow) for name in names})

    def _current(self, name: str, cells: Cells, setting: Mapping[str, float | Array], follow: bool) -> Column:
        """A closure that called itself would keep its block alive until the next garbage collection."""
        variable, own = self.sample.variables[name], cells.columns[name]
        if name in setting:
            return replace(own, values=np.full(len(cells), setting[name]))
        made = variable.definition
        tied = follow or name == self.model.formula.offset or name not in self.inputs.get(name, (name,))
        if not (made and tied and cells.columns.keys() >= set(made.names)):
            return own
        given = {used: self._current(used, cells, setting, follow) for used in made.names}
        if all(column is cells.columns[used] for used, column in given.items()):
            return own
        column = made.evaluate(lambda used: given[used.text])
        return column.relevel(variable.levels) if variable.levels else Column(column.numbers())

    def contrast(
        self,
        start: Setting,
        change: Setting,
        pair: Pair | None = None,
        against: Setting | None = None,
        follow: bool = False,
    ) -> Array | None:
        """The combination of coefficients that a change from a setting makes, if the data can estimate it.

        With `against`, it is less what the same change makes at those other values.
        """
        if not all(self._has_level(*item) for one in (start, change, against or {}) for item in one.items()):
            return None
        cell = self.sample.first_cell

        def moved(start: Setting) -> Array:
            return (self.matrix(cell, {**start, **change}, follow) - self.matrix(cell, start, follow))[:, 0]

        difference = moved(start) - moved({**start, **against}) if against else moved(start)
        if not np.isfinite(difference).all():
            return None
        combination = self.model.formula.family.combination(difference, pair)
        return combination if combination.any() and self.is_estimable(combination) else None

    def is_estimable(self, combination: Array) -> bool:
        """Not so for an empty cell of an interaction. A wholly aliased variable is just not in the model."""
        fit = self.model.fit
        if not np.isfinite(combination).all():
            return False
        if not fit.aliased.any():
            return True
        absent = self._absent(self.model.formula.columns)
        dependencies = fit.whole.basis.dependencies[:, ~absent[fit.aliased]]
        return not combination[absent].any() and is_orthogonal(combination, dependencies)

    def through(self, model: Model) -> "ModelVariables":
        """The same variables, read through a model with some of these terms or some of these rows."""
        return ModelVariables(model, {name: self.inputs[name] for name in model.formula.terms.predictors})

    def _has_level(self, name: str, level: float) -> bool:
        coding = self.model.design.codings.get(name)
        return not (isinstance(coding, Factor) and level in coding.absent)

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

        return bool(np.any(each(sides, self.sample.blocks), axis=0).all())


def variables_of(model: Model) -> ModelVariables:
    sample, predictors = model.sample, model.formula.terms.predictors
    mentions = Counter(name for expression in predictors.values() for name in expression.names)
    fitted = {
        name for index in np.flatnonzero(~model.fit.aliased) for name, _ in model.formula.columns[index].parts
    }

    def inputs(name: str) -> tuple[str, ...]:
        """Categories stand alone, and so does a predictor that the fit leaves out."""
        variable = sample.variables[name]
        made = variable.definition
        if not made or not made.names or variable.levels or (name in predictors and name not in fitted):
            return (name,)
        if name in predictors and not predictors[name].is_name:
            # log(x) is read through x; but I(x / 10) and I(a / b) stand alone unless their columns recur.
            numeric = len(made.names) == 1 and not sample.variables[made.names[0]].levels
            tied = (numeric and bool(spline_df(made) or not _is_linear(made))) or any(
                mentions[used] > 1 for used in made.names
            )
        else:
            tied = all(used in mentions for used in made.names)
        if not (tied and all(map(sample.is_complete, made.names))):
            return (name,)
        return tuple(dict.fromkeys(root for used in made.names for root in inputs(used)))

    return ModelVariables(model, {name: inputs(name) for name in predictors})


def _is_linear(expression: Expression) -> bool:
    probes = np.array([-1e7, -3.3, 0.37, 1.9, 41.7, 1e7])
    try:
        values = expression.evaluate(lambda _: Column(probes)).numbers()
    except Mistake:  # It uses the column as a condition or as text.
        return False
    slopes = np.diff(values) / np.diff(probes) if np.isfinite(values).all() else probes
    return bool(np.allclose(slopes, slopes[0], rtol=1e-6, atol=0))
