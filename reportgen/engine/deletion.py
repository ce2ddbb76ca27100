"""A fit's estimates on nearly the same rows."""

import math
from contextlib import suppress

from reportgen.arrays import Array
from reportgen.engine.basis import is_orthogonal
from reportgen.engine.blocks import Rows
from reportgen.engine.climbing import STEPS_BEFORE_DOUBT, fit_rows
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.fit import Fit
from reportgen.engine.restriction import borrow
from reportgen.engine.solver import maximize

# Without a row of more leverage, the full fit's curvature could hide that an estimate has lost its data.
MOST_LEVERAGE = 0.5


def estimates_without(fit: Fit, rows: Rows, leverage: float, combinations: Array) -> list[float]:
    """Of combinations that are finite in the fit. NaN for one that the remaining rows cannot estimate."""
    if leverage < MOST_LEVERAGE:
        overlap = fit.separation.overlap(rows) if fit.separation else rows
        likelihood = fit.method.likelihood(
            fit.finite.basis.apply(fit.method.arranged(overlap)), fit.finite.likelihood.reach
        )
        with suppress(ConvergenceError):
            optimum = maximize(
                likelihood,
                fit.optimum.coefficients,
                borrowed=borrow(fit),
                exact_covariance=False,
                max_steps=STEPS_BEFORE_DOUBT,
            )
            if optimum.is_finite:
                return [float(value) for value in fit.working(combinations) @ optimum.coefficients]
    refit = fit_rows(rows, fit.method)
    lost = refit.whole.basis.dependencies[:, ~fit.aliased[refit.aliased]]
    return [refit.estimate(one) if is_orthogonal(one, lost) else math.nan for one in combinations]
