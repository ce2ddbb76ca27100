"""Every check of the final model that applies, and the reason for each that does not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analysis import cautions
from reportgen.analysis.calibration import Calibration, calibrate
from reportgen.analysis.cells import fit_cells
from reportgen.analysis.classification import Classification, classify
from reportgen.analysis.collinearity import Inflation, find_inflation
from reportgen.analysis.deletions import Deletions, refit_without
from reportgen.analysis.discrimination import Roc, area_with_interval, roc_curve
from reportgen.analysis.dispersion import Dispersion
from reportgen.analysis.effects import Effect
from reportgen.analysis.fitting import Fitted
from reportgen.analysis.goodness import BinnedResidual, Goodness, assess_fit, binned_residuals, not_assessed
from reportgen.analysis.influence import Flagged, Influence, find_influence
from reportgen.analysis.judged import Units
from reportgen.analysis.linearity import (
    EVENTS_PER_BAND,
    Bend,
    Partition,
    check_linearity,
    check_partitions,
    default_breaks,
)
from reportgen.analysis.models import Model
from reportgen.analysis.set_cells import SetCells
from reportgen.analysis.sets import count_informative, tally_within_sets
from reportgen.analysis.tally import Tally, tally_linear
from reportgen.analysis.validation import Validation, validate
from reportgen.analysis.variables import ModelVariables
from reportgen.data.columns import spelled_as_in_models
from reportgen.data.sample import FIT_CELL
from reportgen.errors import Mistake, Problems, located, suggest
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec

MOST_PARTITIONS = 2

Reason = Literal[
    "case_control",
    "conditional",
    "few_sets",
    "no_predictors",
    "single_subjects",
    "saturated",
    "separation",
    "boundary",
    "no_line",
    "few_events",
    "one_term",
    "no_intercept",
]
_REFUSALS: dict[Reason, str] = {
    "case_control": "a case-control study gives no probabilities",
    "conditional": "a conditional fit gives no probabilities",
    "few_sets": "fewer than two sets bear on the finite estimates of the final model",
    "no_predictors": "the final model has no predictors",
    "single_subjects": "single yes-or-no outcomes cannot show it: that needs rows of events and trials",
    "saturated": "the final model has a parameter for every cell",
    "separation": "the final model is separated",
    "boundary": "the final model lies on the boundary of its link",
    "no_line": "no number with three values or more enters the final model as a straight line",
    "few_events": f"fewer than {EVENTS_PER_BAND} subjects have the rarer outcome",
    "one_term": "the final model has fewer than two terms",
    "no_intercept": "the final model has no intercept",
}


@dataclass(frozen=True)
class Diagnostics:
    fit: Goodness
    dispersion: Dispersion | None
    linearity: dict[str, Bend]
    partition: dict[str, Partition]
    collinearity: dict[str, Inflation]
    sample_size: cautions.SampleSize
    influence: dict[str, Flagged]
    deletions: Deletions
    roc: Roc
    classification: dict[str, Classification]
    calibration: Calibration | None
    validation: Validation | None
    omitted: dict[str, Reason]


@dataclass(frozen=True)
class DiagnosticExhibits:
    binned_residuals: tuple[BinnedResidual, ...]
    influence: Influence
    watched: tuple[tuple[str, int], ...]  # The contrasts that the refits follow: by variable and position.
    without: dict[str, list[float]]  # Their estimates without each refitted cell.
    most_moved: int  # Which of them the worst cell moves most.
    roc: tuple[tuple[float, float], ...]


def diagnose(
    spec: Spec,
    document: Document,
    fitted: Fitted,
    variables: ModelVariables,
    effects: Mapping[str, Effect],
    leading: Sequence[str],
) -> tuple[Diagnostics, DiagnosticExhibits]:
    """`effects` has every variable, in order of interest; the finding rests on the `leading` ones."""
    model, options = variables.model, spec.diagnostics
    family, level, groups = model.formula.family, model.inference.level, options.fit.groups
    size, is_conditional = cautions.sample_size(model), model.fit.method.is_conditional
    with located(document.place("diagnostics", "fit", "by")):
        cells, tally, goodness = _by_set(model) if is_conditional else _by_cell(model, groups)
    numbers = [name for name, effect in effects.items() if effect.shape != "levels" and not effect.left_out]
    lines = [
        name for name in numbers if effects[name].shape == "slope" and len(variables.tally(name).values) > 2
    ]
    omitted = _omissions(spec, model, goodness, size, lines)
    _refuse_impossible(spec, document, omitted, reselected=fitted.is_chosen)
    with located(document.place("diagnostics", "fit", "partition")):
        partitions = check_partitions(
            _breaks(spec, variables, numbers), bool(options.fit.partition), variables, tally
        )

    watched = {
        (name, position): combination
        for name in leading
        for position, combination in enumerate(effects[name].combinations(variables))
        if combination is not None and model.fit.is_finite(combination)
    }
    combinations = np.array(list(watched.values())).reshape(len(watched), len(model.formula.columns))
    influence = find_influence(cells, combinations)
    deletions, without, most_moved = refit_without(
        cells, () if "influence" in omitted else influence.weightiest, combinations
    )
    with located(document.place("diagnostics", "validation")):
        validation = (
            validate(spec, fitted, tally, options.validation.bootstrap) if options.validation else None
        )

    found = Diagnostics(
        fit=goodness,
        dispersion=None if "dispersion" in omitted else model.dispersion,
        linearity={} if "linearity" in omitted else check_linearity(lines, variables, tally),
        partition=partitions,
        collinearity={} if "collinearity" in omitted else find_inflation(variables),
        sample_size=size,
        influence={} if goodness.verdict == "saturated" else influence.flagged,
        deletions=deletions,
        roc=Roc(math.nan, math.nan, math.nan) if is_conditional else area_with_interval(tally, level),
        classification={} if "classification" in omitted else classify(model, options.classification.cutoffs),
        calibration=None if "calibration" in omitted else calibrate(family, tally, groups, level),
        validation=validation,
        omitted=omitted,
    )
    binned, roc = (
        ((), ()) if is_conditional else (binned_residuals(family, tally, groups, level), roc_curve(tally))
    )
    return found, DiagnosticExhibits(binned, influence, tuple(watched), without, most_moved, roc)


def _by_cell(model: Model, groups: int) -> tuple[Units, Tally, Goodness]:
    cells, fitted = fit_cells(model), tally_linear(model.fit.rows, model.fit.linear_predictor)
    return cells, fitted, assess_fit(cells, fitted, groups)


def _by_set(model: Model) -> tuple[Units, Tally, Goodness]:
    if FIT_CELL in model.sample.entries.columns:
        raise Mistake(f"this cannot apply, since {_REFUSALS['conditional']}. Remove it.")
    sets, fit = SetCells(model), model.fit
    fitted = tally_within_sets(fit)
    return sets, fitted, not_assessed(len(sets))


def diagnostic_cautions(name: str, model: Model, found: Diagnostics) -> list[cautions.Caution]:
    raised: list[cautions.Caution] = []
    if (size := found.sample_size).per_slope < cautions.EVENTS_PER_SLOPE:
        raised.append(cautions.FewEvents(name, size.rarer_outcome, size.slopes))
    over_sets = model.formula.strata and model.inference.errors == "robust"
    clusters = count_informative(model.fit.rows).sets if over_sets else model.clusters
    if clusters and clusters < cautions.FEWEST_CLUSTERS:
        raised.append(cautions.FewClusters(clusters))
    if found.dispersion and found.dispersion.is_excessive:
        raised.append(cautions.Overdispersion(name, found.dispersion.estimate))
    if found.fit.verdict == "failed":
        raised.append(cautions.LackOfFit(name))
    shapes = [*found.linearity.items(), *found.partition.items()]
    if bent := tuple(dict.fromkeys(variable for variable, test in shapes if test.verdict == "failed")):
        raised.append(cautions.Nonlinear(name, bent))
    if found.deletions.verdict == "failed":
        raised.append(cautions.Influential(name, str(found.deletions.worst)))
    return raised


def _omissions(
    spec: Spec, model: Model, goodness: Goodness, size: cautions.SampleSize, lines: Sequence[str]
) -> dict[str, Reason]:
    fit, terms = model.fit, model.formula.terms
    holds: dict[Reason, bool] = {
        "case_control": spec.design == "case-control",
        "conditional": fit.method.is_conditional,
        "few_sets": fit.method.is_conditional and (goodness.cells < 2 or not fit.finite.basis.rank),
        "no_predictors": not terms.terms and not model.formula.offset,
        "single_subjects": not model.sample.grouped or model.sample.counts.n == model.sample.entered,
        "saturated": goodness.verdict == "saturated",
        "separation": fit.separation is not None,
        "boundary": fit.on_boundary,
        "no_line": not lines,
        "few_events": size.rarer_outcome < EVENTS_PER_BAND,
        "one_term": len(terms.terms) < 2 or size.slopes < 2,
        "no_intercept": not terms.intercept,
    }
    obstacles: dict[str, list[Reason]] = {
        "dispersion": ["single_subjects"]
        if model.sample.entered > fit.rank
        else ["single_subjects", "saturated"],
        "linearity": ["no_line", "few_events"],
        "collinearity": ["one_term", "no_intercept", "separation", "boundary"],
        "influence": ["saturated", "boundary", "few_sets"],
        "roc": ["conditional", "no_predictors"],
        "classification": ["conditional", "case_control", "no_predictors"],
        "calibration": ["conditional", "case_control", "no_predictors"],
    }
    found = {name: [reason for reason in reasons if holds[reason]] for name, reasons in obstacles.items()}
    return {name: reasons[0] for name, reasons in found.items() if reasons}


def _refuse_impossible(
    spec: Spec, document: Document, omitted: Mapping[str, Reason], reselected: bool
) -> None:
    problems, reasons = Problems(), dict(omitted)
    if "roc" in omitted and (omitted["roc"] == "conditional" or not reselected):
        reasons["validation"] = omitted["roc"]
    for name, reason in reasons.items():
        if name in spec.diagnostics.model_fields_set:
            problems.add(
                document.place("diagnostics", name),
                f"this cannot apply, since {_REFUSALS[reason]}. Remove it.",
            )
    problems.raise_if_any()


def _breaks(spec: Spec, variables: ModelVariables, numbers: Sequence[str]) -> dict[str, tuple[float, ...]]:
    """Those that the spec gives or, if it gives none, those of the leading numbers."""
    given = spelled_as_in_models(spec, variables.sample.variables, spec.diagnostics.fit.partition)
    for name in given:
        if name not in numbers:
            raise Mistake(f'"{name}" is not a number in the final model. {suggest(name, numbers, "numbers")}')
    defaults = {name: default_breaks(variables.tally(name)) for name in numbers[:MOST_PARTITIONS]}
    return given or {name: breaks for name, breaks in defaults.items() if breaks}
