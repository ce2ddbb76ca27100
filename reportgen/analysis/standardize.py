"""Standardised probabilities, means and rates: what the sample's would be after a change."""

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
from reportgen.engine.blocks import Block
from reportgen.passes import total

Change = Callable[[Cells], Cells]
TINY = 1e-100


@dataclass(frozen=True)
class Average:
    """Intervals are by the delta method, with the sample's values of the other variables taken as given."""

    mean: float
    complement: float
    gradient: Array

    def within(self, model: Model) -> float:
        """The log and identity links can take a mean of changed subjects beyond 0 or 1."""
        low, high = model.formula.family.mean_range
        return min(max(self.mean, low), high) if low - 1e-9 < self.mean < high + 1e-9 else math.nan

    def interval(self, model: Model) -> Interval:
        """A probability's limits are from the logit scale, and a count's from the log."""
        low, high = model.formula.family.mean_range
        if math.isinf(low):
            return _delta(model, self.mean, self.gradient)
        complement = self.complement if math.isfinite(high) else 1.0
        if not (min(self.mean, complement) > TINY and math.isfinite(self.mean)):
            return Interval(self.within(model), math.nan, math.nan)
        found = _delta(model, math.log(self.mean / complement), self.gradient / self.mean / complement)
        return (
            found.exponentiated()
            if math.isinf(high)
            else Interval(*expit(list(vars(found).values())).tolist())
        )

    def minus(self, other: "Average", model: Model) -> Interval:
        return _delta(model, self.mean - other.mean, self.gradient - other.gradient)

    def log_ratio(self, other: "Average", model: Model) -> Interval:
        if not TINY < min(self.mean, other.mean) <= max(self.mean, other.mean) < math.inf:
            with np.errstate(divide="ignore", invalid="ignore"):
                return Interval(float(np.log(self.mean) - np.log(other.mean)), math.nan, math.nan)
        gradient = self.gradient / self.mean - other.gradient / other.mean
        return _delta(model, math.log(self.mean / other.mean), gradient)


def set_to(variables: ModelVariables, setting: Setting, follow: bool = True) -> Change:
    return lambda cells: variables.changed(cells, setting, follow)


def cumulate(categories: Sequence[Average]) -> list[Average]:
    """Of being in each category or a lower one; the last is certain, and left out."""
    means, gradients = (
        [one.mean for one in categories],
        np.cumsum([one.gradient for one in categories], axis=0),
    )
    return [Average(sum(means[:cut]), sum(means[cut:]), gradients[cut - 1]) for cut in range(1, len(means))]


def totals(model: Model, block: Block) -> Array:
    """By outcome, summed over the subjects: the mean, its complement, and then its gradient."""
    sizes = block.response[-1]
    means, complements, slopes = model.formula.family.means(model.fit.linear_predictor(block))
    with np.errstate(invalid="ignore"):
        gradients = [block.gradient(sizes * slope) for slope in slopes]
    return np.column_stack([means @ sizes, complements @ sizes, gradients])


def averages(
    variables: ModelVariables, blocks: Sequence[Cells], changes: Sequence[Change]
) -> list[list[Average]]:
    """By change and outcome. All in one pass, which rewrites only the columns that each change moves."""
    formula = variables.model.formula

    def of_block(cells: Cells) -> tuple[Array, Array]:
        matrix, exposures = design_matrix(formula.regressors, cells), np.ones(len(changes))
        sums = np.full((len(changes), len(formula.outcomes), 2 + len(formula.columns)), np.nan)
        for position, change in enumerate(changes):
            changed = change(cells)
            moved = {name for name, column in changed.columns.items() if column is not cells.columns[name]}
            own = [
                index
                for index, column in enumerate(formula.regressors)
                if not moved.isdisjoint(dict(column.parts))
            ]
            with np.errstate(invalid="ignore"):
                values = design_matrix([formula.regressors[index] for index in own], changed)
            block = formula.with_matrix(changed, matrix)
            if np.isfinite(values).all() and np.isfinite(block.offset).all():
                before, matrix[own] = matrix[own], values
                sums[position], exposures[position] = (
                    totals(variables.model, block),
                    formula.exposure(changed).sum(),
                )
                matrix[own] = before
        return sums, exposures

    sums, exposures = total(of_block, blocks)
    return [as_averages(means) for means in sums / exposures[:, None, None]]


def as_averages(means: Array) -> list[Average]:
    return [Average(float(row[0]), float(row[1]), row[2:]) for row in means]


def is_determined(effect: Effect, variables: ModelVariables) -> bool:
    """Whether the data fix every subject's probability at each of the variable's values."""
    name, formula, fit = effect.variable, variables.model.formula, variables.model.fit
    estimable = all(contrast.estimable for contrast in effect.contrasts) and not effect.omitted_strata
    if fit.aliased.any() and not estimable:
        return False
    return not effect.separates or (
        effect.shape == "levels"
        and all(
            fit.determines(formula.with_matrix(cells, variables.matrix(cells, {name: level}, follow=True)))
            for level in effect.counts
            for cells in variables.sample.blocks
        )
    )


def _delta(model: Model, estimate: float, gradient: Array) -> Interval:
    """Under separation some subjects' probabilities would count as known exactly, so there are no limits.

    Firth's penalty gives them a value, but not one to trust.
    """
    if model.fit.separation or model.separated_without_penalty or not math.isfinite(estimate):
        return Interval(estimate, math.nan, math.nan)
    return model.around(estimate, gradient)
