"""The example studies against their sources. Figures have more digits than the books print: they were
recomputed independently from the books' data."""

from functools import cache

import pytest
from conftest import ANALYSES, study
from pytest import approx

import reportgen


@cache
def results(name):
    return reportgen.analyze(ANALYSES / f"{name}.yaml").results


def field(tree, path):
    for key in path.split("/"):
        tree = tree[key]
    return tree


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        # Agresti (2007), sections 4.1.3 and 5.2.3.
        ("crabs", "models/width/coefficients/(Intercept)/estimate", -12.350818),
        ("crabs", "models/width/coefficients/width/estimate", 0.49723059),
        ("crabs", "models/width/coefficients/width/se", 0.10173607),
        ("crabs", "models/none/deviance", 225.75852),
        ("crabs", "diagnostics/fit/hosmer_lemeshow/statistic", 4.367093),
        # Agresti (2007), Table 2.10.
        ("death_penalty", "models/both/coefficients/defendant[black]/estimate", 0.86779668),
        ("death_penalty", "models/both/coefficients/defendant[black]/wald_lower", 0.14834444),
        ("death_penalty", "models/both/coefficients/victim[black]/wald_p", 6.2466189e-05),
        ("death_penalty", "models/both/deviance", 0.37983781),
        ("death_penalty", "models/both/bic", 438.49622),
        ("death_penalty", "comparisons/victim vs both/statistic", 5.0142012),
        ("death_penalty", "diagnostics/influence/2/deviance", -0.60535029),
        # Agresti (2007), section 5.2.2.
        ("azt", "models/main/coefficients/azt[immediate]/estimate", -0.71945991),
        ("azt", "models/main/coefficients/azt[immediate]/lower", -1.2773031),
        ("azt", "models/main/coefficients/azt[immediate]/upper", -0.17987089),
        ("azt", "diagnostics/fit/pearson/statistic", 1.3910259),
        ("azt", "diagnostics/fit/deviance/p", 0.23950076),
        # Montgomery, Peck and Vining, Introduction to Linear Regression Analysis, Table 13.4.
        ("pneumoconiosis", "models/quadratic/coefficients/I(years^2)/estimate", -0.0020788606),
        ("pneumoconiosis", "models/quadratic/loglik", -108.27908),
        ("pneumoconiosis", "models/quadratic/overall/statistic", 53.621124),
        ("pneumoconiosis", "comparisons/linear vs quadratic/p", 0.096098158),
        ("pneumoconiosis", "diagnostics/fit/hosmer_lemeshow/statistic", 2.8026659),
        ("pneumoconiosis", "diagnostics/fit/hosmer_lemeshow/df", 5),
        # Agresti (2007), Table 4.19.
        ("sore_throat", "models/main/coefficients/device[tracheal_tube]/estimate", -1.6589491),
        ("sore_throat", "models/main/coefficients/duration/se", 0.026412315),
    ],
)
def test_example_reproduces_its_source(name, path, expected):
    assert field(results(name), path) == approx(expected, rel=1e-6)


def test_colour_adds_little_to_width():
    test = results("crabs")["comparisons"]["width vs color"]
    assert (test["statistic"], test["df"]) == (approx(7.0, abs=0.05), 3)  # Agresti 2007, Table 5.2


def test_all_two_way_interactions_keep_their_rank_though_separated():
    model = results("crabs")["models"]["pairs"]
    assert (model["deviance"], model["df_residual"]) == (approx(173.7, abs=0.05), 155)  # Table 5.2


def test_profile_limits_and_auc_for_weight(crabs):
    found = study(crabs, "weight").results
    weight = found["models"]["main"]["coefficients"]["weight"]
    assert [weight[key] for key in ("lower", "upper", "p")] == approx([1.1137782, 2.5972745, 4.273103e-08])
    assert found["diagnostics"]["roc"]["auc"] == approx(0.73793955)


@pytest.mark.parametrize(
    ("event", "statistic", "sizes"),
    [
        ("satellites > 0", 5.2465482, [19, 18, 17, 17, 16, 18, 16, 16, 16, 20]),
        ("satellites == 0", 6.5602239, [20, 19, 17, 15, 17, 20, 19, 18, 18, 10]),
    ],
)
def test_hosmer_lemeshow_groups_as_sas_does(crabs, event, statistic, sizes):
    test = study(crabs, "width", response={"event": event}).results["diagnostics"]["fit"]["hosmer_lemeshow"]
    assert test["statistic"] == approx(statistic)
    assert [group["n"] for group in test["groups"]] == sizes


def test_nesting_goes_by_span_not_by_name(crabs):
    models = {"dark": "dark + weight", "color": "factor(color) + weight", "width": "width"}
    comparisons = study(crabs, "1", data={"derive": {"dark": "color == 4"}}, models=models).results[
        "comparisons"
    ]
    assert (comparisons["dark vs color"]["statistic"], comparisons["dark vs color"]["df"]) == (
        approx(0.62923403),
        2,
    )
    assert [comparisons["color vs width"][key] for key in ("statistic", "df", "p")] == [None] * 3


def test_sparse_cells_get_no_deviance_p_value():
    assert results("crabs")["diagnostics"]["fit"]["deviance"]["p"] is None
