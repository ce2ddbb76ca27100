"""Asking every question of a study's fitted models."""

import math
from collections.abc import Mapping
from itertools import pairwise

from reportgen.analysis.cautions import final_cautions, model_cautions, sample_cautions, sample_size
from reportgen.analysis.comparisons import analysis_of_deviance, compare
from reportgen.analysis.curves import odds_ratio_curve, probability_curve, probability_span
from reportgen.analysis.discrimination import area_under_curve, roc_curve
from reportgen.analysis.effects import Effect, find_effects, with_crude
from reportgen.analysis.estimates import ModelSummary, add_tests, summarize
from reportgen.analysis.goodness import assess_fit, binned_residuals, tally_fitted
from reportgen.analysis.models import Model
from reportgen.analysis.residuals import find_residuals
from reportgen.analysis.results import FORMAT, Diagnostics, Exhibits, Provenance, Results
from reportgen.analysis.variables import ModelVariables, variables_of
from reportgen.data.sample import Sample
from reportgen.errors import Problems, suggest
from reportgen.spec.document import Document
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import Spec

MOST_CURVES = 4


def answer_questions(
    spec: Spec, document: Document, sample: Sample, models: Mapping[str, Model], provenance: Provenance
) -> tuple[Results, Exhibits]:
    summaries = {
        name: summarize(model, sample, spec.models[name].terms.text) for name, model in models.items()
    }
    final = models[_final_name(spec, summaries)]
    variables = variables_of(final, sample)
    exposures = _exposures(spec, document, variables)

    problems, effects = Problems(), {}
    for name in dict.fromkeys([final.name, *spec.report.show]):
        with problems.at(document.place("models", name)):
            summaries[name] = tested = add_tests(models[name], summaries[name], spec.inference)
            read_through = variables if name == final.name else variables_of(models[name], sample)
            effects[name] = find_effects(read_through, tested, spec)
    problems.raise_if_any()

    compared = {
        (first, second): compare(models[first], models[second], summaries[first], summaries[second])
        for first, second in (pairwise(models) if spec.comparisons is None else spec.comparisons)
    }

    level, risks = spec.inference.level, spec.design != "case-control"
    exposed = list(dict.fromkeys(name for names in exposures.values() for name in names))
    read = exposed if exposures else _by_evidence(effects[final.name])
    leading = [
        with_crude(effects[final.name][name], variables, spec) for name in read[: len(exposed) or MOST_CURVES]
    ]
    effects[final.name].update({effect.variable: effect for effect in leading})
    drawn = [effect for effect in leading if not effect.left_out][:MOST_CURVES]
    spans = {effect.variable: probability_span(effect, variables, level) for effect in drawn if risks}
    draw = probability_curve if risks else odds_ratio_curve
    curves = {effect.variable: draw(effect, variables, level) for effect in drawn}

    fitted = tally_fitted(final)
    goodness, size, residuals = (
        assess_fit(final, sample, fitted),
        sample_size(final, sample),
        find_residuals(final, sample),
    )
    results = Results(
        format=FORMAT,
        sample=sample.counts,
        final=final.name,
        models=summaries,
        comparisons={f"{first} vs {second}": result for (first, second), result in compared.items()},
        diagnostics=Diagnostics(goodness, area_under_curve(fitted, level), size, residuals.largest),
        warnings=(
            *sample_cautions(sample),
            *(
                caution
                for name, model in models.items()
                for caution in model_cautions(model, summaries[name])
            ),
            *final_cautions(final.name, size, goodness),
        ),
        provenance=provenance,
    )
    exhibits = Exhibits(
        variables=sample.variables,
        grouped=sample.grouped,
        effects=effects,
        read=tuple(read),
        absent_exposures=tuple(column for column, names in exposures.items() if not names),
        spans={name: span for name, span in spans.items() if span},
        curves={name: curve for name, curve in curves.items() if curve},
        sequence=analysis_of_deviance(models, summaries, sample),
        compared=compared,
        binned_residuals=binned_residuals(fitted, level),
        residuals=residuals,
        roc=roc_curve(fitted),
    )
    return results, exhibits


def _final_name(spec: Spec, summaries: Mapping[str, ModelSummary]) -> str:
    if isinstance(lowest := spec.final, Lowest):
        # Rounded, so that of two codings of one model the first is chosen on any machine.
        return min(summaries, key=lambda name: round(getattr(summaries[name], lowest.criterion), 6))
    return lowest or list(summaries)[-1]


def _exposures(spec: Spec, document: Document, variables: ModelVariables) -> dict[str, list[str]]:
    """For each column under `exposure`, the final model's variables that are it or are computed from it."""
    problems, found = Problems(), {}
    known = variables.sample.variables
    for column in spec.exposure:
        derived = {column, *(name for name, made in spec.data.derive.items() if column in made.names)}
        using = [name for name, used in variables.model.terms.predictors.items() if derived & set(used.names)]
        through = [name for predictor in using for name in variables.inputs[predictor]]
        found[column] = [column] if column in variables.names else through
        if derived.isdisjoint(known):
            hint = suggest(column, known, "variables of the models")
            problems.add(document.place("exposure"), f'no model uses "{column}". {hint}')
    problems.raise_if_any()
    return found


def _by_evidence(effects: Mapping[str, Effect]) -> list[str]:
    def weakness(name: str) -> tuple[float, float]:
        test = effects[name].test
        return (math.inf, 0) if math.isnan(test.p) else (test.p, -test.statistic)

    return sorted(effects, key=weakness)
