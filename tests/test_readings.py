"""What the pages say of links, errors, checks and questions, on studies built to tempt them."""

import io
import math
import re
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from conftest import ANALYSES, codes, study
from pytest import approx
from scipy.special import expit

import reportgen
from reportgen import progress

COUNTS = {"events": "events", "trials": "n"}


def trial(risk, rows=800, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": random.random(rows), "arm": np.resize(["control", "drug"], rows), "site": np.arange(rows) // 20}
    )
    return frame.assign(y=random.random(rows) < risk(frame))


def test_the_launch_at_31_degrees_is_called_an_extrapolation(read):
    analysed = reportgen.analyze(ANALYSES / "orings.yaml")
    for page in ("summary", "report"):
        text = read(analysed, page)
        assert text.count("This is an extrapolation") == 1
        assert "ranged only from 53 to 81 °F" in text


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("log", "times the risk"),
        ("identity", "percentage points"),
        ("cloglog", "times the underlying rate"),
        ("probit", "probit"),
    ],
)
def test_no_other_link_is_read_as_odds(read, link, words):
    text = read(study(trial(lambda rows: 0.2 + 0.3 * rows.x), {"terms": "x + arm", "link": link}), "report")
    assert words in text
    assert not re.search(r"\bodds\b", text, re.IGNORECASE)


def test_overdispersion_reaches_the_headline_and_the_methods(read):
    frame = pd.DataFrame({"x": np.repeat(range(10), 2), "events": np.resize([30, 60], 20), "n": 100})
    text = read(study(frame, "x", response=COUNTS), "report")
    assert "though the counts vary more than the model predicts." in text
    assert re.search(r"quasi-likelihood; Wedderburn 1974\)\. [^.]* F test had 18 degrees of freedom", text)
    assert "lowest AIC" not in text


def test_a_partition_that_rejects_the_model_reaches_the_headline(read):
    frame = trial(lambda rows: 0.5 + 0.4 * (rows.x.between(0.46, 0.5) * 1 - rows.x.between(0.5, 0.54)))
    analysed = study(frame, "x", diagnostics={"fit": {"partition": {"x": [0.46, 0.5, 0.54]}}})
    assert analysed.results["diagnostics"]["linearity"]["x"]["verdict"] == "ok"
    text = read(analysed)
    assert "the linearity assumption is doubtful for x." in text
    assert "Caution Linearity Adding bands of x improves the fit" in text


def test_clustering_alone_raises_no_alarm(read):
    random = np.random.default_rng(1)
    x, noise = random.normal(size=(2, 40))
    frame = pd.DataFrame({"x": x.repeat(50), "site": np.arange(40).repeat(50)})
    frame["y"] = random.random(2000) < expit(x + noise).repeat(50)
    assert "lack_of_fit" in codes(study(frame, "x").results)
    analysed = study(frame, "x", inference={"errors": {"cluster": "site"}}, sensitivity={"few": "site < 3"})
    assert not codes(analysed.results)
    text = read(analysed, "report")
    assert "clustering alone can make it do so" in text
    assert "in only three clusters" in text


def test_a_fit_to_four_events_is_not_called_ok():
    frame = trial(lambda rows: rows.index % 200 == 0)
    assert study(frame, "x").results["diagnostics"]["fit"]["verdict"] == "not assessed"


def test_a_ratio_that_needs_one_row_to_be_finite_is_not_called_stable(read):
    analysed = reportgen.analyze(ANALYSES / "death_penalty.yaml")
    assert analysed.results["diagnostics"]["deletions"]["verdict"] == "not assessed"
    assert "too sparse to show whether the estimate is robust" in read(analysed)
    assert "would become infinite if row 1 or row 3 were left out." in read(analysed, "report")


def test_an_arm_without_events_has_a_risk_of_exactly_zero():
    frame = trial(lambda rows: 0.1 * (rows.arm == "control"))
    for link in ("identity", "log", "logit"):
        risks = study(frame, {"terms": "arm", "link": link}).results["effects"]["arm"]["risks"]
        assert (risks["drug"]["estimate"], risks["drug"]["ratio"]["estimate"]) == (0, 0)
        assert risks["drug"]["difference"]["estimate"] == approx(-frame.y[frame.arm == "control"].mean())


