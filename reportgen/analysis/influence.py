"""Which cells does the model fit worst, and which weigh most on it? One-step values, by Pregibon (1981)."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.judged import FULL_LEVERAGE, Judged, Units
from reportgen.arrays import Array, Indices
from reportgen.data.sample import FIT_CELL, join

FLAGGED = 20
REFITTED = 10
MOST_PLOTTED = 400
LARGE_RESIDUAL = 2
MOST_NAMING_VARIABLES = 3


@dataclass(frozen=True)
class Measures:
    """Residuals are divided by the root of any estimated dispersion or variance."""

    row: int  # From 1.
    n: int
    fitted: float
    pearson: float
    deviance: float
    standardized_residual: float
    standardized_deviance: float
    leverage: float
    c: float
    delta_chi_square: float
    delta_deviance: float
    category: str | None  # Of several, that of `fitted` and the residuals.


@dataclass(frozen=True)
class Flagged(Measures):
    dfbeta: dict[str, float]  # The full fit less that without the cell, in the full fit's standard errors.


@dataclass(frozen=True)
class Influence:
    flagged: dict[str, Flagged]  # By the name of the cell's first row, worst first.
    large_residuals: int
    weightiest: tuple[Measures, ...]  # The cells to refit without.
    plotted: tuple[tuple[Measures, float], ...]  # With the Dfbeta of the first watched combination.
    thinned: bool  # Whether only evenly spaced cells and the worst are plotted.


def find_influence(cells: Units, watched: Array) -> Influence:
    """`watched` has a combination of coefficients in each row. The cells that move them most are refitted."""
    model = cells.model
    formula, fit = model.formula, model.fit
    stride, width = -(-len(cells) // MOST_PLOTTED) or 1, len(Measures.__annotations__)

    def responses(combinations: Array) -> Array:
        """How far each moves, in standard errors, for a unit of score along each design column."""
        errors = np.array([model.standard_error(combination) or math.nan for combination in combinations])
        return np.asarray(
            fit.working(combinations) @ fit.covariance @ fit.finite.basis.matrix.T / errors[:, None]
        )

    of_watched = np.nan_to_num(responses(watched)) if len(watched) else np.zeros((1, len(formula.columns)))

    def of_block(block: Judged) -> tuple[Array, Array, int]:
        table = _measures(block, model.scale)
        moves = np.nan_to_num(of_watched @ block.pulls)
        table = np.vstack([table, moves[0], moves.max(axis=0), moves.min(axis=0)])
        notable = np.unique(np.concatenate([_worst(table), _weightiest(table)]))
        pulls = block.pulls[:, notable]
        large = int(np.sum(np.abs(table[_STANDARDIZED]) > LARGE_RESIDUAL))
        return np.vstack([table[:, notable], pulls]), table[: width + 1, ::stride].copy(), large

    notables, spaced, larges = zip(*cells.judge(of_block), strict=True)
    notable = np.hstack(notables)
    table, dfbetas = notable[: width + 3], responses(np.eye(len(formula.columns))) @ notable[width + 3 :]
    dfbetas[fit.aliased] = np.nan
    worst, weightiest = _worst(table), _weightiest(table)
    evenly = np.hstack(spaced)  # Each block gave one at least, however many blocks there are.
    plotted = np.hstack(
        [
            evenly[:, :: evenly.shape[1] // MOST_PLOTTED or 1],
            table[: width + 1, worst],
            table[: width + 1, weightiest],
        ]
    )
    plotted = plotted[:, np.unique(plotted[0], return_index=True)[1]]

    def measures(values: Array) -> Measures:
        numbers = dict(zip(list(Measures.__annotations__)[2:-1], values[2:].tolist(), strict=False))
        category = formula.outcomes[int(values[width - 1])]
        return Measures(int(values[0]), round(values[1]), **numbers, category=category)

    names = [column.name for column in formula.columns]
    return Influence(
        {
            cells.name(int(table[0, index]) - 1): Flagged(
                **vars(measures(table[:, index])),
                dfbeta=dict(zip(names, dfbetas[:, index].tolist(), strict=True)),
            )
            for index in worst
        },
        sum(larges),
        tuple(measures(table[:, index]) for index in weightiest),
        tuple((measures(values), float(values[width])) for values in plotted.T),
        thinned=stride > 1,
    )


def find_settings(cells: Units, influence: Influence) -> dict[str, dict[str, float]]:
    """In a small table of grouped data, a cell's values tell a reader more than the number of its row."""
    sample = cells.model.sample
    used = dict.fromkeys(name for one in sample.predictors.values() for name in one.names)
    names = [name for name in used if name in sample.variables and sample.has(name)]
    is_table = sample.counts.rows_used < sample.counts.n and not (
        cells.model.formula.strata or sample.has(FIT_CELL)
    )
    if not is_table or len(cells) > MOST_PLOTTED or len(names) > MOST_NAMING_VARIABLES:
        return {}
    known = join(list(sample.blocks))
    rows = [cell.row - 1 for cell in (*influence.flagged.values(), *influence.weightiest)]
    return {
        cells.name(row): {
            name: value for name in names if math.isfinite(value := float(known.columns[name].values[index]))
        }
        for row, index in zip(rows, np.searchsorted(known.rows, rows), strict=True)
    }


def _measures(block: Judged, scale: float) -> Array:
    """One row for each field of Measures."""
    pearson, deviance = block.pearson / math.sqrt(scale), block.deviance / math.sqrt(scale)
    left = np.where(block.leverage < FULL_LEVERAGE, 1 - block.leverage, np.nan)
    table = [block.rows + 1, block.sizes, block.fitted, pearson, deviance]
    table += [pearson / np.sqrt(block.rest), deviance / np.sqrt(left), block.leverage]
    table += [block.displacement / scale, block.change / scale, deviance**2 + block.absorbed / scale]
    return np.array([*table, block.category])


_PEARSON, _STANDARDIZED, _C = map(
    list(Measures.__annotations__).index, ["pearson", "standardized_residual", "c"]
)


def _worst(table: Array) -> Indices:
    """Any residual beyond 2 first, by its size; then the rest by c."""
    size = np.abs(np.where(np.isnan(table[_STANDARDIZED]), table[_PEARSON], table[_STANDARDIZED]))
    large = _largest(size, FLAGGED)
    ranked = [*large[size[large] > LARGE_RESIDUAL], *_largest(table[_C], 2 * FLAGGED), *large]
    return np.array(list(dict.fromkeys(ranked))[:FLAGGED], np.intp)


def _weightiest(table: Array) -> Indices:
    """The cells that push the watched combinations furthest each way, and then the rest by c."""
    ranked = [*_largest(table[-2], 1), *_largest(-table[-1], 1), *_largest(table[_C], REFITTED)]
    chosen = np.array(list(dict.fromkeys(ranked))[:REFITTED], np.intp)
    return chosen[np.lexsort([chosen, -table[_C, chosen].clip(max=1e38).astype(np.float32)])]


def _largest(values: Array, count: int) -> Indices:
    """Of those that are more than rounding. Rounded, so that ties stay in the data's order on any machine."""
    candidates = np.flatnonzero(values > 1e-14)
    rounded = -values[candidates].clip(max=1e38).astype(np.float32)
    if len(candidates) > count:
        within = rounded <= np.partition(rounded, count - 1)[count - 1]
        candidates, rounded = candidates[within], rounded[within]
    return candidates[np.argsort(rounded, kind="stable")[:count]]
