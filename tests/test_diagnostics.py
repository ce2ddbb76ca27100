"""Checks, contrasts and sensitivity analyses, against their definitions and explicit fits by statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import codes, study
from pytest import approx
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import expit, xlogy

from reportgen.errors import InputError

LINKS = {
    "logit": sm.families.links.Logit,
    "probit": sm.families.links.Probit,
    "cloglog": sm.families.links.CLogLog,
}
GROUPED = {"response": {"events": "k", "trials": "n"}}
NAMES = ["(Intercept)", "x", "g"]


def glm(outcome, *columns, link="logit", offset=None):
    matrix = np.column_stack([np.ones(len(outcome)), *columns])
    model = sm.GLM(np.asarray(outcome, float), matrix, sm.families.Binomial(LINKS[link]()), offset=offset)
    return model.fit(tol=1e-12, tol_criterion="params")


def counts(rows):
    return np.column_stack([rows.k, rows.n - rows.k])


def diagnostics(frame, terms, **spec):
    return study(frame, terms, **spec).results["diagnostics"]


def assert_is_ratio_test(found, smaller, larger):
    statistic, df = 2 * (larger.llf - smaller.llf), smaller.df_resid - larger.df_resid
    assert [found["statistic"], found["df"], found["p"]] == approx(
        [statistic, df, stats.chi2.sf(statistic, df)]
    )


@pytest.fixture(scope="module")
def people():
    """No two share a value of x, so each is a cell."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=120), "g": random.integers(2, size=120)})
    return frame.assign(y=random.random(120) < expit(frame.x + frame.g - 0.7), shift=random.random(120))


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": np.arange(16) // 2, "g": np.arange(16) % 2, "n": random.integers(40, 80, 16)})
    return frame.assign(k=random.binomial(frame.n, expit(0.25 * frame.x + 0.5 * frame.g - 1)))


def one_by_one(table):
    rows = table.loc[table.index.repeat(table.n)]
    return rows.assign(y=rows.groupby(level=0).cumcount() < rows.k).reset_index(drop=True)


@pytest.mark.parametrize("link", LINKS)
def test_deletions_are_exact_refits_without_each_subject(people, link):
    without = diagnostics(people, {"terms": "x + g", "link": link, "offset": "shift"})["deletions"]["without"]
    assert len(without) == 10
    for row, found in without.items():
        rest = people.drop(int(row) - 1)
        expected = glm(rest.y, rest.x, rest.g, link=link, offset=rest["shift"]).params
        assert list(found["coefficients"].values()) == approx(expected)


def test_a_deletion_removes_a_whole_cell_of_like_subjects(table):
    subjects = one_by_one(table)
    full = glm(counts(table), table.x, table.g)
    for row, found in diagnostics(subjects, "x + g", exposure="g")["deletions"]["without"].items():
        first = subjects.loc[int(row) - 1]
        rest = table[(table.x != first.x) | (table.g != first.g)]
        expected = glm(counts(rest), rest.x, rest.g).params
        assert list(found["coefficients"].values()) == approx(expected)
        assert found["largest_shift"] == approx(abs(expected - full.params)[2] / full.bse[2], abs=1e-6)


@pytest.mark.parametrize("link", LINKS)
def test_dfbeta_is_one_scoring_step_without_the_row(table, link):
    full = glm(counts(table), table.x, table.g, link=link)
    matrix, p = full.model.exog, full.mu
    slope = full.family.link.inverse_deriv(matrix @ full.params)
    weight, working = (
        table.n.to_numpy() * slope**2 / (p * (1 - p)),
        ((table.k / table.n - p) / slope).to_numpy(),
    )
    flagged = diagnostics(table, {"terms": "x + g", "link": link}, **GROUPED)["influence"]
    assert len(flagged) == len(table)
    for row, found in flagged.items():
        step = sm.WLS(working, matrix, weight * (table.index != int(row) - 1)).fit().params
        assert list(found["dfbeta"].values()) == approx(-step / full.bse, abs=1e-7)


