"""Asking every question of a study's fitted models."""

import math
from collections.abc import Mapping

from reportgen.analysis.cautions import Extrapolation, exact_cautions, model_cautions, sample_cautions
from reportgen.analysis.comparisons import analysis_of_deviance, compare
from reportgen.analysis.complete_rows import refit_on_own_rows
from reportgen.analysis.curves import group_curves, mean_curves, odds_ratio_curve
from reportgen.analysis.description import as_recorded, describe
from reportgen.analysis.diagnostics import diagnose, diagnostic_cautions
from reportgen.analysis.effects import Effect, between_other_pairs, find_effects, with_crude
from reportgen.analysis.estimates import ModelSummary, TestedModel, add_tests, summarize
from reportgen.analysis.exact import exact_test
from reportgen.analysis.fitting import Fitted
from reportgen.analysis.margins import find_margins
from reportgen.analysis.models import Model
from reportgen.analysis.power import Planned, PowerPoint, by_formula
from reportgen.analysis.predictions import NamedContrast, Prediction, contrast, predict
from reportgen.analysis.readings import read_effects
from reportgen.analysis.results import FORMAT, Exhibits, PlanResults, Provenance, Results, UsedInference
from reportgen.analysis.sensitivity import refit_on
from reportgen.analysis.simulation import simulate, tested_column
from reportgen.analysis.tally import MOST_EXACT, ROUNDING
from reportgen.analysis.variables import ModelVariables, variables_of
from reportgen.data.source import Source
from reportgen.errors import Problems, suggest
from reportgen.passes import total
from reportgen.spec.document import Document
from reportgen.spec.schema import Planning, Spec

MOST_CURVES = 4


def answer_questions(
    spec: Spec, document: Document, fitted: Fitted, provenance: Provenance, source: Source
) -> tuple[Results, Exhibits]:
    models, final = fitted.models, fitted.models[fitted.final]
    sample, variables, problems = final.sample, variables_of(final), Problems()
    # First, because these can be refused, and take no time.
    exposures = _exposures(spec, document, variables, problems)
    has_risks = spec.has_risks(fitted.final)
    if spec.predictions and not has_risks:
        kind = "conditional fit" if final.formula.strata else "case-control study"
        problems.add(document.place("predictions"), f"a {kind} gives no probabilities. Use contrasts.")
        problems.raise_if_any()
    predictions = problems.each(
        spec.predictions, lambda given: predict(spec, variables, given), document.within("predictions")
    )
    contrasts = problems.each(
        spec.contrasts,
        lambda given: contrast(spec, variables, given, fitted.is_chosen),
        document.within("contrasts"),
    )
    exact = problems.each(
        {name: name for name in spec.exact},
        lambda name: exact_test(spec, sample, name),
        document.within("exact"),
    )
    problems.raise_if_any()
    plans = problems.each(
        {name: name for name in spec.power}, lambda name: _plan(spec, fitted, name), document.within("power")
    )
    problems.raise_if_any()

    final.refits("Describing", variables.tally, list(dict.fromkeys([*variables.names, *as_recorded(sample)])))
    summaries, effects = _estimate(spec, document, fitted, variables)
    compared = {
        (first, second): compare(models[first], models[second], summaries[first], summaries[second])
        for first, second in spec.pairs
    }

    own = effects[fitted.final]
    read = (
        list(dict.fromkeys(name for names in exposures.values() for name in names))
        if exposures
        else _by_evidence(own)
    )
    leading = read if exposures else read[:1]
    ranked = {name: own[name] for name in [*read, *_by_evidence(own)]}
    drawn = [name for name in read if not own[name].left_out][:MOST_CURVES]
    averaged = final.refits(
        "Averages",
        lambda name: find_margins(own[name], variables, name in drawn and not _is_straight(own[name], final)),
        read if has_risks else [],
    )
    margins = dict(zip(read, averaged, strict=False))
    draw = mean_curves if has_risks else odds_ratio_curve
    curves = dict(
        zip(drawn, final.refits("Curves", lambda name: draw(own[name], variables), drawn), strict=True)
    )
    tested = summaries[fitted.final]
    assert isinstance(tested, TestedModel)
    other_pairs = {name: between_other_pairs(own[name], variables, tested) for name in drawn}
    diagnostics, shown = diagnose(spec, document, fitted, variables, ranked, leading)
    watched = [own[name] for name in leading]
    refits = problems.each(
        sample.subsets,
        lambda keep: refit_on(keep(sample), variables, watched),
        document.within("sensitivity"),
    )
    problems.raise_if_any()
    complete, on_own_rows = refit_on_own_rows(spec, document, source, fitted, variables, watched)
    characteristics, described = describe(spec, variables, list(ranked))

    named = {name: found for name, (found, _) in contrasts.items()}
    exact_tests = {name: test for name, (test, _) in exact.items()}
    warnings = (
        *sample_cautions(sample),
        *(caution for name, model in models.items() for caution in model_cautions(name, model)),
        *diagnostic_cautions(fitted.final, final, diagnostics),
        *_extrapolations(*predictions.items(), *named.items()),
        *exact_cautions(exact_tests),
    )

    exhibits = Exhibits(
        variables=sample.variables,
        described=described,
        outcome=sample.outcome,
        measures={name: model.formula.measure for name, model in models.items()},
        coefficients={name: model.formula.columns for name, model in models.items()},
        exposure=total(lambda cells: float(final.formula.exposure(cells).sum()), sample.blocks)
        if final.formula.has_exposure
        else None,
        grouped=sample.grouped,
        is_merged=sample.is_merged,
        rounding=ROUNDING if sample.cells > MOST_EXACT else None,
        effects=effects,
        other_pairs={name: found for name, found in other_pairs.items() if found},
        read=tuple(read),
        absent_exposures=tuple(column for column, names in exposures.items() if not names),
        margins={name: found for name, found in margins.items() if found},
        curves={name: curve for name, curve in curves.items() if curve},
        group_curves=group_curves(list(ranked.values()), leading, variables) if has_risks else None,
        sequence=analysis_of_deviance(models, summaries),
        candidates=sample.terms,
        compared=compared,
        diagnostics=shown,
        sensitivity={name: changes for name, (_, changes) in refits.items()},
        complete_rows=on_own_rows,
        contrasts={name: change for name, (_, change) in contrasts.items()},
        exact={name: shown for name, (_, shown) in exact.items()},
        given=sample.given,
        power_curves={name: curve for name, (_, curve) in plans.items()},
        simulated={
            name: (model := models[plan.model or fitted.final]).formula.columns[tested_column(plan, model)]
            for name, plan in spec.power.items()
            if plan.method == "simulation"
        },
    )
    results = Results(
        format=FORMAT,
        sample=sample.counts,
        characteristics=characteristics,
        design=spec.design,
        final=fitted.final,
        leading=tuple(leading),
        inference=UsedInference(**vars(final.inference), df=final.df, clusters=sample.clusters),
        models=summaries,
        sequence={step.name: step.change for step in exhibits.sequence if step.change},
        comparisons={f"{first} vs {second}": result for (first, second), result in compared.items()},
        effects=read_effects(spec, own, exhibits.other_pairs, exhibits.margins, variables),
        diagnostics=diagnostics,
        sensitivity={name: found for name, (found, _) in refits.items()},
        complete_rows=complete,
        predictions=predictions,
        contrasts=named,
        exact=exact_tests,
        power={name: found for name, (found, _) in plans.items()},
        claims={},
        warnings=warnings,
        provenance=provenance,
    )
    return results, exhibits


