"""What the pages say of awkward studies, and how they print numbers and users' text."""

import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from conftest import ANALYSES, codes, page_text, study
from pypdf import PdfReader
from test_engine import simulate

import reportgen
from reportgen.report import numbers


def example(name):
    return reportgen.analyze(ANALYSES / f"{name}.yaml")


def logit(frame, terms):
    return smf.logit(f"y ~ {terms}", frame.assign(y=frame.y * 1)).fit(disp=False)


def table(**cells):
    return pd.DataFrame(cells), {"events": "events", "trials": "n"}


def test_the_crabs_finding(read, crabs):
    text = read(example("crabs"))
    assert "1.60 times the odds (95% CI 1.31 to 1.99), adjusted for colour" in text
    fit = logit(crabs, "width + C(color)")
    low, high = (fit.predict(crabs.assign(width=width)).mean() for width in (24.9, 27.7))
    assert f"(24.9 to 27.7 cm), the estimated probability rose from {low:.0%} to {high:.0%}" in text
    assert "+ colour reported model 187.5 168 7.0 3 0.072 197.5" in text


def test_a_variable_with_weak_evidence_is_not_said_to_matter(read):
    text = read(example("crabs"), "report")
    assert "only weak evidence of an association between colour" in text
    assert "differed by colour" not in text
    assert "observed 173 females" in text


def test_adjustments_are_not_read_as_exposures_and_a_reversal_is_named(read):
    finding = read(example("death_penalty")).partition("Estimates")[0]
    assert "the estimate (Simpson’s paradox): the unadjusted odds ratio was 0.691" in finding
    assert (
        finding.count("victims’ race") == len(re.findall("adjust[a-z]+ for the victims’ race", finding)) > 0
    )


@pytest.mark.parametrize(("per", "size"), [("sd", 2.109061), ("iqr", 2.8), (5, 5)])
def test_per_scales_the_ratio(read, crabs, per, size):
    text = read(study(crabs, "width", variables={"width": {"per": per}}))
    assert f"{math.exp(0.49723059 * size):#.3g} times the odds" in text


def test_a_model_with_no_intercept_still_compares_levels(read):
    frame, response = table(g=["a", "b"], events=[10, 10], n=[100, 100])
    text = read(study(frame, "0 + g", response=response))
    assert "no clear association" in text
    assert re.search(r"b 10 / 100 1.00 \S+ to \S+ > 0.99", text)


@pytest.mark.parametrize("terms", ["g * t", "g + g:t", "g:t"])
def test_an_interaction_is_tested_alike_however_it_is_written(read, terms):
    frame, response = table(g=list("aabb"), t=list("uvuv"), events=[20, 50, 20, 50], n=[100] * 4)
    text = read(study(frame, terms, response=response, exposure="t"))
    assert "no clear evidence that the association depends on g (p > 0.99)" in text


def test_an_interaction_below_a_three_way_term_is_not_denied(read):
    frame, response = table(
        g=list("aabb" * 2), t=list("uv" * 4), h=list("ppppqqqq"), events=[25, 25, 25, 50] * 2, n=[100] * 8
    )
    assert "depended on at least one of g and h" in read(
        study(frame, "g * t * h", response=response, exposure="t")
    )


def test_a_comparison_beyond_a_groups_range_is_an_extrapolation(read):
    frame = simulate(200).assign(g=lambda d: np.where(d.z > 0, "a", "b"))
    apart = frame.assign(x=frame.x + 20 * (frame.g == "b"))
    assert ["extrapolation" in read(study(data, "g * x", exposure="g")) for data in (frame, apart)] == [
        False,
        True,
    ]


def test_a_rescaled_column_and_a_threshold_have_ratios_of_their_own(read, crabs):
    text = read(study(crabs, "I(width / 2)"))
    assert f"{math.exp(2 * 0.49723059):.2f} times the odds" in text
    ratio = math.exp(logit(crabs, "width + I(1 * (width > 26))").params.iloc[2])
    text = read(study(crabs, "width + wide", data={"derive": {"wide": "width > 26"}}, exposure="wide"))
    assert f"{ratio:#.3g} times the odds" in text


