"""Selection, against searches that fit every candidate with statsmodels."""

import math
import time
import warnings
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import codes, study
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import expit

import reportgen

SEEDS = st.integers(0, 10**6)
STEPWISE = [(method, by) for method in ("backward", "forward", "both") for by in ("aic", "bic", "p")]
SEARCHES = [*STEPWISE, ("subsets", "aic"), ("subsets", "bic")]
TERMS = ["a", "b", "g", "c", "a:b", "a:g"]


def simulate(seed, rows=120):
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, rows))
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": 0.6 * (a + b) + 0.4 * noise, "g": np.resize(list("pqr"), rows)}
    )
    columns = np.array([a, b, frame.c, frame.g == "q", a * b, a * (frame.g == "r")])
    effects = random.normal(size=6) * random.choice([0, 0.4, 0.9], 6)
    return frame.assign(y=(random.random(rows) < expit(effects @ columns)).astype(int))


class Naive:
    """Fits every candidate. Of tied moves it takes the earliest term's."""

    def __init__(self, frame, terms, by, keep=()):
        self.frame, self.terms, self.by, self.keep = frame, terms, by, frozenset(keep)
        self.fit = cache(self._fit)

    def columns(self, term):
        product = np.ones((len(self.frame), 1))
        for name in term.split(":"):
            values = self.frame[name]
            coded = pd.get_dummies(values, drop_first=True) if name == "g" else values.to_frame()
            product = np.hstack([product * column[:, None] for column in coded.to_numpy(float).T])
        return product

    def _fit(self, chosen):
        design = np.hstack([np.ones((len(self.frame), 1)), *map(self.columns, sorted(chosen))])
        rank = np.linalg.matrix_rank(design)
        span = np.linalg.svd(design, full_matrices=False)[0][:, :rank]
        with warnings.catch_warnings(action="ignore"):  # Separated candidates still reach their supremum.
            return sm.GLM(self.frame.y.to_numpy(), span, sm.families.Binomial()).fit(tol=1e-10).llf, rank

    def criterion(self, chosen):
        loglik, rank = self.fit(chosen)
        return round((math.log(len(self.frame)) if self.by == "bic" else 2) * rank - 2 * loglik, 6)

    def p(self, smaller, larger):
        gain, df = np.subtract(self.fit(larger), self.fit(smaller))
        return float(f"{stats.chi2.sf(2 * gain, df):.6g}") if df else 1.0

    def is_allowed(self, chosen):
        margins = {name for term in chosen for name in term.split(":")}
        return self.keep | margins <= chosen

    def subsets(self):
        every = [
            frozenset(some) for size in range(len(self.terms) + 1) for some in combinations(self.terms, size)
        ]
        return sorted(filter(self.is_allowed, every), key=self.criterion)

    def path(self, method):
        path = [self.keep if method == "forward" else frozenset(self.terms)]
        while (following := self.step(path[-1], method)) is not None and following not in path:
            path.append(following)
        return path

    def step(self, here, method):
        moves = [move for term in self.terms if self.is_allowed(move := here ^ {term})]
        drops = [move for move in moves if move < here and method != "forward"]
        adds = [move for move in moves if move > here and method != "backward"]
        if idle := [move for move in drops if self.fit(move)[1] == self.fit(here)[1]]:
            return idle[-1]  # As R's step does.
        if self.by != "p":
            return min([here, *(move for move in moves if move in drops + adds)], key=self.criterion)
        if drops and self.p(worst := max(drops, key=lambda move: self.p(move, here)), here) > 0.05:
            return worst
        if adds and self.p(here, best := min(adds, key=lambda move: self.p(here, move))) < 0.05:
            return best
        return None


def selected(frame, terms, method, by="aic", keep=(), **spec):
    model = {"terms": " + ".join(terms), "select": method, "by": by, "keep": list(keep)}
    return study(frame, model, **spec).results["models"]["main"]


def assert_agrees(model, naive, method):
    stops = list(model["selection"]["path"].values())
    expected = naive.subsets()[:8] if method == "subsets" else naive.path(method)
    # An interaction is named for the order in which its variables appear.
    found = [{":".join(sorted(term.split(":"))) for term in stop["terms"]} for stop in stops]
    assert found == expected
    for stop, chosen in zip(stops, expected, strict=True):
        assert (stop["loglik"], stop["parameters"]) == approx(naive.fit(chosen), abs=1e-6)
    final = expected[0 if method == "subsets" else -1]
    assert (model["loglik"], model["parameters"]) == approx(naive.fit(final), abs=1e-6)


@pytest.mark.parametrize(("method", "by"), SEARCHES)
@settings(max_examples=4)
@given(seed=SEEDS)
def test_a_search_equals_fitting_every_candidate(method, by, seed):
    frame = simulate(seed)
    assert_agrees(selected(frame, TERMS, method, by), Naive(frame, TERMS, by), method)


@pytest.mark.parametrize(("method", "by"), SEARCHES)
def test_kept_terms_their_margins_and_the_exposure_stay(method, by):
    frame = simulate(1).assign(y=simulate(2).y)
    model = selected(frame, TERMS, method, by, keep=["g:a"], exposure="c")
    assert_agrees(model, Naive(frame, TERMS, by, keep=["a", "g", "a:g", "c"]), method)


