"""The logistic likelihood of matched sets, given each set's number of events.

Give a set any intercept. Its conditional likelihood is then the ordinary one, over the probability that the
independent outcomes sum to the observed total; and that probability is a Fourier sum of their
characteristic function (Fernandez and Williams 2010). With the intercept at which the observed total is
the expected one, nothing overflows, and about thirty frequencies give full precision for a set of any size.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Array
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.links import LOGIT
from reportgen.engine.method import Method
from reportgen.engine.objective import Likelihood, Point
from reportgen.engine.sets import SET, anchor, arrange, shape_of
from reportgen.lazy import cached
from reportgen.parallel import parallel_map

Complex = NDArray[np.complex128]

NEGLIGIBLE_LOG = 45  # Terms below exp(-this) are left out of the Fourier sum.
IMBALANCE = 0.3
TINY = 1e-290


@dataclass(frozen=True)
class Conditional(Method[Binomial]):
    name = "conditional"
    is_conditional = True

    def arranged(self, rows: Rows) -> Rows:
        return arrange(rows)

    def likelihood(self, rows: Rows, reach: Array) -> Likelihood:
        return ConditionalLikelihood(rows, self.family, reach)

    def anchored(self, block: Block, direction: Array) -> Block:
        return anchor(block, direction)


@dataclass(frozen=True)
class ConditionalLikelihood(Likelihood):
    def at(self, coefficients: Array, curvature: bool) -> Point:
        def of_block(block: Block) -> tuple[float, Array, Array | float]:
            sets = condition(block, coefficients)
            gradient = block.columns @ sets.residuals.ravel()
            return sets.loglik, gradient, sets.information() if curvature else 0.0

        values, gradients, curvatures = zip(*parallel_map(of_block, self.rows, least_share=1), strict=True)
        total = np.asarray(sum(curvatures)) if curvature else None
        return Point(coefficients, sum(values), np.asarray(sum(gradients)), total)


@dataclass(frozen=True)
class Sets:
    """Moments of a block's outcomes, given each set's total. The last axes are a set's rows, then the sets.

    A conditional mean is the real part of a weighted sum over frequencies, at each of which the outcomes
    are independent, with complex probabilities.
    """

    columns: Array
    loglik: float
    residuals: Array  # Events less their expectation.
    weights: Complex  # By frequency.
    deviations: Complex  # By frequency: the residuals at it.
    variances: Array  # The weighted sum of each row's at every frequency.

    @property
    def scores(self) -> Array:
        """By column and set."""
        return np.asarray(np.einsum("jls,ls->js", self.columns, self.residuals))

    def information(self) -> Array:
        """The covariance of the sums of the columns over the events, totalled over the sets."""
        flat = self.columns.reshape(len(self.columns), self.variances.size)
        total = (flat * self.variances.ravel()) @ flat.T
        for weight, shift in zip(self.weights, self._shifts, strict=True):
            weighted = shift * weight
            total += weighted.view(float) @ shift.conj().view(float).T
        return np.asarray(total)

    def covariances(self, values: Array) -> Array:
        """By column and set: of the column's sum over the events with that of these values."""
        moved = ((self.deviations - self.residuals) * values).sum(axis=1) * self.weights
        within = np.einsum("jls,ls->js", self.columns, self.variances * values)
        return np.asarray(within + np.einsum("kjs,ks->js", self._shifts, moved).real)

    @cached
    def _shifts(self) -> Complex:
        """By frequency, how far each set's score is from its mean."""
        shifts = np.empty((len(self.weights), *self.columns.shape[::2]), complex)
        for shift, deviation in zip(shifts, self.deviations, strict=True):
            shift.real = np.einsum("jls,ls->js", self.columns, deviation.real - self.residuals)
            shift.imag = np.einsum("jls,ls->js", self.columns, deviation.imag.copy())
        return shifts


