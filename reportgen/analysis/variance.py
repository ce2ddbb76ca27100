"""Do the residuals of a least-squares fit have one variance, and a normal shape?"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.goodness import SIGNIFICANCE
from reportgen.analysis.inference import Test, chi_square_test
from reportgen.analysis.linearity import Verdict
from reportgen.analysis.models import Model
from reportgen.analysis.tally import tally
from reportgen.arrays import Array
from reportgen.engine.blocks import Block
from reportgen.engine.design import INTERCEPT
from reportgen.passes import total

MATERIAL_RATIO = 1.1
FEWEST_DF = 10
QUANTILES = 200


@dataclass(frozen=True)
class ConstantVariance(Test):
    error_ratio: float  # Of a slope's robust standard error to its usual one: that furthest from 1.
    verdict: Verdict


def check_variance(model: Model) -> ConstantVariance:
    """Koenker's (1981) form of the Breusch-Pagan test: n R^2 of the squared residuals on the design."""
    fit, n = model.fit, model.sample.counts.n
    mean_square, spare = -2 * fit.loglik / n, n - fit.rank

    def of_block(block: Block) -> Array:
        residuals, counts = _residuals(model, block)
        excess = residuals**2 - mean_square
        return np.append(block.gradient((counts * excess).sum(axis=0)), np.sum(counts * excess**2))

    *gradient, squares = total(of_block, fit.rows)
    working = fit.working(np.array(gradient)) / fit.family.unit
    # Squares that are all equal, as in two groups with even chances, are not evidence.
    statistic = (
        float(n * working @ fit.covariance @ working / squares)
        if squares > 1e-12 * n * mean_square**2
        else 0.0
    )
    test = chi_square_test(statistic, fit.rank - 1, valid=spare >= FEWEST_DF)

    usual, robust = (
        replace(model, inference=replace(model.inference, errors=kind)) for kind in ("model", "robust")
    )
    units = [
        model.formula.unit(index)
        for index, column in enumerate(model.formula.columns)
        if column.term != INTERCEPT and not fit.aliased[index]
    ]
    # HC0 is too small by this factor even where the variance is constant.
    ratios = [robust.standard_error(one) / usual.standard_error(one) * math.sqrt(n / spare) for one in units]
    ratio = max(filter(math.isfinite, ratios), key=lambda one: abs(math.log(one)), default=math.nan)
    verdict: Verdict = "not assessed" if math.isnan(test.p) else "ok"
    if test.p < SIGNIFICANCE:
        verdict = "small" if 1 / MATERIAL_RATIO <= ratio <= MATERIAL_RATIO else "failed"
    return ConstantVariance(**vars(test), error_ratio=ratio, verdict=verdict)


def normal_quantiles(model: Model) -> tuple[tuple[float, float], ...]:
    """Normal quantiles, each with that of the residuals in their standard deviations; closer in the tails."""
    n = model.sample.counts.n

    def of_block(block: Block) -> tuple[Array, Array]:
        residuals, counts = _residuals(model, block)
        return residuals.ravel(), counts.reshape(1, -1)

    seen = tally(of_block, model.fit.rows)
    ranks = (
        np.unique(np.geomspace(1, n / 2, QUANTILES // 2).round()) if n > QUANTILES else np.arange(1.0, n + 1)
    )
    ranks = np.union1d(ranks, n + 1 - ranks)
    values = seen.values[np.searchsorted(seen.cumulative, ranks)] / math.sqrt(model.variance)
    return tuple(zip(ndtri((ranks - 0.5) / n).tolist(), values.tolist(), strict=True))


def _residuals(model: Model, block: Block) -> tuple[Array, Array]:
    """By kind of subject and row, in the family's unit; and how many subjects have each."""
    family, linear = model.formula.family, model.fit.linear_predictor(block)
    ones, counts = zip(*family.subjects(block.response), strict=True)
    return np.array([family.pearson(linear, one) for one in ones]), np.array(counts)
