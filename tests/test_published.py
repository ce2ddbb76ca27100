"""Against textbook analyses. reference/published.yaml holds most figures, and says where all come from."""

import math
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ANALYSES, near, study
from pytest import approx
from scipy.special import chdtrc, expit, logit

import reportgen

TESTS = Path(__file__).parent
PUBLISHED = yaml.safe_load((TESTS / "reference" / "published.yaml").read_text(encoding="utf-8"))


def events(group):
    """Of the sample, as observed; of a cell or a Hosmer-Lemeshow group, as fitted."""
    return group["n"] * group["fitted"] if "fitted" in group else group.get("expected", group.get("events"))


ARITHMETIC = {
    "exp()": math.exp,
    "log()": math.log,
    "logit()": logit,
    "square()": lambda value: value**2,
    "z()": lambda coefficient: coefficient["estimate"] / coefficient["se"],
    "tail()": lambda test: chdtrc(test["df"], test["statistic"]),
    "events()": events,
    "others()": lambda group: group["n"] - events(group),
}


def close(expected):
    """With no absolute floor, which would let any tiny p pass."""
    return near(expected, rel=1e-6, abs=0)


def field(tree, path):
    if not path:
        return tree
    step, _, rest = path.partition("/")
    if step == "*":
        return [field(item, rest) for item in (tree.values() if isinstance(tree, dict) else tree)]
    if step in ARITHMETIC:
        return field(ARITHMETIC[step](tree), rest)
    return field(tree[int(step) if isinstance(tree, list) else step], rest)


def data_file(name):
    own = TESTS / "data" / name
    return own if own.exists() else ANALYSES / "data" / name


def spec_of(name):
    spec = PUBLISHED[name]["spec"]
    data = spec["data"] if isinstance(spec["data"], dict) else {"file": spec["data"]}
    return {**spec, "data": {**data, "file": str(data_file(data["file"]))}}


@cache
def published(name):
    return reportgen.analyze(spec_of(name)).results


@cache
def example(name):
    return reportgen.analyze(ANALYSES / f"{name}.yaml").results


@pytest.mark.parametrize(
    ("name", "path"), [(name, path) for name, entry in PUBLISHED.items() for path in entry["figures"]]
)
def test_results_hold_the_published_figures(name, path):
    expected = PUBLISHED[name]["figures"][path]
    found = {rest: field(published(name), f"{path}/{rest}") for rest in expected}
    assert found == {rest: close(value) for rest, value in expected.items()}


def test_crab_sample_is_as_published():
    results = published("crabs by weight")
    assert (results["sample"]["n"], results["sample"]["events"]) == (173, 111)
    assert field(results, "diagnostics/classification/prevalence/cutoff") == close(0.6416185)


@pytest.mark.parametrize(
    ("column", "extremes", "quartiles"),
    [
        ("color", [1, 4], [2, 2, 3]),
        ("spine", [1, 3], [2, 3, 3]),
        ("width", [21, 33.5], [24.9, 26.1, 27.7]),
        ("weight", [1.2, 5.2], [2, 2.35, 2.85]),
        ("satellites", [0, 15], [0, 2, 5]),
    ],
)
def test_ranges_and_quartiles_of_the_crabs_are_as_published(crabs, column, extremes, quartiles):
    any_outcome = crabs.assign(y=crabs.index % 2)
    results = study(any_outcome, column, predictions={"far": {column: 100}}).results
    assert results["predictions"]["far"]["outside"][column] == close(extremes)
    assert list(map(float, results["effects"][column]["risks"])) == close(sorted(set(quartiles)))


@pytest.mark.parametrize(
    ("column", "mean"),
    [
        ("color", 2.4393064),
        ("spine", 2.4855491),
        ("width", 26.298844),
        ("weight", 2.4371908),
        ("satellites", 2.9190751),
    ],
)
def test_means_of_the_crabs_are_as_published(crabs, column, mean):
    """No result is a mean, but a column read as events in a fixed number of trials has it as its risk."""
    counts = crabs.assign(k=(1000 * crabs[column]).round(), n=100_000)
    results = study(counts, "1", response={"events": "k", "trials": "n"}).results
    assert 100 * expit(field(results, "models/main/coefficients/(Intercept)/estimate")) == close(mean)


