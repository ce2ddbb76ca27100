"""How much of the model's apparent skill would new data take away? Efron's (1983) optimism bootstrap."""

import math
import zlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.design import Design, Formula
from reportgen.analysis.discrimination import area_under_curve
from reportgen.analysis.fitting import Fitted, Plan, lowest
from reportgen.analysis.models import Inference
from reportgen.analysis.resampling import Unit, resampler
from reportgen.analysis.selection import Search
from reportgen.analysis.tally import Tally, tally_linear
from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.engine.fit import Summit, climb, softened
from reportgen.engine.objective import Likelihood
from reportgen.engine.solver import maximize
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
    auc: Corrected
    calibration_slope: Corrected | None  # None in a case-control study.


def validate(spec: Spec, fitted: Fitted, apparent: Tally, count: int) -> Validation:
    """Each resample repeats every choice that the data made, and its model is then tried on the sample."""
    model = fitted.models[fitted.final]
    rivals = fitted.plans if isinstance(spec.final, Lowest) else {fitted.final: fitted.plans[fitted.final]}
    unit, draw = resampler(model.sample, model.inference.errors)
    criterion = spec.final.criterion if isinstance(spec.final, Lowest) else "aic"
    fits = {name: fitted.models[name].fit for name in rivals}
    starts = {name: fit.finite_coefficients for name, fit in fits.items() if not fit.separation}

    def optimism(index: int) -> tuple[float, float]:
        # Its own stream, so that neither threads nor other random tasks change a draw.
        sample = draw(np.random.default_rng([spec.seed, zlib.crc32(b"validation"), index]))
        design = Design(sample, model.design.codings)
        if not 0 < sample.counts.events < sample.counts.n:
            return math.nan, math.nan
        try:
            found = {
                name: _refit(plan, design, model.inference, starts.get(name)) for name, plan in rivals.items()
            }
            heights = {name: (summit.loglik, summit.rank) for name, (_, summit) in found.items()}
            formula, summit = found[lowest(criterion, heights, sample.counts.n)]
            drawn = design.rows(formula)
            if not summit.is_finite:
                # Where Newton happens to stop on its way to infinity would differ between machines.
                summit = climb(softened(drawn, formula.family), formula.method)
        except (ConvergenceError, InfeasibleError):
            return math.nan, math.nan
        whole = model.fit.rows if formula == model.formula else model.design.rows(formula)
        own, new = (
            tally_linear(rows, lambda block: block.linear(summit.coefficients)) for rows in (drawn, whole)
        )
        slope = _slope(formula, own, own=True) - _slope(formula, new)
        return area_under_curve(own) - area_under_curve(new), slope

    threads = model.design.is_large(
        max((plan.formula for plan in rivals.values()), key=lambda one: len(one.columns))
    )
    areas, slopes = np.array(tracked_map("Bootstrap", optimism, range(count), threads)).T
    if np.isnan(areas).mean() > 1 - FEWEST_USABLE:
        raise Mistake(
            "most resamples have one outcome or cannot be fitted. The sample is too small to validate."
        )
    slope = math.nan if model.fit.separation else _slope(model.formula, apparent, own=True)
    return Validation(
        count,
        unit,
        reselected=len(rivals) > 1 or any(plan.rule for plan in rivals.values()),
        auc=_corrected(area_under_curve(apparent), areas),
        calibration_slope=_corrected(slope, slopes) if spec.has_risks(fitted.final) else None,
    )


def _refit(plan: Plan, design: Design, inference: Inference, start: Array | None) -> tuple[Formula, Summit]:
    if plan.rule is None:
        return plan.formula, climb(design.rows(plan.formula), plan.formula.method, start)
    search = Search(plan.formula, plan.rule, design, inference)
    chosen = search.choose()
    return search.formula(chosen), search.summit(chosen)


def _slope(formula: Formula, scored: Tally, own: bool = False) -> float:
    """Of outcomes on the linear predictor (Cox 1958). On a model's `own` data, its score makes that 1."""
    if len(scored.values) < 2:
        return math.nan
    if own and formula.terms.intercept and not (formula.offset or formula.method.is_penalized):
        return 1.0
    columns = np.stack([np.ones(len(scored.values)), scored.values])
    block = Block(columns, np.stack([scored.events, scored.trials]))
    with suppress(ConvergenceError):
        optimum = maximize(
            Likelihood([block], formula.family, np.abs(columns).max(axis=1)),
            np.array([0.0, 1.0]),
            tolerance=1e-4,
        )
        if optimum.is_finite:
            return float(optimum.coefficients[1])
    return math.nan


def _corrected(apparent: float, optimisms: Array) -> Corrected:
    usable = optimisms[~np.isnan(optimisms)]
    if len(usable) < FEWEST_USABLE * len(optimisms):
        return Corrected(apparent, math.nan, math.nan, math.nan, len(usable))
    mean, error = float(usable.mean()), float(usable.std(ddof=1)) / math.sqrt(len(usable))
    return Corrected(apparent, mean, apparent - mean, error, len(usable))
