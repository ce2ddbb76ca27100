"""Nominal and ordered responses, against statsmodels and against likelihoods that are written out here."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import ANALYSES, codes, near, study
from pypdf import PdfReader
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax
from statsmodels.miscmodels.ordinal_model import OrderedModel
from test_engine import CHI_SQUARE
from test_families import differences, subjects

import reportgen

NOMINAL, ORDINAL = {"nominal": "y"}, {"ordinal": "y"}
FRAME = subjects(3, 150).assign(b=lambda d: (d.g == "b") * 1.0, cluster=lambda d: d.index % 31)


def nominal_probabilities(values, x):
    return softmax(
        np.pad(
            sm.add_constant(x, has_constant="add") @ values.reshape(-1, x.shape[1] + 1).T, ((0, 0), (1, 0))
        ),
        1,
    )


def ordinal_probabilities(values, x):
    cuts, slopes = np.split(values, [len(values) - x.shape[1]])
    return np.diff(expit(cuts - (x @ slopes)[:, None]), prepend=0, append=1)


KINDS = [(NOMINAL, nominal_probabilities), (ORDINAL, ordinal_probabilities)]


def logliks(probabilities, values, frame):
    return np.log(
        np.maximum(probabilities(values, frame[["x", "b"]].to_numpy())[range(len(frame)), frame.y], 1e-300)
    )


def best(probabilities, frame, start, held):
    """The greatest log-likelihood, with some coefficients held at their start."""
    free = np.setdiff1d(range(len(start)), held)

    def loss(values):
        every = np.array(start, float)
        every[free] = values
        return -logliks(probabilities, every, frame).sum()

    return -minimize(loss, np.array(start)[free], method="BFGS", jac="3-point").fun


def column(results, key, model="main"):
    return np.array([float(one[key] or 0) for one in results["models"][model]["coefficients"].values()])


def test_multinomial_estimates_are_those_of_statsmodels():
    peer = sm.MNLogit(FRAME.y.to_numpy(), sm.add_constant(FRAME[["x", "b"]].to_numpy())).fit(disp=False)
    results = study(FRAME, "x + b", response=NOMINAL).results
    assert list(results["models"]["main"]["coefficients"])[:4] == [
        "1: (Intercept)",
        "1: x",
        "1: b",
        "2: (Intercept)",
    ]
    assert column(results, "estimate") == approx(peer.params.T.ravel())
    assert column(results, "se") == approx(peer.bse.T.ravel())
    assert [results["models"]["main"][key] for key in ("aic", "bic")] == approx([peer.aic, peer.bic])


def test_ordinal_estimates_are_those_of_statsmodels_and_an_offset_has_the_sign_of_a_slope():
    model = OrderedModel(FRAME.y.to_numpy(), FRAME[["x", "b"]].to_numpy(), distr="logit")
    peer = model.fit(method="newton", disp=False)
    found = reportgen.fit(FRAME, "y ~ x + b", "ordinal").coefficients
    assert list(found.index) == ["0|1", "1|2", "2|3", "x", "b"]
    assert found.estimate.to_numpy() == approx(
        [*model.transform_threshold_params(peer.params)[1:-1], *peer.params[:2]], rel=1e-5
    )
    assert found.se.to_numpy()[3:] == approx(peer.bse[:2], rel=1e-4)
    shifted = reportgen.fit(FRAME, "y ~ x + b", "ordinal", offset="x / 4").coefficients
    assert shifted.estimate["x"] == approx(found.estimate["x"] - 0.25)


@pytest.mark.parametrize(("response", "probabilities"), KINDS)
def test_every_profile_limit_is_that_of_the_written_out_likelihood(response, probabilities):
    results = study(FRAME, "x + b", response=response).results
    estimates, top = column(results, "estimate"), results["models"]["main"]["loglik"]
    assert top == approx(logliks(probabilities, estimates, FRAME).sum())
    for side in ("lower", "upper"):
        for index, limit in enumerate(column(results, side)):
            start = np.where(np.arange(len(estimates)) == index, limit, estimates)
            assert 2 * (top - best(probabilities, FRAME, start, [index])) == approx(CHI_SQUARE, rel=1e-4)


def test_a_threshold_can_be_tested_against_a_zero_beyond_its_neighbours():
    frame = FRAME.assign(x=FRAME.x + 6)
    results = study(frame, "x + b", response=ORDINAL).results
    top, p = results["models"]["main"]["loglik"], results["models"]["main"]["coefficients"]["2|3"]["p"]
    statistic = 2 * (top - best(ordinal_probabilities, frame, [-2, -1, 0, 0, 0], [2]))
    assert math.log(p) == approx(math.log(math.erfc(math.sqrt(statistic / 2))), rel=1e-5)


@pytest.mark.parametrize(("response", "probabilities"), KINDS)
@pytest.mark.parametrize("errors", ["robust", {"cluster": "cluster"}])
def test_sandwiches_are_those_of_numerical_scores(response, probabilities, errors):
    results = study(FRAME, "x + b", response=response, inference={"errors": errors}).results

    def scores(values):
        return differences(lambda at: logliks(probabilities, at, FRAME), values, 1e-4)

    estimates = column(results, "estimate")
    each, factor = scores(estimates), 1
    if errors != "robust":
        each, factor = pd.DataFrame(each.T).groupby(FRAME.cluster).sum().to_numpy().T, 31 / 30
    bread = np.linalg.inv(differences(lambda at: scores(at).sum(axis=1), estimates, 1e-4))
    assert column(results, "se") == approx(np.sqrt(factor * np.diag(bread @ each @ each.T @ bread)), rel=1e-5)


@pytest.mark.parametrize(("response", "probabilities"), KINDS)
def test_predictions_and_standardised_probabilities_are_by_the_delta_method(response, probabilities):
    results = study(FRAME, "x + b", response=response, predictions={"one": {"x": 0.5, "b": 1}}).results
    estimates = column(results, "estimate")
    hessian = differences(
        lambda at: differences(lambda b: logliks(probabilities, b, FRAME).sum(), at, 1e-4), estimates, 1e-4
    )

    def interval(function):
        gradient = differences(lambda at: logit(function(at)), estimates)
        margin = math.sqrt(CHI_SQUARE * gradient @ np.linalg.solve(-hessian, gradient))
        return approx(expit(logit(function(estimates)) + np.array([0, -margin, margin])), rel=1e-5)

    def limits(found):
        return [found[key] for key in ("estimate", "lower", "upper")]

    point, treated = np.array([[0.5, 1]]), FRAME[["x", "b"]].assign(b=1.0).to_numpy()
    assert limits(results["predictions"]["one"]["2"]) == interval(lambda at: probabilities(at, point)[0, 2])
    assert limits(results["effects"]["b"]["risks"]["1"]["1"]) == interval(
        lambda at: probabilities(at, treated)[:, 1].mean()
    )
    if response is ORDINAL:
        assert limits(results["predictions"]["one"]["1"]["cumulative"]) == interval(
            lambda at: probabilities(at, point)[0, :2].sum()
        )


@pytest.mark.parametrize("response", [NOMINAL, ORDINAL])
def test_one_step_dfbetas_are_near_those_of_deleting_the_cell(response):
    frame = subjects(5, 1500).assign(x=lambda d: d.x + d.index / 1e5)
    results = study(frame, "x + g", response=response).results
    name, without = next(iter(results["diagnostics"]["deletions"]["without"].items()))
    refit = reportgen.fit(
        frame.drop(index=int(name) - 1), "y ~ x + g", results["models"]["main"]["family"]
    ).coefficients
    assert list(without["coefficients"].values()) == approx(refit.estimate.to_numpy(), rel=1e-5)
    moved = (column(results, "estimate") - refit.estimate.to_numpy()) / column(results, "se")
    assert list(results["diagnostics"]["influence"][name]["dfbeta"].values()) == approx(
        moved, abs=0.05 * np.abs(moved).max()
    )


@pytest.mark.parametrize("missing", [0, 3], ids=["the baseline", "another"])
def test_a_category_that_a_group_lacks_has_the_limit_of_the_likelihood(read, missing):
    frame = FRAME[(FRAME.y != missing) | (FRAME.b == 0)].reset_index(drop=True)
    analysed = study(frame, "x + b", response=NOMINAL, predictions={"one": {"x": 0, "b": 1}})
    model = analysed.results["models"]["main"]
    assert model["loglik"] == approx(best(nominal_probabilities, frame, np.zeros(9), []), abs=1e-3)
    slope, side = model["coefficients"]["3: b"], "upper" if missing else "lower"
    assert (slope["estimate"], slope["se"]) == ("-inf" if missing else "inf", None)
    held = best(nominal_probabilities, frame, [0] * 8 + [slope[side]], [8])
    assert 2 * (model["loglik"] - held) == approx(CHI_SQUARE, abs=2e-3)
    assert analysed.results["predictions"]["one"][str(missing)]["estimate"] == 0
    assert f"(b = 1), none of the {frame.b.sum():.0f} subjects fell in the category “{missing}”" in read(
        analysed
    )


def test_a_group_that_is_all_in_the_top_category_has_one_finite_limit():
    frame = FRAME.assign(y=FRAME.y.where(FRAME.b == 0, 3))
    model = study(frame, "x + b", response=ORDINAL).results["models"]["main"]
    rest = reportgen.fit(frame[frame.b == 0], "y ~ x", "ordinal")
    *finite, slope = model["coefficients"].values()
    assert [one["estimate"] for one in finite] == approx(rest.coefficients.estimate.to_numpy())
    assert (slope["estimate"], slope["upper"], model["loglik"]) == ("inf", "inf", approx(rest.loglik))
    held = best(ordinal_probabilities, frame, [*rest.coefficients.estimate, slope["lower"]], [4])
    assert 2 * (rest.loglik - held) == approx(CHI_SQUARE, rel=1e-4)


def test_groups_that_overlap_in_one_category_leave_two_binomials():
    frame = pd.DataFrame({"b": [0, 1], "low": [7, 0], "mid": [3, 4], "high": [0, 6]})
    model = study(frame, "b", response={"ordinal": ["low", "mid", "high"]}).results["models"]["main"]
    assert [one["estimate"] for one in model["coefficients"].values()] == near(
        [math.log(7 / 3), "inf", "inf"]
    )
    assert model["loglik"] == approx(sum(k * math.log(k / 10) for k in (7, 3, 4, 6)))


def test_brants_test_of_one_two_level_predictor_compares_the_cumulative_odds_ratios():
    counts = np.array([[30, 40, 30], [45, 10, 45]])
    frame = pd.DataFrame(counts, columns=list("abc")).assign(g=[0, 1])
    found = study(frame, "g", response={"ordinal": list("abc")}).results["diagnostics"]["proportional_odds"]
    low, high = (counts.cumsum(axis=1)[:, :2] / 100).T
    variance = (1 / (low * (1 - low)) + 1 / (high * (1 - high)) - 2 / (high * (1 - low))).sum() / 100
    assert found["statistic"] == approx(np.diff(logit(high) - logit(low))[0] ** 2 / variance)


def test_the_headline_doubts_a_common_odds_ratio_only_when_brants_test_rejects_it(read):
    doubted = reportgen.analyze(ANALYSES / "diabetes.yaml")
    assert "nonproportional_odds" in codes(doubted.results)
    assert "the proportional-odds assumption fails. The categories run from" in read(doubted)
    assert "Odds ratio at each cut for insulin response" in read(doubted)
    own = "response increased. However, the linearity assumption is doubtful for insulin response"
    assert own in read(doubted, "report")
    text = read(study(FRAME, "x", response={**ORDINAL, "label": "pain"}))
    assert "The odds of a higher category of pain rose as x increased" in text
    assert "from “0” (lowest) to “3” (highest)" in text
    assert "common odds ratio" not in text


def test_a_nominal_ratio_names_both_its_categories_and_a_table_shows_its_fitted_counts(read):
    analysed = reportgen.analyze(ANALYSES / "afterlife.yaml")
    assert "the “female” group had 1.52 times the odds of “yes” rather than “no”" in read(analysed)
    report = read(analysed, "report")
    assert "371 (372.8) 49 (49.2) 74 (72.1)" in report  # Agresti 2007, Tables 6.4 and 6.6.
    assert "yes vs undecided" in report


WORDS = FRAME.assign(y=FRAME.y.map(dict(enumerate(["none", "mild", "bad", "worst"]))))


@pytest.mark.parametrize(
    ("frame", "spec"),
    [
        (WORDS, {"response": {**ORDINAL, "order": ["none", "mild", "unseen", "bad", "worst"]}}),
        (WORDS, {"response": ORDINAL, "variables": {"y": {"levels": ["none", "mild", "bad", "worst"]}}}),
        (WORDS.assign(y=pd.Categorical(WORDS.y, ["none", "mild", "bad", "worst"])), {"response": ORDINAL}),
        (FRAME.assign(y=(5 * FRAME.y).astype(str)), {"response": ORDINAL}),
        (FRAME, {"response": {"ordinal": "band"}, "data": {"derive": {"band": "cut(y * 5, [0, 5, 10])"}}}),
    ],
)
def test_each_way_of_giving_an_order_gives_the_same_fit(frame, spec):
    expected = reportgen.fit(FRAME, "y ~ x", "ordinal").coefficients.estimate.to_numpy()
    assert column(study(frame, "x", **spec).results, "estimate") == approx(expected)


@pytest.mark.parametrize(
    ("terms", "spec", "message"),
    [
        ("x", {"response": ORDINAL}, "order of its categories must be given"),
        (
            "x",
            {"response": {**ORDINAL, "order": ["none", "mild", "bad"]}},
            '"worst" is not among the categories',
        ),
        ("x", {"response": {**NOMINAL, "baseline": "nome"}}, 'Did you mean "none"'),
        ("x", {"response": {"ordinal": "b", "baseline": 1}}, "only a multinomial model has one"),
        ("x", {"response": NOMINAL, "data": {"where": 'y == "bad"'}}, 'every subject has the category "bad"'),
        ("b", {"response": {"nominal": "x"}}, "at most 30 categories"),
        ({"terms": "x", "family": "ordinal"}, {"response": NOMINAL}, "does not suit this nominal response"),
        ({"terms": "x", "link": "probit"}, {"response": NOMINAL}, "only the logit link"),
        ({"terms": "x", "method": "firth"}, {"response": NOMINAL}, "is for the binomial family"),
        ({"terms": "x", "offset": "b"}, {"response": NOMINAL}, "takes no offset"),
        ("x", {"response": NOMINAL, "exact": {"test": "b"}}, "an exact test needs a response of"),
        ("x", {"response": NOMINAL, "sensitivity": {"s": 'y != "bad"'}}, 'has the category "bad"'),
        ("x", {"response": NOMINAL, "diagnostics": ["proportional_odds"]}, "has no such check"),
        (
            "x",
            {"response": {"ordinal": "b"}, "design": "case-control"},
            "only odds ratios against its controls",
        ),
        ("b", {"response": {"nominal": ["cluster", "x"]}}, "a count must be a whole number"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(terms, spec, message):
    with pytest.raises(reportgen.InputError, match=message):
        study(WORDS, terms, **spec)


def test_an_unordered_categorical_is_not_taken_in_the_alphabets_order():
    with pytest.raises(reportgen.InputError, match="must be given"):
        reportgen.fit(WORDS.astype({"y": "category"}), "y ~ x", "ordinal")
    given = reportgen.fit(FRAME, "y ~ x", "ordinal", order=np.arange(4)[::-1])
    assert list(given.coefficients.index) == ["3|2", "2|1", "1|0", "x"]
    ordered = FRAME.assign(y=pd.Categorical.from_codes(FRAME.y, list("abcd"), ordered=True))
    assert list(reportgen.fit(ordered, "y ~ x", "ordinal").coefficients.index) == ["a|b", "b|c", "c|d", "x"]


def test_nominal_and_ordinal_models_compare_by_aic_and_accuracy_but_not_by_a_test():
    results = reportgen.analyze(ANALYSES / "diabetes.yaml").results
    compared = results["comparisons"]["ordered vs unordered"]
    assert (compared["p"], compared["delta_aic"]) == (None, approx(156.05777 - 171.49797))
    rivals = results["diagnostics"]["rivals"]
    assert [rivals[name]["accuracy"] for name in ("ordered", "unordered")] == approx([114 / 145, 118 / 145])


def test_choices_give_greenes_estimates():
    """Greene, Econometric Analysis, Table 23.24, as statsmodels' example of it reproduces them."""
    frame = pd.read_csv(ANALYSES / "data" / "travel_mode.csv")
    frame = frame.assign(**{mode: (frame["mode"] == mode) * 1 for mode in ("air", "train", "bus")})
    fit = reportgen.fit(frame, "chosen ~ cost + wait + air + train + bus + air:income", strata="traveller")
    assert fit.coefficients.estimate.to_numpy() == approx(
        [-0.015501, -0.09612, 5.2074, 3.8690, 3.1632, 0.01329], rel=3e-4
    )
    assert fit.loglik == approx(-199.1284, abs=1e-4)