def test_large_residuals_are_flagged_first_and_then_the_largest_c(people):
    influence = glm(people.y, people.x, people.g).get_influence()
    size, c = np.abs(influence.resid_studentized), influence.cooks_distance[0]
    large = [row for row in np.argsort(-size) if size[row] > 2]
    expected = list(dict.fromkeys([*large, *np.argsort(-c)]))[:20]
    assert large
    assert list(diagnostics(people, "x + g")["influence"]) == [str(row + 1) for row in expected]


def test_one_wild_subject_is_named_as_influential(people):
    wild = pd.concat([people, pd.DataFrame({"x": [25], "g": [0], "y": [False]})])
    found = [study(frame, "x + g", exposure="x").results["warnings"] for frame in (people, wild)]
    assert [[one["row"] for one in warnings if one["code"] == "influential"] for warnings in found] == [
        [],
        ["121"],
    ]


def test_classification_counts_fitted_and_left_out_probabilities_above_each_cutoff(people):
    """Left out by one Newton step on the other subjects, from the full fit."""
    full, y = glm(people.y, people.x, people.g), people.y.to_numpy()
    matrix, p, left_out = full.model.exog, full.mu, []
    for row, own in enumerate(matrix):
        rest, q = np.delete(matrix, row, axis=0), np.delete(p, row)
        step = np.linalg.solve(rest.T * (q * (1 - q)) @ rest, rest.T @ (np.delete(y, row) - q))
        left_out.append(expit(own @ (full.params + step)))

    def confusion(predicted):
        cells = [sum(y & predicted), sum(y & ~predicted), sum(~y & predicted), sum(~y & ~predicted)]
        shares = [predicted[y].mean(), 1 - predicted[~y].mean(), (predicted == y).mean()]
        return approx(cells + shares)

    cutoffs = {"0.2": 0.2, "0.35": 0.35, "0.50": 0.5, "0.7": 0.7, "prevalence": y.mean()}
    found = diagnostics(people, "x + g", diagnostics={"classification": {"cutoffs": list(cutoffs)}})
    for name, cutoff in cutoffs.items():
        one = found["classification"][name]
        assert list(one.values())[:7] == confusion(p > cutoff)
        assert list(one["leave_one_out"].values()) == confusion(np.array(left_out) > cutoff)
        assert one["base_rate"] == approx(max(y.mean(), 1 - y.mean()))
    assert any(one["accuracy"] > one["leave_one_out"]["accuracy"] for one in found["classification"].values())


def test_a_probability_on_the_cutoff_predicts_no_event_until_a_non_event_is_left_out():
    found = diagnostics(pd.DataFrame({"x": [0, 1], "k": [10, 18], "n": 20}), "x", **GROUPED)[
        "classification"
    ]["0.5"]
    assert [(one["true_positives"], one["false_positives"]) for one in (found, found["leave_one_out"])] == [
        (18, 2),
        (18, 12),
    ]


@pytest.mark.parametrize("link", LINKS)
def test_brier_score_correlation_and_auc_are_over_subjects(table, link):
    subjects = one_by_one(table)
    y, p = subjects.y.to_numpy(), np.repeat(glm(counts(table), table.x, table.g, link=link).mu, table.n)
    found = diagnostics(table, {"terms": "x + g", "link": link}, **GROUPED)
    assert [found["calibration"][key] for key in ("brier", "brier_base", "correlation")] == approx(
        [np.mean((y - p) ** 2), y.var(), np.corrcoef(y, p)[0, 1]]
    )
    assert found["roc"]["auc"] == approx((1 + np.sign(p[y, None] - p[~y]).mean()) / 2)


def test_calibration_groups_are_tenths_with_wilsons_limits(people):
    p = glm(people.y, people.x, people.g).mu
    groups = diagnostics(people, "x + g")["calibration"]["groups"]
    for found, rows in zip(groups, np.argsort(p).reshape(10, 12), strict=True):
        events = int(people.y[rows].sum())
        limits = stats.binomtest(events, 12).proportion_ci(method="wilson")
        assert list(found.values()) == approx([p[rows].mean(), events / 12, *limits])


@pytest.mark.parametrize("link", LINKS)
def test_linearity_is_the_ratio_test_against_a_natural_spline(people, link):
    knots = np.quantile(people.x, [0, 1 / 3, 2 / 3, 1])
    spline = CubicSpline(knots, np.eye(4)[:, 1:], bc_type="natural")(people.x)
    line, curve = (glm(people.y, x, people.g, link=link, offset=people["shift"]) for x in (people.x, spline))
    found = diagnostics(people, {"terms": "x + g", "link": link, "offset": "shift"})["linearity"]
    assert list(found) == ["x"]
    assert_is_ratio_test(found["x"], line, curve)


