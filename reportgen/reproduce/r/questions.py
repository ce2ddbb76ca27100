"""The questions that R answers in a line or two: sensitivity analyses, predictions, exact tests and plans."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reportgen.analysis.power import suits_hsieh
from reportgen.analysis.sensitivity import refit_on
from reportgen.analysis.tally import tally_variable
from reportgen.analysis.variables import variables_of
from reportgen.data.columns import spelled_as_in_models
from reportgen.data.sample import Sample, Variable
from reportgen.data.scenario import Scenario
from reportgen.language.expressions import Expression
from reportgen.language.terms import Terms, spline_df
from reportgen.reproduce.r import code
from reportgen.reproduce.r.expressions import condition, translate
from reportgen.reproduce.r.fitters import Fitter
from reportgen.reproduce.r.inference import interval_table
from reportgen.reproduce.r.sample import Prepared
from reportgen.spec.plans import PowerSpec
from reportgen.spec.schema import ExactSpec, Spec

_FORMULAS = {
    "logistic": ("hsieh", "baseline", "odds_ratio", "r"),
    "two-proportions": ("two_proportions", "p1", "p2"),
}


def sensitivity(final: Fitter, where: Expression, subset: Sample, target: str) -> list[str]:
    model, refit = final.model, replace(final, is_refit=True)
    predictors = model.formula.terms.predictors
    if any(map(spline_df, predictors.values())):
        raise code.Unsupported("R would move the knots")
    if not final.refits_simply:
        raise code.Unsupported("its errors or bounds need more than a refit")
    if constant := [name for name in predictors if len(tally_variable(subset, name).values) == 1]:
        raise code.Unsupported(f'"{constant[0]}" does not vary on these rows')
    found = refit_on(subset, variables_of(model), [])[0].coefficients.values()
    if not all(math.isfinite(one.estimate) for one in found):
        raise code.Unsupported("some coefficient has no finite estimate on these rows")
    kept = condition(translate(where.tree, final.data.columns)).code
    return [
        f"{refit.frame} <- droplevels(subset({final.rows.frame}, {kept}))",
        f"{refit.fit} <- {refit.call()}",
        *interval_table(refit, target, is_finite=True),
    ]


def prediction(final: Fitter, spec: Spec, given: Mapping[str, str]) -> str:
    model, data, errors = final.model, final.data, final.errors()
    sample, formula = model.sample, model.formula
    has_splines = any(map(spline_df, formula.terms.predictors.values()))
    if has_splines or not (final.HAS_ONE_MEAN and final.refits_simply):
        raise code.Unsupported("R's predict has no such interval for this model")
    if model.fit.separation or model.fit.aliased.any():
        raise code.Unsupported("the model has coefficients with no finite estimate")
    scenario, at = Scenario(spec, sample, spelled_as_in_models(spec, sample.variables, given)), {}
    for name in filter(None, [*formula.terms.predictors, formula.offset]):
        is_column = code.is_plain(data.terms[name])
        for used in [name] if is_column else sample.predictors[name].names:
            is_number = is_column or (
                data.columns[used].storage == "number" and not spec.variable(used).scores
            )
            if scenario.lacking([used]):
                raise code.Unsupported(f'it gives no value for "{used}"')
            if not is_number or (not is_column and sample.variables[used].levels):
                raise code.Unsupported("a term is computed from more than the numbers given")
            column = data.terms[name] if is_column else data.columns[used].code
            at[column] = _setting(column, sample.variables[used], scenario.value(used))
    settings = code.call(
        "data.frame", *(f"{column} = {value}" for column, value in at.items()), row_names=None if at else "1L"
    )
    return code.call("prediction", final.fit, settings, errors.v, df=errors.df)


def _setting(column: str, variable: Variable, value: float) -> str:
    """R has a factor's reference as its first level."""
    if not variable.levels:
        return code.literal(value)
    position = 0 if value == variable.reference else int(value) + (value < variable.reference)
    return f"sort(unique(d${column}))[{position + 1}]"


def exact_test(asked: ExactSpec, given: Terms, sample: Sample, data: Prepared) -> str:
    """Fisher's test, or its form for several tables."""
    strata = [sample.variables[name] for name in given.predictors]
    is_crossed = not strata or len(given.terms[-1]) == len(strata)
    has_two_values = len(np.unique(sample.entries.columns[asked.term].values)) == 2
    if not (has_two_values and is_crossed and all(variable.levels for variable in strata)):
        raise code.Unsupported("base R has exact tests only for 2 x 2 tables")
    rows, margins = data.single, [data.terms[asked.term], data.single.response]
    if strata:
        margins.append(code.call("interaction", *(data.terms[one.name] for one in strata), drop="TRUE"))
    table = f"xtabs({f'{rows.weights} ' if rows.weights else ''}~ {' + '.join(margins)}, {rows.frame})"
    options = {"alternative": code.string(asked.alternative.replace("-", ".")), "conf_level": "level"}
    return code.call("stratified_test" if strata else "fisher.test", table, **options)


def plan(asked: PowerSpec) -> str:
    if asked.method == "simulation":
        raise code.Unsupported("it is a simulation")
    if asked.method == "logistic" and not suits_hsieh(asked):
        raise code.Unsupported(
            "its odds ratio is too large for Hsieh's formula, and is integrated numerically"
        )
    function, *keys = _FORMULAS[asked.method]
    line = code.call(function, *(f"{key} = {code.literal(getattr(asked, key))}" for key in keys))
    given = {key: getattr(asked, key) for key in ("alpha", "sided", "power", "n")}
    return code.call("plan", line, **{key: code.literal(value) for key, value in given.items() if value})
