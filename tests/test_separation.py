"""Separated fits, against derivations and a brute-force search."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from conftest import codes, page_text, study
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog, minimize_scalar
from scipy.special import expit
from test_engine import CHI_SQUARE, LARGE, peer, simulate

import reportgen


def test_complete_separation_has_a_one_sided_limit():
    # By symmetry the profiled intercept is 0, so the deviance at slope b is 2 * 8 * log(1 + exp(-b)).
    frame = pd.DataFrame({"x": [-1] * 4 + [1] * 4, "y": [0] * 4 + [1] * 4})
    results = study(frame, "x").results
    model = results["models"]["main"]
    slope, intercept = model["coefficients"]["x"], model["coefficients"]["(Intercept)"]
    assert (slope["estimate"], slope["se"], slope["upper"], slope["wald_lower"]) == ("inf", None, "inf", None)
    assert slope["lower"] == approx(-math.log(math.expm1(CHI_SQUARE / 16)))
    assert (intercept["estimate"], intercept["lower"], intercept["upper"]) == (None, "-inf", "inf")
    assert (model["loglik"], model["df_residual"]) == (0, 6)
    assert model["tests"]["x"]["statistic"] == approx(16 * math.log(2))
    assert "separation" in codes(results)


def test_a_level_with_no_events_leaves_the_rest_as_if_it_were_absent():
    for rows in (80, LARGE):
        frame = simulate(rows).assign(rare=lambda d: (d.y == 0) & (d.index < 12))
        fit, rest = reportgen.fit(frame, "y ~ x + rare"), peer(frame[~frame.rare], "x")
        assert fit.coefficients.estimate.to_numpy() == approx([*rest.params, -math.inf])
        assert fit.coefficients.se.to_numpy()[:2] == approx(rest.bse)
        lower, upper = fit.intervals().loc["rare"]
        assert lower == -math.inf
        assert 2 * (rest.llf - peer(frame, "x", upper * frame.rare.to_numpy()).llf) == approx(CHI_SQUARE)


def test_separation_that_no_single_column_shows():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 4, (120, 2)), columns=["u", "v"]).assign(
        z=random.normal(size=120)
    )
    frame["y"] = np.where(frame.u == frame.v, random.integers(0, 2, 120), frame.u > frame.v)
    tied = peer(frame[frame.u == frame.v], "uz")
    estimates = reportgen.fit(frame, "y ~ u + v + z").coefficients.estimate.to_numpy()
    assert estimates == approx([tied.params[0], math.inf, -math.inf, tied.params[2]])


def test_a_steep_but_overlapping_fit_is_not_called_separated():
    frame = pd.DataFrame({"x": np.arange(-30, 31) / 10}).assign(
        y=lambda d: ((d.x > 0) ^ (d.x.abs() == 0.1)) * 1
    )
    results = study(frame, "x").results
    assert results["models"]["main"]["coefficients"]["x"]["estimate"] == approx(peer(frame, "x").params[1])
    assert "separation" not in codes(results)


def test_a_separated_polynomial_in_the_year_has_the_limit_of_the_centred_one():
    frame = pd.DataFrame({"t": [-9, -4, 0, 1, 3, 8], "y": [0, 0, 1, 1, 0, 0]}).assign(
        year=lambda d: d.t + 2010
    )
    raw, centred = (reportgen.fit(frame, f"y ~ {x} + I({x}^2)").intervals().iloc[-1] for x in ("year", "t"))
    assert tuple(raw) == approx(tuple(centred), rel=1e-5)


def test_the_limit_of_a_ratio_inside_an_interaction(tmp_path):
    # In group b the slope is infinite; its limit depends on that group's rows alone.
    frame = pd.DataFrame(
        {"x": [0, 0, 1, 1, 2, -2, 2, 2], "g": list("aaaaabbb"), "y": [0, 1, 1, 0, 1, 0, 1, 1]}
    )
    x, signs = np.array([-2, 2, 2]), np.array([-1, 1, 1])

    def deviance(slope):
        return minimize_scalar(lambda a: 2 * np.logaddexp(0, -signs * (a + slope * x)).sum()).fun

    limit = minimize_scalar(
        lambda slope: (deviance(slope) - CHI_SQUARE) ** 2, bounds=(-1, 1), method="bounded"
    ).x
    text = page_text(study(frame, "x * g", exposure="x", variables={"x": {"per": 1.3}}), tmp_path)
    assert f"at least {math.exp(1.3 * limit):.3}" in text


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2), st.integers(0, 1)), min_size=5, max_size=12)
)
def test_verdicts_and_directions_equal_a_search_of_the_cones_edges(rows):
    frame = pd.DataFrame(rows, columns=["u", "v", "y"])
    design = np.column_stack([np.ones(len(frame), int), frame.u, frame.v])
    assume(frame.y.nunique() == 2 and np.linalg.matrix_rank(design) == 3)
    signed = design * (2 * frame.y.to_numpy()[:, None] - 1)
    # In three dimensions every edge of the cone is perpendicular to two rows; integers keep this exact.
    candidates = [sign * np.cross(a, b) for a, b in combinations(signed, 2) for sign in (1, -1)]
    edges = np.array([[0, 0, 0], *(edge for edge in candidates if (signed @ edge >= 0).all())])

    fit = reportgen.fit(frame, "y ~ u + v")
    for estimate, moves in zip(fit.coefficients.estimate, edges.T, strict=True):
        rises, falls = (moves > 0).any(), (moves < 0).any()
        assert (estimate == math.inf, estimate == -math.inf) == (rises and not falls, falls and not rises)
        assert math.isnan(estimate) == (rises and falls)
    overlap = ~(signed @ edges.T > 0).any(axis=1)
    if overlap.any():
        expected = sm.GLM(frame.y[overlap], _span(design[overlap]), sm.families.Binomial()).fit().llf
        assert fit.loglik == approx(expected)


def _span(matrix):
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    return left[:, values > 1e-9]


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_the_separated_subjects_are_those_of_an_independent_linear_program(seed):
    random = np.random.default_rng(seed)
    n = random.integers(8, 25)
    frame = pd.DataFrame(
        {"g": np.arange(n) % 3, "u": random.integers(0, 2, n), "x": random.normal(size=n).round(1)}
    )
    frame["y"] = random.random(n) < expit(2 * frame.x + frame.u - frame.g / 2)
    assume(frame.y.nunique() == 2)
    design = np.column_stack([np.eye(3)[frame.g], frame.u, frame.x]) * np.where(frame.y, 1, -1)[:, None]
    # As many rows as can be have a margin of 1, while none has a negative one.
    aim, bounds = [0] * 5 + [-1] * n, [(None, None)] * 5 + [(0, 1)] * n
    expected = -linprog(aim, np.hstack([-design, np.eye(n)]), np.zeros(n), bounds=bounds).fun
    found = causes(study(frame, "factor(g) + u + x"))
    assert (found["subjects"] if found else 0) == round(expected)


def causes(analysed):
    return next((one["causes"] for one in analysed.results["warnings"] if one["code"] == "separation"), None)


def test_an_empty_cell_of_an_interaction_is_named(read):
    frame = pd.DataFrame({"a": list("ppqq"), "b": list("rsrs"), "k": [3, 2, 4, 0], "n": 7})
    analysed = study(frame, "a * b", response={"events": "k", "trials": "n"})
    assert "(a = “q” and b = “s”), none of the 7 subjects had the outcome of interest (“k”)." in read(
        analysed
    )


def test_a_threshold_is_named_without_the_ties_on_it(read):
    analysed = study(pd.DataFrame({"x": [1, 2, 3, 3, 5, 6, 7], "y": [0, 0, 0, 1, 1, 1, 1]}), "x")
    assert (
        "(x ≤ 2), none of the 2 subjects had the outcome of interest (“y”); in another (x ≥ 5), all 3 did."
        in read(analysed)
    )


def test_only_the_predictors_that_separate_together_are_named():
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(60, 4)), columns=list("auvz"))
    found = causes(study(frame.assign(y=frame.u > frame.v), "."))
    assert (found["cells"], found["together"]) == ([], ["u", "v"])


def test_the_line_that_the_report_offers_gives_finite_estimates(read):
    frame = pd.DataFrame({"x": range(12), "z": [0, 1, 2] * 4, "y": [0] * 6 + [1] * 6})
    text = read(study(frame, "1", models={"my: model": "x + pmin(z, 1)"}), "report")
    line = text.partition("line in the specification file: ")[2].partition("}")[0] + "}"
    models = study(frame, "1", models=yaml.safe_load(line)).results["models"]
    assert all(isinstance(one["estimate"], float) for one in models["my: model"]["coefficients"].values())


@pytest.mark.parametrize("method", ["ml", "firth"])
def test_every_question_survives_a_separated_fit(method, tmp_path):
    frame = pd.DataFrame({"x": range(16), "g": list("abcd") * 4, "y": [0] * 7 + [1, 0] + [1] * 7})
    analysed = study(
        frame,
        {"terms": "x + g", "select": "backward", "by": "p", "keep": "g", "method": method},
        diagnostics={"validation": {"bootstrap": 10}},
        sensitivity={"later": "x > 2"},
        predictions={"last": {"x": 15, "g": "d"}},
        contrasts={"step": {"from": {"x": 0}, "to": {"x": 1}}},
        power={"next": {"method": "simulation", "term": "x", "odds_ratio": 2, "n": 20, "runs": 100}},
    )
    results = analysed.results
    assert codes(results) & {"separation", "finite_by_penalty"}
    assert results["predictions"]["last"]["estimate"] > 0.8
    assert results["contrasts"]["step"]["lower"] > 1
    assert results["diagnostics"]["validation"]["auc"]["corrected"] > 0.7
    assert len(analysed.write(tmp_path)) == 5


def test_the_line_that_the_report_offers_keeps_a_selection(read):
    frame = pd.DataFrame({"x": range(12), "z": [0, 1, 2] * 4, "y": [0] * 6 + [1] * 6})
    text = read(
        study(frame, {"terms": "x + z", "select": "backward", "keep": "x"}, final={"lowest": "aic"}), "report"
    )
    line = "main: {terms: x + z, select: backward, by: p, keep: [x], method: firth}"
    assert f"specification file: {line}. Also set final: main." in text
    assert study(frame, "1", models=yaml.safe_load(line)).results["models"]["main"]["selection"]
