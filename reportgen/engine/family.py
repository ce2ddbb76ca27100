"""What the engine and the analysis need to know of a response distribution.

A response has a row for the total of each outcome, and last one for the number of subjects.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import xlog1py

from reportgen.arrays import Array, Mask
from reportgen.engine.blocks import Block
from reportgen.engine.design import DesignColumn
from reportgen.engine.links import Derivatives

# How far a response is drawn towards its mean, so that no fit to it can be infinite.
SOFTENING = 1e-3

Pair = tuple[int, int]  # A category, and the one that its odds are against.


@dataclass(frozen=True, kw_only=True)
class Family(ABC):
    """The defaults suit one linear predictor for each row, with no bounds on it."""

    categories: tuple[str, ...] = ()
    unit: float = 1.0  # What counts as a sizeable change in the linear predictor.

    name: ClassVar[str]
    mean_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    has_variance: ClassVar[bool] = False  # Whether one is estimated, which makes the tests t and F.
    is_rate: ClassVar[bool] = False  # Whether a subject's outcome is a count, over an exposure.
    is_ordered: ClassVar[bool] = False

    # The likelihood.

    @abstractmethod
    def derivatives(self, linear: Array, response: Array, curvature: bool) -> Derivatives:
        """The rows' summed log-likelihood, and each row's score and (if asked for) curvature."""

    @abstractmethod
    def information(self, linear: Array, response: Array) -> Array:
        """Each row's expected curvature."""

    @abstractmethod
    def saturated_loglik(self, response: Array) -> float: ...

    @abstractmethod
    def softened(self, response: Array) -> Array: ...

    @property
    def contrasts(self) -> Array | None:
        """With several linear predictors, a row's curvature is a weight on each of these combinations."""
        return None

    @property
    def is_canonical(self) -> bool:
        """Whether the curvature itself gives the standard errors."""
        return True

    def level(self, block: Block) -> Array | None:
        """The intercepts to start from, where zero would be far off."""
        return None

    def constant(self, response: Array) -> float:
        """The part of the log-likelihood that no coefficient affects, and `derivatives` leaves out."""
        return 0.0

    def loglik(self, height: float, subjects: int) -> float:
        """From the greatest value of `derivatives`, once any variance is estimated too."""
        return height

    # The coefficients.

    @property
    @abstractmethod
    def link_name(self) -> str: ...

    @property
    def measure(self) -> str:
        """The name of what a coefficient measures."""
        return self.name

    def block(self, design: Array, response: Array, offset: Array | float) -> Block:
        return Block(design, response, offset)

    def coefficients(self, regressors: tuple[DesignColumn, ...]) -> tuple[DesignColumn, ...]:
        return regressors

    @property
    def pairs(self) -> list[Pair | None]:
        """Those for which a change in the design has a ratio of its own."""
        return [None]

    def combination(self, change: Array, pair: Pair | None) -> Array:
        """The combination of coefficients that measures a change in the design."""
        return change

    # Separation.

    @abstractmethod
    def escape(self, response: Array) -> Array:
        """Where each compared row's likelihood is highest: at infinity (+1 or -1), short of it (0), or
        anywhere (NaN)."""

    def compared(self, block: Block) -> Block:
        """A row for each thing that can run off to infinity by itself."""
        return block

    def limit(self, linear: Array, fate: Array) -> Array:
        """The linear predictors, once the compared rows have met their fate."""
        return np.where(fate == 0, linear, np.copysign(np.inf, fate))

    def overlap(self, block: Block, fate: Array) -> Block:
        """What is then left to fit."""
        return block.where(fate == 0)

    # Bounds.

    @property
    def is_bounded(self) -> bool:
        """Whether a maximum can lie on a wall."""
        return False

    def walled(self, block: Block) -> Block:
        """The rows that have walls."""
        return block

    def walls(self, response: Array, margin: float) -> tuple[Array, Array]:
        """Each row's least and greatest linear predictor, `margin` inside any where its likelihood is 0."""
        far = np.full(response.shape[1], np.inf)
        return -far, far

    def touches(self, linear: Array) -> Mask:
        """Which linear predictors are at a bound."""
        return np.zeros(linear.shape, bool)

    def snapped(self, linear: Array) -> Array:
        """With those that only rounding keeps from a bound put on it."""
        return linear

    # A fitted model, whose linear predictors may be infinite.

    @abstractmethod
    def mean(self, linear: Array) -> tuple[Array, Array, Array]:
        """A subject's mean; its complement, or 1 unless it is a probability; and its slope."""

    def means(self, linear: Array) -> tuple[Array, Array, Array]:
        """The same with a first axis for the outcomes, and continued beyond any bound."""
        mean, complement, slope = self.mean(linear)
        return mean[None], complement[None], slope[None]

    @abstractmethod
    def linear_of(self, mean: Array) -> Array: ...

    @abstractmethod
    def scores(self, linear: Array, response: Array) -> Array:
        """Each row's: the sum of its subjects'."""

    @abstractmethod
    def residuals(self, linear: Array, response: Array) -> tuple[Array, Array]:
        """Pearson and deviance residuals (Agresti 2007, section 5.2.4); zero where a limit fits exactly."""

    def pearson(self, linear: Array, response: Array) -> Array:
        return self.residuals(linear, response)[0]

    def expected(self, linear: Array, response: Array) -> Array:
        """Each row's fitted counts, of everything that Pearson's statistic sums over."""
        return np.asarray(response[-1] * self.means(linear)[0])

    def variability(self, linear: Array, response: Array) -> Array:
        """Each row's expected part of a chi-square, for a squared unit of departure from the fit."""
        mean, complement, _ = self.means(linear)
        return np.asarray(response[-1] * (mean * complement).sum(axis=0) / min(len(mean), 2))

    def likeness(self, linear: Array, response: Array) -> Array:
        """Each row's score for a random intercept (Dean 1992), and its next two cumulants; or zeros."""
        return np.zeros((3, response.shape[1]))

    # A response.

    def subjects(self, response: Array) -> Iterator[tuple[Array, Array]]:
        """For each kind of subject that a row can hold: the response of one, and their number."""
        yield response / response[-1], response[-1]

    @abstractmethod
    def effective_size(self, totals: Array) -> float:
        """What limits the number of slopes that a sample can bear."""


def deviance_of(observed: Array, expected: Array) -> Array:
    """Each count's part, 2 (o log(o / e) - (o - e)), in a form whose root stays exact as o nears e."""
    excess = observed - expected
    return np.asarray(2 * np.abs(xlog1py(observed, np.maximum(excess / expected, 1e-16 - 1)) - excess))
