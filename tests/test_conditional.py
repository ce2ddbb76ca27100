"""Conditional fits, against a listing of each set's outcomes, derivations and R's clogit."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from conftest import codes, near, study
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import linprog, minimize_scalar
from scipy.special import logsumexp, softmax
from test_against_r import PLOTS, R
from test_engine import CHI_SQUARE
from test_published import data_file

import reportgen
from reportgen.engine.binomial import Binomial
from reportgen.engine.blocks import Block
from reportgen.engine.climbing import pose
from reportgen.engine.conditional import Conditional

WOMEN = pd.read_csv(data_file("infertility.csv")).rename(columns={"case": "y"})
GROUPED = {"events": "k", "trials": "n"}


def matched(frame, terms, strata="set", **spec):
    return study(frame, {"terms": terms, "strata": strata}, **spec)


def listed(columns, y, sets, coefficients):
    """The log-likelihood, its gradient and its curvature."""
    value, gradient, curvature = 0, 0, 0
    for members in (np.flatnonzero(sets == number) for number in set(sets)):
        chosen = list(combinations(members, int(y[members].sum())))
        gaps = (
            np.array([columns[:, list(one)].sum(axis=1) for one in chosen]) - columns[:, members] @ y[members]
        )
        chances = softmax(gaps @ coefficients)
        centred = gaps - chances @ gaps
        value, gradient = value - logsumexp(gaps @ coefficients), gradient - chances @ gaps
        curvature += centred.T * chances @ centred
    return value, gradient, curvature


@settings(max_examples=100)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 3, 40, 2000]))
def test_the_likelihood_and_its_derivatives_equal_a_listing_however_extreme(seed, steepness):
    random = np.random.default_rng(seed)
    sets = random.permutation(np.repeat(np.arange(5), random.integers(1, 11, 5)))
    columns, y = random.normal(size=(2, len(sets))), random.integers(0, 2, len(sets)).astype(float)
    ones, at = np.ones(len(sets)), steepness * random.normal(size=2)
    problem = pose([Block(columns, np.stack([y, ones, sets, ones]))], Conditional(Binomial()))
    assume(problem.basis.rank == 2)
    point = problem.likelihood.at(at, curvature=True)
    for found, expected in zip(
        (point.value, point.gradient, point.curvature), listed(columns, y, sets, at), strict=True
    ):
        assert found == approx(expected, rel=1e-9, abs=1e-11)


@settings(max_examples=150)
@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.integers(0, 1)), min_size=6, max_size=16))
def test_separation_verdicts_equal_a_linear_program_on_all_pairs(rows):
    frame = pd.DataFrame(rows, columns=["set", "u", "v", "y"])
    pairs = np.array([np.subtract(a, b)[1:3] for a in rows for b in rows if a[0] == b[0] and a[3] > b[3]])
    assume(len(pairs) and np.linalg.matrix_rank(pairs) == 2)
    assume(not frame.sum().equals(2 * frame.iloc[-1]))  # That is refused, as a row of totals.
    fit = reportgen.fit(frame, "y ~ u + v", strata="set")
    for estimate, unit, ends in zip(
        fit.coefficients.estimate, np.eye(2), fit.intervals().to_numpy(), strict=True
    ):
        falls, rises = (
            linprog(sign * unit, -pairs, 0 * pairs[:, 0], bounds=(-1, 1)).fun < -1e-9 for sign in (1, -1)
        )
        assert (estimate == math.inf, estimate == -math.inf) == (rises and not falls, falls and not rises)
        assert tuple(np.isinf(ends)) == (falls, rises)
        for limit in ends[np.isfinite(ends)]:

            def loss(other, limit=limit, unit=unit):
                at = limit * unit + other * (1 - unit)
                return -listed(frame[["u", "v"]].to_numpy().T, frame.y.to_numpy(), frame.set.to_numpy(), at)[
                    0
                ]

            least = minimize_scalar(loss, bounds=(-200, 200), method="bounded").fun
            assert 2 * (fit.loglik + least) == approx(CHI_SQUARE, abs=1e-5)


@pytest.mark.parametrize("name", ["triples", "large"])
def test_estimates_and_tests_are_those_of_clogit(name):
    large = {"terms": "a + x + z", "offset": "shift", "strata": "site"}
    analysed = (
        matched(WOMEN, "spontaneous + induced")
        if name == "triples"
        else study(PLOTS, large, response=GROUPED, inference={"errors": "model"})
    )
    model, expected = analysed.results["models"]["main"], R["conditional"][name]
    found = [[one["estimate"], one["se"]] for one in model["coefficients"].values()]
    assert found == near(expected["coefficients"])
    assert [model["loglik"], model["overall"]["score"]["statistic"]] == approx(
        [expected["loglik"], expected["score"]]
    )


def test_sandwiches_are_over_sets():
    def errors(kind):
        return reportgen.fit(
            WOMEN, "y ~ spontaneous + induced", strata="set", errors=kind
        ).coefficients.se.to_numpy()

    assert errors("robust") == approx(R["conditional"]["robust"])
    assert errors({"cluster": "set"}) == approx(errors("robust") * math.sqrt(83 / 82))


def test_overdispersion_is_allowed_for_within_sets():
    spec = {"response": GROUPED, "models": {"main": {"terms": "a + x + z", "strata": "site"}}}
    results = reportgen.analyze(spec, PLOTS).results
    peer = study(PLOTS, "a + x + z + factor(site)", response=GROUPED).results["diagnostics"]["dispersion"]
    assert results["inference"]["errors"] == "quasi"
    assert results["diagnostics"]["dispersion"]["df"] == peer["df"]
    assert results["diagnostics"]["dispersion"]["estimate"] == approx(peer["estimate"], rel=0.01)


def test_a_set_of_a_million_has_the_conditional_estimate_of_its_table():
    frame = pd.DataFrame({"x": [1, 0], "k": [260_000, 110_000], "n": [600_000, 400_000], "set": 1})
    fit = reportgen.fit(frame, "k ~ x", trials="n", strata="set")
    peer = stats.nchypergeom_fisher(10**6, 600_000, 370_000, math.exp(fit.coefficients.estimate["x"]))
    support = np.arange(255_000, 265_000)
    chances = peer.pmf(support)
    assert chances @ support / chances.sum() == approx(260_000, abs=1e-3)
    assert chances @ (support - 260_000) ** 2 == approx(fit.coefficients.se["x"] ** -2, rel=1e-5)


def test_pairs_are_a_regression_on_their_differences():
    random = np.random.default_rng(3)
    cases, controls = random.normal(0.5, 1, (40, 2)), random.normal(size=(40, 2))
    frame = pd.DataFrame(np.vstack([cases, controls]), columns=["u", "v"])
    results = matched(frame.assign(y=np.repeat([1, 0], 40), set=[*range(1, 41)] * 2), "u + v").results
    # A pair may be subtracted either way round, and the model needs both outcomes.
    signs = np.resize([1, -1], 40)
    differences = pd.DataFrame((cases - controls) * signs[:, None], columns=["u", "v"]).assign(y=signs > 0)
    peer = study(differences, "0 + u + v").results
    assert results["models"]["main"]["coefficients"] == near(peer["models"]["main"]["coefficients"], rel=1e-5)
    flagged, expected = results["diagnostics"]["influence"], peer["diagnostics"]["influence"]
    assert list(flagged) == list(expected)
    for key in ("leverage", "c", "delta_chi_square", "dfbeta"):
        assert [one[key] for one in flagged.values()] == near(
            [one[key] for one in expected.values()], rel=1e-5
        )
    worst = next(iter(flagged))
    assert results["diagnostics"]["deletions"]["without"][worst] == near(
        peer["diagnostics"]["deletions"]["without"][worst]
    )


def test_the_form_of_entry_changes_no_inference():
    counted = WOMEN.groupby(["parity", "induced", "spontaneous"]).y.agg(k="sum", n="size").reset_index()
    single = matched(WOMEN.sample(frac=1, random_state=1), "induced + spontaneous", "parity").results
    grouped = matched(
        counted, "induced + spontaneous", "parity", response=GROUPED, inference={"errors": "model"}
    )
    assert grouped.results["models"] == near(single["models"])


def test_sets_and_variables_without_information_are_reported(read):
    frame = WOMEN.assign(y=WOMEN.y * (WOMEN.set > 4))
    analysed = matched(frame, "induced + age", data={"subjects": "women"})
    results, rest = analysed.results, matched(frame[frame.set > 4], "induced").results["models"]["main"]
    coefficients = results["models"]["main"]["coefficients"]
    assert (coefficients["induced"], coefficients["age"]["estimate"]) == (
        near(rest["coefficients"]["induced"]),
        None,
    )
    assert {"code": "uninformative_sets", "model": "main", "sets": 4, "subjects": 12} in results["warnings"]
    assert "aliased" in codes(results)
    text = read(analysed)
    assert "Another 4 sets, with 12 of the 248 women, carry no information" in text
    assert "The model leaves out age, which the sets" in text


def test_a_conditional_report_gives_no_probability_or_intercept(read):
    analysed = matched(WOMEN, "induced + spontaneous")
    text = read(analysed, "report")
    assert [
        word for word in ("Probability of", "(Intercept)", "ROC", "Hosmer", "Brier") if word in text
    ] == []
    assert analysed.results["diagnostics"]["roc"]["auc"] is None


def test_only_like_likelihoods_are_compared():
    within = {"terms": "induced + spontaneous", "strata": "set"}
    models = {"plain": "induced", "none": {"terms": "1", "strata": "set"}, "both": within}
    compared = study(WOMEN, "1", models=models).results["comparisons"]
    assert set(compared["plain vs none"].values()) == {None}
    null = -82 * math.log(3) - math.log(2)
    assert compared["none vs both"]["statistic"] == approx(2 * (R["conditional"]["triples"]["loglik"] - null))


def test_selection_and_sensitivity_stay_within_sets():
    chosen = {"terms": "induced * spontaneous + age", "strata": "set", "select": "backward"}
    results = study(WOMEN, chosen, sensitivity={"young": "age < 35"}).results
    assert results["models"]["main"]["terms"] == "induced + spontaneous"
    young = matched(WOMEN[WOMEN.age < 35], "induced + spontaneous").results["models"]["main"]
    assert results["sensitivity"]["young"]["coefficients"] == near(young["coefficients"])


@pytest.mark.parametrize(
    ("model", "spec", "message"),
    [
        ({"strata": "y"}, {}, "no set carries information"),
        ({"link": "probit"}, {}, "needs the logit link"),
        ({"method": "firth"}, {}, "not both"),
        ({}, {"predictions": {"one": {"induced": 1}}}, "gives no probabilities"),
        ({}, {"diagnostics": "validation"}, "cannot apply"),
        ({}, {"inference": {"errors": {"cluster": "spontaneous"}}}, "spans several clusters"),
    ],
)
def test_what_a_conditional_fit_cannot_do_is_refused(model, spec, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(WOMEN, {"terms": "induced", "strata": "set", **model}, **spec)


def test_a_table_of_pairs_is_not_taken_for_four_large_sets():
    frame = pd.DataFrame({"set": np.arange(8) // 2, "x": [1, 1, 0, 1, 1, 0, 0, 0], "y": [1, 0] * 4})
    with pytest.raises(reportgen.InputError, match="counted whole sets"):
        matched(frame.assign(f=np.repeat([9, 16, 37, 82], 2)), "x", data={"frequency": "f"})


def test_a_sandwich_over_few_sets_is_doubted(read):
    analysed = matched(WOMEN[WOMEN.set <= 20], "spontaneous", inference={"errors": "robust"})
    assert {"code": "few_clusters", "clusters": 20} in analysed.results["warnings"]
    assert "With only 20 sets, the intervals tend to be too narrow." in read(analysed)
