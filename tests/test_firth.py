"""Firth fits, against the definition, derivations and R's logistf."""

import math

import numpy as np
import pandas as pd
import pytest
from conftest import codes, near, study
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from test_against_r import R
from test_engine import CHI_SQUARE, LARGE, simulate

import reportgen


def firth(terms, **options):
    return {"terms": terms, "method": "firth", **options}


def penalized(design, y, coefficients):
    """At each of a grid of coefficients, whose last axis runs over the columns."""
    linear = coefficients @ design.T
    information = np.einsum("...i,ij,ik->...jk", expit(linear) * expit(-linear), design, design)
    return linear @ y - np.logaddexp(0, linear).sum(axis=-1) + np.linalg.slogdet(information)[1] / 2


def test_estimates_limits_and_tests_are_those_of_logistf(crabs):
    found = study(crabs, firth("factor(color) + width")).results["models"]["main"]
    table = [
        [one[key] for key in ("estimate", "lower", "upper", "p")] for one in found["coefficients"].values()
    ]
    assert table == near(R["firth"], rel=1e-5)
    assert (found["aic"], found["bic"]) == (None, None)


@given(st.tuples(*[st.integers(0, 30)] * 4))
def test_a_table_has_a_half_added_to_each_cell(counts):
    a, b, c, d = counts
    assume(a + b and c + d and a + c and b + d)
    frame = pd.DataFrame({"x": [1, 0], "k": [a, c], "n": [a + b, c + d]})
    estimate = reportgen.fit(frame, "k ~ x", trials="n", method="firth").coefficients.estimate["x"]
    assert estimate == approx(math.log((a + 0.5) * (d + 0.5) / (b + 0.5) / (c + 0.5)), abs=1e-9)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
@example(55)  # A climb from zero stops on a lower peak.
def test_the_estimate_and_limits_lie_on_the_highest_ridge(seed):
    random = np.random.default_rng(seed)
    x = random.exponential(size=random.integers(6, 16)) ** 2
    y = (random.random(len(x)) < expit(3 * (x - np.median(x)))).astype(float)
    assume(y.std())
    design = np.column_stack([np.ones(len(x)), x])
    fit = reportgen.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x", method="firth")
    top = penalized(design, y, fit.coefficients.estimate.to_numpy())

    def profile(slope):
        intercepts = (np.linspace(-4, 4, 201)[:, None] - slope * x).ravel()
        return penalized(design, y, np.column_stack([intercepts, np.full(len(intercepts), slope)])).max()

    lower, upper = fit.intervals().loc["x"]
    assert [2 * (top - profile(limit)) for limit in (lower, upper)] == approx([CHI_SQUARE] * 2, abs=1e-3)
    assert max(map(profile, np.linspace(lower, upper, 12))) <= top + 1e-9


@pytest.mark.parametrize("seed", [234, 282])
def test_limits_are_found_among_many_ridges(seed):
    """Few distinct rows, each repeated. No limit may fall short of the ridge that leaves the estimate."""
    random = np.random.default_rng(seed)
    n, width = random.integers(6, 16), random.integers(2, 7)
    columns = [
        random.normal(size=n).round(2)
        if random.random() < 0.5
        else random.integers(0, random.integers(2, 4), n)
        for _ in range(width)
    ]
    frame = pd.DataFrame(np.transpose(columns)).add_prefix("x").assign(y=random.integers(0, 2, n))
    frame = frame.loc[frame.index.repeat(random.integers(1, random.choice([2, 5, 50]), n))]
    fit = reportgen.fit(frame, "y ~ .", method="firth")
    design, y = np.c_[np.ones(len(frame)), frame.drop(columns="y")], frame.y.to_numpy()
    peak = fit.coefficients.estimate.to_numpy()

    def rise(index, limit):
        def depth(rest, value):
            return 2 * (penalized(design, y, peak) - penalized(design, y, np.insert(rest, index, value)))

        rest = np.delete(peak, index)
        for value in np.linspace(peak[index], limit, 10):
            rest = minimize(depth, rest, args=value).x
        return depth(rest, limit)

    rises = [rise(index, limit) for index, pair in enumerate(fit.intervals().to_numpy()) for limit in pair]
    assert min(rises) == approx(CHI_SQUARE, abs=1e-3)


