"""Do rows of events and trials vary more than binomial counts would?"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.design import Formula
from reportgen.analysis.inference import chi_square_test
from reportgen.arrays import Array
from reportgen.data.sample import Cells, Sample
from reportgen.engine.fit import Fit
from reportgen.parallel import parallel_map

SMALL_COUNT = 5
MOST_SMALL_COUNTS = 0.2
FEWEST_DF, MATERIAL_DISPERSION, SIGNIFICANCE = 10, 1.2, 0.05


@dataclass(frozen=True)
class Dispersion:
    """Pearson's statistic over its df, for the rows as entered. `p` is NaN where the test is not valid."""

    estimate: float
    df: int
    p: float

    @property
    def is_excessive(self) -> bool:
        return self.df >= FEWEST_DF and self.estimate > MATERIAL_DISPERSION and self.p < SIGNIFICANCE


def find_dispersion(formula: Formula, fit: Fit, sample: Sample) -> Dispersion:
    def of_block(cells: Cells) -> Array:
        linear = fit.linear_predictor(formula.block(cells))
        pearson, _ = formula.family.residuals(linear, cells.response)
        probability, complement, _ = formula.family.mean(linear)
        copies = np.ones(len(cells)) if cells.copies is None else cells.copies
        small = small_counts(probability, complement, cells.response[1] / copies, copies)
        return np.array([pearson @ pearson, small])

    statistic, small = np.sum(parallel_map(of_block, sample.blocks), axis=0).tolist()
    df = sample.entered - fit.rank
    test = chi_square_test(statistic, df, are_large_enough(small, sample.entered))
    return Dispersion(statistic / df if df > 0 else math.nan, df, test.p)


def small_counts(probability: Array, complement: Array, trials: Array, copies: Array) -> float:
    """How many expected counts, of events and of non-events, are below 5."""
    # With a margin, so that a count of exactly 5 is not small on any machine.
    return float(np.sum((trials * np.stack([probability, complement]) < SMALL_COUNT - 1e-6) @ copies))


def are_large_enough(small: float, cells: float) -> bool:
    """Cochran's (1954) rule for a chi-square test."""
    return small <= MOST_SMALL_COUNTS * 2 * cells
