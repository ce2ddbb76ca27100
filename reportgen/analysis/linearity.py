"""Is a straight line enough for each number that enters as one?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from reportgen.analysis.design import quantile_knots
from reportgen.analysis.goodness import SECOND_SIGNIFICANCE, SIGNIFICANCE, is_material
from reportgen.analysis.inference import NO_TEST, ModelTest
from reportgen.analysis.models import Model
from reportgen.analysis.nesting import nested_test
from reportgen.analysis.tally import Tally
from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.engine.climbing import climb
from reportgen.engine.design import DesignColumn, Part
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.objective import likelihood_ratio
from reportgen.engine.solver import NEGLIGIBLE_GAIN, SLIGHT_GAIN
from reportgen.engine.splines import Spline
from reportgen.errors import Mistake
from reportgen.passes import are_many

SPLINE_DF = 3
MOST_BANDS, FEWEST_BANDS = 8, 3
EVENTS_PER_BAND = 10  # Also the fewest of the rarer outcome for any test of linearity.

Verdict = Literal["ok", "small", "failed", "not assessed"]


@dataclass(frozen=True)
class Bend(ModelTest):
    """A test of the model's shape. The verdict allows for the number of variables tested (Bonferroni)."""

    verdict: Verdict


@dataclass(frozen=True)
class Partition(Bend):
    breaks: tuple[float, ...]


@dataclass(frozen=True)
class _Band:
    low: float
    high: float

    def __call__(self, values: Array) -> Array:
        return ((self.low < values) & (values <= self.high)).astype(float)


def check_linearity(names: Sequence[str], variables: ModelVariables) -> dict[str, Bend]:
    model = variables.model

    def bend(name: str) -> Bend:
        tally = variables.tally(name)
        knots = quantile_knots(tally, min(SPLINE_DF, len(tally.values) - 1))
        if len(knots) < 3:
            knots = tally.values[[0, len(tally.values) // 2, -1]].tolist()
        # The line that the model already has completes the spline.
        test = _test_adding(model, name, Spline(tuple(knots)).pieces[:-1])
        return _judged(test, SIGNIFICANCE / len(names), model)

    return dict(zip(names, model.refits("Linearity", bend, names), strict=True))


def default_breaks(tally: Tally, effective_size: int) -> tuple[float, ...]:
    """Bands of about equal size, as many as the events allow; none if that is too few."""
    bands = min(MOST_BANDS, effective_size // EVENTS_PER_BAND)
    if bands < FEWEST_BANDS or len(tally.values) <= MOST_BANDS:
        return ()
    breaks = {tally.rounded(tally.observed_quantile(band / bands)) for band in range(1, bands)}
    return tuple(sorted(breaks - {float(tally.values[-1])}))


def check_partitions(
    breaks: Mapping[str, tuple[float, ...]], asked: bool, variables: ModelVariables
) -> dict[str, Partition]:
    """Against the model with the number's bands added as a factor (Agresti 2007, section 5.2.3)."""
    # Bands that nobody asked for are a second look at the same question, and must be surer.
    model, significance = variables.model, SIGNIFICANCE if asked else SECOND_SIGNIFICANCE

    def partition(name: str) -> Partition:
        cuts, values = breaks[name], variables.tally(name).values
        if not any(values[0] <= cut < values[-1] for cut in cuts):
            raise Mistake(f'no break lies within the range of "{name}", {values[0]:g} to {values[-1]:g}.')
        # A value that only rounding puts above a break lies on it.
        bands = [_Band(*ends) for ends in pairwise([*(cut + 1e-14 * abs(cut) for cut in cuts), np.inf])]
        judged = _judged(_test_adding(model, name, bands), significance / len(breaks), model)
        return Partition(**vars(judged), breaks=cuts)

    return dict(zip(breaks, model.refits("Bands", partition, list(breaks)), strict=True))


def _judged(test: ModelTest, significance: float, model: Model) -> Bend:
    chi_square = test.statistic * (1 if test.df_denominator is None else test.df)
    verdict: Verdict = "not assessed" if math.isnan(test.p) else "ok"
    if test.p < significance:
        verdict = "failed" if is_material((chi_square - test.df) * model.inflation, model) else "small"
    return Bend(**vars(test), verdict=verdict)


def _test_adding(model: Model, name: str, parts: Sequence[Part]) -> ModelTest:
    added = tuple(DesignColumn(name, name, frozenset([(name, part)])) for part in parts)
    fit, formula = model.fit, replace(model.formula, regressors=model.formula.regressors + added)
    if fit.separation and not fit.finite.basis.rank:  # Nothing could improve on a perfect fit.
        return NO_TEST
    try:
        if not model.inference.compares_heights(formula):
            return nested_test(model.relative(formula), fit, known=True) or NO_TEST
        start = None if fit.separation else formula.start_from(model.formula, fit.finite_coefficients)
        rows = model.design.rows(formula)
        summit = climb(
            rows, formula.method, start, least_gain=SLIGHT_GAIN if are_many(rows) else NEGLIGIBLE_GAIN
        )
    except ConvergenceError:  # A check that cannot be made is no reason to withhold the model itself.
        return NO_TEST
    df = summit.rank - fit.rank
    return model.scaled_test(likelihood_ratio(summit.loglik, fit.loglik), df) if df > 0 else NO_TEST
