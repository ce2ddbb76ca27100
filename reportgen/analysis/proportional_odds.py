"""Does one odds ratio hold at every cut? Brant's (1990) Wald test, from a binary logit at each."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, pairwise

import numpy as np

from reportgen.analysis.effects import Effect
from reportgen.analysis.goodness import MATERIAL_DEPARTURE, SIGNIFICANCE
from reportgen.analysis.inference import NO_TEST, UNDEFINED, Interval, ModelTest, model_test, wald_interval
from reportgen.analysis.linearity import Bend, Verdict
from reportgen.analysis.models import VANISHED, Model
from reportgen.analysis.sandwich import score_spread
from reportgen.analysis.variables import ModelVariables
from reportgen.arrays import Array
from reportgen.engine.basis import triangle
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block
from reportgen.engine.climbing import fit_rows
from reportgen.engine.design import MAX_IN_ALL_EQUATIONS
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.fit import Fit
from reportgen.engine.method import Method
from reportgen.language.terms import term_name
from reportgen.lazy import view
from reportgen.passes import total

BINARY = Binomial()

Separate = dict[str, list[list[Interval]]]  # By variable, contrast and cut.


@dataclass(frozen=True)
class ProportionalOdds(Bend):
    departure: float  # The largest standard deviation, over the subjects, of the gap between two cuts' fits.
    terms: dict[str, ModelTest]
    unequal: tuple[str, ...]  # The variables of the terms that reject it.
    unbounded: tuple[str, ...]  # Coefficients with no finite estimate at some cut, which is left untested.


def check_proportional_odds(
    variables: ModelVariables, effects: Mapping[str, Effect]
) -> tuple[ProportionalOdds, Separate]:
    """Also returns each contrast of the effects, from each cut's own logit."""
    model, logits = variables.model, None
    if len(model.formula.regressors) * (len(model.formula.outcomes) - 1) <= MAX_IN_ALL_EQUATIONS:
        with suppress(ConvergenceError):
            logits = _separate_logits(model)
    if logits is None:
        return ProportionalOdds(
            **vars(NO_TEST), verdict="not assessed", departure=math.nan, terms={}, unequal=(), unbounded=()
        ), {}
    regressors, cuts = model.formula.regressors, range(len(logits.fits))
    units = np.eye(len(regressors))
    finite = {
        index: [cut for cut in cuts if logits.fits[cut].is_finite(units[index])]
        for index in range(1, len(regressors))
        if not logits.fits[0].aliased[index]
    }

    def test(indices: Sequence[int]) -> ModelTest:
        gaps = [
            logits.at(upper, units[index]) - logits.at(lower, units[index])
            for index in indices
            for lower, upper in pairwise(finite[index])
        ]
        return logits.test(np.array(gaps)) if gaps else NO_TEST

    overall = test(list(finite))
    terms = {
        name: test([index for index in finite if regressors[index].term == name])
        for name in map(term_name, model.formula.terms.terms)
    }
    rejecting = [term for term in model.formula.terms.terms if terms[term_name(term)].p < SIGNIFICANCE]
    unequal = tuple(dict.fromkeys(name for term in rejecting for name in variables.in_term(term)))
    unbounded = tuple(regressors[index].name for index, own in finite.items() if len(own) < len(cuts))
    departure = math.nan if any(fit.separation for fit in logits.fits) else _departure(logits.fits)
    verdict: Verdict = "not assessed" if unbounded or math.isnan(overall.p) else "ok"
    if overall.p < SIGNIFICANCE:
        verdict = "small" if departure <= MATERIAL_DEPARTURE else "failed"
    separate = {
        name: [
            [UNDEFINED if one is None else logits.interval(cut, one[len(cuts) - 1 :]) for cut in cuts]
            for one in effect.combinations(variables)
        ]
        for name, effect in effects.items()
        if not effect.left_out
    }
    found = ProportionalOdds(
        **vars(overall),
        verdict=verdict,
        departure=departure,
        terms=terms,
        unequal=unequal,
        unbounded=unbounded,
    )
    return found, separate


