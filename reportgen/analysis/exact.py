"""Is a term associated with the outcome, given others? Exactly, and by the large-sample tests beside that."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.conditioning import Conditioning, condition_on
from reportgen.analysis.effects import increment
from reportgen.analysis.inference import UNDEFINED, Interval, Test, chi_square_test
from reportgen.analysis.stratified import Homogeneity, homogeneity, hypergeometric, mantel_haenszel, vary
from reportgen.analysis.tally import tally
from reportgen.arrays import Array
from reportgen.data.sample import Sample
from reportgen.engine.binomial import Binomial
from reportgen.engine.climbing import fit_rows, pose
from reportgen.engine.conditional import Conditional
from reportgen.engine.enumeration import TooLargeError, exact_distribution
from reportgen.engine.exact import Distribution
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.sets import is_informative
from reportgen.engine.solver import invert
from reportgen.spec.schema import Spec

MOST_STRATA_SHOWN = 30


@dataclass(frozen=True)
class Support:
    """Of the term's sum over the events."""

    observed: float
    minimum: float
    maximum: float
    points: int


@dataclass(frozen=True)
class ExactTest:
    """Odds ratios are for one unit. Past the limit of work, only the large-sample figures are known."""

    alternative: str
    p: float
    mid_p: float
    doubled_p: float  # Twice the smaller tail: below 1 - level just when the interval excludes 1.
    odds_ratio: float
    lower: float
    upper: float
    mid_p_lower: float
    mid_p_upper: float
    statistic: Support | None
    score: Test
    cochran_armitage: Test | None
    mantel_haenszel: float
    mantel_haenszel_lower: float
    mantel_haenszel_upper: float
    homogeneity: Homogeneity | None


@dataclass(frozen=True)
class StratumTable:
    setting: dict[str, float]
    counts: tuple[tuple[int, int], ...]  # Events and subjects, among the exposed and then the others.
    change: Interval


@dataclass(frozen=True)
class ExactExhibit:
    """Intervals are of log odds ratios, for the comparison that the report reads."""

    values: tuple[float, float] | None  # The two that are compared, if the term has only two.
    increment: float
    is_stratified: bool
    lines: tuple[str, ...]  # The given numbers of which only the sum is held fixed.
    exact: Interval
    mid_p: Interval
    mantel_haenszel: Interval
    strata: tuple[StratumTable, ...]
    stratum_count: int
    idle_strata: int  # Those with an empty margin.