@pytest.mark.parametrize(("method", "by"), SEARCHES)
def test_aliased_candidates_cost_no_parameter(method, by):
    frame, terms = simulate(3).assign(total=lambda rows: rows.a + rows.b), ["a", "b", "total", "g", "c"]
    assert_agrees(selected(frame, terms, method, by), Naive(frame, terms, by), method)


@pytest.mark.parametrize(("method", "by"), SEARCHES)
def test_a_separated_candidate_is_judged_at_its_limit(method, by):
    frame, terms = simulate(4), ["a", "b", "sure", "g", "c"]
    frame["sure"] = frame.y * (frame.index < 16)
    model = selected(frame, terms, method, by)
    assert_agrees(model, Naive(frame, terms, by), method)
    assert model["coefficients"]["sure"]["estimate"] == "inf"


@pytest.mark.parametrize("terms", [["a", "b"], ["b", "a"]])
@pytest.mark.parametrize(("method", "stays"), [("backward", 1), ("both", 1), ("forward", 0), ("subsets", 0)])
def test_ties_go_by_the_order_of_the_terms(terms, method, stays):
    random = np.random.default_rng(0)
    a = random.normal(size=100)
    half = pd.DataFrame({"a": a, "b": a + random.normal(size=100) / 10, "y": random.random(100) < expit(a)})
    mirrored = pd.concat([half, half.rename(columns={"a": "b", "b": "a"})])
    assert selected(mirrored, terms, method)["terms"] == terms[stays]


def test_each_step_reports_its_likelihood_ratio_test():
    frame = simulate(5)
    naive, stops = Naive(frame, TERMS, "p"), selected(frame, TERMS, "backward", "p")["selection"]["path"]
    path = naive.path("backward")
    assert len(path) > 2
    for stop, before, after in zip(list(stops.values())[1:], path, path[1:], strict=False):
        assert (stop["action"], {stop["term"]}) == ("drop", before - after)
        assert stop["test"]["p"] == approx(naive.p(after, before), rel=1e-5)


def test_under_robust_errors_p_is_walds():
    frame, left = simulate(6), ["a", "b", "c"]
    path = selected(frame, left, "backward", "p", inference={"errors": "robust"})["selection"]["path"]
    expected = []
    while left:
        p = sm.Logit(frame.y, sm.add_constant(frame[left])).fit(disp=False, cov_type="HC0").pvalues[left]
        if p.max() <= 0.05:
            break
        expected.append((p.idxmax(), approx(p.max())))
        left.remove(p.idxmax())
    assert expected
    assert [(stop["term"], stop["test"]["p"]) for stop in list(path.values())[1:]] == expected


@pytest.mark.parametrize(("method", "count", "most"), [("subsets", 21, 20), ("backward", 201, 200)])
def test_too_many_candidates_are_refused_at_once(method, count, most):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(500, count))).add_prefix("x")
    started = time.process_time()
    with pytest.raises(reportgen.InputError, match=f"at most {most} terms, not {count}"):
        selected(frame.assign(y=frame.index % 2), list(frame), method)
    assert time.process_time() - started < 5


@pytest.mark.parametrize("by", ["aic", "bic"])
@settings(max_examples=5)
@given(seed=SEEDS)
def test_the_final_model_can_be_that_of_the_lowest_criterion(by, seed):
    frame, models = simulate(seed), ["a", "a + b", "b + a", "a + b + g", "c + g", "a + b + a:b"]
    naive = Naive(frame, TERMS, by)
    results = study(frame, None, models={terms: terms for terms in models}, final={"lowest": by}).results
    assert results["final"] == min(models, key=lambda terms: naive.criterion(frozenset(terms.split(" + "))))


def test_a_separated_model_that_is_dropped_raises_no_warning():
    frame = simulate(7).assign(rare=lambda rows: (rows.index == rows.y.idxmax()) * 1)
    results = study(frame, {"terms": "a + rare", "select": "backward", "by": "bic"}).results
    assert "rare" not in results["models"]["main"]["coefficients"]
    assert "separation" not in codes(results)


def test_repeating_the_selection_in_each_resample_exposes_noise():
    repeated, fixed, apparent = [], [], []
    for seed in range(4):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(150, 12))).add_prefix("x")
        model = {"terms": " + ".join(frame), "select": "backward"}
        frame["y"], asked = frame.index % 2, {"validation": {"bootstrap": 20}}
        results = study(frame, model, diagnostics=asked).results
        if (terms := results["models"]["main"]["terms"]) != "1":
            assert results["diagnostics"]["validation"]["reselected"]
            apparent.append(results["diagnostics"]["roc"]["auc"])
            repeated.append(results["diagnostics"]["validation"]["auc"]["corrected"])
            given_terms = study(frame, terms, diagnostics=asked).results["diagnostics"]
            fixed.append(given_terms["validation"]["auc"]["corrected"])
    assert np.mean(repeated) == approx(0.5, abs=0.05)
    assert np.mean(apparent) > np.mean(fixed) > np.mean(repeated) + 0.05
