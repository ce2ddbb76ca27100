"""How well does a model of several categories fit, rank and classify?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.calibration import Calibration
from reportgen.analysis.cells import CellBlock, FitCells
from reportgen.analysis.discrimination import area_under_curve, concordance
from reportgen.analysis.dispersion import MOST_SMALL_COUNTS
from reportgen.analysis.goodness import Group, HosmerLemeshow, is_far_off
from reportgen.analysis.inference import chi_square_test
from reportgen.analysis.tally import Tally, tallies, tally, tally_linear
from reportgen.arrays import Array
from reportgen.data.sample import join
from reportgen.engine.blocks import Block, Rows
from reportgen.engine.categorical import Categorical
from reportgen.engine.fit import Fit
from reportgen.engine.links import TINY
from reportgen.passes import total

MOST_CELLS_LISTED = 40

Linear = Callable[[Block], Array]


@dataclass(frozen=True)
class CategoryClassification:
    accuracy: float
    correct: int
    base_rate: float  # The accuracy of always predicting the commonest category.
    table: dict[str, dict[str, int]]  # By the observed category, then the most probable.


@dataclass(frozen=True)
class ListedCell:
    row: str
    setting: dict[str, float]  # Of the study's variables, unless the spec names other cells.
    counts: Group


def split_tallies(family: Categorical, rows: Rows, linear: Linear) -> list[Tally]:
    """Each category or cut as a binary outcome, by its fitted log odds."""

    def of_block(block: Block) -> list[tuple[Array, Array]]:
        with np.errstate(divide="ignore"):
            log_odds = np.subtract(*np.log(family.splits(family.mean(linear(block))[0]))).round(9)
        splits = zip(log_odds, family.splits(block.response[:-1])[0], strict=True)
        return [(values, np.stack([events, block.response[-1]])) for values, events in splits]

    return tallies(of_block, rows)


def category_concordance(family: Categorical, rows: Rows, linear: Linear) -> float:
    """Of ordered categories, Harrell's; else the mean area under the ROC curve of each against the rest."""
    if not family.is_ordered:
        return float(np.mean([area_under_curve(one) for one in split_tallies(family, rows, linear)]))
    return concordance(tally_linear(rows, lambda block: family.rank(linear(block))))


def classify_categories(fit: Fit) -> tuple[CategoryClassification, Calibration]:
    """Of tied categories, the first is predicted. The Brier score sums over the categories."""
    names = fit.family.categories

    def of_block(block: Block) -> Array:
        probabilities, counts = fit.family.mean(fit.linear_predictor(block))[0], block.response[:-1]
        predicted = probabilities.round(9).argmax(axis=0)
        errors = counts * (1 - 2 * probabilities) + block.response[-1] * probabilities**2
        return np.column_stack([counts @ np.eye(len(names))[predicted], errors.sum(axis=1)])

    sums = total(of_block, fit.rows)
    table, n = sums[:, :-1].astype(int), float(sums[:, :-1].sum())
    correct, shares = int(table.trace()), table.sum(axis=1) / n
    by_name = {
        name: dict(zip(names, row, strict=True)) for name, row in zip(names, table.tolist(), strict=True)
    }
    return (
        CategoryClassification(correct / n, correct, float(shares.max()), by_name),
        Calibration(float(sums[:, -1].sum()) / n, float(1 - shares @ shares), math.nan, ()),
    )


def grouped_test(family: Categorical, fit: Fit, groups: int) -> tuple[HosmerLemeshow, bool]:
    """Hosmer-Lemeshow for nominal (Fagerland, Hosmer and Bofin 2008) and ordered (Fagerland and Hosmer 2013)
    categories; and whether any one group is far off."""

    def of_block(block: Block) -> tuple[Array, Array]:
        linear = fit.linear_predictor(block)
        return family.rank(linear).round(9), np.vstack(
            [family.expected(linear, block.response), block.response]
        )

    fitted = tally(of_block, fit.rows)
    expected, observed = np.split(np.add.reduceat(fitted.totals, fitted.group_starts(groups), axis=1), 2)
    squares = ((observed - expected) ** 2 / np.maximum(expected, TINY)).sum(axis=0)
    free = len(family.categories) - 1
    # The groups lose the df of a model with one predictor.
    df = max(free * (len(squares) - 1) - len(family.pairs), 0)
    valid = df <= free * len(fitted.values) - fit.rank and np.mean(expected < 1) <= MOST_SMALL_COUNTS
    test = chi_square_test(float(squares.sum()), df, bool(valid) and not fit.separation)
    table = tuple(_group(family.categories, *pair) for pair in zip(observed.T, expected.T, strict=True))
    variances = (expected * (1 - expected / expected.sum(axis=0))).sum(axis=0) / 2
    return HosmerLemeshow(**vars(test), groups=table), bool(is_far_off(squares, variances, free).any())


def list_cells(cells: FitCells) -> tuple[ListedCell, ...]:
    """The observed and fitted counts of a small table."""
    family, sample = cells.model.formula.family, cells.model.sample
    if len(cells) > min(MOST_CELLS_LISTED, sample.counts.n / 2):
        return ()
    known = sample.entries if cells.merged else join(list(sample.blocks))
    names = dict.fromkeys(name for used in sample.predictors.values() for name in used.names)

    def of_block(own: CellBlock) -> list[ListedCell]:
        entries = known[np.searchsorted(known.rows, own.rows)]
        observed = own.block.response * own.copies
        expected = family.expected(own.linear, observed)
        return [
            ListedCell(
                cells.name(int(row)),
                {} if cells.merged else {name: float(entries.columns[name].values[index]) for name in names},
                _group(family.categories, observed[:-1, index], expected[:, index]),
            )
            for index, row in enumerate(own.rows)
        ]

    return tuple(cell for listed in cells.map(of_block) for cell in listed)


def _group(names: tuple[str, ...], observed: Array, expected: Array) -> Group:
    return Group(
        int(observed.sum()),
        dict(zip(names, map(int, observed), strict=True)),
        dict(zip(names, expected.tolist(), strict=True)),
    )
