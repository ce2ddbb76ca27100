"""The five links: their derivatives, their tails, their bounds and their limits."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import codes, study
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import brentq, linprog, minimize
from scipy.special import log_ndtr, xlogy

import reportgen
from reportgen.engine.links import LEAST_CURVATURE, LINKS

pytestmark = pytest.mark.filterwarnings("ignore:The (Log|Identity) link function does not respect")

CHI_SQUARE = stats.chi2.ppf(0.95, 1)
SEEDS = st.integers(0, 10**6)
COUNTS = {"events": "events", "trials": "n"}
PEERS = {
    "logit": sm.families.links.Logit(),
    "probit": sm.families.links.Probit(),
    "cloglog": sm.families.links.CLogLog(),
    "log": sm.families.links.Log(),
    "identity": sm.families.links.Identity(),
}


def fitted(frame, terms, link, **spec):
    return study(frame, {"terms": terms, "link": link}, response=COUNTS, **spec).results


def loglik(frame, probability):
    return float(np.sum(xlogy(frame.events, probability) + xlogy(frame.n - frame.events, 1 - probability)))


def peer(frame, columns, link, offset=None):
    design = np.column_stack([np.ones(len(frame)), *(frame[name] for name in columns)]).astype(float)
    outcomes = np.column_stack([frame.events, frame.n - frame.events])
    model = sm.GLM(outcomes, design, sm.families.Binomial(PEERS[link]), offset=offset)
    start = np.r_[PEERS[link](0.2), np.zeros(len(columns))]  # Its own start may lie beyond a bound.
    return model.fit(start, tol=1e-12, tol_criterion="params")


def one_row(link, linear, events, trials):
    value, score, curvature = LINKS[link].derivatives(*np.array([[linear], [events], [trials]], float), True)
    return value, score[0], curvature[0]


@pytest.mark.parametrize("link", LINKS)
@given(probability=st.floats(0.01, 0.99), events=st.integers(0, 5), others=st.integers(0, 5))
def test_derivatives_equal_finite_differences(link, probability, events, others):
    linear, step = float(PEERS[link](probability)), 1e-6
    below, here, above = (one_row(link, linear + move, events, events + others) for move in (-step, 0, step))
    floor = LEAST_CURVATURE * events if link == "log" else 0
    assert here[0] == approx(events * math.log(probability) + others * math.log1p(-probability))
    assert here[1] == approx((above[0] - below[0]) / (2 * step), rel=1e-6, abs=1e-6)
    assert here[2] - floor == approx((below[1] - above[1]) / (2 * step), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("link", LINKS)
def test_a_link_and_its_inverse_agree_with_statsmodels(link):
    probability = np.linspace(0.01, 0.99, 50)
    linear = PEERS[link](probability)
    assert LINKS[link].of(probability) == approx(linear)
    expected = np.array([probability, 1 - probability, PEERS[link].inverse_deriv(linear)])
    assert np.array(LINKS[link].inverse(linear)) == approx(expected)


@pytest.mark.parametrize(
    ("link", "linear", "event", "value", "score"),
    [
        ("logit", 50, 1, -math.exp(-50), math.exp(-50)),
        ("logit", -800, 1, -800, 1),
        ("logit", 800, 0, -800, -1),
        ("probit", 20, 1, log_ndtr(20), stats.norm.pdf(20)),
        ("probit", -50, 1, log_ndtr(-50), math.exp(stats.norm.logpdf(50) - log_ndtr(-50))),
        ("probit", 50, 0, log_ndtr(-50), -math.exp(stats.norm.logpdf(50) - log_ndtr(-50))),
        ("cloglog", -50, 0, -math.exp(-50), -math.exp(-50)),
        ("cloglog", -50, 1, -50, 1),
        ("cloglog", -800, 1, -800, 1),
        ("cloglog", 10, 0, -math.exp(10), -math.exp(10)),
        ("log", -800, 1, -800, 1),
        ("log", -1e-20, 0, math.log(1e-20), -1e20),
        ("identity", 1e-20, 1, math.log(1e-20), 1e20),
    ],
)
def test_the_tails_of_the_likelihood_are_exact(link, linear, event, value, score):
    assert one_row(link, linear, event, 1)[:2] == approx((value, score), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("link", "linear", "complement"),
    [
        ("logit", 100, math.exp(-100)),
        ("probit", 20, stats.norm.sf(20)),
        ("cloglog", 5, math.exp(-math.exp(5))),
        ("log", -1e-30, 1e-30),
    ],
)
def test_a_probability_near_one_keeps_its_complement(link, linear, complement):
    assert LINKS[link].inverse(np.array([linear], float))[1][0] == approx(complement, rel=1e-12, abs=0)


def steep(seed):
    """Risks that run from 0 to 1 within the data, so that the maximum is often on a bound."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.uniform(-1, 1, 10).round(2), "z": np.resize([0, 1], 10)})
    frame["n"] = random.integers(2, 7, 10)
    return frame.assign(events=random.binomial(frame.n, np.clip(0.55 + 0.7 * frame.x, 0, 1)))


