"""Covariances that do not assume the model's variance, or independence within clusters."""

import numpy as np

from reportgen.analysis.design import Formula
from reportgen.analysis.sets import set_scores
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
    return _by_cluster(fit, *sum_by(np.concatenate(clusters), np.hstack(scores)))


def set_covariance(formula: Formula, fit: Fit, entries: Cells) -> Array:
    """Either sandwich for a conditional fit, whose independent units are its sets."""
    numbers, scores = set_scores(fit)
    if CLUSTER not in entries.columns:
        return weighted_products(fit.covariance @ scores, np.ones(len(numbers)))
    clusters = entries.columns[CLUSTER].values
    of_set = clusters[np.unique(formula.sets(entries), return_index=True)[1]]
    return _by_cluster(fit, np.unique(clusters), sum_by(of_set[numbers], scores)[1])


def _by_cluster(fit: Fit, clusters: Array, totals: Array) -> Array:
    shifts = fit.covariance @ totals
    return np.asarray(shifts @ shifts.T * len(clusters) / (len(clusters) - 1 or np.nan))
