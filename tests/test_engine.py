"""The solver on large and on awkward data, against statsmodels and derivations."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from conftest import codes, study
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

import reportgen
from reportgen import parallel
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block
from reportgen.engine.climbing import pose
from reportgen.engine.failures import ConvergenceError
from reportgen.engine.method import Method
from reportgen.engine.solver import maximize

CHI_SQUARE = 3.841458820694124
LARGE = 90_000  # Enough blocks for threads, a pilot and borrowed curvature.


def simulate(rows, seed=0, intercept=-0.5):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
    return frame.assign(y=(random.random(rows) < expit(intercept + frame.x - 0.3 * frame.z)).astype(int))


def peer(frame, columns, offset=None):
    design = np.column_stack([np.ones(len(frame)), *(frame[name] for name in columns)]).astype(float)
    start = None if offset is None else np.linalg.lstsq(design, -offset)[0]
    return sm.Logit(frame.y.to_numpy(), design, offset=offset).fit(start, disp=False, tol=1e-10, maxiter=100)


@pytest.mark.parametrize(
    "frame",
    [
        pytest.param(simulate(LARGE), id="plain"),
        pytest.param(simulate(LARGE).sort_values(["y", "x"]), id="sorted"),
        pytest.param(simulate(LARGE, intercept=-8), id="rare events"),
        pytest.param(
            simulate(LARGE).assign(z=lambda d: d.index.isin(range(1, 16)) * 1.0), id="level not in the pilot"
        ),
        pytest.param(simulate(LARGE).assign(z=lambda d: d.x + d.z / 2000), id="collinear"),
        pytest.param(simulate(LARGE).round(), id="collapsed"),
    ],
)
def test_large_fits_and_their_limits_match_statsmodels(frame):
    fit, expected = reportgen.fit(frame, "y ~ x + z"), peer(frame, "xz")
    assert fit.coefficients.estimate.to_numpy() == approx(expected.params)
    assert fit.coefficients.se.to_numpy() == approx(expected.bse)
    for limit in fit.intervals().loc["z"]:
        assert 2 * (expected.llf - peer(frame, "x", limit * frame.z.to_numpy()).llf) == approx(CHI_SQUARE)


@pytest.mark.parametrize("terms", ["x + g + z", "0 + g", "g + x:g + twin"])
def test_a_factor_of_many_levels_is_fitted_as_its_columns_would_be(terms):
    """It is held as codes, and expanded only where an aliased column or a separated level calls for that."""
    frame = simulate(70_000)
    frame["g"] = [f"l{level:02}" for level in np.random.default_rng(0).integers(20, size=len(frame))]
    found = reportgen.fit(frame.assign(twin=frame.g == "l03"), f"y ~ {terms}").coefficients.dropna()
    plain = terms.replace(" + twin", "")
    theirs = smf.logit(f"y ~ {plain}", frame.astype({"y": int})).fit(disp=False, tol=1e-12)
    assert sorted(found["estimate"]) == approx(sorted(theirs.params), abs=1e-8)
    assert sorted(found["se"]) == approx(sorted(theirs.bse), rel=1e-5)


def test_the_number_of_threads_changes_no_digit(monkeypatch):
    frame, found = simulate(LARGE), []
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "core_count", lambda cores=cores: cores)
        found.append(study(frame, "x * z").results)
    assert found[0] == found[1]


def test_a_fit_holds_less_than_one_more_copy_of_its_data(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 2)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400_000, 20))).add_prefix("x")
    frame["y"] = frame.x0 + frame.pop("x1") > 0
    fit = reportgen.fit
    tracemalloc.start()
    fit(frame, "y ~ .")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < frame.memory_usage().sum()


def test_a_two_by_two_table_has_its_closed_forms():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [30, 10, 15, 25]})
    model = study(frame, "x", data={"frequency": "n"}).results["models"]["main"]
    log_ratio, variance = math.log(25 * 30 / (15 * 10)), sum(1 / frame.n)
    assert model["coefficients"]["x"]["estimate"] == approx(log_ratio)
    assert model["tests"]["x"]["wald"]["statistic"] == approx(log_ratio**2 / variance)
    # The score test is Pearson's chi-square.
    assert model["tests"]["x"]["score"]["statistic"] == approx(
        80 * (25 * 30 - 15 * 10) ** 2 / (40 * 40 * 35 * 45)
    )


@given(st.integers(0, 10**6))
def test_derivatives_equal_finite_differences(seed):
    random = np.random.default_rng(seed)
    trials = random.integers(1, 9, 12)
    rows = [Block(random.normal(size=(3, 12)), np.array([random.binomial(trials, 0.4), trials], float))]
    likelihood, at, step = pose(rows, Method(Binomial())).likelihood, random.normal(size=3), 1e-5
    pairs = [(likelihood.at(at + move, False), likelihood.at(at - move, False)) for move in step * np.eye(3)]
    point = likelihood.at(at, True)
    assert point.gradient == approx([(up.value - down.value) / (2 * step) for up, down in pairs], abs=1e-6)
    assert point.curvature == approx(
        np.array([(down.gradient - up.gradient) / (2 * step) for up, down in pairs]), abs=1e-6
    )


def test_the_solver_raises_rather_than_stop_short():
    frame = simulate(50)
    rows = [Block(np.array([np.ones(50), frame.x]), np.array([frame.y, np.ones(50)]))]
    with pytest.raises(ConvergenceError):
        maximize(pose(rows, Method(Binomial())).likelihood, np.zeros(2), max_steps=2)


def test_a_raw_cubic_in_the_year_is_the_centred_cubic():
    frame = simulate(300).assign(t=lambda d: (4 * d.x).round(), year=lambda d: d.t + 2015)
    raw = reportgen.fit(frame, "y ~ year + I(year^2) + I(year^3)")
    centred = peer(frame.assign(t2=frame.t**2, t3=frame.t**3), ["t", "t2", "t3"])
    assert raw.loglik == approx(centred.llf)
    assert tuple(raw.coefficients.iloc[-1]) == approx((centred.params[-1], centred.bse[-1]), rel=1e-5)


@pytest.mark.parametrize("far", [-1e4, -1e9, -1e13])
def test_a_far_outlier_on_the_likely_side_changes_nothing(far):
    frame = simulate(60)
    fit = reportgen.fit(pd.concat([frame, pd.DataFrame({"x": [far], "z": [0], "y": [0]})]), "y ~ x")
    assert fit.coefficients.estimate.to_numpy() == approx(peer(frame, "x").params)


@pytest.mark.parametrize("origin", [0, 1e9])
def test_the_later_of_dependent_columns_is_aliased(origin):
    frame = simulate(80).round(1)
    frame = frame.assign(start=frame.x + origin, end=frame.x + frame.z + origin)
    results = study(frame, "start + end + z").results
    assert results["models"]["main"]["coefficients"]["z"]["estimate"] is None
    assert results["models"]["main"]["loglik"] == approx(peer(frame, "xz").llf)
    assert codes(results) == {"aliased"}


@pytest.mark.parametrize("linear", [-700, -40, -36.5, -25, -3, 0, 1e-9, 3, 25, 36.5, 40, 700])
def test_the_log_likelihood_keeps_its_digits_in_both_tails(linear):
    trials = 1e12
    response = np.array([[trials * (linear > 0)], [trials]])
    loglik, _, _ = Binomial().derivatives(np.array([linear], float), response, curvature=False)
    assert loglik == pytest.approx(-trials * np.logaddexp(0, -abs(linear)), rel=1e-13, abs=0)


def test_a_predictor_that_is_all_but_constant_is_tested_as_its_deviations_are():
    frame = simulate(300).assign(x=lambda d: 2000 + 1e-7 * d.x.round(1))

    def overall(data, terms):
        results = reportgen.analyze({"response": {"event": "y"}, "models": {"m": terms}}, data).results
        return results["models"]["m"]["overall"]["statistic"]

    assert overall(frame, "z + x:z") == pytest.approx(
        overall(frame.assign(x=1e7 * (frame.x - 2000)), "z + x:z"), rel=1e-4
    )
