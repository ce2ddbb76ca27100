"""Exact tests, against a listing of every outcome, scipy and statsmodels."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import ANALYSES, codes, near, study
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import brentq
from test_against_r import R
from test_published import data_file, example

import reportgen

GROUPED = {"events": "k", "trials": "n"}
LIMITS = "odds_ratio", "lower", "upper", "mid_p_lower", "mid_p_upper"
# What each `given` fixes, besides the number of events.
FIXED = {
    "1": lambda d: [],
    "factor(g)": lambda d: [d.g == level for level in range(3)],
    "u": lambda d: [d.u],
    "factor(g) + u": lambda d: [*(d.g == level for level in range(3)), d.u],
    "u + v": lambda d: [d.u, d.v],
    "u * v": lambda d: [d.u, d.v, d.u * d.v],
    "log(u)": lambda d: [np.log(d.u)],
    "factor(g):u": lambda d: [(d.g == level) * d.u for level in range(3)],
}


def exact(frame, term="x", given="1", response=GROUPED, **options):
    asked = {
        side: {"term": term, "given": given, "alternative": side} for side in ("two-sided", "less", "greater")
    }
    return study(frame, "1", response=response, exact=asked, **options).results["exact"]


def listing(frame, fixed):
    """The values of the statistic less the observed one, and the number of ways to get each."""
    outcomes = np.array(list(product(*(range(n + 1) for n in frame.n))))
    columns = np.array([np.ones(len(frame)), *fixed], float)
    alike = outcomes[(np.abs((outcomes - frame.k.to_numpy()) @ columns.T) < 1e-9).all(axis=1)]
    ways = Counter()
    for outcome in alike:
        ways[round(float((outcome - frame.k) @ frame.x), 9)] += math.prod(map(math.comb, frame.n, outcome))
    return np.array(list(ways)), np.array(list(ways.values()), float)


def limits(offsets, ways):
    def root(weights, target):
        def excess(slope):
            tilted = ways * np.exp(slope * offsets - (slope * offsets).max())
            return tilted @ weights / tilted.sum() - target

        return brentq(excess, -2000, 2000, xtol=1e-12)

    below, above, same = offsets < 0, offsets > 0, offsets == 0
    found = [root(offsets, 0) if below.any() and above.any() else math.inf if below.any() else -math.inf]
    for share in (1, 0.5):
        found.append(root(above + share * same, 0.025) if below.any() else -math.inf)
        found.append(root(below + share * same, 0.025) if above.any() else math.inf)
    return found


@st.composite
def tables(draw):
    scores = draw(
        st.sampled_from([(0, 1), (0, 1, 2), (-1.5, 0.1, 0.3), (0, 1 / 3, 1), tuple(np.log([1, 2, 3, 6]))])
    )
    cell = st.tuples(
        st.sampled_from(scores),
        st.integers(0, 2),
        st.sampled_from([1, 2, 3, 6]),
        st.integers(0, 1),
        st.integers(1, 3),
    )
    frame = pd.DataFrame(draw(st.lists(cell, min_size=3, max_size=7)), columns=list("xguvn"))
    return frame.assign(k=[draw(st.integers(0, n)) for n in frame.n])


@settings(max_examples=200)
@given(tables(), st.sampled_from(list(FIXED)))
def test_tests_and_limits_equal_a_listing_of_all_outcomes(frame, terms):
    assume(0 < frame.k.sum() < frame.n.sum() and 1 < frame.g.nunique() < frame.n.sum())
    found, (offsets, ways) = exact(frame, given=terms), listing(frame, FIXED[terms](frame))
    observed = ways[offsets == 0]
    for side, beyond, tied in [
        ("two-sided", ways < observed, ways == observed),
        ("less", offsets < 0, offsets == 0),
        ("greater", offsets > 0, offsets == 0),
    ]:
        expected = [(ways @ beyond + share * ways @ tied) / ways.sum() for share in (1, 0.5)]
        assert [found[side]["p"], found[side]["mid_p"]] == approx(expected, rel=1e-9)
    assert found["less"]["statistic"]["points"] == len(offsets)
    if len(offsets) > 1:
        assert [float(found["less"][key]) for key in LIMITS] == approx(
            np.exp(limits(offsets, ways)), rel=1e-7
        )


@pytest.mark.parametrize("table", [[[3, 1], [1, 3]], [[0, 9], [7, 2]], [[5200, 94800], [4900, 95100]]])
def test_one_table_gives_fishers_test_and_pearsons(table):
    frame = pd.DataFrame({"x": [1, 0], "k": [row[0] for row in table], "n": list(map(sum, table))})
    found = exact(frame)
    assert {side: test["p"] for side, test in found.items()} == near(
        {side: stats.fisher_exact(table, side).pvalue for side in found}, rel=1e-7
    )
    ratio = stats.contingency.odds_ratio(table)
    assert [found["less"][key] for key in LIMITS[:3]] == approx(
        [ratio.statistic, *ratio.confidence_interval()]
    )
    pearson = stats.chi2_contingency(table, correction=False).statistic
    assert found["less"]["cochran_armitage"]["statistic"] == approx(pearson)


def test_a_p_too_small_for_a_float_leaves_the_limits_right():
    frame = pd.DataFrame({"x": [1, 0], "k": [9000, 1000], "n": 10000})
    found = exact(frame)["two-sided"]
    ratio = stats.contingency.odds_ratio([[9000, 1000], [1000, 9000]])
    assert [found[key] for key in ("p", *LIMITS[:3])] == approx(
        [0, ratio.statistic, *ratio.confidence_interval()]
    )


def test_matched_pairs_give_mcnemars_tests():
    pairs = [(1, 0)] * 37 + [(0, 1)] * 16 + [(1, 1)] * 9 + [(0, 0)] * 82
    frame = pd.DataFrame({"x": np.ravel(pairs), "y": [1, 0] * 144, "pair": np.arange(288) // 2})
    found = exact(frame, given="factor(pair)", response={"event": "y"})["two-sided"]
    assert [found["p"], found["odds_ratio"]] == approx([stats.binomtest(37, 53).pvalue, 37 / 16])
    assert found["score"]["statistic"] == approx(21**2 / 53)


def test_mantel_haenszel_and_breslow_day_are_those_of_r_and_statsmodels():
    found = example("china_smoking")["exact"]["smoking within cities"]
    assert [found[f"mantel_haenszel{end}"] for end in ("", "_lower", "_upper")] == approx(R["cities"])
    counts = pd.read_csv(data_file("china_smoking.csv"))[["cancer", "no_cancer"]].to_numpy().reshape(-1, 2, 2)
    peer = sm.stats.StratifiedTable(list(counts)).test_equal_odds(adjust=True)
    assert found["homogeneity"] == near(
        {"statistic": peer.statistic, "df": 7, "p": peer.pvalue, "method": "breslow_day"}
    )


def test_homogeneity_of_sparse_tables_equals_a_listing():
    frame = pd.DataFrame(
        {"g": [0, 0, 1, 1, 2, 2], "x": [1, 0] * 3, "k": [4, 0, 1, 3, 2, 1], "n": [5, 4, 4, 4, 3, 5]}
    )
    ways = [
        math.prod(map(math.comb, frame.n, outcome))
        for outcome in map(np.array, product(*(range(n + 1) for n in frame.n)))
        if list(outcome[::2] + outcome[1::2]) == [4, 4, 3] and outcome[::2].sum() == 7
    ]
    observed = math.prod(map(math.comb, frame.n, frame.k))
    found = exact(frame, given="factor(g)")["less"]["homogeneity"]
    assert (found["method"], found["p"]) == (
        "zelen",
        approx(sum(w for w in ways if w <= observed) / sum(ways)),
    )


def test_the_form_of_entry_changes_nothing():
    frame = pd.DataFrame(
        {"g": list("aabbcc"), "x": [1, 0] * 3, "k": [4, 1, 1, 3, 2, 1], "n": [5, 4, 4, 4, 3, 5]}
    )
    single = frame.loc[frame.index.repeat(frame.n)].assign(y=lambda d: d.groupby(level=0).cumcount() < d.k)
    shuffled = single.sample(frac=1, random_state=1)
    assert exact(shuffled, given="g", response={"event": "y"}) == near(exact(frame, given="g"))


def test_too_much_work_leaves_the_large_sample_test(crabs, read):
    analysed = study(crabs, "width + weight", exact={"hard": {"term": "width", "given": "weight"}})
    found = analysed.results["exact"]["hard"]
    assert [found[key] for key in ("p", "mid_p", *LIMITS)] == [None] * 7
    assert found["score"]["p"] == approx(
        analysed.results["models"]["main"]["tests"]["width"]["score"]["p"], abs=0.005
    )
    assert "exact_too_large" in codes(analysed.results)
    assert "would take too much work" in read(analysed)


def test_the_headline_doubts_what_the_exact_interval_does_not_confirm(read):
    doubt = "exact test is inconclusive"
    assert doubt in read(reportgen.analyze(ANALYSES / "promotions.yaml"))
    assert doubt not in read(reportgen.analyze(ANALYSES / "penicillin.yaml"))


def test_a_p_at_odds_with_its_interval_is_explained(read):
    # Every sum is different, so all are equally probable and the two-sided p is 1.
    frame = pd.DataFrame({"x": np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29]), "y": [0] * 5 + [1] * 5})
    analysed = study(frame, "x", exact={"trend": "x"})
    found = analysed.results["exact"]["trend"]
    assert [found["p"], found["doubled_p"]] == approx([1, 2 / math.comb(10, 5)])
    assert "matches the interval, gives p = 0.008" in read(analysed)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"term": "shade"}, "two levels or a number"),
        ({"term": "width", "given": "weight + log(width)"}, "cannot also be given"),
        ({"term": "width", "given": "spline(weight, 2)"}, "spline"),
        ({"term": "widht"}, 'Did you mean "width"'),
        ({"given": "width"}, '"term" is required'),
    ],
)
def test_a_test_that_cannot_be_made_is_refused(crabs, test, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(crabs.assign(shade=crabs.color.astype("category")), "width", exact={"bad": test})


def test_numbered_sets_are_given_as_sets_and_other_numbers_as_a_line(read):
    """With 4 and 1 discordant pairs, the estimate is their ratio and the test is binomial."""
    exposed = [1, 0] * 4 + [0, 1] + [1, 1, 0, 0]
    frame = pd.DataFrame({"pair": np.arange(14) // 2, "x": exposed, "y": [1, 0] * 7})
    test = {"e": {"term": "x", "given": "pair"}}
    found = study(frame, {"terms": "x", "strata": "pair"}, exact=test).results["exact"]["e"]
    assert [found["odds_ratio"], found["p"]] == approx([4, stats.binomtest(4, 5).pvalue])
    assert found["homogeneity"] is None
    assert "conditional on a linear term in pair" in read(study(frame, "x", exact=test))


@pytest.mark.parametrize(("low", "high"), [(1, 2), (-5, 5)])
def test_any_two_numbers_make_tables(low, high, read):
    frame = pd.DataFrame({"c": list("AABBCC"), "x": [low, high] * 3, "k": [3, 8, 10, 15, 6, 9], "n": 25})
    analysed = study(frame, "x", response=GROUPED, exact={"e": {"term": "x", "given": "c"}})
    tables = [np.c_[part.k, part.n - part.k][::-1] for _, part in frame.groupby("c")]
    pooled, found = sm.stats.StratifiedTable(tables), analysed.results["exact"]["e"]
    assert found["mantel_haenszel"] ** (high - low) == approx(pooled.oddsratio_pooled)
    assert found["homogeneity"]["p"] == approx(pooled.test_equal_odds(adjust=True).pvalue)
    assert f"is {found['odds_ratio'] ** (high - low):.2f} (exact" in read(analysed)


def test_zelens_test_reaches_twelve_small_centres():
    """Against tables drawn with the same margins, of which those with the same total are kept."""
    random = np.random.default_rng(4)
    n = random.integers(6, 13, (2, 12))
    k = random.binomial(n, 0.4)
    frame = pd.DataFrame({"x": np.repeat([1, 0], 12), "g": [*range(12)] * 2, "k": k.ravel(), "n": n.ravel()})
    null = stats.hypergeom(n.sum(axis=0), n[0], k.sum(axis=0))
    drawn = null.rvs((100_000, 12), random)
    alike = drawn[drawn.sum(axis=1) == k[0].sum()]
    rare = null.logpmf(alike).sum(axis=1) <= null.logpmf(k[0]).sum() + 1e-9
    assert exact(frame, given="factor(g)")["less"]["homogeneity"]["p"] == approx(
        rare.mean(), abs=3 * stats.sem(rare)
    )


def test_the_summary_names_fishers_test_and_counts_those_left_out(read):
    frame = pd.DataFrame({"x": [0, 1] * 4, "y": [0, 1, 0, 1, 1, 1, 0, 0]})
    text = read(study(frame, "x", exact={"one": "x", "two": {"term": "x", "alternative": "less"}}))
    assert "Fisher’s exact test of association" in text
    assert "The full report has one other exact test." in text


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"exact": {"term": "width", "given": "color"}}, "give each test a name"),
        ({"exact": {"e": {"term": "width", "given": ["color", "spine"]}}}, "joined by signs"),
        ({"exact": {"e": "y"}}, "is the response"),
        ({"power": {"method": "logistic", "n": 10}}, "give each plan a name"),
        ({"method": "firth"}, "belongs inside a model"),
        ({"models": {"m": "width + strata(color)"}}, "a key of their own"),
    ],
)
def test_a_key_in_the_wrong_place_is_explained(crabs, spec, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(crabs, "width", **spec)