@pytest.mark.parametrize("terms", ["mode + mode:income", "mode * income"])
def test_choices_by_the_choosers_attributes_alone_are_a_multinomial_logit(read, terms):
    frame = pd.read_csv(ANALYSES / "data" / "travel_mode.csv")
    shared = {"variables": {"mode": {"reference": "car"}}, "exposure": "income"}
    nominal = study(frame[frame.chosen == 1], "income", response={"nominal": "mode"}, **shared).results
    choice = study(frame, {"terms": terms, "strata": "traveller"}, response="chosen", **shared)
    for mode in ("air", "train", "bus"):
        found = choice.results["effects"]["income"]["contrasts"][f"per 1 at mode={mode} vs mode=car"]
        assert found == near(nominal["effects"]["income"]["contrasts"][f"{mode} vs car: per 1"], rel=1e-5)
    assert "The odds ratios for mode varied with income" in read(choice)


def test_a_group_that_lacks_two_categories_still_has_its_probabilities():
    frame = pd.DataFrame({"g": list("a" * 8 + "b" * 5), "y": list("AABBCCDD" + "CCDDD")})
    results = study(frame, "g", response=NOMINAL, predictions={"b": {"g": "b"}}).results
    for found in (results["predictions"]["b"], results["effects"]["g"]["risks"]["b"]):
        assert [one["estimate"] for one in found.values()] == approx([0, 0, 0.4, 0.6])


