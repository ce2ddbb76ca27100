"""Every check of the final model that applies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis import cautions
from reportgen.analysis.assessment import Explained, FitExhibits, Rival, assess, compare_classifiers
from reportgen.analysis.calibration import Calibration
from reportgen.analysis.categories import CategoryClassification
from reportgen.analysis.classification import Classification
from reportgen.analysis.collinearity import Inflation, find_inflation
from reportgen.analysis.deletions import Deletions, refit_without
from reportgen.analysis.discrimination import Roc
from reportgen.analysis.dispersion import Dispersion
from reportgen.analysis.effects import Effect
from reportgen.analysis.fitting import Fitted
from reportgen.analysis.goodness import Goodness
from reportgen.analysis.influence import Flagged, Influence, find_influence, find_settings
from reportgen.analysis.linearity import (
    Bend,
    Partition,
    check_linearity,
    check_partitions,
    default_breaks,
)
from reportgen.analysis.models import Model
from reportgen.analysis.omissions import Reason, find_omissions, refuse_impossible
from reportgen.analysis.proportional_odds import ProportionalOdds, Separate, check_proportional_odds
from reportgen.analysis.sets import count_informative
from reportgen.analysis.validation import Validation, validate
from reportgen.analysis.variables import ModelVariables
from reportgen.analysis.variance import ConstantVariance, check_variance
from reportgen.data.columns import spelled_as_in_models
from reportgen.errors import Mistake, located, suggest
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec

MOST_PARTITIONS = 2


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
    proportional_odds: ProportionalOdds | None
    variance: ConstantVariance | None
    roc: Roc
    classification: dict[str, Classification] | CategoryClassification
    calibration: Calibration | None
    explained: Explained | None
    rivals: dict[str, Rival]
    validation: Validation | None
    omitted: dict[str, Reason]


@dataclass(frozen=True)
class DiagnosticExhibits:
    fit: FitExhibits
    influence: Influence
    watched: tuple[tuple[str, int], ...]  # The contrasts that the refits follow: by variable and position.
    without: dict[str, list[float]]  # Their estimates without each refitted cell.
    most_moved: int  # Which of them the worst cell moves most.
    separate_logits: Separate
    settings: dict[str, dict[str, float]]  # Of the flagged and refitted cells of a small grouped table.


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
    size = cautions.sample_size(model)
    numbers = [name for name, effect in effects.items() if effect.shape != "levels" and not effect.left_out]
    # A number that whole sets share has no curve of its own.
    numbers = [name for name in numbers if not variables.is_matched(name)]
    lines = [
        name for name in numbers if effects[name].shape == "slope" and len(variables.tally(name).values) > 2
    ]
    with located(document.place("diagnostics", "fit", "by")):
        assessed = assess(model, options)
    cells, goodness = assessed.cells, assessed.fit
    omitted = find_omissions(spec, model, goodness, size, lines)
    refuse_impossible(spec, document, omitted, reselected=fitted.is_chosen)
    with located(document.place("diagnostics", "fit", "partition")):
        partitions = check_partitions(
            partition_breaks(spec, variables, numbers), bool(options.fit.partition), variables
        )
    parallel, separate = (
        (None, {}) if "proportional_odds" in omitted else check_proportional_odds(variables, effects)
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
        validation = validate(spec, fitted, options.validation.bootstrap) if options.validation else None

    found = Diagnostics(
        fit=goodness,
        dispersion=None if "dispersion" in omitted else model.dispersion,
        linearity={} if "linearity" in omitted else check_linearity(lines, variables),
        partition=partitions,
        collinearity={} if "collinearity" in omitted else find_inflation(variables),
        sample_size=size,
        influence={} if goodness.verdict == "saturated" else influence.flagged,
        deletions=deletions,
        proportional_odds=parallel,
        variance=None if "variance" in omitted else check_variance(model),
        roc=assessed.roc,
        classification={} if "classification" in omitted else assessed.classification,
        calibration=None if "calibration" in omitted else assessed.calibration,
        explained=None if "explained" in omitted else assessed.explained,
        rivals={} if spec.design == "case-control" else compare_classifiers(fitted.models, options),
        validation=validation,
        omitted={name: reason for name, reason in omitted.items() if reason != "family"},
    )
    settings = {} if spec.data.id else find_settings(cells, influence)
    return found, DiagnosticExhibits(
        assessed.shown, influence, tuple(watched), without, most_moved, separate, settings
    )


def diagnostic_cautions(name: str, model: Model, found: Diagnostics) -> list[cautions.Caution]:
    raised: list[cautions.Caution] = []
    if (
        size := found.sample_size
    ).per_slope < cautions.EVENTS_PER_SLOPE and not model.formula.family.has_variance:
        raised.append(cautions.FewEvents(name, size.rarer_outcome, size.slopes))
    over_sets = model.formula.strata and model.inference.errors == "robust"
    clusters = count_informative(model.fit.rows).sets if over_sets else model.sample.clusters
    if clusters and clusters < cautions.FEWEST_CLUSTERS:
        raised.append(cautions.FewClusters(clusters))
    if found.dispersion and found.dispersion.excessive:
        raised.append(cautions.Overdispersion(name, found.dispersion.estimate))
    if found.fit.verdict == "failed":
        raised.append(cautions.LackOfFit(name))
    shapes = [*found.linearity.items(), *found.partition.items()]
    if bent := tuple(dict.fromkeys(variable for variable, test in shapes if test.verdict == "failed")):
        raised.append(cautions.Nonlinear(name, bent))
    if found.proportional_odds and found.proportional_odds.verdict == "failed":
        raised.append(cautions.NonProportional(name))
    if found.variance and found.variance.verdict == "failed" and model.inference.trusts_likelihood:
        raised.append(cautions.UnequalVariance(name))
    if found.deletions.verdict == "failed":
        raised.append(cautions.Influential(name, str(found.deletions.worst)))
    return raised


def partition_breaks(
    spec: Spec, variables: ModelVariables, numbers: Sequence[str]
) -> dict[str, tuple[float, ...]]:
    """Those that the spec gives or, if it gives none, those of the leading numbers."""
    given = spelled_as_in_models(spec, variables.sample.variables, spec.diagnostics.fit.partition)
    for name in given:
        if name not in numbers:
            raise Mistake(f'"{name}" is not a number in the final model. {suggest(name, numbers, "numbers")}')
    defaults = {
        name: default_breaks(variables.tally(name), variables.model.effective_size)
        for name in numbers[:MOST_PARTITIONS]
    }
    return given or {name: breaks for name, breaks in defaults.items() if breaks}