def test_a_bend_is_warned_of_until_the_model_allows_for_it(table):
    bent = table.assign(k=(table.n * expit(1 - 0.2 * (table.x - 3) ** 2)).round())
    warned = ["nonlinear" in codes(study(bent, terms, **GROUPED).results) for terms in ("x", "x + I(x^2)")]
    assert warned == [True, False]


@pytest.mark.parametrize("given", [{}, {"x": [1, 4, 5]}, {"x": [-3, 2, 2.5, 4, 50]}])
def test_partition_is_the_ratio_test_against_added_bands(table, given):
    """A value on a break falls below it, and an empty band costs no df."""
    rows = table.assign(x=table.x + table.g / 4)
    found = diagnostics(rows, "x + g", diagnostics={"fit": {"partition": given}}, **GROUPED)["partition"]["x"]
    assert found["breaks"] == given.get("x", found["breaks"])
    bands = pd.get_dummies(np.searchsorted(found["breaks"], rows.x), drop_first=True)
    assert_is_ratio_test(found, glm(counts(rows), rows.x, rows.g), glm(counts(rows), rows.x, rows.g, bands))


def test_cells_by_more_columns_give_the_fit_tests_of_the_finer_table(table):
    expected = glm(counts(table), table.x)
    plain, finer = (
        diagnostics(one_by_one(table), "x", diagnostics={"fit": fit})["fit"]
        for fit in ({}, {"by": ["x", "g"]})
    )
    assert (plain["cells"], finer["cells"], finer["pooled"]) == (8, 16, False)
    for key, statistic in (("deviance", expected.deviance), ("pearson", expected.pearson_chi2)):
        assert list(finer[key].values()) == approx([statistic, 14, stats.chi2.sf(statistic, 14)])


def test_cells_by_bands_sum_observed_and_fitted_counts(crabs):
    """The eight bands of width in Agresti (2007), section 5.2.3."""
    banded = crabs.assign(
        band=np.searchsorted(np.arange(23.25, 30), crabs.width), p=glm(crabs.y, crabs.width).mu
    )
    sums = banded.assign(other=~banded.y, q=1 - banded.p).groupby("band")[["y", "other", "p", "q"]].sum()
    observed, expected = np.hsplit(sums.to_numpy(float), 2)
    found = diagnostics(banded, "width", diagnostics={"fit": {"by": "band"}})["fit"]
    assert (found["cells"], found["pooled"], found["pearson"]["df"]) == (8, True, 6)
    assert found["pearson"]["statistic"] == approx(((observed - expected) ** 2 / expected).sum())
    assert found["deviance"]["statistic"] == approx(2 * xlogy(observed, observed / expected).sum())


def test_default_cells_are_those_of_every_model_in_the_study(table):
    found = diagnostics(one_by_one(table), "x", models={"both": "x + g", "main": "x"})["fit"]["deviance"]
    assert [found["statistic"], found["df"]] == approx([glm(counts(table), table.x).deviance, 14])


