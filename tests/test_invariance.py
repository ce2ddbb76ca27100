"""Changes of form that must change no inference."""

import numpy as np
import pandas as pd
from conftest import study
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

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
