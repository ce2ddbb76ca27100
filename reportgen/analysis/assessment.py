"""The checks of fit and prediction that depend on the kind of response."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from reportgen.analysis.calibration import Calibration, calibrate
from reportgen.analysis.categories import (
    CategoryClassification,
    ListedCell,
    classify_categories,
    grouped_test,
    list_cells,
    split_tallies,
)
from reportgen.analysis.cells import fit_cells
from reportgen.analysis.classification import Classification, classify
from reportgen.analysis.discrimination import Roc, area_with_interval, roc_curve, rounding_bound
from reportgen.analysis.goodness import (
    BinnedResidual,
    Goodness,
    assess_fit,
    binned_residuals,
    hosmer_lemeshow,
    not_assessed,
)
from reportgen.analysis.judged import Units
from reportgen.analysis.models import Model
from reportgen.analysis.set_cells import SetCells
from reportgen.analysis.skill import skill
from reportgen.analysis.tally import tally_linear
from reportgen.analysis.variance import normal_quantiles
from reportgen.data.sample import FIT_CELL
from reportgen.engine.binomial import Binomial
from reportgen.engine.categorical import Categorical
from reportgen.engine.links import LINKS
from reportgen.errors import Mistake
from reportgen.spec.schema import DiagnosticsSpec

NO_ROC = Roc(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Explained:
    share: float  # Of the deviance about a constant: for least squares, R squared.
    adjusted: float
    residual_sd: float


@dataclass(frozen=True)
class Rival:
    accuracy: float
    auc: float


@dataclass(frozen=True)
class FitExhibits:
    binned: tuple[tuple[BinnedResidual, ...], ...] = ()  # By category or cut, if there are several.
    roc: tuple[tuple[float, float], ...] = ()
    quantiles: tuple[tuple[float, float], ...] = ()
    listed: tuple[ListedCell, ...] = ()
    area_error: float = 0.0  # At most, from rounding.


@dataclass(frozen=True)
class Assessment:
    cells: Units
    fit: Goodness
    roc: Roc = NO_ROC
    classification: dict[str, Classification] | CategoryClassification = field(default_factory=dict)
    calibration: Calibration | None = None
    explained: Explained | None = None
    shown: FitExhibits = field(default_factory=FitExhibits)


def assess(model: Model, options: DiagnosticsSpec) -> Assessment:
    formula = model.formula
    if model.sample.has(FIT_CELL) and (formula.strata or formula.family.has_variance):
        kind = (
            "a conditional fit gives no probabilities" if formula.strata else "least squares has no such test"
        )
        raise Mistake(f"this cannot apply, since {kind}. Remove it.")
    if formula.strata:
        return Assessment(sets := SetCells(model), not_assessed(len(sets)))
    outcome = model.sample.outcome
    return (_categories if outcome.categories else _amounts if outcome.is_amount else _binary)(model, options)


def compare_classifiers(models: Mapping[str, Model], options: DiagnosticsSpec) -> dict[str, Rival]:
    """Models of different families may share no test and no AIC, but they classify the same subjects."""
    plain = {name: model for name, model in models.items() if not model.formula.strata}
    if len({model.formula.family.name for model in plain.values()}) < 2:
        return {}

    def rival(model: Model) -> Rival:
        fit, (cutoff, *_) = model.fit, options.classification.cutoffs
        found = classify_categories(fit)[0] if fit.family.categories else classify(model, [cutoff])[cutoff]
        return Rival(found.accuracy, _skill(model))

    return {name: rival(model) for name, model in plain.items() if not model.sample.outcome.is_amount}


def _binary(model: Model, options: DiagnosticsSpec) -> Assessment:
    fit, groups, level = model.fit, options.fit.groups, model.inference.level
    cells, fitted = fit_cells(model), tally_linear(fit.rows, fit.linear_predictor)
    # A linear probability beyond 0 or 1 is judged at the bound, and has no likelihood to test the fit by.
    family = Binomial(LINKS[fit.family.link_name])
    goodness = assess_fit(
        cells,
        None if fit.family.has_variance else hosmer_lemeshow(family, fitted, groups, fit.finite.basis.rank),
    )
    return Assessment(
        cells,
        goodness,
        area_with_interval(fitted, level),
        classify(model, options.classification.cutoffs),
        calibrate(family, fitted, groups, level),
        shown=FitExhibits(
            (binned_residuals(family, fitted, groups, level, model.inflation),),
            roc_curve(fitted),
            area_error=rounding_bound(fitted),
        ),
    )


def _categories(model: Model, options: DiagnosticsSpec) -> Assessment:
    fit, family, groups, cells = model.fit, model.formula.family, options.fit.groups, fit_cells(model)
    assert isinstance(family, Categorical)
    binned = [
        binned_residuals(Binomial(), fitted, groups, model.inference.level, model.inflation)
        for fitted in split_tallies(family, fit.rows, fit.linear_predictor)
    ]
    return Assessment(
        cells,
        assess_fit(cells, grouped_test(family, fit, groups)),
        replace(NO_ROC, auc=_skill(model)),
        *classify_categories(fit),
        shown=FitExhibits(tuple(binned), listed=list_cells(cells)),
    )


def _amounts(model: Model, options: DiagnosticsSpec) -> Assessment:
    fit, family, n, share = model.fit, model.formula.family, model.sample.counts.n, _skill(model)
    found = Assessment(cells := fit_cells(model), assess_fit(cells, None))
    if family.has_variance:
        adjusted, spread = 1 - (1 - share) * (n - 1) / (n - fit.rank), family.unit * math.sqrt(model.variance)
        return replace(
            found,
            explained=Explained(share, adjusted, spread),
            shown=FitExhibits(quantiles=normal_quantiles(model)),
        )
    fitted = tally_linear(fit.rows, fit.linear_predictor)
    binned = binned_residuals(family, fitted, options.fit.groups, model.inference.level, model.inflation)
    return replace(found, explained=Explained(share, math.nan, math.nan), shown=FitExhibits((binned,)))


def _skill(model: Model) -> float:
    return skill(model.sample.outcome, model.formula.family, model.fit.rows, model.fit.linear_predictor)