def test_a_large_separated_fit_zeroes_the_modified_score():
    frame = simulate(LARGE).assign(rare=lambda d: (d.y == 0) & (d.index < 12))
    design = np.column_stack([np.ones(LARGE), frame.x, frame.rare])
    p = expit(design @ reportgen.fit(frame, "y ~ x + rare", method="firth").coefficients.estimate.to_numpy())
    leverage = (np.linalg.qr(design * np.sqrt(p * (1 - p))[:, None])[0] ** 2).sum(axis=1)
    assert design.T @ (frame.y - p + leverage * (0.5 - p)) == approx(0, abs=1e-5)


def test_a_comparison_uses_the_larger_models_penalty_whatever_the_units(crabs):
    frame = crabs[:25]
    design, y = np.column_stack([np.ones(25), frame.width - 26, frame.weight]), frame.y.to_numpy(float)
    larger, smaller = (
        -minimize(lambda b, size=size: -penalized(design, y, np.pad(b, (0, 3 - size))), np.zeros(size)).fun
        for size in (3, 2)
    )
    models = {"plain": "width", "small": firth("I(width * 1000)"), "large": firth("width + weight")}
    compared = study(frame, "1", models=models).results["comparisons"]
    assert compared["small vs large"]["statistic"] == approx(2 * (larger - smaller), rel=1e-5)
    assert set(compared["plain vs small"].values()) == {None}


def test_the_report_says_when_only_the_penalty_keeps_estimates_finite(crabs, read):
    analysed = study(pd.DataFrame({"x": range(8), "y": [0] * 4 + [1] * 4}), firth("x"))
    assert "finite only because of Firth’s penalty" in read(analysed)
    assert {"finite_by_penalty", "separation"} & codes(analysed.results) == {"finite_by_penalty"}
    assert "finite_by_penalty" not in codes(study(crabs, firth("width")).results)


def test_selection_by_p_uses_penalised_tests(crabs):
    path = study(crabs, firth("width + spine", select="backward", by="p")).results["models"]["main"][
        "selection"
    ]["path"]
    expected = study(crabs, firth("width + spine")).results["models"]["main"]["tests"]["spine"]["p"]
    assert [(step["term"], step["aic"]) for step in path.values()] == [(None, None), ("spine", None)]
    assert path["1"]["test"]["p"] == approx(expected)


@pytest.mark.parametrize(
    ("options", "spec", "message"),
    [
        ({"link": "probit"}, {}, "needs the logit link"),
        ({"select": "backward"}, {}, "no AIC or BIC to select by"),
        ({}, {"final": {"lowest": "aic"}}, "has no AIC or BIC"),
        ({}, {"inference": {"errors": "robust"}}, "far too small"),
    ],
)
def test_what_a_firth_fit_cannot_do_is_refused(crabs, options, spec, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(crabs, firth("width", **options), **spec)


def test_large_empty_cells_have_logistfs_limits():
    frame = pd.DataFrame({"g": list("abc"), "k": [50, 0, 0], "n": [1000, 2000, 500]})
    limits = reportgen.fit(frame, "k ~ g", trials="n", method="firth").intervals().to_numpy()[1:]
    assert limits == approx(np.array([[-10.198, -3.419], [-8.813, -2.031]]), abs=1e-3)


@pytest.mark.parametrize(("terms", "rows"), [("x", 5), ("x * e", 10)])
def test_a_steep_dose_response_is_tested_and_checked(terms, rows):
    events = [0, 500, 1000, 1000, 1000, 0, 0, 0, 200, 1000]
    frame = pd.DataFrame({"x": [0, 10, 30, 100, 300] * 2, "e": np.repeat([0, 1], 5), "k": events, "n": 1000})
    results = study(frame[:rows], firth(terms), response={"events": "k", "trials": "n"}).results
    # Only the first two doses bear on it, so it is that of their table with a half added to each cell.
    assert results["models"]["main"]["coefficients"]["x"]["estimate"] == approx(math.log(2001) / 10, rel=1e-3)


def test_a_separated_fit_is_not_judged_by_walds_limits():
    frame = pd.DataFrame({"x": range(20), "y": [0] * 10 + [1] * 10})
    results = study(frame, firth("x"), inference={"intervals": "wald"}).results
    slope = results["models"]["main"]["coefficients"]["x"]
    assert results["inference"]["intervals"] == "profile"
    assert slope["wald_lower"] < 0 < slope["lower"]
