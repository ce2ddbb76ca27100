"""One set of properties, over every family."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import near, study
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

import reportgen
from reportgen.analysis import design
from reportgen.engine.binomial import Binomial
from reportgen.engine.coded import Coded
from reportgen.engine.least_squares import LeastSquares, LinearProbability
from reportgen.engine.links import LINKS
from reportgen.engine.multinomial import Multinomial
from reportgen.engine.objective import Likelihood
from reportgen.engine.ordinal import Ordinal
from reportgen.engine.poisson import Poisson

SEEDS = st.integers(0, 2**32 - 1)
FAMILIES = {
    "logit": Binomial(),
    "probit": Binomial(LINKS["probit"]),
    "multinomial": Multinomial(2, categories=tuple("abcd")),
    "ordinal": Ordinal(categories=tuple("abcd")),
    "poisson": Poisson(),
    "linear": LeastSquares(unit=3.0),
    "linear probability": LinearProbability(),
}
# The response, and the model's family.
STUDIES = {
    "binomial": ({"event": "y > 1"}, "binomial"),
    "multinomial": ({"nominal": "y"}, "multinomial"),
    "ordinal": ({"ordinal": "y"}, "ordinal"),
    "poisson": ({"count": "y^2"}, "poisson"),
    "linear": ({"numeric": "y / 3"}, "linear"),
    "linear probability": ({"event": "y > 1"}, "linear"),
}
POINT = {"x": 0.5, "g": "b"}


def somewhere(family, seed):
    """A block of twelve rows, and coefficients at which it is possible."""
    random = np.random.default_rng(seed)
    counts = random.integers(0, 4, (len(family.categories) or 2, 12)) + np.eye(
        len(family.categories) or 2, 12
    )
    counts[0, counts.sum(axis=0) == 0] = 1
    response = np.vstack([counts if family.categories else counts[0], counts.sum(axis=0)])
    design = np.vstack([np.ones(12), random.normal(size=(2, 12))])
    block = family.block(design, response, random.normal(size=12) / 3)
    coefficients = random.normal(size=block.width) / 2
    if family.is_ordered:
        coefficients[:3] = np.cumsum(0.1 + np.abs(coefficients[:3])) - 1
    return block, coefficients


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@given(SEEDS)
def test_a_factor_held_as_codes_is_its_indicators(family, seed):
    block, random = somewhere(family, seed)[0], np.random.default_rng(seed)
    codes = random.integers(4, size=12)
    dense = replace(block, design=np.insert(block.design, 2, codes == [[1], [2], [3]], axis=0))
    coded = replace(block, design=np.vstack([block.design, codes]), layout=Coded(range(2, 5)))
    assert np.array_equal(coded.columns, dense.columns)
    assert np.array_equal(coded.reach, dense.reach)
    assert coded.cross_products().matrix == approx(dense.cross_products().matrix)
    at = np.sort(random.normal(size=dense.width)) / 4
    ours, expected = (Likelihood([one, one], family, one.reach).at(at, True) for one in (coded, dense))
    for key in ("value", "gradient", "curvature"):
        assert getattr(ours, key) == approx(getattr(expected, key))


def differences(function, at, step=1e-6):
    return np.array(
        [(function(at + move) - function(at - move)) / (2 * step) for move in step * np.eye(len(at))]
    )


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@pytest.mark.parametrize("expanded", [False, True])
@given(SEEDS)
def test_derivatives_equal_finite_differences(family, expanded, seed):
    block, at = somewhere(family, seed)
    likelihood = Likelihood([block.with_columns(block.columns) if expanded else block], family, block.reach)
    point = likelihood.at(at, curvature=True)
    assert point.gradient == approx(
        differences(lambda b: likelihood.at(b, False).value, at), rel=1e-5, abs=1e-5
    )
    assert -point.curvature == approx(
        differences(lambda b: likelihood.at(b, False).gradient, at), rel=1e-5, abs=1e-5
    )


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@given(SEEDS)
def test_slopes_of_the_means_equal_finite_differences(family, seed):
    block, at = somewhere(family, seed)
    slopes = np.array([block.gradient(slope) for slope in family.means(block.linear(at))[2]])
    assert (
        approx(differences(lambda b: family.means(block.linear(b))[0].sum(axis=1), at), abs=1e-6) == slopes.T
    )


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@given(SEEDS)
def test_a_rows_score_is_the_sum_of_its_subjects(family, seed):
    block, at = somewhere(family, seed)
    linear = block.linear(at)
    summed = sum(count * family.scores(linear, one) for one, count in family.subjects(block.response))
    assert summed == approx(family.derivatives(linear, block.response, False)[1])


def subjects(seed, rows=50):
    """Each of four categories occurs in both groups, at low and high x."""
    random = np.random.default_rng(seed)
    x, g = random.normal(size=rows).round(1), random.choice(["a", "b"], rows)
    y = np.digitize(x + (g == "b") + random.logistic(size=rows), [-1, 0.5, 2])
    every = pd.MultiIndex.from_product([[-1.0, 1.0], ["a", "b"], range(4)], names=["x", "g", "y"]).to_frame(
        index=False
    )
    frame = pd.concat([pd.DataFrame({"x": x, "g": g, "y": y}), every], ignore_index=True)
    return frame.assign(count=random.integers(1, 4, len(frame)))


def analyse(frame, response, family=None, errors="auto", **spec):
    models = {name: {"terms": terms, "family": family} for name, terms in [("small", "g"), ("main", "x + g")]}
    contrasts = {"step": {"from": {"x": 0}, "to": {"x": 2}}}
    spec |= {"predictions": {"one": POINT}, "contrasts": contrasts, "inference": {"errors": errors}}
    return reportgen.analyze({"response": response, "models": models, **spec}, frame).results


def inference(results):
    kept = {
        key: results[key]
        for key in ("inference", "models", "comparisons", "effects", "predictions", "contrasts")
    }
    checks = (
        "linearity",
        "collinearity",
        "proportional_odds",
        "variance",
        "roc",
        "classification",
        "explained",
        "validation",
    )
    return kept | {key: results["diagnostics"][key] for key in checks} | {"n": results["sample"]["n"]}


@pytest.mark.parametrize(("response", "family"), STUDIES.values(), ids=STUDIES)
@settings(max_examples=4)
@given(SEEDS, st.sampled_from(["auto", "robust"]))
def test_frequencies_equal_repeated_rows(response, family, seed, errors):
    frame, options = subjects(seed), {"diagnostics": {"validation": {"bootstrap": 10}}}
    counted = analyse(frame, response, family, errors, data={"frequency": "count"}, **options)
    repeated = analyse(
        frame.loc[frame.index.repeat(frame["count"])][::-1], response, family, errors, **options
    )
    assert inference(counted) == near(inference(repeated), rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
@settings(max_examples=4)
@given(SEEDS, st.sampled_from(["model", "robust"]))
def test_count_columns_equal_a_row_for_each_subject(kind, seed, errors):
    frame = subjects(seed).assign(y=lambda d: "c" + d.y.astype(str))
    names = sorted(set(frame.y))
    wide = analyse(pd.crosstab([frame.x, frame.g], frame.y).reset_index(), {kind: names}, errors=errors)
    long = analyse(frame, {kind: "y", "order": names}, errors=errors)
    for model in (*wide["models"].values(), *long["models"].values()):
        del model["deviance"], model["df_residual"]
    assert inference(wide) == near(inference(long), rel=1e-5, abs=1e-7)
    assert wide["diagnostics"]["fit"] == near(long["diagnostics"]["fit"])


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
@settings(max_examples=8)
@given(SEEDS, st.sampled_from(["model", "robust", {"cluster": "cluster"}]), st.booleans())
def test_two_categories_equal_the_binomial(kind, seed, errors, separated):
    frame = subjects(seed).assign(
        y=lambda d: ((d.y > 1) | (separated & (d.g == "b"))) * 1, cluster=lambda d: d.index % 9
    )
    binary, both = (analyse(frame, {key: "y"}, errors=errors) for key in ("event", kind))

    def same(one, other):
        assert one == near(other, rel=1e-5, abs=1e-7)

    ours, theirs = (
        list(results["models"]["main"].pop("coefficients").values()) for results in (both, binary)
    )
    same(ours[1:], theirs[1:])
    same(ours[0]["estimate"], theirs[0]["estimate"] * (-1 if kind == "ordinal" else 1))
    for key in ("loglik", "aic", "bic", "deviance", "df_residual", "tests", "overall"):
        same(both["models"]["main"][key], binary["models"]["main"][key])
    same(both["comparisons"], binary["comparisons"])
    same(both["predictions"]["one"]["1"]["estimate"], binary["predictions"]["one"]["estimate"])
    ours, theirs = both["diagnostics"], binary["diagnostics"]
    same(ours["classification"]["accuracy"], theirs["classification"]["0.5"]["accuracy"])
    same(ours["roc"]["auc"], theirs["roc"]["auc"])
    same(
        [ours["fit"][key] for key in ("deviance", "pearson")],
        [theirs["fit"][key] for key in ("deviance", "pearson")],
    )
    if not separated:
        same(both["predictions"]["one"]["1"], binary["predictions"]["one"])
        same(ours["fit"]["hosmer_lemeshow"]["statistic"], theirs["fit"]["hosmer_lemeshow"]["statistic"])
        for key in ("standardized_residual", "leverage", "c", "delta_chi_square", "delta_deviance"):
            same(*({name: cell[key] for name, cell in one["influence"].items()} for one in (ours, theirs)))


@pytest.mark.parametrize(("response", "family"), STUDIES.values(), ids=STUDIES)
def test_awkward_columns_change_no_fit(response, family):
    """A raw cubic in the year, with a copy of one column, spans what the centred one does."""
    frame = subjects(1, 200).assign(year=lambda d: 2000 + 5 * d.x)
    models = {"raw": "year + I(year^2) + I(year^3) + g + I(year - 7)", "centred": "x + I(x^2) + I(x^3) + g"}
    spec = {
        "response": response,
        "models": {name: {"terms": terms, "family": family} for name, terms in models.items()},
    }
    raw, centred = reportgen.analyze({**spec, "report": {"show": "raw"}}, frame).results["models"].values()
    assert (raw["parameters"], raw["loglik"]) == (centred["parameters"], approx(centred["loglik"]))
    for name, expected in centred["coefficients"].items():
        if "g[b]" in name:
            assert raw["coefficients"][name] == near(expected, rel=1e-5)


@pytest.mark.parametrize("family", ["multinomial", "ordinal", "poisson", "linear"])
def test_large_sorted_data_give_the_fit_of_their_table(family):
    """Enough rows for threads, a pilot and a borrowed curvature; the table needs none."""
    random = np.random.default_rng(0)
    x = random.integers(0, 20_000, 70_000)
    frame = pd.DataFrame({"x": x, "y": random.binomial(3, expit(x / 5000 - 2))}).sort_values(["y", "x"])
    frame["x"] = frame.x // 1000 + frame.x % 1000 * 1e-12
    table = frame.round().value_counts().reset_index()
    large, small = (
        reportgen.fit(frame, "y ~ x", family),
        reportgen.fit(table, "y ~ x", family, frequency="count"),
    )
    assert large.coefficients.to_numpy() == approx(small.coefficients.to_numpy())
    assert large.intervals().to_numpy() == approx(small.intervals().to_numpy())
    assert large.loglik == approx(small.loglik)


@pytest.mark.parametrize("response", ["nominal", "ordinal"])
@pytest.mark.parametrize("is_separated", [False, True])
def test_holding_a_factor_as_codes_changes_no_result(monkeypatch, response, is_separated):
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"x": random.normal(size=300).round(1), "g": random.choice(list("abcd"), 300)})
    frame["y"] = np.digitize(frame.x + random.logistic(size=300), [-1, 1]) * ~(
        is_separated & (frame.g == "d")
    )

    def results():
        found = study(frame, "x + g", response={response: "y"}).results
        return {key: value for key, value in found.items() if key != "provenance"}

    expected = results()
    monkeypatch.setattr(design, "CODED_FROM_COLUMNS", 2)
    monkeypatch.setattr(design, "THREADS_FROM_VALUES", 0)
    assert results() == near(expected, rel=1e-6, abs=1e-7)
