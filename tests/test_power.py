"""Power, against Agresti (2007, section 5.5) and a listing of every outcome."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import study
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import expit, ndtr, ndtri, xlogy

import reportgen

TRIAL = {"method": "two-proportions", "p1": 0.2, "p2": 0.3}
CHOLESTEROL = {"method": "logistic", "baseline": 0.08, "odds_ratio": 0.12 / 0.88 / (0.08 / 0.92), "sided": 1}
ARMS = pd.DataFrame({"arm": [0, 1] * 50, "y": [1] * 50 + [0] * 50})
SIMULATION = {"method": "simulation", "term": "arm", "odds_ratio": 4}


def planned(plan, **options):
    return reportgen.analyze({"power": {"plan": {**plan, **options}}}).results["power"]["plan"]


def simulated(frame=ARMS, terms="arm", spec=None, **options):
    return study(frame, terms, power={"plan": {**SIMULATION, **options}}, **spec or {}).results["power"][
        "plan"
    ]


@pytest.mark.parametrize(
    ("plan", "power", "unrounded"),
    [
        (TRIAL, 0.9, 388.77465),
        ({**TRIAL, "p1": 0.4, "p2": 0.6, "alpha": 0.01}, 0.95, 213.76997),
        ({**TRIAL, "alpha": 0.1}, 0.8, 228.75462),
        (CHOLESTEROL, 0.9, 612.04272),
        ({**CHOLESTEROL, "r": 0.4}, 0.9, 728.62228),
    ],
)
def test_sizes_are_the_published_ones(plan, power, unrounded):
    n = math.ceil(unrounded)
    assert planned(plan, power=power)["n"] == n
    # The quantile of the power is a straight line in the root of n.
    before, after = (ndtri(planned(plan, n=size)["power"]) for size in (n - 1, n))
    assert ndtr(np.interp(math.sqrt(unrounded), np.sqrt([n - 1, n]), [before, after])) == approx(
        power, abs=1e-7
    )


@given(st.floats(0.01, 0.99), st.floats(0.3, 3), st.floats(0.1, 0.999))
def test_the_size_is_the_least_with_the_power_whichever_outcome_is_the_event(baseline, ratio, power):
    assume(abs(ratio - 1) > 0.01)
    plan = {"method": "logistic", "baseline": baseline, "odds_ratio": ratio}
    found = planned(plan, power=power)
    assume(found["n"] > 2)
    assert planned(plan, n=found["n"] - 1)["power"] < power <= found["power"]
    assert planned(plan, baseline=1 - baseline, odds_ratio=1 / ratio, n=found["n"])["power"] == approx(
        found["power"]
    )


def pearson_power(p1, p2, n, sided):
    def rejects(a, c):
        if a + c in (0, 2 * n) or (sided == 1 and (a - c) * (p1 - p2) <= 0):
            return False
        return stats.chi2_contingency([[a, n - a], [c, n - c]], correction=False).pvalue < 0.1 / sided

    chances = np.outer(*(stats.binom.pmf(range(n + 1), n, p) for p in (p1, p2)))
    return sum(chance for counts, chance in np.ndenumerate(chances) if rejects(*counts))


@pytest.mark.parametrize(("p1", "p2", "n", "sided"), [(0.3, 0.7, 21, 2), (0.4, 0.02, 12, 1)])
def test_the_exact_power_of_pearsons_test_is_that_of_a_listing(p1, p2, n, sided):
    found = planned(TRIAL, p1=p1, p2=p2, n=n, sided=sided)
    assert found["pearson"]["power"] == approx(pearson_power(p1, p2, n, sided))


def test_a_formula_that_overstates_the_power_is_corrected(command):
    spec = "power: {pilot: {method: two-proportions, p1: 0.3, p2: 0.7, power: 0.8}}"
    command("run", "plan.yaml", "--formats", "html", plan_yaml=spec)
    assert pearson_power(0.3, 0.7, 22, 2) < 0.8 < pearson_power(0.3, 0.7, 23, 2)
    page = Path("outputs/plan/summary.html").read_text(encoding="utf-8")
    assert "<b>74% power</b> at this size, and reaches the target with <b>23 in each group</b>." in page
    assert not planned(TRIAL, power=0.9)["pearson"]["falls_short"]


def listed_power(n, sided):
    """Of the likelihood-ratio test in two random arms, whose probabilities are 1/3 and 2/3."""
    high, power = expit(math.log(2)), 0

    def loglik(k, m):
        return xlogy(k, k / max(m, 1)) + xlogy(m - k, (m - k) / max(m, 1))

    for m in range(1, n):
        a, c = np.ix_(range(m + 1), range(n - m + 1))
        root = np.sign(a / m - c / (n - m)) * np.sqrt(
            2 * abs(loglik(a, m) + loglik(c, n - m) - loglik(a + c, n))
        )
        chances = (
            stats.binom.pmf(m, n, 0.5) * stats.binom.pmf(a, m, high) * stats.binom.pmf(c, n - m, 1 - high)
        )
        power += chances[(abs(root) if sided == 2 else root) > ndtri(1 - 0.05 / sided)].sum()
    return power


@pytest.mark.parametrize(("n", "sided"), [(12, 2), (40, 1)])
def test_simulated_power_is_that_of_a_listing(n, sided):
    found = simulated(n=n, sided=sided, runs=600)
    assert found["monte_carlo_se"] == approx(math.sqrt(found["power"] * (1 - found["power"]) / 600))
    assert found["power"] == approx(listed_power(n, sided), abs=3 * found["monte_carlo_se"])


def test_a_simulated_size_reaches_its_power():
    found = simulated(power=0.8, runs=400)
    assert found["power"] >= 0.8
    assert listed_power(found["n"], 2) == approx(0.82, abs=3 * found["monte_carlo_se"])


def test_a_simulation_depends_on_its_seed_and_not_on_the_order_of_rows_or_the_observed_effect():
    first = simulated(n=30, runs=100)
    assert simulated(ARMS[::-1], n=30, runs=100) == first
    assert simulated(ARMS.assign(y=ARMS.arm), n=30, runs=100) == first
    assert len({simulated(n=30, runs=100, spec={"seed": seed})["power"] for seed in (1, 2, 3)}) > 1


def test_a_planning_study_needs_no_data_and_is_checked(command):
    spec = "data: {subjects: mice}\npower: {pilot: {method: two-proportions, p1: 0.2, p2: %s, power: 0.9}}"
    assert command("run", "plan.yaml", plan_yaml=spec % 0.3).exit_code == 0
    page = Path("outputs/plan/summary.html").read_text(encoding="utf-8")
    assert (
        "<b>389 mice in each of two independent groups</b> (778 in all) would have <b>90% power</b>" in page
    )
    assert json.loads(Path("outputs/plan/results.json").read_text())["power"]["pilot"]["total"] == 778
    assert command("check", "plan.yaml").exit_code == 0
    assert "now has n = 106; it had 389" in command("check", "plan.yaml", plan_yaml=spec % 0.4).output


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({**TRIAL, "p2": 0.2, "power": 0.8}, "no difference to detect"),
        ({**CHOLESTEROL, "odds_ratio": 1, "power": 0.8}, "no effect to detect"),
        ({**TRIAL, "power": 0.04}, "not above alpha"),
        ({**TRIAL, "power": 80}, "below 1"),
        (TRIAL, 'either "power"'),
        ({**TRIAL, "power": 0.8, "n": 10}, 'either "power"'),
        ({**TRIAL, "r": 0.3, "n": 10}, 'takes no "r"'),
        ({"method": "logistic", "n": 10}, 'also needs "baseline", "odds_ratio"'),
        ({**TRIAL, "p2": 0.2000001, "power": 0.8}, "more than 1,000,000,000"),
        ({**SIMULATION, "n": 10}, 'needs "data"'),
    ],
)
def test_an_impossible_plan_is_refused(plan, message):
    with pytest.raises(reportgen.InputError, match=message):
        planned(plan)


@pytest.mark.parametrize(
    ("terms", "term", "message"),
    [
        ("width", "widht", 'Did you mean "width"'),
        ("factor(color)", "factor(color)", "Name one of its coefficients"),
        ("width * weight", "width", "part of an interaction"),
        ("width + I(2 * width)", "width", "determine"),
        ("I(1000 * width)", "I(1000 * width)", "every outcome certain"),
        ({"terms": "width", "link": "probit"}, "width", "logit link"),
    ],
)
def test_a_term_with_no_one_odds_ratio_is_refused(crabs, terms, term, message):
    with pytest.raises(reportgen.InputError, match=message):
        simulated(crabs, terms, term=term, n=50)


@pytest.mark.parametrize(("ratio", "r", "key"), [(3, 0, "likelihood_ratio_power"), (5, 0.7, "power")])
def test_a_steep_effect_has_the_power_of_a_simulation(ratio, r, key):
    random, n = np.random.default_rng(1), 40

    def rejects():
        other, own = random.normal(size=(2, n))
        design = np.c_[np.ones(n), other, r * other + math.sqrt(1 - r**2) * own]
        y = random.random(n) < expit(math.log(ratio) * design[:, 2])
        small, large = (sm.GLM(y, design[:, :k], sm.families.Binomial()).fit().llf for k in (2, 3))
        return 2 * (large - small) > stats.chi2.isf(0.05, 1)

    found = planned({"method": "logistic", "baseline": 0.5, "odds_ratio": ratio, "r": r, "n": n})
    assert found[key] == approx(np.mean([rejects() for _ in range(400)]), abs=0.05)


def test_the_sentence_says_where_hsiehs_formula_is_rough(read):
    def sentence(plan):
        return read(reportgen.analyze({"power": {"plan": plan}}))

    assert "formula is rough here" in sentence({**CHOLESTEROL, "baseline": 0.5, "odds_ratio": 3, "n": 40})
    assert "rough" not in sentence({**CHOLESTEROL, "power": 0.9})