def test_risks_that_separation_leaves_open_are_withheld():
    """Each of two separating levels pulls its own way, so a subject with both has no limit."""
    cells = {"g": list("aab"), "h": list("uvu"), "events": [5, 10, 0], "n": 10}
    effects = study(pd.DataFrame(cells), "g + h", response=COUNTS).results["effects"]
    assert effects["g"]["risks"] == effects["h"]["risks"] == {}


@pytest.mark.parametrize("errors", ["model", "robust"])
def test_one_subject_on_the_bound_does_not_cost_the_treatment_its_interval(errors):
    frame = trial(lambda rows: np.exp(1.4 * rows.x - 1.3 - 0.5 * (rows.arm == "drug")))
    results = study(frame, {"terms": "x + arm", "link": "log"}, inference={"errors": errors}).results
    assert "boundary" in codes(results)
    found = results["models"]["main"]["coefficients"]
    design = sm.add_constant(np.column_stack([frame.x, frame.arm == "drug"]))
    risk = np.exp(design @ [one["estimate"] for one in found.values()])
    odds = np.where(frame.y, 0, risk / np.where(frame.y, 1, 1 - risk))
    bread = np.linalg.inv(design.T * odds * (1 + odds) @ design)
    meat = design.T * (frame.y.to_numpy() - odds) ** 2 @ design
    covariance = bread if errors == "model" else bread @ meat @ bread
    # To the slight curvature that the solver lends each event.
    assert found["arm[drug]"]["se"] == approx(math.sqrt(covariance[2, 2]), rel=1e-3)
    assert results["effects"]["arm"]["risks"]["drug"]["difference"]["upper"] < 0


def test_an_offset_moves_with_the_variable_that_it_is_made_from(read):
    frame, asked = trial(lambda rows: expit(rows.x)), {"predictions": {"a": {"x": 0.4}}}
    asked["contrasts"] = {"c": {"from": {"x": 0}, "to": {"x": 0.5}}}
    plain, shifted = (study(frame, model, **asked) for model in ("x", {"terms": "x", "offset": "2 * x"}))
    found, expected = shifted.results, plain.results
    assert found["predictions"]["a"]["slopes"] == approx(expected["predictions"]["a"]["slopes"])
    assert found["effects"]["x"]["marginal_effect"] == approx(expected["effects"]["x"]["marginal_effect"])
    assert "the change in the offset, which alone would give 2.72" in read(shifted, "report")


def test_a_contrast_that_selection_drops_costs_no_report(read):
    frame = trial(lambda rows: 0.2 + 0.5 * rows.x)
    model = {"terms": "x + arm", "select": "backward", "by": "bic"}
    analysed = study(frame, model, contrasts={"c": {"from": {"arm": "control"}, "to": {"arm": "drug"}}})
    assert analysed.results["contrasts"]["c"]["estimate"] is None
    text = read(analysed, "report")
    assert "the reported model gives no odds ratio" in text
    assert "selected by BIC, so its intervals and p-values are optimistic" in text


def test_a_step_of_one_unit_never_exceeds_the_range(crabs):
    results = study(crabs.assign(metres=crabs.width / 100), "metres").results
    (key, ratio), *_ = results["effects"]["metres"]["contrasts"].items()
    assert (key, ratio["estimate"]) == ("per 0.1", approx(math.exp(4.9723059)))  # Agresti 2007, 4.1.3


def test_methods_name_only_what_was_done(read, crabs):
    text = read(study(crabs.assign(y=crabs.width > 26), "width", final={"lowest": "bic"}), "report")
    assert not re.search("from the delta method|was refitted|were tested against", text)
    text = read(study(crabs, "1", models={"a": "width", "b": "weight"}, final={"lowest": "bic"}), "report")
    assert "chosen from two models for its BIC" in text
    assert "The reported model has the lowest BIC" in text


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_a_progress_bar_only_in_a_terminal(monkeypatch, crabs, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    study(crabs, "width", diagnostics={"validation": {"bootstrap": 10}})
    assert ("Bootstrap" in screen.getvalue()) == terminal
