"""What must the reader be warned of? Each warning is a value, with the code that results.json gives it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.models import Model
from reportgen.arrays import Array, Mask
from reportgen.data.sample import Sample
from reportgen.engine.blocks import Block
from reportgen.parallel import parallel_map

FEWEST_CLUSTERS = 30
EVENTS_PER_SLOPE = 10


@dataclass(frozen=True)
class Separated:
    code: str = field(default="separation", init=False)
    model: str
    coefficients: tuple[str, ...]
    subjects: int  # Those whose outcome is predicted perfectly.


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
class Influential:
    code: str = field(default="influential", init=False)
    model: str
    row: str


@dataclass(frozen=True)
class Extrapolation:
    code: str = field(default="extrapolation", init=False)
    names: tuple[str, ...]  # Of predictions and contrasts.


OfSample = MissingRows | PooledOutcome | FewClusters | Extrapolation
OfModel = Separated | Aliased | Boundary | FewEvents | LackOfFit | Overdispersion | Nonlinear | Influential
Caution = OfSample | OfModel


@dataclass(frozen=True)
class SampleSize:
    rarer_outcome: int
    slopes: int
    per_slope: float


def sample_size(model: Model) -> SampleSize:
    counts, terms = model.sample.counts, model.formula.terms
    rarer = min(counts.events, counts.n - counts.events)
    # In `0 + g` the factor's columns stand in for the intercept.
    constant = terms.intercept or any(
        len(term) == 1 and model.sample.variables[term[0]].levels for term in terms.terms
    )
    slopes = model.fit.rank - constant
    return SampleSize(rarer, slopes, rarer / slopes if slopes else math.inf)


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


def model_cautions(name: str, model: Model) -> list[Caution]:
    fit, columns = model.fit, model.formula.columns

    def subjects(among: Callable[[Array], Mask]) -> int:
        def of_block(block: Block) -> float:
            return float(block.response[1] @ among(fit.linear_predictor(block)))

        return int(sum(parallel_map(of_block, fit.rows)))

    cautions: list[Caution] = []
    if fit.separation:
        unbounded = [
            index
            for index in np.flatnonzero(~fit.aliased).tolist()
            if not fit.is_finite(model.formula.unit(index))
        ]
        cautions.append(
            Separated(name, tuple(columns[index].name for index in unbounded), subjects(np.isinf))
        )
    if fit.aliased.any():
        cautions.append(Aliased(name, tuple(columns[index].name for index in np.flatnonzero(fit.aliased))))
    if fit.on_boundary:
        cautions.append(Boundary(name, subjects(fit.family.touches)))
    return cautions
