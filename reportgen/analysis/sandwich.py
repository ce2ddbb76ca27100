"""Covariances that do not assume the model's variance, or independence within clusters."""

import numpy as np

from reportgen.analysis.design import Formula
from reportgen.analysis.tally import sum_by
from reportgen.arrays import Array
from reportgen.data.sample import CLUSTER, Cells
from reportgen.engine.blocks import Block
from reportgen.engine.fit import Fit
from reportgen.engine.objective import weighted_products
from reportgen.parallel import parallel_map


def robust_covariance(formula: Formula, fit: Fit) -> Array:
    """White's (1980) sandwich, HC0. It sums over subjects, however they were entered."""

    def of_block(block: Block) -> Array:
        of_event, of_other = formula.family.unit_scores(fit.linear_predictor(block))
        events, trials = block.response
        squares = events * of_event**2 + (trials - events) * of_other**2
        return weighted_products(fit.finite.basis.matrix.T @ block.columns, squares)

    return np.asarray(fit.covariance @ sum(parallel_map(of_block, fit.rows)) @ fit.covariance)


def cluster_covariance(formula: Formula, fit: Fit, entries: Cells) -> Array:
    """Liang and Zeger's (1986) sandwich, times G / (G - 1) for G clusters."""

    def of_block(cells: Cells) -> tuple[Array, Array]:
        block = formula.block(cells)
        scores = formula.family.scores(fit.linear_predictor(block), block.response)
        return sum_by(cells.columns[CLUSTER].values, fit.finite.basis.matrix.T @ block.columns * scores)

    clusters, scores = zip(*parallel_map(of_block, entries.blocks()), strict=True)
    distinct, totals = sum_by(np.concatenate(clusters), np.hstack(scores))
    shifts = fit.covariance @ totals
    return np.asarray(shifts @ shifts.T * len(distinct) / (len(distinct) - 1 or np.nan))
