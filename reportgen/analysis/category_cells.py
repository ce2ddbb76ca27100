"""Residuals and influence of cells with several categories, by Lesaffre and Albert (1989).

A cell has a Pearson residual for each category, and a matrix in place of a leverage. It is shown by the
category whose standardised residual is largest.
"""

import numpy as np

from reportgen.analysis.judged import FULL_LEVERAGE, Judged
from reportgen.arrays import Array, Indices
from reportgen.engine.blocks import Block
from reportgen.engine.fit import Fit
from reportgen.engine.layout import flat
from reportgen.engine.links import TINY


def judge_categories(fit: Fit, block: Block, linear: Array, rows: Indices) -> Judged:
    family, counts, trials = fit.family, block.response[:-1], block.response[-1]
    probabilities, complements, slopes = family.means(linear)
    spread = np.sqrt(np.maximum(trials * probabilities, TINY))
    residuals = (counts * complements - (trials - counts) * probabilities) / spread
    whitened = slopes * (trials / spread)[:, None]

    # Arrays from here on have the cells first.
    working = fit.finite.basis.apply([block])[0].columns
    moves = (fit.expected_covariance @ flat(working)).reshape(working.shape)
    loadings = whitened.transpose(2, 0, 1)
    hat = loadings @ (moves.transpose(2, 1, 0) @ working.transpose(2, 0, 1)) @ loadings.transpose(0, 2, 1)
    # The factor keeps a cell with a parameter to itself from making this singular. It has no residual there.
    deleted = np.linalg.solve(np.eye(len(counts)) - (1 - 1e-12) * hat, residuals.T[..., None])[..., 0]
    absorbed = np.einsum("ijk,ik->ij", hat, deleted)

    complements = np.maximum(complements, TINY)
    pearson, own = residuals / np.sqrt(complements), np.einsum("ijj->ji", hat) / complements
    rest = np.where(own < FULL_LEVERAGE, 1 - own, np.nan)
    sizes = np.nan_to_num(np.abs(pearson) / np.sqrt(rest), nan=-1).clip(max=1e38).astype(np.float32)
    # Two categories have residuals of one size: the later is shown, as the event would be.
    worst = len(counts) - 1 - sizes[::-1].argmax(axis=0), np.arange(len(rows))
    # A cell may hold all that is known of a slope, and yet leave each of its categories a residual.
    trace, unknown = np.einsum("ijj->i", hat), np.where(np.isnan(rest).any(axis=0), np.nan, 0)
    heavy = np.flatnonzero(trace >= FULL_LEVERAGE)
    unknown[heavy[np.linalg.eigvalsh(hat[heavy])[:, -1] >= FULL_LEVERAGE]] = np.nan
    return Judged(
        rows=rows,
        sizes=trials,
        fitted=probabilities[worst],
        pearson=pearson[worst],
        deviance=np.sign(pearson[worst]) * family.residuals(linear, block.response)[1],
        leverage=np.minimum(trace / (len(counts) - 1), 1),
        rest=rest[worst],
        change=np.einsum("ji,ij->i", residuals, deleted) + unknown,
        absorbed=np.einsum("ji,ij->i", residuals, absorbed) + unknown,
        displacement=np.einsum("ij,ij->i", deleted, absorbed) + unknown,
        pulls=block.gradients(np.einsum("jki,ij->ki", whitened, deleted)) + unknown,
        category=worst[0],
    )
