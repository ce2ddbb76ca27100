"""Against values that reference/regenerate.R computed."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import codes, near, study
from pytest import approx

import reportgen

R = json.loads((Path(__file__).parent / "reference" / "from_r.json").read_text())
PLOTS = pd.DataFrame(R["plots"]).astype({"a": "category"})
POINTS = {
    "low": {"a": 1, "x": 2, "z": 0.5, "shift": 0},
    "high": {"a": 3, "x": 8.5, "z": -1, "shift": 0.2},
}
LIMITS = "estimate", "lower", "upper"
INFLUENCE = "leverage", "standardized_residual", "standardized_deviance", "c"


@pytest.fixture
def frame(crabs):
    return crabs.assign(
        a=crabs.color.astype("category"), b=crabs.spine.astype("category"), x=crabs.width, z=crabs.weight
    )


@pytest.mark.parametrize("terms", R["columns"])
def test_columns_are_those_of_model_matrix(frame, terms):
    assert list(reportgen.fit(frame, f"y ~ {terms}").coefficients.index) == R["columns"][terms]


@pytest.mark.parametrize("terms", R["fits"])
def test_fit_tests_and_auc_are_those_of_glm_drop1_and_proc(frame, terms):
    expected, results = R["fits"][terms], study(frame, terms).results
    model = results["models"]["main"]
    for key in ("estimate", "se"):
        assert [coefficient[key] for coefficient in model["coefficients"].values()] == approx(expected[key])
    assert model["deviance"] == approx(expected["deviance"])
    tests = model["tests"].values()
    assert [test["df"] for test in tests] == expected["df"]
    assert [test["statistic"] for test in tests] == approx(expected["ratio"], abs=1e-7)
    if expected["score"]:
        assert [test["score"]["statistic"] for test in tests] == approx(expected["score"], rel=1e-5)
    assert [results["diagnostics"]["roc"][key] for key in ("lower", "auc", "upper")] == approx(
        expected["roc"]
    )


def of_plots(model, errors="model", **spec):
    response = {"events": "k", "trials": "n"}
    return study(PLOTS, model, response=response, inference={"errors": errors}, **spec).results


def points(*columns, **more):
    return {name: {key: point[key] for key in columns} for name, point in (POINTS | more).items()}


def table(rows, *keys):
    return [[row[key] for key in keys] for row in (rows.values() if isinstance(rows, dict) else rows)]


def close(expected):
    """With no absolute floor, which would let any tiny p pass."""
    return near(expected, rel=1e-6, abs=0)


def assert_influence_is(expected, results):
    flagged = results["diagnostics"]["influence"]
    assert len(flagged) == 20
    assert table(flagged, *INFLUENCE) == close([expected[int(row) - 1] for row in flagged])


@cache
def with_offset(link):
    return of_plots({"terms": "a + x + z", "link": link, "offset": "shift"}, predictions=POINTS)


@pytest.mark.parametrize("link", R["links"])
def test_fit_with_an_offset_is_that_of_glm_confint_and_drop1(link):
    expected, model = R["links"][link], with_offset(link)["models"]["main"]
    assert table(model["coefficients"], "estimate", "se", "lower", "upper") == close(expected["coefficients"])
    assert model["deviance"] == close(expected["deviance"])
    assert [test["statistic"] for test in model["tests"].values()] == close(expected["ratio"])


@pytest.mark.parametrize("link", R["links"])
def test_prediction_limits_are_those_of_predict_on_the_link_scale(link):
    assert table(with_offset(link)["predictions"], *LIMITS) == close(R["links"][link]["predictions"])


@pytest.mark.parametrize("link", R["links"])
def test_influence_is_that_of_hatvalues_rstandard_and_cooks_distance(link):
    assert_influence_is(R["links"][link]["influence"], with_offset(link))


@pytest.mark.parametrize("link", R["links"])
def test_collinearity_is_that_of_vif(link):
    found = with_offset(link)["diagnostics"]["collinearity"]
    assert table(found, "gvif", "df", "widening") == close(R["links"][link]["gvif"])


@pytest.mark.parametrize("link", R["links"])
def test_median_effective_level_is_that_of_dose_p(link):
    median = of_plots({"terms": "x", "link": link})["models"]["main"]["median_effective"]
    assert [median[key] for key in LIMITS] == close(R["links"][link]["median"])


@pytest.mark.parametrize("terms", R["splines"])
def test_spline_spans_ns_within_and_beyond_the_data(terms):
    subjects = PLOTS.loc[PLOTS.index.repeat(PLOTS.n)]
    subjects = subjects.assign(y=subjects.groupby(level=0).cumcount() < subjects.k).reset_index(drop=True)
    columns = [name for name in "axz" if name in terms]
    at = points(*columns, beyond={"a": 2, "x": 12, "z": 0})
    expected, results = R["splines"][terms], study(subjects, terms, predictions=at).results
    assert results["models"]["main"]["deviance"] == close(expected["deviance"])
    assert table(results["predictions"], *LIMITS) == close(expected["predictions"])
    assert of_plots(terms)["models"]["main"]["loglik"] == close(expected["loglik"])


@pytest.mark.parametrize("link", R["sandwiches"])
@pytest.mark.parametrize(("name", "errors"), [("robust", "robust"), ("cluster", {"cluster": "site"})])
def test_sandwich_errors_and_wald_tests_are_those_of_vcovhc_and_vcovcl(link, name, errors):
    models = {"less": {"terms": "x + z", "link": link}, "main": {"terms": "a + x + z", "link": link}}
    expected, results = R["sandwiches"][link][name], of_plots("1", errors, models=models)
    model = results["models"]["main"]
    assert table(model["coefficients"], "se", "p", "lower", "upper") == close(expected["coefficients"])
    tests = model["tests"]["a"], results["comparisons"]["less vs main"]
    assert table(tests, "statistic", "p") == close([expected["joint"]] * 2)


def test_overdispersed_rows_get_the_inference_of_quasibinomial():
    models = {"less": "x + z", "main": "a + x + z"}
    expected, results = R["quasi"], of_plots("1", "auto", models=models, predictions=points(*"axz"))
    model = results["models"]["main"]
    assert "overdispersion" in codes(results)
    assert results["diagnostics"]["dispersion"]["estimate"] == close(expected["dispersion"])
    assert table(model["coefficients"], "se", "wald_p", "lower", "upper") == close(expected["coefficients"])
    assert table(model["tests"], "statistic", "df", "p") == close(expected["tests"])
    assert table(results["comparisons"], "statistic", "df", "p") == close(expected["tests"][:1])
    assert table(results["predictions"], *LIMITS) == close(expected["predictions"])
    assert_influence_is(expected["influence"], results)


@pytest.mark.parametrize("by", ["aic", "bic"])
@pytest.mark.parametrize("method", R["steps"])
def test_selection_takes_the_path_of_step(frame, method, by):
    results = study(frame, {"terms": "(a + x + z)^2 + b", "select": method, "by": by}).results
    expected, path = R["steps"][method][by], list(results["models"]["main"]["selection"]["path"].values())
    signs = {"add": "+", "drop": "-"}
    assert [f"{signs[stop['action']]} {stop['term']}" for stop in path[1:]] == expected["moves"]
    assert [stop[by] for stop in path] == close(expected["criterion"])


@pytest.mark.parametrize("link", R["margins"])
def test_average_slopes_differences_and_ratios_are_those_of_marginaleffects(link):
    expected, effects = R["margins"][link], of_plots({"terms": "a * z + x + I(x^2)", "link": link})["effects"]
    assert table([effects[name]["marginal_effect"] for name in "xz"], *LIMITS) == close(expected["slopes"])
    risks = [effects["a"]["risks"]["2"], effects["a"]["risks"]["3"], [*effects["x"]["risks"].values()][-1]]
    for key in ("difference", "ratio"):
        assert table([risk[key] for risk in risks], *LIMITS) == close(expected[key])


def test_optimism_is_that_of_rms_validate_within_monte_carlo_error(frame):
    expected, count = R["validation"], 400
    results = study(frame, "a + b + x + z", diagnostics={"validation": {"bootstrap": count}}).results
    for key in ("auc", "calibration_slope"):
        found = results["diagnostics"]["validation"][key]
        error = found["monte_carlo_se"] * np.sqrt(1 + count / expected["resamples"])
        assert error < expected[key] / 10
        assert found["optimism"] == approx(expected[key], abs=3 * error)
        assert found["corrected"] == approx(found["apparent"] - found["optimism"])
