"""How much of the model's apparent skill would new data take away? Efron's (1983) optimism bootstrap."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.categories import Linear
from reportgen.analysis.design import Design, Formula
from reportgen.analysis.fitting import Fitted, Plan, lowest
from reportgen.analysis.models import Inference
from reportgen.analysis.resampling import Unit, generator, resampler
from reportgen.analysis.selection import Search
from reportgen.analysis.skill import calibration_slope, skill
from reportgen.arrays import Array
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.climbing import Summit, climb, softened
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.errors import Mistake
from reportgen.parallel import tracked_map
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import Spec

FEWEST_USABLE = 0.5  # The share of resamples that a correction needs.


@dataclass(frozen=True)
class Corrected:
    apparent: float
    optimism: float
    corrected: float
    monte_carlo_se: float
    resamples: int  # Those that gave a value.


@dataclass(frozen=True)
class Validation:
    bootstrap: int
    resampled: Unit
    reselected: bool
    auc: Corrected | None
    explained: Corrected | None  # In its place, for a count or a number.
    calibration_slope: Corrected | None  # None in a case-control study.


def validate(spec: Spec, fitted: Fitted, count: int) -> Validation:
    """Each resample repeats every choice that the data made, and its model is then tried on the sample."""
    model = fitted.models[fitted.final]
    outcome = model.sample.outcome
    rivals = fitted.plans if isinstance(spec.final, Lowest) else {fitted.final: fitted.plans[fitted.final]}
    unit, draw = resampler(model.sample, model.inference.errors)
    criterion = spec.final.criterion if isinstance(spec.final, Lowest) else "aic"
    fits = {name: fitted.models[name].fit for name in rivals}
    starts = {name: fit.finite_coefficients for name, fit in fits.items() if not fit.separation}

    def optimism(index: int) -> tuple[float, float]:
        sample = draw(generator(spec.seed, "validation", index))
        design = Design(sample, model.design.codings)
        if not outcome.varies(sample.entries.response):
            return math.nan, math.nan
        try:
            found = {
                name: _refit(plan, design, model.inference, starts.get(name)) for name, plan in rivals.items()
            }
            heights = {
                name: (formula, summit.loglik, summit.rank) for name, (formula, summit) in found.items()
            }
            formula, summit = found[lowest(criterion, design, heights)]
            drawn = design.rows(formula)
            if not summit.is_finite:
                # Where Newton happens to stop on its way to infinity would differ between machines.
                summit = climb(softened(drawn, formula.family), formula.method)
        except (ConvergenceError, InfeasibleError):
            return math.nan, math.nan
        whole = model.fit.rows if formula == model.formula else model.design.rows(formula)

        def linear(block: Block) -> Array:
            return block.linear(summit.coefficients)

        slope = _slope(formula, drawn, linear, own=True) - _slope(formula, whole, linear)
        apparent, tried = (skill(outcome, formula.family, rows, linear) for rows in (drawn, whole))
        return apparent - tried, slope

    threads = model.design.is_large(
        max((plan.formula for plan in rivals.values()), key=lambda one: len(one.columns))
    )
    areas, slopes = np.array(tracked_map("Bootstrap", optimism, range(count), threads)).T
    if np.isnan(areas).mean() > 1 - FEWEST_USABLE:
        raise Mistake(
            "most resamples lack an outcome or cannot be fitted. The sample is too small to validate."
        )
    fit = model.fit
    slope = math.nan if fit.separation else _slope(model.formula, fit.rows, fit.linear_predictor, own=True)
    skilled = _corrected(skill(outcome, fit.family, fit.rows, fit.linear_predictor), areas)
    return Validation(
        count,
        unit,
        reselected=len(rivals) > 1 or any(plan.rule for plan in rivals.values()),
        auc=None if outcome.is_amount else skilled,
        explained=skilled if outcome.is_amount else None,
        calibration_slope=_corrected(slope, slopes) if spec.has_risks(fitted.final) else None,
    )


def _refit(plan: Plan, design: Design, inference: Inference, start: Array | None) -> tuple[Formula, Summit]:
    if plan.rule is None:
        return plan.formula, climb(design.rows(plan.formula), plan.formula.method, start)
    search = Search(plan.formula, plan.rule, design, inference)
    chosen = search.choose()
    return search.formula(chosen), search.summit(chosen)


def _slope(formula: Formula, rows: Rows, linear: Linear, own: bool = False) -> float:
    """On a model's `own` data, its score makes that 1."""
    if not any(column.parts for column in formula.regressors):
        return math.nan
    if own and formula.terms.intercept and not formula.method.is_penalized:
        return 1.0
    return calibration_slope(formula.family, rows, linear)


def _corrected(apparent: float, optimisms: Array) -> Corrected:
    usable = optimisms[~np.isnan(optimisms)]
    if len(usable) < FEWEST_USABLE * len(optimisms):
        return Corrected(apparent, math.nan, math.nan, math.nan, len(usable))
    mean, error = float(usable.mean()), float(usable.std(ddof=1)) / math.sqrt(len(usable))
    return Corrected(apparent, mean, apparent - mean, error, len(usable))
