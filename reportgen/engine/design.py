"""From terms to the columns of a design matrix, coded as R's model.matrix codes them."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.engine.splines import Spline
from reportgen.errors import Mistake
from reportgen.language.terms import Term, Terms, term_name

MAX_PARAMETERS = 2000
MAX_IN_ALL_EQUATIONS = 5000
INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Factor:
    """A categorical predictor, whose values are positions among its levels."""

    levels: tuple[str, ...]
    reference: int = 0
    logical: bool = False
    absent: frozenset[int] = frozenset()  # Levels that no row has, and that get no column.

    @property
    def others(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level not in {self.reference, *self.absent}]


Coding = Factor | Spline
# The indicator of a level, a function of a number, or the number itself.
Part = int | Callable[[Array], Array] | None


@dataclass(frozen=True)
class DesignColumn:
    """A product of parts, one of each predictor in its term."""

    name: str
    term: str
    parts: frozenset[tuple[str, Part]]
    equation: int | None = None  # Of a coefficient that belongs to one category or cut.

    @property
    def key(self) -> object:
        """The same for this coefficient in any model."""
        return self.parts, self.equation


def code_terms(terms: Terms, codings: Mapping[str, Coding]) -> tuple[DesignColumn, ...]:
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
            is_factor = isinstance(codings.get(name), Factor)
            contrasts = spans_constant and is_factor and any(margin <= other for other in earlier)
            spans_constant = spans_constant or is_factor
            choices.append(_parts(name, codings.get(name), contrasts))
        if len(columns) + math.prod(map(len, choices)) > MAX_PARAMETERS:
            raise Mistake(
                f"with {term_name(term)} the model has more than {MAX_PARAMETERS:,} parameters. "
                "Drop terms or merge levels."
            )
        columns += _cross(term, tuple(map(tuple, choices)))
        earlier.append(set(term))
    if repeated := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise Mistake(f'two coefficients would be called "{repeated[0]}". Rename one of their columns.')
    return tuple(columns)


def column_values(column: DesignColumn, values: Mapping[str, Array], size: int) -> Array | Mask:
    """A plain predictor is not copied, and an indicator takes one byte a row."""

    def of_part(predictor: Array, part: Part) -> Array | Mask:
        return predictor if part is None else predictor == part if isinstance(part, int) else part(predictor)

    # A set's order varies between runs, and with it the rounding of a product.
    parts = [of_part(values[name], part) for name, part in sorted(column.parts)]
    return reduce(np.multiply, parts) if parts else np.ones(size, bool)


def stack(columns: Sequence[Array | Mask], size: int) -> Array:
    """A block's design matrix, stored column by column."""
    return np.concatenate([np.empty(0), *columns], dtype=float).reshape(len(columns), size)


def _parts(name: str, factor: Coding | None, contrasts: bool) -> list[tuple[str, Part]]:
    """Each column that a predictor contributes, with its name."""
    if factor is None:
        return [(name, None)]
    if isinstance(factor, Spline):
        return [(f"{name}[{piece.knot}]", piece) for piece in factor.pieces]
    if factor.logical and contrasts and factor.others == [1]:
        return [(name, 1)]
    levels = factor.others if contrasts else [factor.reference, *factor.others]
    return [(f"{name}[{factor.levels[level]}]", level) for level in levels]


@lru_cache(maxsize=1000)  # A search codes the same terms in every candidate.
def _cross(term: Term, choices: tuple[tuple[tuple[str, Part], ...], ...]) -> list[DesignColumn]:
    columns = []
    for backwards in product(*reversed(choices)):  # The first predictor varies fastest.
        names, levels = zip(*reversed(backwards), strict=True)
        columns.append(
            DesignColumn(":".join(names), term_name(term), frozenset(zip(term, levels, strict=True)))
        )
    return columns
