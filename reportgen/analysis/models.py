"""A fitted model, and the one source of its standard errors, intervals and tests."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analysis.design import Design, Formula
from reportgen.analysis.dispersion import Dispersion, find_dispersion
from reportgen.analysis.inference import Interval, ModelTest, model_test, quantile, wald_interval
from reportgen.analysis.sandwich import sandwich
from reportgen.analysis.sets import count_informative
from reportgen.arrays import Array
from reportgen.data.sample import Sample
from reportgen.engine.basis import triangle
from reportgen.engine.climbing import fit_rows
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.fit import Fit
from reportgen.engine.least_squares import EXACT_FIT
from reportgen.engine.method import Method
from reportgen.engine.profile import profile_limits
from reportgen.lazy import cached
from reportgen.parallel import Item, Result, tracked_map
from reportgen.passes import are_many, together

Errors = Literal["model", "quasi", "robust", "cluster"]
# A sandwich has no variance where clusters or residuals are too few, and rounding leaves about this share.
VANISHED = 1e-10


@dataclass(frozen=True)
class Inference:
    """How a study measures uncertainty, once `auto` is settled."""

    level: float
    intervals: Literal["profile", "wald"]
    errors: Errors

    @property
    def trusts_likelihood(self) -> bool:
        return self.errors in ("model", "quasi")

    def compares_heights(self, formula: Formula) -> bool:
        """Whether twice the gap between two nested models' heights is itself the test."""
        return self.errors == "model" and not (formula.method.is_penalized or formula.family.has_variance)


@dataclass(frozen=True)
class Model:
    formula: Formula
    fit: Fit
    design: Design
    inference: Inference

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def is_large(self) -> bool:
        """Whether refits gain from threads. Those of a separated fit share its linear program, so cannot."""
        return not self.fit.separation and self.design.is_large(self.formula)

    def refits(self, label: str, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Tasks that each make passes over the sample, side by side as far as that pays."""
        if (self.is_large or self.sample.is_streamed) and are_many(self.sample.blocks):
            return together(label, task, items)
        return tracked_map(label, task, items, self.is_large, portable=False)

    @cached
    def separated_without_penalty(self) -> "Model | None":
        """The ordinary fit of a penalised model, if that is separated."""
        if self.fit.method.is_penalized:
            with suppress(ConvergenceError):
                plain = self.relative(replace(self.formula, method=Method(self.formula.family)))
                return plain if plain.fit.separation else None
        return None

    @property
    def loglik(self) -> float:
        return self.design.loglik(self.formula, self.fit.loglik)

    @cached
    def effective_size(self) -> int:
        """What limits the number of slopes: for events, the subjects with the rarer outcome."""
        if self.formula.strata:
            return count_informative(self.fit.rows).rarer_outcome
        return int(self.formula.family.effective_size(self.sample.totals))

    @cached
    def dispersion(self) -> Dispersion:
        return find_dispersion(self.formula, self.fit, self.sample, self.variance)

    @property
    def variance(self) -> float:
        """Of a subject, in the family's squared unit: 1, unless least squares estimates it."""
        if not self.formula.family.has_variance:
            return 1.0
        spare, squares = self.sample.counts.n - self.fit.rank, -2 * self.fit.loglik
        return squares / spare if spare and squares > EXACT_FIT * self.sample.counts.n else math.nan

    @property
    def scale(self) -> float:
        return self.variance * self.inflation

    @property
    def inflation(self) -> float:
        """What quasi-likelihood multiplies each variance by. A model that fits exactly gives no estimate."""
        if self.inference.errors != "quasi":
            return 1.0
        return self.dispersion.estimate if self.dispersion.estimate > VANISHED else math.nan

    @property
    def df(self) -> int | None:
        """Of t and F; None for the normal and chi-square."""
        if self.sample.clusters:
            return self.sample.clusters - 1
        if self.inference.errors == "quasi":
            return self.dispersion.df
        return self.sample.counts.n - self.fit.rank if self.formula.family.has_variance else None

    @cached
    def covariance(self) -> Array:
        """Of the fit's working coordinates."""
        if self.inference.trusts_likelihood:
            return self.scale * self.fit.covariance
        return sandwich(self.formula, self.fit, self.sample)

    def standard_error(self, combination: Array) -> float:
        """NaN for an infinite estimate, and for one that a bound holds."""
        if not self.fit.is_regular(combination[None]):
            return math.nan
        working = self.fit.working(combination)
        used = np.flatnonzero(working)  # Usually one of many.
        variance, usual = (
            float(working[used] @ one[used][:, used] @ working[used])
            for one in (self.covariance, self.fit.covariance)
        )
        return math.sqrt(variance) if variance >= VANISHED * self.variance * usual else math.nan

    def around(self, estimate: float, gradient: Array) -> Interval:
        """A Wald interval for a function of the coefficients, by the delta method."""
        return wald_interval(estimate, self.standard_error(gradient), self.inference.level, self.df)

    def profile(self, combination: Array) -> Interval:
        """There are no limits under a sandwich, since the profile would ignore what that allows for."""
        estimate = self.fit.estimate(combination)
        if not self.inference.trusts_likelihood or math.isnan(self.scale):
            return Interval(estimate, math.nan, math.nan)
        if self.formula.family.has_variance:  # The profile is an exact parabola.
            return self.around(estimate, combination)
        target = quantile(self.inference.level, self.df) * math.sqrt(self.scale)
        return Interval(estimate, *profile_limits(self.fit, combination, target))

    def interval(self, combination: Array, wald: bool = False) -> Interval:
        """By the study's method, or Wald's if asked; but from the profile wherever Wald's has no limits."""
        if wald or self.inference.intervals == "wald":
            found = self.around(self.fit.estimate(combination), combination)
            if not math.isnan(found.lower):
                return found
        return self.profile(combination)

    def scaled_test(self, chi_square: float, df: int) -> ModelTest:
        """From a likelihood-ratio or score statistic, neither of which is valid under a sandwich."""
        return model_test(
            chi_square / self.scale if self.inference.trusts_likelihood else math.nan, df, self.df
        )

    def wald_test(self, constraints: Array) -> ModelTest:
        """That the combinations, one in each row, are all zero."""
        statistic = math.nan if len(constraints) else 0.0
        if len(constraints) and self.fit.is_regular(constraints) and np.isfinite(self.covariance).all():
            working = self.fit.working(constraints)
            # In units of the model's own errors, so that a vanished variance shows whatever the scales.
            root = triangle((working @ self.fit.covariance_root).T)
            working = np.asarray(np.linalg.solve(root.T, working), float)
            variances, axes = np.linalg.eigh(working @ self.covariance @ working.T)
            if variances[0] > VANISHED * self.variance:
                statistic = float(np.sum((axes.T @ working @ self.fit.optimum.coefficients) ** 2 / variances))
        return model_test(statistic, len(constraints), self.df)

    def relative(self, formula: Formula, design: Design | None = None) -> "Model":
        """Another model with the same kind of errors."""
        warm = formula.holds(self.formula) and not self.fit.separation
        start = formula.start_from(self.formula, self.fit.finite_coefficients) if warm else None
        return fit_model(formula, design or self.design, self.inference, start)


def fit_model(formula: Formula, design: Design, inference: Inference, start: Array | None = None) -> Model:
    return Model(formula, fit_rows(design.rows(formula), formula.method, start), design, inference)
