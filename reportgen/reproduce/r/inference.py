"""The script's tables of coefficients, its tests of terms and its comparisons."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.models import Model
from reportgen.analysis.nesting import nested_test
from reportgen.engine.restriction import without
from reportgen.language.terms import term_name
from reportgen.reproduce.r import code
from reportgen.reproduce.r.fitters import Fitter


def estimate_table(fitter: Fitter) -> str:
    return code.call("estimate_table", fitter.fit, fitter.errors().v)


def interval_table(fitter: Fitter, target: str, is_finite: bool = False) -> list[str]:
    """Statements that leave the table in `target`."""
    model, errors = fitter.model, fitter.errors()
    if model.inference.intervals == "wald" or model.formula.family.has_variance:
        return [f"{target} <- {code.call('wald_table', fitter.fit, errors.v, df=errors.df)}"]
    if fitter.is_plain:
        return [f"{target} <- glm_table({fitter.fit})"]
    kept = () if is_finite else np.flatnonzero(~model.fit.aliased).tolist()
    estimates = [model.fit.estimate(model.formula.unit(index)) for index in kept]
    infinite = [row for row, estimate in enumerate(estimates) if not math.isfinite(estimate)]
    options = {"scale": errors.scale, "df": errors.df}
    skipped = code.positions(infinite) if infinite else None
    steps = [f"{target} <- {code.call('profile_table', fitter.fit, errors.v, **options, infinite=skipped)}"]
    for row in infinite:
        if math.isinf(estimates[row]):
            side = "lower" if estimates[row] > 0 else "upper"
            limit = code.call("finite_limit", fitter.fit, str(row + 1), **options)
            steps.append(f'{target}[{row + 1}, "{side}"] <- {limit}')
    return steps


def term_tests(fitter: Fitter) -> str:
    """Of the terms that no other contains."""
    if fitter.is_plain:
        return code.call("drop1", fitter.fit, test=code.string(str(fitter.own_test)))
    formula, tests = fitter.model.formula, []
    for name in map(term_name, formula.terms.droppable()):
        columns = formula.columns_of(name)
        rows = _rows(fitter.model, columns)
        if not (df := len(without(fitter.model.fit, np.array(columns, np.intp)))):
            continue
        if df != len(rows):
            raise code.Unsupported("an aliased column of one term could stand in for part of another")
        tests.append(f"  {code.string(name)} = {_test(fitter, code.positions(rows))}")
    if not tests:
        raise code.Unsupported("aliasing leaves none of them a degree of freedom")
    return "rbind(\n" + ",\n".join(tests) + "\n)"


def comparison(first: Fitter, second: Fitter) -> str | None:
    """The test, or None if neither model has more than the other or they are not nested."""
    smaller, larger = sorted((first, second), key=lambda fitter: fitter.model.fit.rank)
    small, large = smaller.model, larger.model
    df, holds = large.fit.rank - small.fit.rank, large.formula.holds(small.formula)
    if not (df and small.formula.is_like(large.formula) and nested_test(large, small.fit, holds)):
        return None
    errors = larger.errors()
    if larger.own_test and larger.own_test == smaller.own_test:
        return code.call("anova", smaller.fit, larger.fit, test=code.string(larger.own_test))
    if large.inference.trusts_likelihood and not large.formula.method.is_penalized:
        return code.call("nested_test", larger.fit, smaller.fit, scale=errors.scale, df=errors.df)
    shared = set(small.formula.positions_in(large.formula) or ())
    extra = _rows(large, [column for column in range(len(large.formula.columns)) if column not in shared])
    if holds and len(extra) == df:
        return _test(larger, code.positions(extra))
    if large.inference.trusts_likelihood or large.formula.family.categories or large.formula.strata:
        raise code.Unsupported("the smaller model is not just the larger one less some coefficients")
    return _test(larger, code.call("beyond", larger.fit, smaller.fit))


def have_like_criteria(first: Fitter, second: Fitter) -> bool:
    """Whether both have an AIC, from likelihoods of one kind."""
    formulas = first.model.formula, second.model.formula
    kinds = {(one.strata, one.family.has_variance) for one in formulas}
    are_alike = len(kinds) == 1 and not any(one.method.is_penalized for one in formulas)
    if are_alike and first.model.inference.errors == "quasi":
        raise code.Unsupported("it is by AIC and BIC alone, which R's quasi families lack")
    return are_alike


def _rows(model: Model, columns: Sequence[int]) -> list[int]:
    """Where these stand in R's table, which lacks the aliased ones."""
    aliased = model.fit.aliased
    rows = np.cumsum(~aliased) - 1
    return [int(rows[column]) for column in columns if not aliased[column]]


def _test(fitter: Fitter, rows: str) -> str:
    errors = fitter.errors()
    if fitter.model.inference.trusts_likelihood:
        return code.call("ratio_test", fitter.fit, rows, scale=errors.scale, df=errors.df)
    return code.call("wald_test", fitter.fit, rows, errors.v, df=errors.df)
