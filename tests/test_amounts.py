"""Counts and numbers, against statsmodels and derivations."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from conftest import ANALYSES, codes, near, study
from pytest import approx
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from test_categories import column

import reportgen
from reportgen.analysis.inference import Interval
from reportgen.report.forest import scale_for
from reportgen.report.measures import Measure

COUNT, NUMBER = {"count": "y"}, {"numeric": "y"}
RANDOM = np.random.default_rng(7)
FRAME = pd.DataFrame(
    {
        "x": RANDOM.normal(size=120),
        "b": RANDOM.integers(0, 2, 120),
        "years": RANDOM.uniform(1e3, 9e3, 120),
        "cluster": np.arange(120) % 40,
    }
)
RATES = FRAME.assign(y=RANDOM.poisson(FRAME.years * np.exp(-7 + 0.3 * FRAME.x + 0.5 * FRAME.b)))
NUMBERS = FRAME.assign(y=50 + 3 * FRAME.x + FRAME.b + RANDOM.normal(size=120) * 4)
RATE = {"terms": "x + b", "offset": "log(years)"}


def poisson(frame, terms, offset=0, **options):
    return smf.glm(f"y ~ {terms}", frame, family=sm.families.Poisson(), offset=offset + 0 * frame.x).fit(
        tol=1e-13, **options
    )


def test_rates_are_those_of_statsmodels(read):
    peer, exposure = poisson(RATES, "x + b", np.log(RATES.years)), np.log(RATES.years)
    spec = {
        "predictions": {"one": {"x": 0, "b": 1, "years": 2000}},
        "variables": {"years": {"unit": "person-years"}},
    }
    analysed = study(RATES, RATE, response={**COUNT, "label": "number of deaths"}, exposure="b", **spec)
    results, model = analysed.results, analysed.results["models"]["main"]
    assert results["inference"]["errors"] == "model"
    assert (column(results, "estimate"), column(results, "se")) == (
        approx(peer.params.to_numpy()),
        approx(peer.bse.to_numpy()),
    )
    assert [model[key] for key in ("loglik", "aic", "deviance", "df_residual")] == approx(
        [peer.llf, peer.aic, peer.deviance, 117]
    )
    held = poisson(RATES, "b", exposure + model["coefficients"]["x"]["upper"] * RATES.x)
    assert 2 * (peer.llf - held.llf) == approx(stats.chi2.ppf(0.95, 1))
    predicted = (
        peer.get_prediction(pd.DataFrame({"x": [0], "b": [1]}), offset=math.log(2000)).summary_frame().iloc[0]
    )
    assert [results["predictions"]["one"][key] for key in ("estimate", "lower", "upper")] == approx(
        predicted.iloc[[0, 2, 3]].to_numpy()
    )
    rate = peer.predict(RATES.assign(b=1), offset=exposure).sum() / RATES.years.sum()
    assert results["effects"]["b"]["risks"]["1"]["estimate"] == approx(rate)
    alone = study(RATES, {**RATE, "terms": "b"}, response=COUNT).results["effects"]["b"]["risks"]["1"]
    deaths, years = RATES[RATES.b == 1][["y", "years"]].sum()
    assert alone["upper"] == approx(deaths / years * math.exp(stats.norm.ppf(0.975) / math.sqrt(deaths)))
    assert results["diagnostics"]["explained"]["share"] == approx(1 - peer.deviance / peer.null_deviance)
    assert "an association between b and deaths, with a higher rate" in (text := read(analysed))
    assert f"{rate:.5f} and" in text and "per person-year" in text


def test_overdispersed_counts_get_quasi_likelihood_by_default(read, crabs):
    analysed = reportgen.analyze(ANALYSES / "crab_satellites.yaml")
    results, peer = (
        analysed.results,
        poisson(crabs.assign(y=crabs.satellites, x=crabs.width), "x", scale="X2", use_t=True),
    )
    assert column(results, "estimate", "width") == approx([-3.305, 0.164], abs=5e-4)  # Agresti 2007, 3.3.2.
    assert column(results, "se", "width") == approx(peer.bse.to_numpy())
    assert column(results, "wald_p", "width") == approx(peer.pvalues.to_numpy())
    assert (results["inference"]["errors"], results["inference"]["df"]) == ("quasi", 171)
    assert "overdispersion" in codes(results)
    assert f"allow for a dispersion of {peer.scale:.2f}" in read(analysed)


@pytest.mark.parametrize(
    ("rows", "mean", "shape", "errors"),
    [(8, 50, 2, "quasi"), (3000, 0.3, 0.5, "quasi"), (3000, 0.05, 1e9, "model")],
)
def test_auto_sees_overdispersion_in_few_rows_and_in_small_counts(rows, mean, shape, errors):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(
        {"x": random.normal(size=rows), "y": random.poisson(mean * random.gamma(shape, 1 / shape, rows))}
    )
    assert reportgen.fit(frame, "y ~ x", "poisson").errors == errors


@pytest.mark.parametrize(("frame", "family"), [(RATES, "poisson"), (NUMBERS, "linear")])
def test_sandwiches_are_those_of_statsmodels(frame, family):
    def peer(**options):
        fitted = (
            poisson(frame, "x + b", **options)
            if family == "poisson"
            else smf.ols("y ~ x + b", frame).fit(**options)
        )
        return fitted.bse.to_numpy()

    robust, cluster = (
        reportgen.fit(frame, "y ~ x + b", family, errors=one).coefficients.se
        for one in ("robust", {"cluster": "cluster"})
    )
    assert robust.to_numpy() == approx(peer(cov_type="HC0"))
    options = {"groups": frame.cluster, "use_correction": False}
    assert cluster.to_numpy() == approx(peer(cov_type="cluster", cov_kwds=options) * math.sqrt(40 / 39))


def test_a_level_with_only_zeros_has_the_limit_of_the_likelihood(read):
    frame = pd.DataFrame({"g": list("aaabbbb"), "y": [3, 5, 4, 0, 0, 0, 0]})
    analysed = study(frame, "g", response=COUNT)
    level, slope = analysed.results["models"]["main"]["coefficients"].values()
    # Given the total of 12, the zeros have the probability (1 + 4 ratio / 3)^-12.
    limit = math.log(0.75 * math.expm1(stats.chi2.ppf(0.95, 1) / 24))
    assert (level["estimate"], slope["estimate"], slope["upper"]) == (
        approx(math.log(4)),
        "-inf",
        approx(limit),
    )
    assert "the count was zero for all 4 with g = “b”" in read(analysed)


def test_pooled_cells_of_counts_sum_their_observed_and_fitted_counts():
    found = study(RATES, RATE, response=COUNT, diagnostics={"fit": {"by": "cluster"}}).results["diagnostics"][
        "fit"
    ]
    sums = RATES.assign(fitted=poisson(RATES, "x + b", np.log(RATES.years)).mu).groupby("cluster").sum()
    assert found["pearson"]["statistic"] == approx(((sums.y - sums.fitted) ** 2 / sums.fitted).sum())


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (1e12, 0), (1, 1e8)])
def test_least_squares_is_that_of_statsmodels_in_any_units(scale, shift):
    frame = NUMBERS.assign(y=NUMBERS.y * scale + shift)
    peer, smaller = (smf.ols(f"I(y - {shift}) ~ {terms}", frame).fit() for terms in ("x + b", "x"))
    results = reportgen.analyze(
        {"response": NUMBER, "models": {"small": "x", "main": "x + b"}}, frame
    ).results
    model, found = results["models"]["main"], results["diagnostics"]

    def close(expected):
        return approx(np.asarray(expected), rel=1e-6, abs=0)

    for key, expected in {
        "estimate": peer.params,
        "se": peer.bse,
        "lower": peer.conf_int()[0],
        "p": peer.pvalues,
    }.items():
        assert column(results, key)[1:] == close(expected[1:])
    assert [model[key] for key in ("deviance", "loglik", "aic")] == close([peer.ssr, peer.llf, peer.aic + 2])
    assert [model["overall"][key] for key in ("statistic", "p", "df_denominator")] == close(
        [peer.fvalue, peer.f_pvalue, 117]
    )
    assert [results["comparisons"]["small vs main"][key] for key in ("statistic", "p")] == close(
        peer.compare_f_test(smaller)[:2]
    )
    assert list(found["explained"].values()) == close(
        [peer.rsquared, peer.rsquared_adj, math.sqrt(peer.scale)]
    )
    assert [found["variance"][key] for key in ("statistic", "p")] == close(
        het_breuschpagan(peer.resid, peer.model.exog)[:2]
    )
    influence = peer.get_influence()
    for name, row in found["influence"].items():
        expected = [
            each[int(name) - 1]
            for each in (influence.resid_studentized_internal, 3 * influence.cooks_distance[0])
        ]
        assert [row["standardized_residual"], row["c"]] == close(expected)


@pytest.mark.parametrize("by", ["aic", "bic"])
def test_subsets_of_least_squares_are_ranked_by_the_likelihood_with_its_variance(by):
    subsets = ["1", "x", "b", "years", "x + b", "x + years", "b + years", "x + b + years"]
    expected = sorted(subsets, key=lambda terms: getattr(smf.ols(f"y ~ {terms}", NUMBERS).fit(), by))
    model = study(NUMBERS, {"terms": subsets[-1], "select": "subsets", "by": by}, response=NUMBER).results[
        "models"
    ]["main"]
    assert [" + ".join(stop["terms"]) or "1" for stop in model["selection"]["path"].values()] == expected


def test_a_mean_difference_has_the_responses_unit(read):
    variables = {"y": {"label": "blood pressure", "unit": "mmHg"}}
    text, slope = (
        read(study(NUMBERS, "x", response=NUMBER, variables=variables)),
        smf.ols("y ~ x", NUMBERS).fit().params["x"],
    )
    assert "blood pressure rose as x increased" in text
    assert f"An increase of 1 unit in x was associated with a mean difference of {slope:.2f} mmHg" in text
    assert not any(word in text for word in ("odds", "probability", "event", "deviance"))


def test_a_linear_probability_model_beside_a_logit_is_compared_only_as_a_classifier(read, crabs):
    spec = {
        "response": "y",
        "models": {"logit": "weight", "line": {"terms": "weight", "family": "linear"}},
        "predictions": {"heaviest": {"weight": 5.2}},
    }
    analysed, fitted = reportgen.analyze(spec, crabs), smf.ols("I(y * 1) ~ weight", crabs).fit().fittedvalues
    assert set(analysed.results["comparisons"]["logit vs line"].values()) == {None}
    assert analysed.results["diagnostics"]["rivals"]["line"]["accuracy"] == approx(
        ((fitted > 0.5) == crabs.y).mean()
    )
    assert {
        "code": "improper_probabilities",
        "model": "line",
        "subjects": (fitted > 1).sum(),
    } in analysed.results["warnings"]
    assert "That is outside 0 to 100%" in read(analysed, "report")
    with pytest.raises(reportgen.InputError, match="cannot compare least squares"):
        reportgen.analyze({**spec, "final": {"lowest": "aic"}}, crabs)


def test_leave_one_out_classification_by_least_squares_is_exact(crabs):
    found = study(crabs, {"terms": "weight + width", "family": "linear"}).results["diagnostics"][
        "classification"
    ]
    left_out = crabs.y - smf.ols("I(y * 1) ~ weight + width", crabs).fit().get_influence().resid_press
    assert found["0.5"]["leave_one_out"]["accuracy"] == approx(((left_out > 0.5) == crabs.y).mean())


@pytest.mark.parametrize(
    ("frame", "spec", "message"),
    [
        (
            RATES.assign(y=RATES.y.where(RATES.index != 4, -77)),
            {"response": COUNT},
            "row 5.*whole number.*-77",
        ),
        (RATES.assign(y=0), {"response": COUNT}, "y is 0 for every subject"),
        (NUMBERS.assign(y=2 * NUMBERS.x + 1), {"response": NUMBER}, "fits every subject exactly"),
        (RATES.assign(y=RATES.index), {"response": {"numeric": "log(y)"}}, "row 1.*undefined"),
        (NUMBERS, {"response": NUMBER, "inference": {"errors": "quasi"}}, "estimates its own variance"),
        (RATES, {"response": {**COUNT, "baseline": 0}}, '"baseline" is for a "nominal" or "ordinal"'),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(frame, spec, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(frame, "x", **spec)


def test_many_rows_of_a_correct_model_show_no_lack_of_fit():
    """The deviance of counts near 6 is too large by about a twentieth, which 20,000 rows detect."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=20_000), "y": random.poisson(6, 20_000)})
    found = study(frame, "x", response=COUNT).results["diagnostics"]["fit"]
    assert found["deviance"]["p"] < 0.05
    assert (found["verdict"], found["judged_by"]) == ("ok", "pearson")


