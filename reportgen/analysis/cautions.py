"""What must the reader be warned of? Each warning is a value, with the code that results.json gives it."""

import math
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.estimates import ModelSummary
from reportgen.analysis.goodness import Goodness
from reportgen.analysis.models import Model
from reportgen.data.sample import Sample
from reportgen.engine.blocks import Block
from reportgen.parallel import parallel_map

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


Caution = Separated | Aliased | FewEvents | LackOfFit | MissingRows | PooledOutcome


@dataclass(frozen=True)
class SampleSize:
    rarer_outcome: int
    slopes: int
    per_slope: float


def sample_size(model: Model, sample: Sample) -> SampleSize:
    rarer = min(sample.counts.events, sample.counts.n - sample.counts.events)
    # In `0 + g` the factor's columns stand in for the intercept.
    constant = model.terms.intercept or any(
        len(term) == 1 and sample.variables[term[0]].levels for term in model.terms.terms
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


def model_cautions(model: Model, summary: ModelSummary) -> list[Caution]:
    fit, names = model.fit, np.array(list(summary.coefficients))
    cautions: list[Caution] = []
    if fit.separation:

        def separated(block: Block) -> float:
            return float(block.response[1] @ np.isinf(fit.linear_predictor(block.columns)))

        unbounded = np.isnan([coefficient.se for coefficient in summary.coefficients.values()]) & ~fit.aliased
        subjects = int(sum(parallel_map(separated, fit.rows)))
        cautions.append(Separated(model.name, tuple(names[unbounded].tolist()), subjects))
    if fit.aliased.any():
        cautions.append(Aliased(model.name, tuple(names[fit.aliased].tolist())))
    return cautions


def final_cautions(name: str, size: SampleSize, goodness: Goodness) -> list[Caution]:
    cautions: list[Caution] = []
    if size.per_slope < EVENTS_PER_SLOPE:
        cautions.append(FewEvents(name, size.rarer_outcome, size.slopes))
    if goodness.verdict == "failed":
        cautions.append(LackOfFit(name))
    return cautions
