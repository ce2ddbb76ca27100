"""Which standard errors a study gets, and what follows from them. test_against_r.py checks their values."""

import numpy as np
import pandas as pd
import pytest
from conftest import codes, study
from pytest import approx
from scipy import stats
from scipy.special import logit

from reportgen.errors import InputError

GROUPED = {"events": "k", "trials": "n"}


def around_half(*kinds):
    """From (rows, trials, distance): rows whose events lie alternately that far above and below half."""
    rows = [(n // 2 + distance * (-1) ** row, n) for count, n, distance in kinds for row in range(count)]
    return pd.DataFrame(rows, columns=["k", "n"])


def grouped(frame, terms="1", errors="auto", **spec):
    return study(frame, terms, response=GROUPED, inference={"errors": errors}, **spec).results


def clustered(crabs, count, terms="width", **spec):
    frame = crabs.assign(beach=crabs.index % count)
    return study(frame, terms, inference={"errors": {"cluster": "beach"}}, **spec).results


@pytest.mark.parametrize(
    ("kinds", "errors"),
    [
        pytest.param([(400, 404, 11)], "quasi", id="dispersion 1.201"),
        pytest.param([(400, 406, 11)], "model", id="dispersion 1.195"),
        pytest.param([(12, 412, 13)], "quasi", id="p 0.0498"),
        pytest.param([(12, 414, 13)], "model", id="p 0.0513"),
        pytest.param([(10, 400, 40), (1, 400, 0)], "quasi", id="10 df"),
        pytest.param([(10, 400, 40)], "model", id="9 df"),
        pytest.param([(20, 10, 2)], "quasi", id="expected counts of 5"),
        pytest.param([(20, 8, 2)], "model", id="expected counts of 4"),
        pytest.param([(16, 400, 15), (4, 8, 0)], "quasi", id="a fifth small"),
        pytest.param([(16, 400, 15), (5, 8, 0)], "model", id="over a fifth small"),
        pytest.param([(40, 400, 2)], "model", id="underdispersed"),
    ],
)
def test_auto_allows_for_dispersion_only_past_every_threshold(kinds, errors):
    frame = around_half(*kinds)
    results, df = grouped(frame), len(frame) - 1
    dispersion = ((frame.k - frame.n / 2) ** 2 / (frame.n / 4)).sum() / df
    assert results["diagnostics"]["dispersion"]["estimate"] == approx(dispersion)
    assert (results["inference"]["errors"], "overdispersion" in codes(results)) == (errors, errors == "quasi")
    scale, df = (dispersion, df) if errors == "quasi" else (1, None)
    assert results["inference"]["df"] == df
    assert results["models"]["main"]["coefficients"]["(Intercept)"]["se"] == approx(
        np.sqrt(4 * scale / frame.n.sum())
    )


@pytest.mark.parametrize(("rows", "errors"), [(24, "model"), (26, "quasi")])
def test_small_counts_are_judged_by_deans_score_with_its_exact_cumulants(rows, errors):
    frame = pd.DataFrame({"k": [1, 5] * (rows // 2), "n": 9})
    k, p = np.arange(10), 1 / 3
    score = (k - 9 * p) ** 2 - k * (1 - p) ** 2 - (9 - k) * p**2
    variance, third = (rows * stats.binom.pmf(k, 9, p) @ score**power for power in (2, 3))
    expected = stats.pearson3.sf(score[frame.k].sum(), third / variance**1.5, scale=np.sqrt(variance))
    results = grouped(frame)
    assert results["diagnostics"]["dispersion"]["score_p"] == approx(expected)
    assert (results["inference"]["errors"], expected < 0.001) == (errors, errors == "quasi")


@pytest.mark.parametrize(("final", "errors"), [("none", "quasi"), ("side", "model")])
def test_the_final_model_alone_settles_auto(final, errors):
    frame = around_half((10, 400, 40), (10, 400, 50)).assign(side=lambda rows: rows.index % 2)
    assert grouped(frame, models={"none": "1", "side": "side"}, final=final)["inference"]["errors"] == errors


def test_a_frequency_counts_towards_the_df_of_the_dispersion():
    results = grouped(around_half((2, 400, 40)).assign(times=6), data={"frequency": "times"})
    assert (results["inference"]["errors"], results["inference"]["df"]) == ("quasi", 11)
    assert results["diagnostics"]["dispersion"]["estimate"] == approx(12 * 16 / 11)


def test_single_subjects_with_a_frequency_are_never_overdispersed():
    rows = around_half((20, 400, 40)).assign(x=lambda rows: rows.index // 2, litter=lambda rows: rows.index)
    frame = pd.concat([rows.assign(y=1, times=rows.k), rows.assign(y=0, times=rows.n - rows.k)])
    results = study(frame, "x", data={"frequency": "times"}, diagnostics={"fit": {"by": "litter"}}).results
    assert results["inference"]["errors"] == "model"
    assert {"lack_of_fit", "overdispersion"} & codes(results) == {"lack_of_fit"}


def test_model_errors_are_kept_on_request_but_with_the_warning():
    results = grouped(around_half((20, 400, 40)), errors="model")
    assert results["models"]["main"]["coefficients"]["(Intercept)"]["se"] == approx(np.sqrt(4 / 8000))
    assert "overdispersion" in codes(results)


def test_a_selection_by_p_allows_for_the_dispersion():
    frame = around_half((20, 400, 40)).assign(later=lambda rows: rows.index // 10)
    frame["k"] += 15 * frame.later
    model = {"terms": "later", "select": "backward", "by": "p"}
    chosen = [grouped(frame, model, errors)["models"]["main"]["terms"] for errors in ("model", "auto")]
    assert chosen == ["later", "1"]


@pytest.mark.parametrize(("link", "scale"), [("identity", lambda p: p), ("log", np.log), ("logit", logit)])
def test_robust_errors_of_two_groups_are_the_textbooks(link, scale):
    """With a parameter for each group, the sandwich over subjects is the binomial variance."""
    frame = pd.DataFrame({"x": [0, 1], "k": [12, 30], "n": [50, 70]})
    p = frame.k / frame.n
    slope = {"identity": 1, "log": 1 / p, "logit": 1 / (p * (1 - p))}[link]
    estimate, se = scale(p[1]) - scale(p[0]), np.sqrt((slope**2 * p * (1 - p) / frame.n).sum())
    results = grouped(frame, {"terms": "x", "link": link}, "robust")
    found = results["models"]["main"]["coefficients"]["x"]
    assert results["inference"]["intervals"] == "wald"
    assert [found["lower"], found["upper"]] == approx(stats.norm.interval(0.95, estimate, se))
    assert found["p"] == approx(2 * stats.norm.sf(estimate / se))


def test_cluster_errors_of_a_share_are_those_of_a_t_test_on_the_clusters():
    frame = pd.DataFrame({"k": [8, 15, 11, 22, 17, 9], "n": 40, "site": range(6)})
    results = grouped(frame, {"terms": "1", "link": "identity"}, {"cluster": "site"})
    found, expected = (
        results["models"]["main"]["coefficients"]["(Intercept)"],
        stats.ttest_1samp(frame.k / 40, 0),
    )
    assert [found["lower"], found["upper"], found["p"]] == approx(
        [*expected.confidence_interval(), expected.pvalue]
    )


def test_copying_each_subject_within_its_cluster_adds_no_precision(crabs):
    once = crabs.assign(crab=crabs.index)
    errors = [
        study(frame, "width", inference={"errors": kind}).results["models"]["main"]["coefficients"]["width"][
            "se"
        ]
        for frame, kind in ((once, "robust"), (pd.concat([once] * 3), {"cluster": "crab"}))
    ]
    assert errors[1] == approx(errors[0] * np.sqrt(173 / 172))


@pytest.mark.parametrize(("count", "warned"), [(29, True), (30, False)])
def test_fewer_than_thirty_clusters_are_warned_of(crabs, count, warned):
    results = clustered(crabs, count)
    assert (results["inference"]["df"], "few_clusters" in codes(results)) == (count - 1, warned)


def test_a_sensitivity_analysis_counts_its_own_clusters(crabs):
    found = clustered(crabs, 12, sensitivity={"some": "beach < 7"})["sensitivity"]["some"]
    expected = clustered(crabs, 12, data={"where": "beach < 7"})["models"]["main"]
    assert found["coefficients"]["width"] == approx(expected["coefficients"]["width"])


def test_a_term_with_more_columns_than_the_clusters_can_test_has_no_p(crabs):
    assert clustered(crabs, 3, "factor(color)")["models"]["main"]["tests"]["factor(color)"]["p"] is None


def test_quasi_likelihood_is_refused_where_no_dispersion_can_be_estimated(crabs):
    with pytest.raises(InputError, match=r"inference\.errors: single outcomes"):
        study(crabs, "width", inference={"errors": "quasi"})
    with pytest.raises(InputError, match=r"inference\.errors: .* a parameter for every row"):
        grouped(around_half((2, 40, 5)).assign(x=[0, 1]), "x", "quasi")