def test_a_level_with_only_zeros_does_not_dilute_the_dispersion():
    random = np.random.default_rng(0)
    frame = FRAME.assign(y=random.poisson(4 * random.gamma(5, 0.2, 120)) * FRAME.b)
    whole, rest = reportgen.fit(frame, "y ~ x + b", "poisson"), poisson(frame[frame.b == 1], "x", scale="X2")
    assert (whole.errors, whole.coefficients.se["x"]) == ("quasi", approx(rest.bse["x"]))


def test_huge_counts_keep_their_precision():
    """Two groups of equal size: given the total, a binomial with even chances."""
    totals = np.array([10**11, 10**11 + 500_000])
    model = study(pd.DataFrame({"b": [0, 1], "y": totals}), "b", response=COUNT).results["models"]["main"]
    assert model["tests"]["b"]["statistic"] == approx(500_000**2 / totals.sum(), rel=1e-4)
    assert model["coefficients"]["b"]["upper"] == approx(5e-6 + 1.959964 * math.sqrt(2e-11), rel=1e-4)


def test_validation_of_a_number_does_not_depend_on_its_origin():
    near_zero, far = (
        study(
            NUMBERS.assign(y=NUMBERS.y + shift),
            "x + b",
            response=NUMBER,
            diagnostics={"validation": {"bootstrap": 10}},
        )
        for shift in (0, 1e7)
    )
    assert far.results["diagnostics"]["validation"] == near(
        near_zero.results["diagnostics"]["validation"], rel=1e-5
    )


