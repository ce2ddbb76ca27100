"""What must the reader be warned of? Each warning is a value, with the code that results.json gives it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.exact import ExactTest
from reportgen.analysis.models import Model
from reportgen.analysis.separating import Causes, find_causes
from reportgen.analysis.sets import count_informative
from reportgen.data.sample import Sample
from reportgen.passes import total

FEWEST_CLUSTERS = 30
EVENTS_PER_SLOPE = 10
MISSING_IN_HEADLINE = 0.1


@dataclass(frozen=True)
class Separated:
    code: str = field(default="separation", init=False)
    model: str
    causes: Causes


@dataclass(frozen=True)
class FiniteByPenalty:
    """A Firth fit that would be separated without its penalty."""

    code: str = field(default="finite_by_penalty", init=False)
    model: str
    causes: Causes


@dataclass(frozen=True)
class UninformativeSets:
    code: str = field(default="uninformative_sets", init=False)
    model: str
    sets: int  # Those with one outcome.
    subjects: int


@dataclass(frozen=True)
class Aliased:
    code: str = field(default="aliased", init=False)
    model: str
    coefficients: tuple[str, ...]


@dataclass(frozen=True)
class FewEvents:
    code: str = field(default="few_events", init=False)
    model: str
    rarer_outcome: int
    slopes: int


@dataclass(frozen=True)
class LackOfFit:
    code: str = field(default="lack_of_fit", init=False)
    model: str


@dataclass(frozen=True)
class MissingRows:
    code: str = field(default="missing_rows", init=False)
    rows: int
    share: float  # Of the rows that `where` did not exclude.
    share_of_subjects: float

    @property
    def is_large(self) -> bool:
        return max(self.share, self.share_of_subjects) > MISSING_IN_HEADLINE


@dataclass(frozen=True)
class PooledOutcome:
    code: str = field(default="pooled_outcome", init=False)
    values: tuple[str, ...]


@dataclass(frozen=True)
class Boundary:
    code: str = field(default="boundary", init=False)
    model: str
    subjects: int  # Those whose fitted probability is exactly 0 or 1.


@dataclass(frozen=True)
class Overdispersion:
    code: str = field(default="overdispersion", init=False)
    model: str
    dispersion: float


@dataclass(frozen=True)
class FewClusters:
    code: str = field(default="few_clusters", init=False)
    clusters: int


@dataclass(frozen=True)
class Nonlinear:
    code: str = field(default="nonlinear", init=False)
    model: str
    variables: tuple[str, ...]


@dataclass(frozen=True)
class NonProportional:
    code: str = field(default="nonproportional_odds", init=False)
    model: str


@dataclass(frozen=True)
class UnequalVariance:
    code: str = field(default="unequal_variance", init=False)
    model: str


@dataclass(frozen=True)
class Improper:
    code: str = field(default="improper_probabilities", init=False)
    model: str
    subjects: int  # Those whose fitted probability is below 0 or above 1.


@dataclass(frozen=True)
class Influential:
    code: str = field(default="influential", init=False)
    model: str
    row: str


@dataclass(frozen=True)
class Extrapolation:
    code: str = field(default="extrapolation", init=False)
    names: tuple[str, ...]  # Of predictions and contrasts.


@dataclass(frozen=True)
class Degenerate:
    code: str = field(default="degenerate", init=False)
    names: tuple[str, ...]  # Of exact tests whose statistic can take only its observed value.


@dataclass(frozen=True)
class TooLarge:
    code: str = field(default="exact_too_large", init=False)
    names: tuple[str, ...]


OfSample = Degenerate | TooLarge | MissingRows | PooledOutcome | FewClusters | Extrapolation
OfModel = (
    Separated
    | FiniteByPenalty
    | UninformativeSets
    | Aliased
    | Boundary
    | FewEvents
    | LackOfFit
    | Overdispersion
    | Nonlinear
    | NonProportional
    | UnequalVariance
    | Improper
    | Influential
)
Caution = OfSample | OfModel


@dataclass(frozen=True)
class SampleSize:
    rarer_outcome: int
    slopes: int
    per_slope: float


def sample_size(model: Model) -> SampleSize:
    formula, size = model.formula, model.effective_size
    terms = formula.terms
    # In `0 + g` the factor's columns stand in for the intercept.
    constant = terms.intercept or any(
        len(term) == 1 and model.sample.variables[term[0]].levels for term in terms.terms
    )
    # Those of one equation.
    pairs = zip(formula.columns, model.fit.aliased, strict=True)
    slopes = len({column.parts for column, aliased in pairs if not aliased}) - (
        constant and not formula.strata
    )
    return SampleSize(size, slopes, size / slopes if slopes > 0 else math.inf)


def sample_cautions(sample: Sample) -> list[Caution]:
    counts = sample.counts
    cautions: list[Caution] = []
    if missing := counts.dropped.missing:
        lost = counts.subjects_missing
        cautions.append(
            MissingRows(missing, missing / (counts.rows_used + missing), lost / (counts.n + lost))
        )
    if sample.pooled:
        cautions.append(PooledOutcome(sample.pooled[:20]))
    return cautions


def exact_cautions(tests: Mapping[str, ExactTest]) -> list[Caution]:
    degenerate = tuple(name for name, test in tests.items() if test.statistic and test.statistic.points == 1)
    too_large = tuple(name for name, test in tests.items() if not test.statistic)
    return [caution for caution in (Degenerate(degenerate), TooLarge(too_large)) if caution.names]


def model_cautions(name: str, model: Model) -> list[Caution]:
    fit, formula = model.fit, model.formula
    cautions: list[Caution] = []
    if fit.separation:
        cautions.append(Separated(name, find_causes(model)))
    if plain := model.separated_without_penalty:
        cautions.append(FiniteByPenalty(name, find_causes(plain)))
    if fit.aliased.any():
        cautions.append(
            Aliased(name, tuple(formula.columns[index].name for index in np.flatnonzero(fit.aliased)))
        )
    if fit.on_boundary:
        touching = total(
            lambda block: block.response[1] @ fit.family.touches(fit.linear_predictor(block)), fit.rows
        )
        cautions.append(Boundary(name, int(touching)))
    if formula.family.has_variance and not model.sample.outcome.is_amount:
        beyond = total(
            lambda block: block.response[1] @ (np.abs(fit.linear_predictor(block) - 0.5) > 0.5 + 1e-9),
            fit.rows,
        )
        if subjects := int(beyond):
            cautions.append(Improper(name, subjects))
    if formula.strata:
        used, sample = count_informative(fit.rows), model.sample
        if idle := sample.counts.n - used.subjects:
            cautions.append(
                UninformativeSets(name, int(formula.sets(sample.entries).max()) + 1 - used.sets, idle)
            )
    return cautions