@dataclass(frozen=True)
class _Logits:
    """Of being above each cut. Their working coordinates stand end to end."""

    model: Model
    fits: list[Fit]
    covariance: Array
    df: int | None

    def at(self, cut: int, combination: Array) -> Array:
        return np.concatenate([fit.working(combination) * (own == cut) for own, fit in enumerate(self.fits)])

    def interval(self, cut: int, combination: Array) -> Interval:
        fit, working = self.fits[cut], self.at(cut, combination)
        error = (
            math.sqrt(max(float(working @ self.covariance @ working), 0))
            if fit.is_finite(combination)
            else math.nan
        )
        return wald_interval(fit.estimate(combination), error, self.model.inference.level, self.df)

    def test(self, constraints: Array) -> ModelTest:
        # In units of the logits' own errors, whatever the scales and the collinearity of the predictors.
        root = triangle((constraints @ _diagonal([fit.covariance_root for fit in self.fits])).T)
        constraints = np.asarray(np.linalg.solve(root.T, constraints), float)
        variances, axes = np.linalg.eigh(constraints @ self.covariance @ constraints.T)
        gaps = axes.T @ constraints @ np.concatenate([fit.optimum.coefficients for fit in self.fits])
        statistic = float(np.sum(gaps**2 / variances)) if variances[0] > VANISHED else math.nan
        if clusters := self.model.sample.clusters:
            # Hotelling's form. With the many constraints of this test, F on G - 1 df rejects far too often.
            spare = clusters - len(constraints)
            return model_test(
                statistic * spare / (clusters - 1) if spare > 0 else math.nan, len(constraints), max(spare, 1)
            )
        return model_test(statistic, len(constraints), self.df)


def _at_cut(block: Block, cut: int) -> Block:
    above = block.response[cut + 1 : -1].sum(axis=0)
    return Block(block.design, np.stack([above, block.response[-1]]), -block.offset, block.layout)


def _separate_logits(model: Model) -> _Logits:
    common, cuts = model.fit, len(model.formula.family.categories) - 1

    def fit_at(cut: int) -> Fit:
        start = np.append(-common.finite_coefficients[cut], common.finite_coefficients[cuts:])
        rows = model.design.stored(view(lambda block: _at_cut(block, cut), common.rows), model.formula)
        return fit_rows(rows, Method(BINARY), None if common.separation else start)

    fits = [fit_at(cut) for cut in range(cuts)]

    def by_cut(block: Block) -> list[tuple[Array, Array, Array]]:
        """For each cut: the working design, the linear predictor and the response."""
        own = [_at_cut(block, cut) for cut in range(cuts)]
        return [
            (fit.finite.basis.matrix.T @ one.columns, fit.linear_predictor(one), one.response)
            for fit, one in zip(fits, own, strict=True)
        ]

    def observed_scores(block: Block) -> Array:
        return np.vstack(
            [columns * BINARY.scores(linear, response) for columns, linear, response in by_cut(block)]
        )

    def expected_spread(block: Block) -> Array:
        """Being above a higher cut implies being above a lower one."""
        parts = [(columns, *BINARY.mean(linear)[:2]) for columns, linear, _ in by_cut(block)]
        grid = [[np.empty(0)] * cuts for _ in range(cuts)]
        for lower, upper in combinations_with_replacement(range(cuts), 2):
            weight = block.response[-1] * parts[upper][1] * parts[lower][2]
            grid[lower][upper] = parts[lower][0] * weight @ parts[upper][0].T
            grid[upper][lower] = grid[lower][upper].T
        return np.block(grid)

    if model.inference.trusts_likelihood:
        spread = total(expected_spread, common.rows)
    else:
        spread = score_spread(model.formula, common, model.sample, observed_scores)
    bread, df = _diagonal([fit.covariance for fit in fits]), model.df
    if model.inference.errors == "quasi":
        # Not the common model's dispersion, which unequal slopes would themselves inflate.
        df = max(cuts * (model.sample.entered - fits[0].rank), 0)
        spread = spread * (sum(map(_pearson, fits)) / df if df else 0)
    return _Logits(model, fits, bread @ spread @ bread, df)


def _pearson(fit: Fit) -> float:
    return total(
        lambda block: float(np.sum(BINARY.pearson(fit.linear_predictor(block), block.response) ** 2)),
        fit.rows,
    )


def _departure(fits: Sequence[Fit]) -> float:
    gaps = np.array(
        [one.finite_coefficients - other.finite_coefficients for one, other in combinations(fits, 2)]
    )

    def moments(block: Block) -> Array:
        values = gaps @ block.columns
        return np.array([values**power @ block.response[-1] for power in range(3)])

    n, sums, squares = total(moments, fits[0].rows)
    return math.sqrt(np.max(squares / n - (sums / n) ** 2, initial=0))


def _diagonal(blocks: Sequence[Array]) -> Array:
    return np.block(
        [[one if one is other else np.zeros((len(one), len(other))) for other in blocks] for one in blocks]
    )
