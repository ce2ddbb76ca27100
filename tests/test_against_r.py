"""Against values that reference/regenerate.R computed."""

import json
from pathlib import Path

import pytest
from conftest import study
from pytest import approx

import reportgen

R = json.loads((Path(__file__).parent / "reference" / "from_r.json").read_text())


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