def constrained_maximum(frame, design, link, offset=0.0):
    """SLSQP, started from the point furthest inside the bounds; minus infinity if there is none."""
    offset, width = offset + np.zeros(len(frame)), design.shape[1]
    walls = np.vstack([design, -design]) if link == "identity" else design
    room = np.concatenate([1 - offset, offset]) if link == "identity" else -offset
    centre = linprog(
        -np.eye(width + 1)[-1],
        np.column_stack([walls, np.ones(len(walls))]),
        room,
        bounds=[(None, None)] * width + [(None, 0.5)],
    ).x
    if centre[-1] < -1e-12:
        return -math.inf
    events, others = frame.events.to_numpy(), (frame.n - frame.events).to_numpy()

    def loss(coefficients):
        linear = design @ coefficients + offset
        risk = linear if link == "identity" else np.exp(np.minimum(linear, 1))
        (hit, of_hit), (miss, of_miss) = continued_log(risk), continued_log(1 - risk)
        score = (events * of_hit - others * of_miss) * (1 if link == "identity" else risk)
        return -(events @ hit + others @ miss) / 100, -score @ design / 100

    within = {"type": "ineq", "fun": lambda b: room - walls @ b, "jac": lambda _: -walls}
    options = {"ftol": 1e-14, "maxiter": 500}
    return (
        -100 * minimize(loss, centre[:-1], jac=True, method="SLSQP", constraints=within, options=options).fun
    )


def continued_log(values):
    """With its slope. Along a tangent near zero, since SLSQP may try a point on a bound."""
    safe = np.maximum(values, 1e-6)
    return np.log(safe) + (values - safe) / safe, 1 / safe


@pytest.mark.parametrize("link", ["log", "identity"])
@settings(max_examples=25)
@given(seed=SEEDS)
def test_fits_and_limits_at_a_bound_equal_a_constrained_optimiser(link, seed):
    frame = steep(seed)
    results = fitted(frame, "x + z", link, inference={"errors": "model"})
    assume("boundary" in codes(results) and "separation" not in codes(results))
    model, design = results["models"]["main"], np.column_stack([np.ones(len(frame)), frame.x, frame.z])
    best = constrained_maximum(frame, design, link)
    assert model["loglik"] == approx(best, abs=1e-6)
    risks = PEERS[link].inverse(design @ [found["estimate"] for found in model["coefficients"].values()])
    assert risks == approx(risks.clip(0, 1), abs=1e-10)
    assert loglik(frame, risks.clip(0, 1)) == approx(best, abs=1e-6)

    def rise(index, value):
        rest = np.delete(design, index, axis=1)
        return 2 * (best - constrained_maximum(frame, rest, link, value * design[:, index]))

    for index, found in enumerate(model["coefficients"].values()):
        for limit, beyond in ((found["lower"], -1e-6), (found["upper"], 1e-6)):
            if math.isinf(rise(index, limit + beyond)):
                assert rise(index, limit - beyond) < CHI_SQUARE
            else:
                assert rise(index, limit) == approx(CHI_SQUARE, abs=1e-4)


@pytest.mark.parametrize(
    ("link", "events", "expected"),
    [
        ("identity", [0, 4], (0, 0, -math.expm1(-CHI_SQUARE / 20))),
        ("identity", [10, 4], (1, math.exp(-CHI_SQUARE / 20), 1)),
        ("log", [10, 4], (0, -CHI_SQUARE / 20, 0)),
    ],
)
def test_the_interval_of_a_risk_on_a_bound_ends_there(link, events, expected):
    results = fitted(pd.DataFrame({"g": ["a", "b"], "events": events, "n": 10}), "g", link)
    found = results["models"]["main"]["coefficients"]["(Intercept)"]
    assert (found["estimate"], found["lower"], found["upper"]) == approx(expected, abs=1e-7)
    assert found["se"] is None
    assert "boundary" in codes(results)