def test_a_rate_is_stated_in_the_unit_of_its_offset(read):
    model = {"terms": "1", "offset": "log(years / 1000)"}
    text = read(study(RATES, model, response=COUNT, variables={"years": {"unit": "person-years"}}))
    deaths, years = RATES.y.sum(), RATES.years.sum()
    assert (
        f"in {years:,.0f} person-years, a rate of {1000 * deaths / years:.2f} per 1,000 person-years" in text
    )
    with pytest.raises(reportgen.InputError, match=r'Did you mean "log\(years\)"'):
        study(RATES, {"terms": "x", "offset": "years"}, response=COUNT)


def test_the_forest_plot_of_large_differences_holds_them():
    scale = scale_for([Interval(174, 120, 228)], Measure("linear"))
    assert scale.bar(Interval(174, 120, 228)).point == approx((174 + 0.07 * 228) / (1.14 * 228), abs=1e-4)


def test_a_constant_in_place_of_the_intercept_has_the_mean_as_its_slope():
    effect = study(NUMBERS.assign(one=1), "0 + one", response=NUMBER, variables={"one": {"per": 1}}).results[
        "effects"
    ]["one"]
    assert effect["marginal_effect"]["estimate"] == approx(NUMBERS.y.mean())


def test_one_subject_has_no_spread_to_read_a_slope_by():
    frame, variables = pd.DataFrame({"x": [3.0], "y": [2]}), {"x": {"per": "sd"}}
    results = study(frame, "x + I(x^2)", response={"count": "y"}, variables=variables).results
    assert results["models"]["main"]["coefficients"]["(Intercept)"]["estimate"] == approx(np.log(2))
