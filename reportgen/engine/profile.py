"""Profile-likelihood limits for any linear combination of coefficients."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.engine.basis import null_space
from reportgen.engine.blocks import combine
from reportgen.engine.climbing import pose
from reportgen.engine.failures import ConvergenceError, InfeasibleError
from reportgen.engine.fit import Fit
from reportgen.engine.objective import Likelihood
from reportgen.engine.restriction import SLIGHT_MOVE, borrow, restricted_rows, stays_separated
from reportgen.engine.separation import find_separation
from reportgen.engine.solver import NEGLIGIBLE_GAIN, SLIGHT_GAIN, Optimum, highest, maximize
from reportgen.lazy import view

# Each tolerance is followed by one more Newton step, which squares the error.
INNER_TOLERANCE = 1e-5
ROOT_TOLERANCE = 1e-4
# If Wald's limit misses by as little as this, the root is so nearly straight that the step cubes the error.
FIRST_ROOT_TOLERANCE = 4e-3
LONGEST_FIRST_STRIDE = 20.0


@dataclass(frozen=True)
class _Path:
    """A likelihood, and a point from which to follow its ridge as the combination changes."""

    likelihood: Likelihood
    origin: Array
    value: float  # The combination's value at the origin.
    tangent: Array  # Raises the combination by 1.
    free: Array  # Leaves it unchanged.
    borrowed: Array | None = None
    is_rugged: bool = False  # Whether there may be several ridges.


def profile_limits(fit: Fit, combination: Array, target: float) -> tuple[float, float]:
    """Where the deviance, minimised over all else, has risen by the square of `target`.

    The limit is infinite on a side to which the estimate can run off, and stops at a bound of the link.
    """
    if fit.is_finite(combination):
        path, working = _path_from_estimate(fit, combination), fit.working(combination)
        stride = target * math.sqrt(working @ fit.optimum.covariance @ working)
        lower, upper = (_limit(path, fit.supremum, target, side, stride) for side in (-1, 1))
        return lower, upper
    estimate = fit.estimate(combination)
    if math.isnan(estimate):
        return -math.inf, math.inf
    limit = _limit(_path_from_zero(fit, combination), fit.supremum, target, -1 if estimate > 0 else 1, None)
    return (limit, math.inf) if estimate > 0 else (-math.inf, limit)


def _path_from_estimate(fit: Fit, combination: Array) -> _Path:
    likelihood, origin = fit.finite.likelihood, fit.optimum.coefficients
    working = fit.working(combination)
    tangent = fit.optimum.covariance @ working
    free, _ = null_space(working[None], likelihood.reach)
    return _Path(
        likelihood,
        origin,
        fit.estimate(combination),
        tangent / (working @ tangent),
        free,
        borrow(fit),
        fit.method.is_penalized,
    )


def _path_from_zero(fit: Fit, combination: Array) -> _Path:
    """Whatever value the combination is held at, the same rows stay separated; the rest are profiled."""
    held, free, across = restricted_rows(fit, combination[None])
    rows, separation = fit.rows, None
    if stays_separated(fit, combination[None]):
        separation = find_separation(held, fit.method, np.ones(free.shape[1], bool))
    if separation:
        rows = separation.overlap(rows, held)
    directions = np.column_stack([free, across])
    problem = pose(
        view(lambda block: block.with_columns(combine(block.columns, directions)), rows), fit.method
    )
    if problem.basis.aliased[-1]:
        raise ConvergenceError
    # The basis is triangular, so the combination still depends on the last coordinate alone.
    axes = np.eye(problem.basis.rank)
    return _Path(problem.likelihood, 0 * axes[-1], 0.0, axes[-1] / problem.basis.matrix[-1, -1], axes[:, :-1])


def _limit(path: _Path, supremum: float, target: float, side: int, guess: float | None) -> float:
    """Safeguarded Newton on the square root of the rise in deviance, which is nearly linear.

    Distances run outwards from the path's origin. That is the estimate, with a `guess` at the distance
    to the limit, or for an infinite estimate a point that may lie on either side of the limit.
    """
    tangent = side * path.tangent
    stride = LONGEST_FIRST_STRIDE / float(np.max(path.likelihood.reach * np.abs(tangent)))
    inside, outside = -math.inf if guess is None else 0.0, math.inf
    distance = 0.0 if guess is None else min(guess, stride)
    reached, coefficients, _ = last_inside = 0.0, path.origin, tangent
    # In large data the limit is so near that the likelihood is all but a parabola, and passes are dear.
    is_near = (
        path.borrowed is not None
        and distance == guess
        and path.likelihood.reach @ np.abs(distance * tangent) < SLIGHT_MOVE
    )
    tolerance, least_gain = (
        (FIRST_ROOT_TOLERANCE, SLIGHT_GAIN) if is_near else (ROOT_TOLERANCE, NEGLIGIBLE_GAIN)
    )
    for _ in range(200):
        root, proposal = math.inf, math.nan
        if optimum := _on_ridge(path, coefficients + (distance - reached) * tangent, least_gain):
            if abs(distance - reached) > 1e-6 * abs(distance):
                tangent = (optimum.coefficients - coefficients) / (distance - reached)
            reached, coefficients = distance, optimum.coefficients
            root = math.sqrt(max(2 * (supremum - optimum.value), 0.0))
            # Along the ridge itself, an inner fit that stopped a little short does not bias the slope.
            ridge = tangent - optimum.covariance @ (optimum.curvature @ tangent)
            slope = -float(optimum.gradient @ ridge)
            proposal = distance + (target - root) * root / slope if slope > 0 and root > 0 else math.nan
        if optimum and abs(root - target) < tolerance and math.isfinite(proposal):
            if (other := highest(path.likelihood, optimum, path.free)) is optimum:
                return float(path.value + side * proposal)
            # The limit lies further out, on a higher ridge.
            coefficients, tangent, outside = other.coefficients, side * path.tangent, math.inf
            continue

        tolerance = ROOT_TOLERANCE
        inside, outside = (distance, outside) if root < target else (inside, distance)
        if path.is_rugged and root < target:
            last_inside = reached, coefficients, ridge
            if proposal > outside or outside - inside < 1e-6 * inside:
                outside = math.inf  # It may have been found on a lower ridge.
        elif path.is_rugged and not proposal > inside:
            reached, coefficients, tangent = last_inside  # The step fell off that ridge.
        if outside - inside < 1e-12 * stride and path.likelihood.family.is_bounded:
            return float(path.value + side * inside)
        longest = max(stride, 2 * abs(distance))
        if inside < proposal < outside and abs(proposal - distance) < longest:
            distance = proposal
        elif math.isfinite(outside - inside):
            distance = (inside + outside) / 2
        else:
            distance += longest if root < target else -longest
    raise ConvergenceError


def _on_ridge(path: _Path, start: Array, least_gain: float) -> Optimum | None:
    """None beyond the bounds of the link, or if a rugged path was left too far to climb back."""
    try:
        return maximize(
            path.likelihood,
            start,
            free=path.free,
            borrowed=path.borrowed,
            exact_covariance=False,
            tolerance=INNER_TOLERANCE,
            least_gain=least_gain,
        )
    except InfeasibleError:
        return None
    except ConvergenceError:
        if path.is_rugged:
            return None
        raise
