"""From terms to the columns of a design matrix, coded as R's model.matrix codes them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.errors import Mistake
from reportgen.language.terms import Term, Terms, term_name

MAX_PARAMETERS = 2000
INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Factor:
    """A categorical predictor, whose values are positions among its levels."""

    levels: tuple[str, ...]
    reference: int = 0
    logical: bool = False

    @property
    def others(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.reference]


@dataclass(frozen=True)
class DesignColumn:
    """A product of parts: a numeric predictor (no level), or the indicator of one level of a factor."""

    name: str
    term: str
    parts: frozenset[tuple[str, int | None]]


def code_terms(terms: Terms, factors: Mapping[str, Factor]) -> tuple[DesignColumn, ...]:
    """Treatment contrasts, by the rule of Chambers and Hastie (1992, section 2.4.1).

    A factor loses its reference column if the term without it is part of an earlier term. With no
    intercept, the first factor keeps all its columns.
    """
    columns = [DesignColumn(INTERCEPT, INTERCEPT, frozenset())] if terms.intercept else []
    earlier: list[set[str]] = [set()]
    spans_constant = terms.intercept
    for term in terms.terms:
        choices = []
        for name in term:
            margin = set(term) - {name}
            contrasts = spans_constant and name in factors and any(margin <= other for other in earlier)
            spans_constant = spans_constant or name in factors
            choices.append(_parts(name, factors.get(name), contrasts))
        if len(columns) + math.prod(map(len, choices)) > MAX_PARAMETERS:
            raise Mistake(
                f"with {term_name(term)} the model has more than {MAX_PARAMETERS:,} parameters. "
                "Drop terms or merge levels."
            )
        columns += _cross(term, choices)
        earlier.append(set(term))
    if repeated := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise Mistake(f'two coefficients would be called "{repeated[0]}". Rename one of their columns.')
    return tuple(columns)


def column_values(column: DesignColumn, values: Mapping[str, Array], size: int) -> Array | Mask:
    """A plain predictor is not copied, and an indicator takes one byte a row."""
    # A set's order varies between runs, and with it the rounding of a product.
    parts = [values[name] if level is None else values[name] == level for name, level in sorted(column.parts)]
    return reduce(np.multiply, parts) if parts else np.ones(size, bool)


def stack(columns: Sequence[Array | Mask]) -> Array:
    """A block's design matrix, stored column by column."""
    return np.concatenate(columns, dtype=float).reshape(len(columns), -1)


def _parts(name: str, factor: Factor | None, contrasts: bool) -> list[tuple[str, int | None]]:
    """Each column that a predictor contributes: its name, and its level."""
    if factor is None:
        return [(name, None)]
    if factor.logical and contrasts and factor.others == [1]:
        return [(name, 1)]
    levels = factor.others if contrasts else [factor.reference, *factor.others]
    return [(f"{name}[{factor.levels[level]}]", level) for level in levels]


def _cross(term: Term, choices: list[list[tuple[str, int | None]]]) -> list[DesignColumn]:
    columns = []
    for backwards in product(*reversed(choices)):  # The first predictor varies fastest.
        names, levels = zip(*reversed(backwards), strict=True)
        columns.append(
            DesignColumn(":".join(names), term_name(term), frozenset(zip(term, levels, strict=True)))
        )
    return columns