def test_brants_test_under_clusters_has_hotellings_df_and_needs_more_clusters_than_constraints():
    def brant(clusters):
        analysed = study(
            FRAME.assign(c=FRAME.index % clusters),
            "x + b",
            response=ORDINAL,
            inference={"errors": {"cluster": "c"}},
        )
        return analysed.results["diagnostics"]["proportional_odds"]

    assert (brant(31)["df"], brant(31)["df_denominator"]) == (4, 27)
    assert (brant(4)["p"], brant(4)["verdict"]) == (None, "not assessed")


def test_eight_categories_with_long_names_fit_one_page(tmp_path):
    names = np.array([f"strongly disagree with proposal number {index}" for index in range(8)])
    frame = FRAME.assign(y=names[(FRAME.y + FRAME.index) % 8])
    analysed = study(
        frame, "x * g", response=NOMINAL, report={"paper": "letter"}, inference={"intervals": "wald"}
    )
    assert len(PdfReader(analysed.write(tmp_path, ["pdf"])[1]).pages) == 1


@pytest.mark.parametrize(("response", "probabilities", "df"), [(*KINDS[0], 8 * 3), (*KINDS[1], 8 * 3 + 2)])
def test_hosmer_lemeshow_sums_over_every_category_of_ten_equal_groups(response, probabilities, df):
    frame = subjects(4, 384).assign(x=lambda d: d.x + d.index / 1e4, b=lambda d: (d.g == "b") * 1.0)
    results = study(frame, "x + b", response=response).results
    fitted = probabilities(column(results, "estimate"), frame[["x", "b"]].to_numpy())
    order = np.argsort(-fitted[:, 0])
    observed, expected = (one[order].reshape(10, 40, 4).sum(axis=1) for one in (np.eye(4)[frame.y], fitted))
    found = results["diagnostics"]["fit"]["hosmer_lemeshow"]
    assert (found["statistic"], found["df"]) == (approx(((observed - expected) ** 2 / expected).sum()), df)


def test_levels_that_differ_only_in_case_are_each_named_with_their_own_ratios(tmp_path):
    random, levels = np.random.default_rng(0), ["AA", "Aa", "aa"]
    frame = pd.DataFrame({"gene": random.choice(levels, 300), "y": random.choice(list("xyz"), 300)})
    spec = {"response": NOMINAL, "variables": {"gene": {"levels": levels}}, "models": {"main": "gene"}}
    reportgen.analyze(spec, frame).write(tmp_path)
    text = " ".join(PdfReader(tmp_path / "study/summary.pdf").pages[0].extract_text().split())
    assert "The odds ratio relative to “AA” was" in text
    assert text.count("with “Aa”") == text.count("with “aa”") == 2