@pytest.mark.parametrize(("rows", "events", "warned"), [(4, 1, False), (4, 0, True), (2, 0, False)])
def test_a_table_too_sparse_to_test_still_warns_of_a_gross_deviance(rows, events, warned):
    frame = pd.DataFrame({"k": [events, 5 - events] * (rows // 2), "n": 5})
    results = study(frame, "1", **GROUPED).results  # Deviances of 7.7, 27.7 and 13.9.
    assert (results["diagnostics"]["fit"]["deviance"]["p"], "lack_of_fit" in codes(results)) == (None, warned)


@pytest.mark.parametrize(("events", "warned"), [(19, True), (20, False), (100, False), (101, True)])
def test_fewer_than_ten_of_the_rarer_outcome_for_each_slope_are_warned_of(people, events, warned):
    assert ("few_events" in codes(study(people.assign(y=people.index < events), "x + g").results)) == warned


@pytest.mark.parametrize("link", LINKS)
def test_sensitivity_is_a_fit_to_the_subset(people, link):
    rest, model = people.query("x < 1"), {"terms": "x + g", "link": link, "offset": "shift"}
    expected = glm(rest.y, rest.x, rest.g, link=link, offset=rest["shift"])
    found = study(people, model, sensitivity={"low": {"where": "x < 1"}}).results["sensitivity"]["low"]
    assert [found["n"], found["deviance"], found["df_residual"]] == approx(
        [len(rest), expected.deviance, len(rest) - 3]
    )
    alone = study(rest, model).results["models"]["main"]["coefficients"]
    for name, estimate, se in zip(NAMES, expected.params, expected.bse, strict=True):
        assert found["coefficients"][name] == approx({**alone[name], "estimate": estimate, "se": se})


def test_sensitivity_without_the_reference_level_takes_the_next(crabs):
    rest = crabs.query("color > 1")
    expected = glm(rest.y, rest.color == 3, rest.color == 4).params
    found = study(crabs, "factor(color)", sensitivity={"darker": "color > 1"}).results["sensitivity"][
        "darker"
    ]
    assert found["references"] == {"factor(color)": "2"}
    assert [found["coefficients"][f"factor(color)[{level}]"]["estimate"] for level in (3, 4)] == approx(
        expected[1:]
    )


CHANGE = {"from": {"x": -1, "g": 0}, "to": {"x": 0.5, "g": 1}}


@pytest.mark.parametrize(
    ("link", "scale"), [("logit", "odds ratio"), ("cloglog", "rate ratio"), ("probit", None)]
)
def test_a_wald_contrast_is_a_combination_of_coefficients(people, link, scale):
    test = glm(people.y, people.x, people.g, people.x * people.g, link=link).t_test([0, 1.5, 1, 0.5])
    expected = np.array([test.effect[0], *test.conf_int()[0]])
    spec = {"contrasts": {"one": CHANGE}, "inference": {"intervals": "wald"}}
    found = study(people, {"terms": "x * g", "link": link}, **spec).results["contrasts"]["one"]
    assert [found["estimate"], found["lower"], found["upper"]] == approx(
        np.exp(expected) if scale else expected
    )
    assert scale in (found["scale"], None)


def test_profile_limits_of_a_contrast_raise_the_deviance_by_the_critical_value(people):
    found = study(people, "x * g", contrasts={"one": CHANGE}).results["contrasts"]["one"]
    x, g = people.x, people.g
    least = glm(people.y, x, g, x * g).deviance
    # Holding 1.5 x + g + 0.5 x:g at a value settles the coefficient of g.
    held = [
        glm(people.y, x - 1.5 * g, x * g - 0.5 * g, offset=np.log(found[end]) * g)
        for end in ("lower", "upper")
    ]
    assert [fit.deviance - least for fit in held] == approx([stats.chi2.ppf(0.95, 1)] * 2)


def test_a_contrast_holds_an_omitted_variable_equal_unless_it_interacts(people):
    contrasts = {"one": {"from": {"g": 0}, "to": {"g": 1}}}
    found = study(people, "x + g", contrasts=contrasts).results["contrasts"]["one"]
    assert np.log(found["estimate"]) == approx(glm(people.y, people.x, people.g).params[2])
    with pytest.raises(InputError, match=r'contrasts\.one: .* depends on "x"'):
        study(people, "x * g", contrasts=contrasts)


def test_effects_are_given_at_each_level_of_an_interaction(people):
    found = study(people, "x * g").results["effects"]["x"]["contrasts"].values()
    slopes = [glm(rows.y, rows.x).params[1] for _, rows in people.groupby("g")]
    assert [one["estimate"] for one in found] == approx(np.exp(slopes))


def test_values_or_combinations_beyond_the_data_are_extrapolations(crabs):
    points = {
        "usual": (26, 2.4),
        "widest": (33.5, 5.2),
        "wider": (33.6, 5.2),
        "light": (21, 1.1),
        "odd": (22, 5),
    }
    predictions = {name: {"width": width, "weight": weight} for name, (width, weight) in points.items()}
    contrasts = {
        name: {"from": {"width": 21}, "to": {"width": end}} for name, end in (("in", 33.5), ("out", 34))
    }
    results = study(crabs, "width + weight", predictions=predictions, contrasts=contrasts).results
    found = results["predictions"] | results["contrasts"]
    outside = {name: one["outside"] for name, one in found.items() if one["extrapolated"]}
    assert outside == {
        "wider": {"width": [21, 33.5]},
        "light": {"weight": [1.2, 5.2]},
        "odd": {},
        "out": {"width": [21, 33.5]},
    }
    assert {"code": "extrapolation", "names": list(outside)} in results["warnings"]


@pytest.mark.parametrize(("terms", "extrapolated"), [("x + g", False), ("x * g", True)])
def test_a_groups_own_slope_holds_only_within_its_own_range(table, terms, extrapolated):
    rows = table.query("g == 0 or x < 5")
    results = study(rows, terms, predictions={"one": {"x": 5, "g": 1}}, **GROUPED).results
    assert results["predictions"]["one"]["extrapolated"] == extrapolated


TWO_ROWS = pd.DataFrame({"x": [0, 1], "k": [10, 18], "n": 30})
RISING = pd.DataFrame({"x": range(5), "g": [0, 1, 0, 1, 0], "k": [0, 2, 9, 16, 20], "n": 20})


@pytest.mark.parametrize(
    ("name", "reason", "change", "terms", "spec"),
    [
        ("dispersion", "single_subjects", None, "x", {}),
        ("dispersion", "saturated", lambda _: TWO_ROWS, "x", GROUPED),
        ("influence", "saturated", lambda _: TWO_ROWS, "x", GROUPED),
        ("influence", "boundary", lambda _: RISING, {"terms": "x", "link": "identity"}, GROUPED),
        ("linearity", "no_line", None, "g", {}),
        ("linearity", "few_events", lambda rows: rows.assign(y=rows.index < 9), "x", {}),
        ("collinearity", "one_term", None, "x", {}),
        ("collinearity", "no_intercept", None, "0 + x + g + shift", {}),
        ("collinearity", "separation", lambda rows: rows.assign(y=rows.y | rows.g), "x + g", {}),
        ("roc", "no_predictors", None, "1", {}),
        ("classification", "no_predictors", None, "1", {}),
        ("classification", "case_control", None, "x", {"design": "case-control"}),
        ("calibration", "case_control", None, "x", {"design": "case-control"}),
    ],
)
def test_what_cannot_apply_is_omitted_with_a_reason_or_refused_if_named(
    people, name, reason, change, terms, spec
):
    frame = change(people) if change else people
    assert diagnostics(frame, terms, **spec)["omitted"][name] == reason
    with pytest.raises(InputError, match=rf"diagnostics\.{name}: this cannot apply, since"):
        study(frame, terms, diagnostics={name: {}}, **spec)


def test_everything_may_be_named_where_it_applies(table):
    names = [
        "fit",
        "dispersion",
        "influence",
        "linearity",
        "collinearity",
        "roc",
        "classification",
        "calibration",
    ]
    found = diagnostics(table, "x + g", diagnostics={name: {} for name in names}, **GROUPED)
    assert found["omitted"] == {}
    assert all(found[name] for name in names)


@pytest.mark.parametrize(
    ("terms", "spec", "message"),
    [
        ("1", {"diagnostics": {"validation": {}}}, "validation: this cannot apply"),
        ("x + g", {"diagnostics": {"fit": {"by": "g"}}}, "by: these columns make too few cells"),
        ("x", {"diagnostics": {"fit": {"partition": {"x": [9]}}}}, "no break lies within"),
        ("g", {"diagnostics": {"fit": {"partition": {"x": [0]}}}}, '"x" is not a number in the final model'),
        ("x", {"design": "case-control", "predictions": {"one": {"x": 0}}}, "gives no probabilities"),
        ("x + g", {"predictions": {"one": {"x": 0}}}, 'needs a value for "g"'),
        (
            "x",
            {"contrasts": {"one": {"from": {"x": 1}, "to": {"x": 1}}}},
            "no term of the final model differs",
        ),
        ("x", {"sensitivity": {"one": "x > 9"}}, r"sensitivity\.one"),
    ],
)
def test_a_question_that_the_model_cannot_answer_is_refused(people, terms, spec, message):
    with pytest.raises(InputError, match=message):
        study(people, terms, **spec)
