"""Covariances that do not assume the model's variance, or independence within clusters."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.design import Formula
from reportgen.analysis.sets import set_scores
from reportgen.analysis.tally import merge_sums, sum_by
from reportgen.arrays import Array
from reportgen.data.sample import CLUSTER, Cells, Sample
from reportgen.engine.blocks import Block
from reportgen.engine.fit import Fit
from reportgen.engine.layout import weighted_products
from reportgen.passes import fold, total

Scores = Callable[[Block], Array]  # By estimate and row.


def sandwich(formula: Formula, fit: Fit, sample: Sample) -> Array:
    """Of the working coordinates."""

    def scores(block: Block) -> Array:
        gradients = block.gradients(formula.family.scores(fit.linear_predictor(block), block.response))
        return fit.finite.basis.matrix.T @ gradients

    spread = (
        _over_sets(formula, fit, sample.entries)
        if formula.strata
        else score_spread(formula, fit, sample, scores)
    )
    return fit.covariance @ spread @ fit.covariance


def score_spread(formula: Formula, fit: Fit, sample: Sample, scores: Scores) -> Array:
    """The observed covariance of some scores: over any clusters, or else subjects (White 1980, HC0)."""

    def of_subjects(block: Block) -> Array:
        kinds = formula.family.subjects(block.response)
        return np.asarray(
            sum(
                weighted_products(scores(block.with_response(one).where(n > 0)), n[n > 0]) for one, n in kinds
            )
        )

    def of_clusters(cells: Cells) -> tuple[Array, Array]:
        return sum_by(cells.columns[CLUSTER].values, scores(formula.block(cells)))

    if not sample.has(CLUSTER):
        return total(of_subjects, fit.rows)
    return _over_clusters(*fold(of_clusters, sample.entry_blocks, merge_sums))


def _over_sets(formula: Formula, fit: Fit, entries: Cells) -> Array:
    """The independent units of a conditional fit are its sets."""
    numbers, scores = set_scores(fit)
    if CLUSTER not in entries.columns:
        return scores @ scores.T
    clusters = entries.columns[CLUSTER].values
    of_set = clusters[np.unique(formula.sets(entries), return_index=True)[1]]
    return _over_clusters(np.unique(clusters), sum_by(of_set[numbers], scores)[1])


def _over_clusters(clusters: Array, totals: Array) -> Array:
    """Liang and Zeger's (1986), times G / (G - 1) for G clusters."""
    return np.asarray(totals @ totals.T * len(clusters) / (len(clusters) - 1 or np.nan))
