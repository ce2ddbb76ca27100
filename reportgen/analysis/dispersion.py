"""Do rows of counts vary more than the family allows?"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from reportgen.analysis.design import Formula
from reportgen.analysis.inference import chi_square_test
from reportgen.analysis.sets import count_informative, fitted_within_sets
from reportgen.arrays import Array
from reportgen.data.sample import Cells, Sample, freedom
from reportgen.engine.blocks import Block
from reportgen.engine.fit import Fit
from reportgen.lazy import view
from reportgen.passes import total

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
    excessive: bool


def find_dispersion(formula: Formula, fit: Fit, sample: Sample, variance: float) -> Dispersion:
    """A conditional fit is judged on the sets that it fits, and each of them costs a df."""
    family = formula.family

    def of_cells(block: Block, cells: Cells) -> Array:
        return sums(fit.linear_predictor(block), cells.response, cells.multiplicity)

    def sums(linear: Array, response: Array, copies: Array) -> Array:
        pearson = family.pearson(linear, response)
        free = freedom(response) * copies.sum()
        if fit.separation and not formula.strata:  # A count that is fitted as zero cannot vary.
            free -= np.sum((family.expected(linear, response) == 0) @ copies)
        found = [pearson @ pearson / variance, free]
        if is_surely_valid:
            return np.array(found)
        small = small_counts(family.expected(linear, response / copies), copies)
        return np.array([*found, *small, *family.likeness(linear, response / copies) @ copies])

    is_surely_valid = family.is_rate and sample.counts.mean >= 1
    if formula.strata:
        summed = total(lambda block: sums(*fitted_within_sets(fit, block)), fit.finite.rows)
        sets = count_informative(fit.finite.rows).sets
    else:
        summed, sets = total(np.asarray, view(of_cells, fit.rows, sample.blocks)), 0
    statistic, free, *rest = summed.tolist()
    df = int(free) - fit.finite.basis.rank - sets
    if df < 1:
        return Dispersion(math.nan, df, math.nan, math.nan, False)
    valid = is_surely_valid or are_large_enough(*rest[:2])
    p, score_p = chi_square_test(statistic, df, valid).p, math.nan if valid else _upper_tail(*rest[2:])
    significant = (p < SIGNIFICANCE or score_p < SPARSE_SIGNIFICANCE) and (df >= FEWEST_DF or family.is_rate)
    return Dispersion(statistic / df, df, p, score_p, significant and statistic / df > MATERIAL_DISPERSION)


def _upper_tail(score: float, variance: float, third_cumulant: float) -> float:
    """Of a score whose mean is zero however small the counts are: by the chi-square of the same skewness."""
    if not min(variance, third_cumulant) > 1e-50:
        return math.nan
    df = 8 * variance**3 / third_cumulant**2
    return float(chdtrc(df, max(df + score * math.sqrt(2 * df / variance), 0)))


def small_counts(expected: Array, copies: Array) -> Array:
    """How many expected counts are below 5, and how many there are."""
    # With a margin, so that a count of exactly 5 is not small on any machine.
    return np.array([np.sum((expected < SMALL_COUNT - 1e-6) @ copies), len(expected) * copies.sum()])


def are_large_enough(small: float, counts: float) -> bool:
    """Cochran's (1954) rule for a chi-square test."""
    return small <= MOST_SMALL_COUNTS * counts
