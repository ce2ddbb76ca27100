"""Newton's method with a line search, for any concave objective."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from reportgen.arrays import Array
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.engine.objective import Likelihood, Objective, Point

# Steps are measured by how far they could move a linear predictor, which no choice of units affects.
PRECISE, FINE = 1e-6, 1e-8
NEGLIGIBLE_GAIN = 1e-16
# Enough where only a height is wanted and passes are dear: the last step's gain is added, and errs far less.
SLIGHT_GAIN = 1e-6
SLOW_RATE = 0.3
MOST_STEPS = 300
RIVAL_STEPS, ROUGH, HIGHER = 30, 0.03, 1e-4
SAFE_STEP = 20.0
ROUNDING = 1e-12
# Beyond this inflation of a variance, rounding may hide a direction in which the objective is flat.
TRUSTED_INFLATION = 1e10


@dataclass(frozen=True)
class Optimum:
    coefficients: Array
    value: float
    gradient: Array  # Less what any bounds bear.
    curvature: Array
    covariance: Array  # The inverse curvature, within the free directions.
    last_step: float  # The most that it could have moved any linear predictor.
    inflation: float  # The largest variance inflation factor; infinite if the curvature was singular.

    @property
    def is_finite(self) -> bool:
        """Whether convergence itself proves that the maximum is attained.

        A Newton step d solves sum x_i (score_i - weight_i x_i'd) = 0. As a row runs off, no link makes its
        weight 1,000 times its score before both underflow. So after a smaller step each bracket keeps the
        sign of its score, and by Stiemke's lemma no direction separates the rows.
        """
        return self.last_step < 1e-3 and self.inflation < TRUSTED_INFLATION


def maximize(
    objective: Objective,
    start: Array,
    *,
    free: Array | None = None,
    borrowed: Array | None = None,
    exact_covariance: bool = True,
    tolerance: float = PRECISE,
    least_gain: float = NEGLIGIBLE_GAIN,
    max_steps: int = MOST_STEPS,
) -> Optimum:
    """Climb from `start`, moving only along the columns of `free` if they are given.

    A `borrowed` curvature, from a similar problem, spares computing the real one for as long as it
    converges quickly; BFGS updates refine it meanwhile.
    """
    if walls := objective.walls(free):
        # Curvature changes without limit near a bound, so a borrowed one must not have the last word.
        start, borrowed = walls.enter(start), borrowed if exact_covariance else None
    point = objective.at(start, curvature=borrowed is None)
    if point.value == -math.inf and (inside := objective.enter(start, free)) is not start:
        point, borrowed = objective.at(inside, curvature=True), None
    if point.value == -math.inf:
        raise InfeasibleError
    if borrowed is not None:
        curvature, (inverse, inflation) = borrowed, invert(borrowed, free, objective.reach)
    previous_gain = math.inf
    for _ in range(max_steps):
        if point.curvature is not None:
            curvature, (inverse, inflation) = point.curvature, invert(point.curvature, free, objective.reach)
        step, gradient = inverse @ point.gradient, point.gradient
        if walls:
            step, pressure = walls.confine(point.coefficients, step, inverse)
            gradient = gradient - pressure
        gain = abs(float(gradient @ step)) / 2
        moves = objective.reach * np.abs(step)
        size = float(moves.max(initial=0))
        fresh = point.curvature is not None
        # Steps away from a bound start tiny, however far there is to go.
        settled = gain < tolerance**2 if walls else size < tolerance or gain < least_gain + point.noise
        if settled and (fresh or not exact_covariance):
            best, value = point.coefficients + step, point.value + float(point.gradient @ step) - gain
            return Optimum(best, value, gradient, curvature, inverse, moves.sum(), inflation)

        rate = math.sqrt(gain / previous_gain)
        last_but_one = settled or 0 < size * rate < tolerance
        is_confined = walls is not None and len(walls.known) > 0
        refresh = fresh or is_confined or rate > SLOW_RATE or (exact_covariance and last_but_one)
        following = _line_search(objective, point, step, size, refresh)
        if not refresh:
            inverse = _bfgs_update(inverse, point, following)
        point, previous_gain = following, gain
    raise ConvergenceError


def highest(likelihood: Likelihood, found: Optimum, free: Array | None = None) -> Optimum:
    """The peak that was found, unless a climb from one of its rivals ends higher."""
    for start in likelihood.rivals(found.coefficients, found.covariance):
        with suppress(ConvergenceError, InfeasibleError):
            other = maximize(likelihood, start, free=free, tolerance=ROUGH, max_steps=RIVAL_STEPS)
            if other.value > found.value + HIGHER:
                other = maximize(likelihood, other.coefficients, free=free)
            if other.value > found.value + HIGHER:  # A rough climb only estimates its height.
                return highest(likelihood, other, free)
    return found


def _line_search(objective: Objective, point: Point, step: Array, size: float, curvature: bool) -> Point:
    floor = point.value - ROUNDING * (1 + abs(point.value)) - point.noise
    # Where the objective is nearly linear, Newton overshoots by more than halving could mend.
    safe = SAFE_STEP + float(objective.reach @ np.abs(point.coefficients))
    share = min(1.0, 1e12 * safe / size) if size else 1.0
    for _ in range(60):
        trial = objective.at(point.coefficients + share * step, curvature)
        if trial.value >= floor:
            return trial
        share = min(share / 2, safe / size)
    raise ConvergenceError


def invert(curvature: Array, free: Array | None, reach: Array) -> tuple[Array, float]:
    """The inverse within the free directions, damped if singular, and its largest variance inflation."""
    if free is not None:
        inverse, inflation = invert(free.T @ curvature @ free, None, reach @ np.abs(free))
        return free @ inverse @ free.T, inflation
    diagonal = np.maximum(curvature.diagonal(), 1e-100 * reach**2)
    scale = np.sqrt(diagonal)
    scaled = (curvature / scale / scale[:, None]).clip(-1, 1)  # Rounding may have cancelled a diagonal.
    for damping in (0.0, 1e-14, 1e-11, 1e-8, 1e-4, 1.0, len(scale)):
        scaled.flat[:: len(scale) + 1] = 1.0 + damping
        # numpy would invert the factor as if it were not triangular, at six times the cost.
        factor, has_failed = dpotrf(scaled, lower=True)
        if has_failed:
            continue
        root = dtrtri(factor, lower=True)[0] if len(scale) else factor
        inverse = root.T @ root
        singular = damping > 0 or (diagonal > curvature.diagonal()).any()
        return inverse / scale / scale[:, None], math.inf if singular else inverse.diagonal().max(initial=1.0)
    raise ConvergenceError


def _bfgs_update(inverse: Array, before: Point, after: Point) -> Array:
    """Nocedal and Wright (2006), equation 6.17."""
    step = after.coefficients - before.coefficients
    change = before.gradient - after.gradient
    agreement = float(step @ change)
    if agreement <= 0:
        return inverse
    mapped = inverse @ change
    cross = np.outer(step, mapped)
    stretch = (1 + float(change @ mapped) / agreement) * np.outer(step, step)
    return inverse + (stretch - cross - cross.T) / agreement
