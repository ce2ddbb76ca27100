"""Standardised probabilities: the mean, over the sample, of what each subject's would be after a change."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reportgen.analysis.design import design_matrix
from reportgen.analysis.effects import Effect
from reportgen.analysis.inference import Interval
from reportgen.analysis.models import Model
from reportgen.analysis.variables import ModelVariables, Setting
from reportgen.arrays import Array
from reportgen.data.sample import Cells
from reportgen.parallel import parallel_map

Change = Callable[[Cells], Cells]
TINY = 1e-100


@dataclass(frozen=True)
class Average:
    """Intervals are by the delta method, with the sample's values of the other variables taken as given."""

    mean: float
    complement: float
    gradient: Array

    @property
    def probability(self) -> float:
        """The log and identity links can take a mean of changed subjects beyond 0 or 1."""
        return min(max(self.mean, 0.0), 1.0) if min(self.mean, self.complement) > -1e-9 else math.nan

    def risk(self, model: Model) -> Interval:
        """Its limits are from the logit scale, and so lie within 0 and 1."""
        if not min(self.mean, self.complement) > TINY:
            return Interval(self.probability, math.nan, math.nan)
        logit = _delta(
            model, math.log(self.mean / self.complement), self.gradient / self.mean / self.complement
        )
        return Interval(*expit([logit.estimate, logit.lower, logit.upper]).tolist())

    def minus(self, other: "Average", model: Model) -> Interval:
        return _delta(model, self.mean - other.mean, self.gradient - other.gradient)

    def log_ratio(self, other: "Average", model: Model) -> Interval:
        if not min(self.mean, other.mean) > TINY:
            with np.errstate(divide="ignore", invalid="ignore"):
                return Interval(float(np.log(self.mean) - np.log(other.mean)), math.nan, math.nan)
        gradient = self.gradient / self.mean - other.gradient / other.mean
        return _delta(model, math.log(self.mean / other.mean), gradient)


def set_to(variables: ModelVariables, setting: Setting, follow: bool = True) -> Change:
    return lambda cells: variables.changed(cells, setting, follow)


def averages(variables: ModelVariables, blocks: Sequence[Cells], changes: Sequence[Change]) -> list[Average]:
    """All in one pass, which rewrites only the columns that each change moves."""
    formula, fit = variables.model.formula, variables.model.fit

    def of_block(cells: Cells) -> Array:
        matrix, trials = design_matrix(formula.columns, cells), cells.response[1]
        sums = np.full((len(changes), 2 + len(matrix)), np.nan)
        for row, change in zip(sums, changes, strict=True):
            changed = change(cells)
            moved = {name for name, column in changed.columns.items() if column is not cells.columns[name]}
            own = [
                index
                for index, column in enumerate(formula.columns)
                if not moved.isdisjoint(dict(column.parts))
            ]
            with np.errstate(invalid="ignore"):
                values = design_matrix([formula.columns[index] for index in own], changed)
            block = formula.with_matrix(changed, matrix)
            if np.isfinite(values).all() and np.isfinite(block.offset).all():
                before, matrix[own] = matrix[own], values
                probability, complement, slope = formula.family.link.inverse(fit.linear_predictor(block))
                row[:2], row[2:] = (trials @ probability, trials @ complement), matrix @ (trials * slope)
                matrix[own] = before
        return sums

    means = np.sum(parallel_map(of_block, blocks), axis=0) / variables.sample.counts.n
    return [Average(float(row[0]), float(row[1]), row[2:]) for row in means]


def is_determined(effect: Effect, variables: ModelVariables) -> bool:
    """Whether the data fix every subject's probability at each of the variable's values."""
    name, fit = effect.variable, variables.model.fit
    estimable = all(contrast.estimable for contrast in effect.contrasts) and not effect.omitted_strata
    if fit.aliased.any() and not estimable:
        return False
    return not effect.separates or (
        effect.shape == "levels"
        and all(
            fit.determines(variables.matrix(cells, {name: level}, follow=True))
            for level in effect.counts
            for cells in variables.sample.blocks
        )
    )


def _delta(model: Model, estimate: float, gradient: Array) -> Interval:
    """Under separation some subjects' probabilities would count as known exactly, so there are no limits."""
    if model.fit.separation or not math.isfinite(estimate):
        return Interval(estimate, math.nan, math.nan)
    return model.around(estimate, gradient)
