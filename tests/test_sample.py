"""Which rows are used, and what their values mean."""

import math

import numpy as np
import pandas as pd
import pytest
from conftest import codes, study
from pytest import approx

import reportgen


@pytest.fixture
def analyse(tmp_path):
    """Each value of column g stands in one row with the event and two without."""

    def run(values, terms="g", data=None, **spec):
        lines = [f"{value},{y}" for value in values for y in (1, 0, 0)]
        (tmp_path / "data.csv").write_text("\n".join(["g,y", *lines]), encoding="utf-8")
        return study(None, terms, data={"file": tmp_path / "data.csv", **(data or {})}, **spec).results

    return run


def names(results):
    return list(results["models"]["main"]["coefficients"])[1:]


@pytest.mark.parametrize(
    ("values", "declared", "expected"),
    [
        (["b", "C", "a"], {}, ["g[b]", "g[C]"]),
        (["10", "9", "2.0", "2"], {"type": "categorical"}, ["g[9]", "g[10]"]),
        (["01", "010", "8"], {"reference": "010"}, ["g[01]", "g[8]"]),
        (["0.50", "1.00"], {"reference": 1}, ["g[0.5]"]),
        (["EU", "NA", "None"], {"levels": ["None", "unused", "NA", "EU"]}, ["g[NA]", "g[EU]"]),
        (["EU", "NA", "None"], {}, ["g[None]"]),
        (["TRUE", "false", " True"], {}, ["g"]),
        (["true", "false"], {"reference": True}, ["g[false]"]),
        (["1.1", "1.10"], {"levels": ["1.1", "1.10"]}, ["g[1.10]"]),
        (["a", "A"], {"levels": ["a", "A"]}, ["g[A]"]),
    ],
)
def test_levels_go_by_their_value_in_the_file(analyse, values, declared, expected):
    assert names(analyse(values, variables={"g": declared})) == expected


def test_missing_numbers_and_codes(analyse):
    results = analyse(
        ["1", "2", "", "NA", ".", "NaN", "N/A", "#N/A", "NULL", "-99.0"], data={"missing": [-99]}
    )
    assert (results["sample"]["rows_used"], results["sample"]["dropped"]["missing"]) == (6, 24)
    assert names(results) == ["g"]
    assert "missing_rows" in codes(results)


def test_a_missing_code_in_curly_quotes_still_matches(analyse):
    assert names(analyse(["a", "b", "withheld"], data={"missing": ["“withheld”"]})) == ["g[b]"]


def test_an_empty_list_of_codes_makes_na_a_value(analyse):
    assert names(analyse(["EU", "NA"], data={"missing": []})) == ["g[NA]"]


def test_a_filter_can_remove_the_text_from_a_column_of_numbers(analyse):
    assert names(analyse(["6", "7", "9", "<5"], data={"where": 'g != "<5"'})) == ["g"]


def test_a_name_matches_in_another_letter_case(analyse):
    assert names(analyse(["1", "2"], "G")) == ["G"]


def test_settings_hold_in_whichever_letter_case_the_column_is_named(analyse):
    results = analyse(["1", "2", "9"], "G", data={"missing": {"g": [9]}}, variables={"g": {"reference": 2}})
    assert names(results) == ["G[1]"]


def test_a_categorical_is_typed_as_a_file_would_be():
    frame = pd.DataFrame({"g": pd.Categorical([-99, 1, 2] * 4), "y": [0, 1, 1, 0] * 3, "unused": [[1]] * 12})
    assert names(study(frame, "g", data={"missing": {-99.0}}).results) == ["g[2]"]


def test_scores_enter_terms_but_filters_see_levels():
    frame = pd.DataFrame({"dose": ["low", "high", "other"], "events": [1, 3, 0], "n": [4, 4, 4]})
    results = study(
        frame,
        "dose",
        data={"where": "dose != 'other'"},
        variables={"dose": {"scores": {"low": 10, "high": 30}}},
        response={"events": "events", "trials": "n"},
    ).results
    assert results["models"]["main"]["coefficients"]["dose"]["estimate"] == approx(math.log(9) / 20)


def test_rows_leave_once_for_all_models(crabs):
    frame = crabs.assign(weight=crabs.weight.mask(crabs.index < 20), count=np.where(crabs.index >= 170, 0, 1))
    models = {"small": "width", "large": "width + weight"}
    results = study(frame, "1", models=models, data={"where": "color != 1", "frequency": "count"}).results
    kept = frame[frame.color != 1]
    dropped = {
        "where": len(frame) - len(kept),
        "missing": kept.weight.isna().sum(),
        "zero": (kept["count"] == 0).sum(),
    }
    assert results["sample"]["dropped"] == dropped
    assert results["models"]["small"]["loglik"] == approx(
        reportgen.fit(kept.dropna().query("count > 0"), "y ~ width").loglik
    )


def test_a_dot_leaves_out_whatever_the_response_is_made_from(crabs):
    data = {"derive": {"any": "satellites > 0"}, "id": "spine"}
    results = study(crabs.drop(columns="y"), ".", data=data, response={"event": "any"}).results
    assert names(results) == ["color", "width", "weight"]


def test_a_third_outcome_is_reported():
    frame = pd.DataFrame({"x": range(9), "y": ["yes", "no", "unsure"] * 3})
    warnings = study(frame, "x", response={"event": 'y == "yes"'}).results["warnings"]
    assert {"code": "pooled_outcome", "values": ["no", "unsure"]} in warnings


def test_residuals_go_by_id():
    frame = pd.DataFrame({"site": ["007", "008"], "events": [1, 9], "n": [10, 10]})
    results = study(frame, "1", data={"id": "site"}, response={"events": "events", "trials": "n"}).results
    assert results["diagnostics"]["influence"]["007"]["pearson"] == approx(-4 / math.sqrt(2.5))


def test_pandas_own_types_and_their_missing_values():
    frame = pd.DataFrame(
        {
            "y": pd.array([True, False, None, True, False, True, False], "boolean"),
            "k": pd.array([1, 2, 3, None, 1, 2, 3], "Int64"),
            "g": pd.Categorical(["z", "z", "z", "a", "a", "a", None], ["z", "a"]),
        }
    )
    fit = reportgen.fit(frame, "y ~ k + g")
    assert (list(fit.coefficients.index), fit.sample.n) == (["(Intercept)", "k", "g[a]"], 4)
