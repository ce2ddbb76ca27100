"""What changes without each of the weightiest cells? Exact refits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis.influence import LARGE_RESIDUAL, Measures
from reportgen.analysis.judged import Units
from reportgen.analysis.models import Model
from reportgen.arrays import Array
from reportgen.engine.deletion import estimates_without
from reportgen.passes import total

# One cell sways an estimate if leaving it out moves that by more than both of these.
MOST_ERRORS, MOST_SHARE = 1.0, 1 / 3
FAR_RESIDUAL = 3

Verdict = Literal["ok", "failed", "not assessed"]


@dataclass(frozen=True)
class Deletion:
    coefficients: dict[str, float]
    largest_shift: float  # Of the watched estimates, in the full fit's standard errors.


@dataclass(frozen=True)
class Deletions:
    verdict: Verdict
    worst: str | None  # The cell that decides the verdict.
    without: dict[str, Deletion]


def refit_without(
    cells: Units, weightiest: Sequence[Measures], watched: Array
) -> tuple[Deletions, dict[str, list[float]], int]:
    """Also returns the watched estimates without each cell, and which of them the worst cell moves most."""
    model = cells.model
    fit, units = model.fit, np.eye(len(model.formula.columns))
    finite = [index for index, unit in enumerate(units) if not fit.aliased[index] and fit.is_finite(unit)]
    names = [model.formula.columns[index].name for index in finite]
    combinations = np.vstack([watched, units[finite]])
    full = np.array([fit.estimate(combination) for combination in watched])
    errors = np.array([model.standard_error(combination) for combination in watched])
    clustering = _clustering(model, watched, errors)

    def refit(cell: Measures) -> list[float]:
        rows = cells.without(cell.row - 1)
        if fit.family.is_ordered and not total(lambda block: block.response.sum(axis=1), rows).all():
            return [math.nan] * len(combinations)  # A category has gone, and with it a threshold.
        # A mean leverage bounds the greatest among a cell's categories.
        return estimates_without(fit, rows, cell.leverage * model.sample.freedom, combinations)

    without, estimates, swayed, most_moved = {}, {}, {}, {}
    for cell, found in zip(weightiest, model.refits("Refits", refit, weightiest), strict=True):
        name = cells.name(cell.row - 1)
        estimates[name] = found[: len(watched)]
        moves = np.abs(estimates[name] - full)
        shift = float(np.fmax.reduce(moves / errors, initial=math.nan))
        without[name] = Deletion(dict(zip(names, found[len(watched) :], strict=True)), shift)
        at_odds = abs(cell.standardized_residual) > LARGE_RESIDUAL or math.isinf(shift)
        if cell.n > 1 or fit.family.is_rate:
            # Any large cell carries weight; it is a fault only if it is also clearly at odds with the rest.
            at_odds = abs(cell.standardized_residual) > FAR_RESIDUAL * clustering
        sways = moves > np.maximum(MOST_ERRORS * errors, MOST_SHARE * np.abs(full))
        swayed[name] = at_odds and bool(sways.any())
        shifts = np.nan_to_num(moves / errors, nan=-1, posinf=1e9).round(6)
        most_moved[name] = max(
            range(len(watched)), key=lambda index: (at_odds and sways[index], shifts[index]), default=0
        )

    judged = [name for name, deletion in without.items() if not math.isnan(deletion.largest_shift)]
    if not judged:
        return Deletions("not assessed", None, without), estimates, 0
    worst = max(judged, key=lambda name: (swayed[name], round(min(without[name].largest_shift, 1e9), 6)))
    # That a sparse table needs every cell for finite estimates says nothing for or against any one of them.
    fragile = math.isinf(without[worst].largest_shift)
    verdict: Verdict = "failed" if swayed[worst] else "not assessed" if fragile else "ok"
    return Deletions(verdict, worst, without), estimates, most_moved[worst]


def _clustering(model: Model, watched: Array, errors: Array) -> float:
    """How many times wider the clusters make the errors, and so, roughly, the residuals of large cells."""
    if not model.sample.clusters:
        return 1.0
    independent = np.sqrt(model.variance * model.fit.variances(watched.T))
    return float(np.fmax.reduce(errors / independent, initial=1.0))