def exact_test(spec: Spec, sample: Sample, name: str) -> tuple[ExactTest, ExactExhibit]:
    asked, level = spec.exact[name], spec.inference.level
    rows = condition_on(sample, asked.term, sample.given[name])
    tested, variable = rows.columns[-1], sample.variables[asked.term]
    # Not from the sample's blocks, which merge rows that only an exact test tells apart.
    seen = tally(lambda cells: (cells.columns[asked.term].values, cells.response), [rows.cells])
    is_pair, gap = len(seen.values) == 2, float(np.ptp(tested))
    baseline = variable.reference if variable.levels else seen.values[0]
    pair = sorted(seen.values[:2].tolist(), key=lambda value: value == baseline)

    exact = mid = UNDEFINED
    p = mid_p = doubled = math.nan
    support = None
    with suppress(TooLargeError):
        found = _distribution(rows)
        exact, mid = _interval(found, level), _interval(found, level, mid=True)
        p, mid_p = found.p_values(asked.alternative)
        doubled = min(1.0, *(2 * found.p_values(side)[0] for side in ("less", "greater")))
        observed = float(tested @ rows.cells.response[0])
        least, greatest = (observed + found.offsets[[0, -1]]).tolist()
        support = Support(observed, least, greatest, len(found.offsets))

    tables = _tables(rows) if is_pair and rows.is_stratified else np.zeros((2, 2, 0))
    varying = vary(tables)
    common, score = mantel_haenszel(varying, level), _score(rows)
    ratio, mid_ratio, common_ratio = (
        one.exponentiated() for one in (exact, mid, common.times(1 / (gap or 1)))
    )
    n = sample.counts.n
    test = ExactTest(
        alternative=asked.alternative,
        p=p,
        mid_p=mid_p,
        doubled_p=doubled,
        odds_ratio=ratio.estimate,
        lower=ratio.lower,
        upper=ratio.upper,
        mid_p_lower=mid_ratio.lower,
        mid_p_upper=mid_ratio.upper,
        statistic=support,
        score=chi_square_test(score, 1),
        cochran_armitage=None if sample.given[name].terms else chi_square_test(score * n / (n - 1), 1),
        mantel_haenszel=common_ratio.estimate,
        mantel_haenszel_lower=common_ratio.lower,
        mantel_haenszel_upper=common_ratio.upper,
        homogeneity=homogeneity(varying, common.estimate),
    )
    size = gap if is_pair else increment(spec.variable(asked.term).per, seen)
    return test, ExactExhibit(
        values=(pair[0], pair[1]) if is_pair else None,
        increment=size,
        is_stratified=rows.is_stratified,
        lines=tuple(
            given
            for given in sample.given[name].predictors
            if not (given in rows.by or sample.variables[given].levels)
            and len(np.unique(rows.cells.columns[given].values)) > 2
        ),
        exact=exact.times(size),
        mid_p=mid.times(size),
        mantel_haenszel=common,
        strata=_strata(rows, tables, level) if 1 < tables.shape[2] <= MOST_STRATA_SHOWN else (),
        stratum_count=tables.shape[2],
        idle_strata=tables.shape[2] - varying.shape[2],
    )


def _distribution(rows: Conditioning) -> Distribution:
    keep = is_informative(rows.strata, rows.cells.response)[rows.strata]
    if not keep.any():
        return Distribution(np.zeros(1), np.zeros(1))
    return exact_distribution(rows.strata[keep], rows.columns[:, keep], rows.cells.response[:, keep])


def _interval(found: Distribution, level: float, mid: bool = False) -> Interval:
    return Interval(found.estimate(), *found.limits(level, mid))


def _score(rows: Conditioning) -> float:
    """Rao's statistic from the likelihood given the strata. With nothing else given, it is CMH's."""
    method, whole = Conditional(Binomial()), rows.rows()
    try:
        null = fit_rows(rows.rows(slice(-1)), method)
    except ConvergenceError:
        return math.nan
    if null.separation:
        whole = method.arranged(whole)
        whole = null.separation.overlap(whole, null.rows)
    problem = pose(whole, method)
    if problem.basis.aliased[-1]:
        return math.nan
    point = problem.likelihood.at(problem.basis.coordinates(np.append(null.finite_coefficients, 0)), True)
    assert point.curvature is not None
    return float(point.gradient @ invert(point.curvature, None, problem.likelihood.reach)[0] @ point.gradient)


def _tables(rows: Conditioning) -> Array:
    (events, trials), exposed = rows.cells.response, rows.columns[-1] > rows.columns[-1].min()
    return np.array(
        [
            [np.bincount(rows.strata, group * counts) for counts in (events, trials - events)]
            for group in (exposed, ~exposed)
        ]
    )


def _strata(rows: Conditioning, tables: Array, level: float) -> tuple[StratumTable, ...]:
    def described(stratum: int, cell: int) -> StratumTable:
        setting = {name: float(rows.cells.columns[name].values[cell]) for name in rows.by}
        table = tables[..., stratum]
        found = StratumTable(setting, tuple((int(group[0]), int(group.sum())) for group in table), UNDEFINED)
        with suppress(TooLargeError):
            return replace(found, change=_interval(hypergeometric(table), level))
        return found

    return tuple(map(described, *np.unique(rows.strata, return_index=True)))