def test_the_curve_of_large_data_averages_over_everyone():
    frame = simulate(40_000).assign(z=lambda d: d.z / 3 + d.y * (d.index % 2) + 4 * (d.index % 2))
    fit = logit(frame, "x + z")
    curve = study(frame, "x + z", exposure="x")._subject.exhibits.curves["x"][None]
    for x, point in list(curve.fitted.items())[::10]:
        assert point.estimate == pytest.approx(fit.predict(frame.assign(x=x)).mean(), rel=1e-3)


def test_one_large_cell_does_not_hide_a_bad_fit():
    frame, response = table(
        g=list("aabb"), t=list("uvuv"), events=[20000, 400, 500, 20], n=[10**5, 1000, 1000, 100]
    )
    assert "lack_of_fit" in codes(study(frame, "g + t", response=response).results)


def test_a_separated_level_does_not_hide_a_bad_fit():
    frame = simulate(2000).assign(g=lambda d: d.z > 1, y=lambda d: (d.x.abs() + d.z / 3 > 0.7) & ~d.g)
    assert {"separation", "lack_of_fit"} <= codes(study(frame, "x + g").results)


def test_subjects_lost_in_a_few_rows_reach_the_headline(read):
    frame, response = table(x=[*range(19), None], events=[5] * 20, n=[10] * 19 + [190])
    assert "50% of the subjects were left out" in read(study(frame, "x", response=response))


def test_an_empty_cell_gives_no_ratio(read):
    frame, response = table(g=list("aab"), h=list("uvv"), events=[5, 10, 15], n=[20] * 3)
    text = read(study(frame, "g * h", response=response))
    assert "b vs a, at h = “u” – not estimable" in text
    assert "b vs a, at h = “v” 3.00" in text


def test_a_tiny_departure_in_a_huge_sample_is_small(read):
    frame, response = table(x=[1, 2, 3], events=[400_000, 505_000, 600_000], n=[10**6] * 3)
    analysed = study(frame, "x", response=response)
    assert "detectable but small" in read(analysed)
    assert not codes(analysed.results)


def test_users_text_stays_text(tmp_path, crabs):
    label = '<script>alert(1)</script> #import "x" $a$ {{ 1 }} *b* & Ωж'
    analysed = study(
        crabs, "width", title=label, variables={"width": {"label": label}}, introduction="<img src=x>"
    )
    written = {path.name: path for path in analysed.write(tmp_path)}
    html, pdf, full = (written[name] for name in ("summary.html", "summary.pdf", "report.html"))
    assert page_text(analysed, tmp_path / "again").count(label) >= 3
    assert not re.search("<script|<img src=x|https?://", html.read_text("utf-8") + full.read_text("utf-8"))
    assert label.replace(" ", "") in "".join(PdfReader(pdf).pages[0].extract_text().split())


def test_a_notebook_shows_the_summary(crabs):
    assert "times the odds" in study(crabs, "width")._repr_html_()


@pytest.mark.parametrize(
    ("p", "shown"),
    [
        (0.0004, "< 0.001"),
        (0.0087, "0.009"),
        (0.0719, "0.072"),
        (0.04996, "0.04996"),
        (0.0503, "0.0503"),
        (1, "> 0.99"),
    ],
)
def test_p_values_never_round_onto_a_threshold(p, shown):
    assert numbers.p_value(p) == shown


@pytest.mark.parametrize(
    ("ratios", "shown"),
    [
        ((1.5, 1.0004, 23.04), ["1.50", "1.0004", "23.0"]),
        ((0.5, 0.09031, 0.9996), ["0.500", "0.0903", "0.9996"]),
        ((1.00002, 1.000018, 1.000022), ["1.000020", "1.000018", "1.000022"]),
        ((math.inf, 2.5e12, math.inf), ["∞", "2.50 × 10¹²", "∞"]),
    ],
)
def test_ratios_never_round_onto_one(ratios, shown):
    assert numbers.ratios(*map(math.log, ratios)) == shown