def test_inflation_under_equal_weights_gives_the_published_correlation_of_weight_and_width(crabs):
    results = study(crabs, "weight + width", response={"events": "1", "trials": "2"}).results
    assert math.sqrt(1 - 1 / field(results, "diagnostics/collinearity/width/gvif")) == close(0.88687146)


@pytest.mark.parametrize(
    ("column", "per", "spread"),
    [
        ("weight", "sd", 0.57702521),
        ("weight", "iqr", 2 * 0.425),
        ("width", "sd", 2.109061),
        ("color", "sd", 0.80193341),
    ],
)
def test_odds_ratio_per_spread_uses_the_published_spread(crabs, column, per, spread):
    results = study(crabs, column, variables={column: {"per": per}}).results
    slope = field(results, f"models/main/coefficients/{column}/estimate")
    assert field(results, f"effects/{column}/contrasts/*/estimate/log()") == close([slope * spread])


def test_tangent_at_the_median_effective_weight_is_that_of_the_slides():
    model = published("crabs by weight")["models"]["main"]
    median, reach = model["median_effective"], 1 / model["coefficients"]["weight"]["estimate"]
    assert reach == close(0.5509203)
    assert [median["estimate"] - reach, median["estimate"] + reach] == close([1.4845795, 2.5864201])
    assert 0.5 + median["slope"] == close(0.95378615)


def test_width_curve_is_a_logistic_distribution_with_the_published_spread():
    slope = field(published("crabs by width"), "models/main/coefficients/width/estimate")
    assert math.pi / math.sqrt(3) / slope == close(3.6478033)  # Agresti 2007, problem 4.36


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("weight", [-2.1108133, -1.0749083, 0.54258534, 0.91223328, 1.6284981]),
        ("factor(color) + weight", [-2.190812, -1.014432, 0.51008664, 0.86830587, 2.0751449]),
        ("I(color == 4) + weight", [-2.1554997, -1.023335, 0.51323804, 0.84839707, 2.0872992]),
        ("weight + color", [-2.1596185, -0.99977707, 0.52369712, 0.88251699, 1.9108704]),
    ],
)
def test_predictions_give_the_slides_quartiles_of_each_crabs_deviance_residual(crabs, terms, expected):
    """Our own residuals are those of cells, so each crab's comes from her predicted probability."""
    each = crabs[[column for column in ("color", "weight") if column in terms]].rename(str).to_dict("index")
    fitted = np.array(field(study(crabs, terms, predictions=each).results, "predictions/*/estimate"))
    residuals = np.where(crabs.y, np.sqrt(-2 * np.log(fitted)), -np.sqrt(-2 * np.log1p(-fitted)))
    assert list(np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])) == close(expected)


@pytest.mark.parametrize(
    ("model", "aic"), [("main", 19.299818), ("victim", 22.314019), ("defendant", 37.649734)]
)
def test_aic_is_that_of_r_but_for_the_binomial_coefficients(model, aic):
    rows = pd.read_csv(data_file("death_penalty.csv"))
    constant = sum(math.log(math.comb(row.death + row.no_death, row.death)) for row in rows.itertuples())
    assert published("death penalty")["models"][model]["aic"] - 2 * constant == close(aic)