def test_a_model_that_cannot_stay_within_its_bounds_is_refused():
    frame = pd.DataFrame({"x": [-1, 1, 2], "events": [1, 2, 1], "n": 4})
    with pytest.raises(reportgen.InputError, match=r"models\.main"):
        fitted(frame, "0 + x", "identity")


@pytest.mark.parametrize(
    ("link", "events"), [("probit", 0), ("probit", 8), ("cloglog", 0), ("cloglog", 8), ("log", 0)]
)
def test_a_separated_level_leaves_the_fit_of_the_rest(link, events):
    rest = pd.DataFrame({"x": [0, 1, 2, 3], "events": [2, 4, 5, 9], "n": 20, "z": 0})
    frame = pd.concat([rest, pd.DataFrame({"x": [1], "events": events, "n": 8, "z": 1})], ignore_index=True)
    results, expected = fitted(frame, "x + z", link), peer(rest, "x", link)
    model = results["models"]["main"]
    x, z = model["coefficients"]["x"], model["coefficients"]["z"]
    assert "separation" in codes(results)
    assert (z["estimate"], z["se"]) == ("inf" if events else "-inf", None)
    assert (x["estimate"], x["se"]) == approx((expected.params[1], expected.bse[1]))
    assert model["deviance"] == approx(expected.deviance)
    held = peer(frame, "x", link, z["lower" if events else "upper"] * frame.z.to_numpy())
    assert held.deviance - expected.deviance == approx(CHI_SQUARE)


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_complete_separation_has_one_finite_limit(link):
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "events": [0, 0, 0, 1, 1, 1], "n": 1})
    model = fitted(frame, "x", link)["models"]["main"]

    def excess(slope):
        def deviance(intercept):
            return -2 * loglik(frame, PEERS[link].inverse(intercept[0] + slope * (frame.x - 3.5)))

        return minimize(deviance, [0.0], method="Nelder-Mead", options={"xatol": 1e-7}).fun - CHI_SQUARE

    found = model["coefficients"]["x"]
    assert (model["loglik"], found["estimate"], found["upper"]) == (approx(0), "inf", "inf")
    assert found["lower"] == approx(brentq(excess, 0.01, 1))


def many(risk, rows=70_000):
    """Enough blocks for a pilot and borrowed curvature."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(rows), "z": random.random(rows), "n": 1})
    return frame.assign(events=(random.random(rows) < risk(frame)).astype(int))


@pytest.mark.parametrize("link", ["probit", "cloglog", "log", "identity"])
def test_large_fits_and_their_limits_match_statsmodels(link):
    frame = many(lambda rows: 0.2 + 0.3 * rows.x + 0.1 * rows.z).sort_values("x")
    found, expected = fitted(frame, "x + z", link)["models"]["main"], peer(frame, "xz", link)
    assert [one["estimate"] for one in found["coefficients"].values()] == approx(expected.params)
    assert [one["se"] for one in found["coefficients"].values()] == approx(expected.bse)
    held = peer(frame, "x", link, found["coefficients"]["z"]["upper"] * frame.z.to_numpy())
    assert held.deviance - expected.deviance == approx(CHI_SQUARE)


@pytest.mark.parametrize("link", ["log", "identity"])
def test_a_large_fit_at_a_bound_equals_a_constrained_optimiser(link):
    frame = many(lambda rows: 1.4 * rows.x - 0.2)
    results = fitted(frame, "x", link)
    assert "boundary" in codes(results)
    ends = PEERS[link](np.array([0.05, 0.95]))
    share = (frame.x - frame.x.min()) / np.ptp(frame.x)

    def loss(heights):
        """A line is within its bounds if its two ends are."""
        risk = PEERS[link].inverse(heights[0] + (heights[1] - heights[0]) * share)
        return -loglik(frame, risk.clip(0, 1))

    bounds = [(0, 1) if link == "identity" else (None, 0)] * 2
    best = minimize(loss, ends, method="Nelder-Mead", bounds=bounds, options={"xatol": 1e-8})
    assert results["models"]["main"]["loglik"] == approx(-best.fun, abs=1e-3)