def answer_plans(
    spec: Planning, document: Document, provenance: Provenance
) -> tuple[PlanResults, dict[str, tuple[PowerPoint, ...]]]:
    problems = Problems()
    plans = problems.each(spec.power, by_formula, document.within("power"))
    problems.raise_if_any()
    results = PlanResults(FORMAT, {name: found for name, (found, _) in plans.items()}, {}, (), provenance)
    return results, {name: curve for name, (_, curve) in plans.items()}


def _extrapolations(
    *asked: tuple[str, Mapping[str | None, Prediction | NamedContrast]],
) -> list[Extrapolation]:
    remote = tuple(name for name, each in asked if any(one.extrapolated for one in each.values()))
    return [Extrapolation(remote)] if remote else []


def _is_straight(effect: Effect, model: Model) -> bool:
    """Whether the mean has one slope in the variable, whatever its value."""
    return effect.shape == "slope" and model.formula.family.has_variance


def _plan(spec: Spec, fitted: Fitted, name: str) -> Planned:
    if (plan := spec.power[name]).method == "simulation":
        return simulate(name, plan, fitted.models[plan.model or fitted.final], spec.seed)
    return by_formula(plan)


def _estimate(
    spec: Spec, document: Document, fitted: Fitted, final: ModelVariables
) -> tuple[dict[str, ModelSummary], dict[str, dict[str, Effect]]]:
    """Every model's summary; and tests and effects for the final one and those under report.show."""
    summaries = {}
    for name, model in fitted.models.items():
        given = spec.models[name]
        summaries[name] = summarize(
            model, given.terms.text, given.offset.text if given.offset else None, fitted.selections.get(name)
        )
    problems, effects = Problems(), {}
    for name in dict.fromkeys([fitted.final, *spec.report.show]):
        with problems.at(document.place("models", name)):
            model = fitted.models[name]
            summaries[name] = tested = add_tests(model, summaries[name], spec.has_risks(name))
            variables = final if name == fitted.final else variables_of(model)
            found = list(find_effects(variables, tested, spec).values())
            if name == fitted.final:
                found = model.refits("Crude estimates", lambda effect: with_crude(effect, final), found)
            effects[name] = {effect.variable: effect for effect in found}
    problems.raise_if_any()
    return summaries, effects


def _exposures(
    spec: Spec, document: Document, variables: ModelVariables, problems: Problems
) -> dict[str, list[str]]:
    """For each column under `exposure`, the final model's variables that are it or are computed from it."""
    found, known = {}, variables.sample.variables
    for column in spec.exposure:
        derived, predictors = spec.made_from(column), variables.model.formula.terms.predictors
        using = [name for name, used in predictors.items() if derived & set(used.names)]
        through = [name for predictor in using for name in variables.inputs[predictor]]
        found[column] = [column] if column in variables.names else through
        if derived.isdisjoint(known):
            hint = suggest(column, known, "variables of the models")
            problems.add(document.place("exposure"), f'no model uses "{column}". {hint}')
    return found


def _by_evidence(effects: Mapping[str, Effect]) -> list[str]:
    def weakness(name: str) -> tuple[float, float]:
        test = effects[name].test
        estimable = any(contrast.estimable for contrast in effects[name].contrasts)
        # Rounded, so that a tie keeps the order of the terms on any machine.
        p, statistic = (float(f"{value:.7g}") for value in (test.p, test.statistic))
        return (math.inf, 0) if math.isnan(p) or not estimable else (p, -statistic)

    return sorted(effects, key=weakness)
