"""How much does a linear predictor know of the outcomes: in the rows that fitted it, or in others?"""

import math
from contextlib import suppress
from functools import partial

import numpy as np

from reportgen.analysis.categories import Linear, category_concordance
from reportgen.analysis.discrimination import area_under_curve
from reportgen.analysis.tally import tally_linear
from reportgen.data.sample import Outcome
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.categorical import Categorical
from reportgen.engine.climbing import climb
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.family import Family
from reportgen.engine.method import Method
from reportgen.engine.objective import Likelihood
from reportgen.engine.solver import maximize
from reportgen.lazy import view
from reportgen.passes import each, total

FLAT = 1e-8


def skill(outcome: Outcome, family: Family, rows: Rows, linear: Linear) -> float:
    """Its concordance with events or categories; or the share of an amount's deviance that it removes."""
    if isinstance(family, Categorical):
        return category_concordance(family, rows, linear)
    if not outcome.is_amount:
        return area_under_curve(tally_linear(rows, linear))

    def of_block(block: Block) -> tuple[float, float]:
        deviances = family.residuals(linear(block), block.response)[1]
        return float(deviances @ deviances), family.saturated_loglik(block.response)

    deviance, saturated = total(of_block, rows)
    null = 2 * (saturated - climb(view(partial(_intercepts, family), rows), Method(family)).loglik)
    return float(1 - deviance / null) if null > 1e-9 else math.nan


def calibration_slope(family: Family, rows: Rows, linear: Linear) -> float:
    """Of the outcomes on it (Cox 1958), with intercepts of their own, and any offset left as it is."""
    # A number's fitted values may lie far from zero.
    centre = float(np.mean(linear(rows[0]) - rows[0].offset)) if family.has_variance else 0.0

    def of_block(block: Block) -> Block:
        columns = [_intercepts(family, block).columns, (linear(block) - block.offset - centre)[None]]
        return block.with_columns(np.vstack(columns))

    scored = each(of_block, rows)
    reach = np.max([block.reach for block in scored], axis=0) / family.unit
    # A resample may tie its groups exactly. Their fitted values then differ by rounding, which has no slope.
    ends = np.column_stack([end(block.columns[-1], axis=-1) for block in scored for end in (np.min, np.max)])
    with suppress(ConvergenceError):
        if reach.all() and np.ptp(ends, axis=1).max() > FLAT * family.unit:
            start = np.append(np.full(len(reach) - 1, centre), 1)
            optimum = maximize(Likelihood(scored, family, reach), start, tolerance=1e-4)
            if optimum.is_finite:
                return float(optimum.coefficients[-1])
    return math.nan


def _intercepts(family: Family, block: Block) -> Block:
    return block.with_columns(
        family.block(np.ones((1, block.response.shape[1])), block.response, 0.0).columns
    )
