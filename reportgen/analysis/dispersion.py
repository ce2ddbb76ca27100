"""Do rows of events and trials vary more than binomial counts would?"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from reportgen.analysis.design import Formula
from reportgen.analysis.inference import chi_square_test
from reportgen.analysis.sets import count_informative, fitted_within_sets
from reportgen.arrays import Array
from reportgen.data.sample import Cells, Sample
from reportgen.engine.fit import Fit
from reportgen.parallel import parallel_map

SMALL_COUNT = 5
MOST_SMALL_COUNTS = 0.2
FEWEST_DF, MATERIAL_DISPERSION, SIGNIFICANCE = 10, 1.2, 0.05
SPARSE_SIGNIFICANCE = 0.001  # The test for small counts is only approximate, and so must be surer.


@dataclass(frozen=True)
class Dispersion:
    """Pearson's statistic over its df, for the rows as entered. `p` is NaN where its test is not valid."""

    estimate: float
    df: int
    p: float
    score_p: float  # Given only in the place of `p`.

    @property
    def is_excessive(self) -> bool:
        significant = self.p < SIGNIFICANCE or self.score_p < SPARSE_SIGNIFICANCE
        return self.df >= FEWEST_DF and self.estimate > MATERIAL_DISPERSION and significant


def find_dispersion(formula: Formula, fit: Fit, sample: Sample) -> Dispersion:
    """A conditional fit is judged on the sets that it fits, and each of them costs a df."""

    def of_cells(cells: Cells) -> Array:
        return sums(fit.linear_predictor(formula.block(cells)), cells.response, cells.multiplicity)

    def sums(linear: Array, response: Array, copies: Array) -> Array:
        pearson, _ = formula.family.residuals(linear, response)
        probability, complement, _ = formula.family.mean(linear)
        events, trials = response / copies
        small = small_counts(probability, complement, trials, copies)
        return np.array(
            [
                pearson @ pearson,
                small,
                copies.sum(),
                *_likeness(events, trials, probability, complement) @ copies,
            ]
        )

    if formula.strata:
        each = parallel_map(lambda block: sums(*fitted_within_sets(fit, block)), fit.finite.rows)
        parameters = fit.finite.basis.rank + count_informative(fit.finite.rows).sets
    else:
        each, parameters = parallel_map(of_cells, sample.blocks), fit.rank
    statistic, small, rows, *likeness = np.sum(each, axis=0).tolist()
    df, valid = int(rows) - parameters, are_large_enough(small, rows)
    if df < 1:
        return Dispersion(math.nan, df, math.nan, math.nan)
    score_p = math.nan if valid else _upper_tail(*likeness)
    return Dispersion(statistic / df, df, chi_square_test(statistic, df, valid).p, score_p)


def _likeness(events: Array, trials: Array, p: Array, q: Array) -> Array:
    """Each row's sum, over its pairs of subjects, of the product of their residuals; and two cumulants.

    That is the score for a random intercept (Dean 1992). Its mean is zero however small the counts are.
    """
    others, pairs, variance = trials - events, trials * (trials - 1), p * q
    score = (events * q - others * p) ** 2 - events * q**2 - others * p**2
    third = 4 * pairs * variance**2 * ((q - p) ** 2 + 2 * (trials - 2) * variance)
    return np.array([score, 2 * pairs * variance**2, third])


def _upper_tail(score: float, variance: float, third_cumulant: float) -> float:
    """From the chi-square distribution of the same skewness."""
    if not min(variance, third_cumulant) > 1e-50:
        return math.nan
    df = 8 * variance**3 / third_cumulant**2
    return float(chdtrc(df, max(df + score * math.sqrt(2 * df / variance), 0)))


def small_counts(probability: Array, complement: Array, trials: Array, copies: Array) -> float:
    """How many expected counts, of events and of non-events, are below 5."""
    # With a margin, so that a count of exactly 5 is not small on any machine.
    return float(np.sum((trials * np.stack([probability, complement]) < SMALL_COUNT - 1e-6) @ copies))


def are_large_enough(small: float, cells: float) -> bool:
    """Cochran's (1954) rule for a chi-square test."""
    return small <= MOST_SMALL_COUNTS * 2 * cells