def condition(block: Block, coefficients: Array) -> Sets:
    """The block must be arranged."""
    shape = shape_of(block)
    events, trials = block.response[:SET].reshape(2, *shape)
    others, total = trials - events, events.sum(axis=0)
    linear, p, q = _balanced(block.linear(coefficients).reshape(shape), events, others)
    variance = p * q
    angles, weights = _frequencies((trials * variance).sum(axis=0), np.maximum(total, others.sum(axis=0)))

    deviations = np.empty((len(angles), *shape), complex)
    base, each = events * q * q - others * p * p, trials * variance
    # The first frequency is zero, at which the probabilities are the real ones.
    deviations[0], summed = events * q - others * p, each * weights[0].real
    for angle, weight, deviation in zip(angles[1:], weights[1:], deviations[1:], strict=True):
        sine, cosine = np.sin(angle), np.cos(angle)
        loss = variance * (2 * np.sin(angle / 2)) ** 2  # 1 - |q + p exp(i angle)|^2.
        phase = np.einsum("ls,ls->s", trials, np.arctan2(p * sine, q + p * cosine)) - total * angle
        weight *= np.exp(np.einsum("ls,ls->s", trials, np.log1p(-loss)) / 2 + 1j * phase)
        inverse = 1 / (1 - loss)
        deviation.real = (base + (events - others) * variance * cosine) * inverse
        deviation.imag = each * inverse * -sine
        real, imaginary = 2 * variance + (1 - 2 * variance) * cosine, (q - p) * sine
        summed += each * inverse**2 * (weight.real * real - weight.imag * imaginary)

    probability = weights.real.sum(axis=0)
    weights /= probability
    plain = LOGIT.derivatives(linear.ravel(), events.ravel(), trials.ravel(), False)[0]
    return Sets(
        block.columns.reshape(len(block.columns), *shape),
        # Only a wild trial step, at which rounding defeats the balancing, leaves no probability.
        plain - float(np.log(probability).sum()) if (probability > 0).all() else -math.inf,
        np.einsum("kls,ks->ls", deviations, weights).real.copy(),
        weights,
        deviations,
        summed / probability,
    )


def _balanced(linear: Array, events: Array, others: Array) -> tuple[Array, Array, Array]:
    """With each set's intercept near its estimate: the linear predictors, and the two probabilities.

    There the events expected of the non-events equal the converse. The log of their ratio is nearly linear
    in the intercept, so Newton soon finds it; bisection serves where it is not.
    """
    trials = events + others
    odds = np.log(events.sum(axis=0) / others.sum(axis=0))
    low, high = odds - linear.max(axis=0), odds - linear.min(axis=0)
    intercept = odds - (trials * linear).sum(axis=0) / trials.sum(axis=0)
    for _ in range(200):
        p, q, variance = LOGIT.inverse(linear + intercept)
        gained, lost, of_others, of_events = (
            np.einsum("ls,ls->s", *pair) + TINY
            for pair in ((others, p), (events, q), (others, variance), (events, variance))
        )
        slack = IMBALANCE * np.minimum(gained, np.sqrt(1 + of_others + of_events))
        if not (unsettled := np.abs(gained - lost) > slack).any():
            break
        low, high = np.where(gained < lost, intercept, low), np.where(gained > lost, intercept, high)
        proposal = intercept - (np.log(gained) - np.log(lost)) / (of_others / gained + of_events / lost)
        proposal = np.where((low < proposal) & (proposal < high), proposal, (low + high) / 2)
        intercept = np.where(unsettled, proposal, intercept)
    return linear + intercept, p, q


def _frequencies(variance: Array, furthest: Array) -> tuple[Array, Complex]:
    """Angles and their weights, by set, from the total's variance and the furthest that it can stray.

    A sum over K angles also counts the totals that lie a multiple of K away. K is large enough that those
    are impossible or, by Bernstein's inequality, negligible; and odd, so that no term vanishes.
    """
    far = NEGLIGIBLE_LOG / 3 + np.sqrt(NEGLIGIBLE_LOG**2 / 9 + 2 * NEGLIGIBLE_LOG * variance)
    period = 2 * np.ceil(np.minimum(furthest, far) / 2) + 1
    # A term is at most exp(-2 variance sin(angle / 2)^2).
    widest = np.arcsin(np.sqrt(NEGLIGIBLE_LOG / np.maximum(2 * variance, NEGLIGIBLE_LOG)))
    last = np.floor(widest / math.pi * period)
    steps = np.arange(last.max(initial=0) + 1)[:, None]
    # Each angle but the first stands for its mirror image too.
    weights = np.where(steps, 2, 1) * (steps <= last) / period
    return 2 * math.pi * np.minimum(steps, last) / period, weights.astype(complex)
