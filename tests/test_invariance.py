"""Changes of form that must change no inference."""

import re

import numpy as np
import pandas as pd
import pytest
from conftest import near, study
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

SEEDS = st.integers(0, 10**6)
few = settings(max_examples=15)


def grouped(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": np.repeat(list("abc"), 4), "x": random.normal(size=12).round(2)})
    frame["n"] = random.integers(2, 12, 12)
    return frame.assign(events=random.integers(1, frame.n))


def counted(frame):
    return pd.concat([frame.assign(y=1, count=frame.events), frame.assign(y=0, count=frame.n - frame.events)])


def subjects(frame):
    rows = counted(frame).reset_index(drop=True)
    return rows.loc[rows.index.repeat(rows["count"])]


def inference(results):
    model, diagnostics = results["models"]["main"], results["diagnostics"]
    tests = [test[key] for test in model["tests"].values() for key in ("statistic", "df", "p")]
    overall = [results["sample"]["n"], model["loglik"], model["aic"], model["bic"]]
    return [
        *overall,
        *tests,
        *diagnostics["roc"].values(),
        diagnostics["fit"]["hosmer_lemeshow"]["statistic"],
    ]


def coefficient(results, name):
    return results["models"]["main"]["coefficients"][name]


@few
@given(SEEDS)
def test_the_form_of_entry_and_the_order_of_rows(seed):
    frame = grouped(seed)
    expected = study(subjects(frame), "g + x").results
    for other in (
        study(subjects(frame).sample(frac=1, random_state=seed), "g + x").results,
        study(counted(frame), "g + x", data={"frequency": "count"}).results,
        study(frame, "g + x", response={"events": "events", "trials": "n"}).results,
    ):
        assert inference(other) == approx(inference(expected), abs=1e-7)
        assert coefficient(other, "x") == approx(coefficient(expected, "x"), abs=1e-7)


@few
@given(SEEDS)
def test_a_frequency_on_grouped_rows_equals_repeating_them(seed):
    frame, response = grouped(seed).assign(times=[1, 2, 3] * 4), {"events": "events", "trials": "n"}
    weighted = study(frame, "g + x", response=response, data={"frequency": "times"}).results
    repeated = study(frame.loc[frame.index.repeat(frame.times)], "g + x", response=response).results
    assert inference(weighted) == approx(inference(repeated), abs=1e-7)
    assert weighted["diagnostics"]["fit"]["pearson"] == approx(repeated["diagnostics"]["fit"]["pearson"])
    for key in ("deviance", "df_residual"):
        assert weighted["models"]["main"][key] == approx(repeated["models"]["main"][key])


@few
@given(SEEDS, st.integers(-20, 20), st.sampled_from([0, 1e5]))
def test_units_origin_and_reference_level(seed, power, origin):
    frame, scale = subjects(grouped(seed)), 10.0**power
    expected = study(frame, "g + x").results
    moved = study(
        frame.assign(x=(frame.x + origin) * scale), "g + x", variables={"g": {"reference": "c"}}
    ).results
    assert inference(moved) == approx(inference(expected), rel=1e-5, abs=1e-6)
    for key in ("estimate", "se", "lower", "upper"):
        assert coefficient(moved, "x")[key] * scale == approx(coefficient(expected, "x")[key], abs=1e-6)
    assert coefficient(moved, "g[a]")["lower"] == approx(-coefficient(expected, "g[c]")["upper"], abs=1e-6)


LINKS = ["logit", "probit", "cloglog", "log", "identity"]
MODELS = {
    "additive": {"terms": "g + x + z"},
    "interaction": {"terms": "g * x + z"},
    "spline": {"terms": "g + spline(x, 3) + z"},
    "offset": {"terms": "g + x + z", "offset": "shift"},
    "by aic": {"terms": "g * x + z", "select": "both", "keep": ["g", "x"]},
    "by p": {"terms": "g * x + z", "select": "forward", "by": "p", "keep": ["g", "x"]},
    "subsets": {"terms": "g * x + z", "select": "subsets", "by": "bic", "keep": ["g", "x"]},
}
ERRORS = ["model", "robust", {"cluster": "site"}]
# Every pair of link and errors, and of model and errors, occurs.
STUDIES = [
    pytest.param(
        seed,
        {**MODELS[name], "link": LINKS[seed % 5]},
        ERRORS[seed % 3],
        id=f"{name}, {LINKS[seed % 5]}, {['model', 'robust', 'cluster'][seed % 3]}",
    )
    for seed, name in enumerate(list(MODELS) * 3)
]
OF_THE_ENTRY = (
    r"provenance|warnings|sample/rows_|(models|sensitivity)/\w+/(deviance|df_residual|pearson)"
    r"|diagnostics/(fit/(?!hosmer)|dispersion|influence|deletions|omitted/dispersion)"
)
OF_THE_ORDER = r"provenance|warnings/\d+/row|diagnostics/(influence|deletions)"


def sites(seed):
    """Rows of events and trials, some of which share their predictors."""
    random, rows = np.random.default_rng(seed), 36
    frame = pd.DataFrame(
        {
            "g": np.resize(list("abc"), rows),
            "x": random.integers(-8, 9, rows) / 4,
            "z": random.integers(0, 4, rows),
            "site": random.permutation(np.resize(list("pqrstuvwxyzk"), rows)),
            "shift": random.integers(0, 2, rows) / 20,
            "n": random.integers(4, 16, rows),
        }
    )
    risk = expit(-0.6 + 0.3 * frame.x + 0.4 * (frame.g == "b"))
    return frame.assign(events=random.binomial(frame.n, risk))


def everything(frame, model, errors, x=lambda value: value, **spec):
    """Every figure of a study that asks every question, by path. `x` converts to the frame's units."""
    usual = {"g": "b", "z": 1, **({"shift": 0.05} if "offset" in model else {})}
    spec = {
        "models": {"small": {"terms": "g", "link": model["link"]}, "main": model},
        "inference": {"errors": errors},
        "exposure": ["x", "g"],
        "predictions": {"usual": {**usual, "x": x(0.6)}, "far": {**usual, "x": x(2.5)}},
        "contrasts": {"both": {"from": {"g": "a", "x": x(-1)}, "to": {"g": "c", "x": x(0.5)}}},
        "sensitivity": {"most": "z < 3"},
        "diagnostics": {"validation": {"bootstrap": 10}},
        **spec,
    }
    return dict(flatten(study(frame, None, **spec).results))


def flatten(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(item, (*path, str(key)))
    else:
        yield "/".join(path), value


def but(figures, pattern):
    return {path: value for path, value in figures.items() if not re.match(pattern, path)}


def under(figures, pattern):
    found = [value for path, value in figures.items() if re.match(pattern, path)]
    assert found
    return found


@pytest.mark.parametrize(("seed", "model", "errors"), STUDIES)
def test_every_figure_survives_a_change_of_entry_or_order(seed, model, errors):
    frame = sites(seed)
    expected = everything(subjects(frame), model, errors)
    shuffled = everything(subjects(frame).sample(frac=1, random_state=seed), model, errors)
    assert but(shuffled, OF_THE_ORDER) == near(but(expected, OF_THE_ORDER), abs=1e-6, rel=1e-6)
    for other in (
        everything(counted(frame), model, errors, data={"frequency": "count"}),
        everything(frame[::-1], model, errors, response={"events": "events", "trials": "n"}),
    ):
        ignored = f"{OF_THE_ENTRY}|sample/dropped/zero"
        assert but(other, ignored) == near(but(expected, ignored), abs=1e-6, rel=1e-6)


@pytest.mark.parametrize(("seed", "model", "errors"), STUDIES)
def test_every_figure_survives_a_change_of_units_or_reference(seed, model, errors):
    frame, scale = subjects(sites(seed)), 10.0 ** (seed % 4 * 3 - 5)
    expected = everything(frame, model, errors)
    moved = everything(
        frame.assign(x=frame.x * scale),
        model,
        errors,
        x=lambda value: value * scale,
        variables={"g": {"reference": "c"}, "x": {"per": scale}},
    )
    for unchanged in (
        r"models/\w+/(terms|parameters|loglik|aic|bic|deviance|tests|overall|selection)",
        r"comparisons|(predictions|contrasts)/\w+/(estimate|lower|upper|extrapolated)",
        r"sensitivity/most/(n|deviance|df_residual|coefficients/z/)",
        r"diagnostics/(fit|linearity|roc|classification|calibration|validation|sample_size|omitted)",
        r"diagnostics/influence/\d+/(?!dfbeta)",
        r"effects/\w/(test|interaction)/|effects/x/standardized",
        r"effects/x/risks/[^/]+/(estimate|lower|upper|difference|ratio)",
    ):
        assert under(moved, unchanged) == near(under(expected, unchanged), abs=1e-6, rel=1e-6), unchanged
    slopes = r"effects/x/(marginal_effect|risks/[^/]+/slope)/|predictions/usual/slopes/x"
    assert np.multiply(under(moved, slopes), scale) == approx(under(expected, slopes), abs=1e-6)
    for level in "abc":
        risk = f"effects/g/risks/{level}/(estimate|lower|upper)"
        assert under(moved, risk) == approx(under(expected, risk), abs=1e-6)
    difference = under(expected, "effects/g/risks/c/difference")
    assert under(moved, "effects/g/risks/a/difference") == approx(-np.take(difference, [0, 2, 1]), abs=1e-6)
    if model["terms"] == "g + x + z":
        for unchanged in ("diagnostics/collinearity", "effects/x/contrasts"):
            assert under(moved, unchanged) == near(under(expected, unchanged), abs=1e-6, rel=1e-6)