@pytest.mark.parametrize(
    "women",
    [
        {"anth": -0.76456728, "astr": 2.8709623, "chem": -0.26830432, "clas": -1.069045},
        {"comm": -0.63260081, "comp": 1.1575187, "engl": 0.94208925, "geog": 2.1664102},
        {"geol": -0.26082027, "germ": 1.8873009, "hist": -0.1762709, "lati": 1.6456406},
        {"ling": 1.372977, "math": 1.288438, "phil": 1.3416408, "phys": 1.3245758},
        {"poli": -0.2331759, "psyc": -2.2722154, "reli": 1.2649111, "roma": 0.13969719},
        {"soci": 0.30122617, "stat": -0.012290994, "zool": -1.7587256},
    ],
)
def test_standardized_residuals_of_florida_women_are_those_of_table_5_5(women):
    """A few departments at a time, since only 20 cells are flagged. Each has a parameter to itself."""
    rows = pd.read_csv(data_file("florida_admissions.csv")).query("department in @women.keys()")
    results = study(
        rows.assign(cell=rows.gender + " " + rows.department),
        "department",
        data={"id": "cell"},
        response={"events": "admitted", "trials": "admitted + rejected"},
    ).results
    cells = results["diagnostics"]["influence"]
    assert {name: cells[f"female {name}"]["standardized_residual"] for name in women} == close(women)


def test_exact_refit_without_the_second_framingham_class_is_as_published():
    results = published("Framingham")
    slope = field(results, "models/main/coefficients/blood_pressure")
    fit, rest = results["diagnostics"]["fit"], results["sensitivity"]["without the second"]
    deletion = field(results, "diagnostics/deletions/without/121.5")
    for refitted in (
        field(rest, "coefficients/blood_pressure/estimate"),
        deletion["coefficients"]["blood_pressure"],
    ):
        assert (slope["estimate"] - refitted) / slope["se"] == close(-1.2328566)
    assert deletion["largest_shift"] == close(1.2328566)
    assert fit["pearson"]["statistic"] - rest["pearson"] == close(5.5301489)
    assert fit["deviance"]["statistic"] - rest["deviance"] == close(5.1374338)


def test_only_overlap_ends_separation():
    def with_two_more(*x):  # Agresti 2007, problem 5.22
        rows = pd.concat([pd.read_csv(data_file("separation_toy.csv")), pd.DataFrame({"x": x, "y": [1, 0]})])
        return study(rows, "x").results["models"]["main"]["coefficients"]

    assert with_two_more(50, 50)["x"]["estimate"] == "inf"
    overlapping = with_two_more(49.9, 50.1)
    assert field(overlapping, "*/estimate") == close([-26.387371, 0.52774743])
    assert overlapping["x"]["se"] == close(0.98209089)


def test_ungrouping_changes_the_deviances_but_not_their_difference():
    grouped = pd.read_csv(data_file("grouping_toy.csv"))  # Agresti 2007, problem 5.14
    rows = [
        {"x": row.x, "y": trial < row.successes}
        for row in grouped.itertuples()
        for trial in range(row.trials)
    ]
    results = study(pd.DataFrame(rows), "x", models={"none": "1", "main": "x"}).results
    assert field(results, "models/*/deviance") == close([16.300638, 11.028258])
    test = results["comparisons"]["none vs main"]
    assert [test["statistic"], test["df"], test["p"]] == close([5.2723804, 1, 0.021666365])


def test_the_warm_flight_with_damage_has_the_largest_residual():
    results = reportgen.analyze({**spec_of("O-rings"), "predictions": {"warm": {"temperature": 75}}}).results
    flight, worst = next(iter(results["diagnostics"]["influence"].items()))
    assert (flight, worst["fitted"]) == ("18", close(results["predictions"]["warm"]["estimate"]))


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
    assert field(example(name), path) == close(expected)


def test_colour_adds_little_to_width():
    test = example("crabs")["comparisons"]["width vs color"]
    assert (test["statistic"], test["df"]) == (approx(7.0, abs=0.05), 3)  # Agresti 2007, Table 5.2


def test_all_two_way_interactions_keep_their_rank_though_separated():
    model = example("crabs")["models"]["pairs"]
    assert (model["deviance"], model["df_residual"]) == (approx(173.7, abs=0.05), 155)  # Table 5.2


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
    assert example("crabs")["diagnostics"]["fit"]["deviance"]["p"] is None
