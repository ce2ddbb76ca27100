"""The sample as the report describes it, the models side by side, and the Methods."""

import io
import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from conftest import ANALYSES, near, page_text, study
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from test_engine import simulate

import reportgen
from reportgen.report import numbers
from reportgen.report.templating import FOLDER, values_in


def spread(values):
    quartiles = dict(
        zip(("lower_quartile", "median", "upper_quartile"), values.quantile([0.25, 0.5, 0.75]), strict=True)
    )
    return near({"mean": values.mean(), "sd": values.std(), **quartiles})


def with_gaps(size=400):
    """`w` is missing in a quarter of the rows, among them all those with the first level of `g`."""
    frame = simulate(size).assign(w=lambda d: np.where(d.index % 4, np.cos(d.index), np.nan))
    return frame.assign(g=np.where(frame.index % 8 == 0, "a", np.where(frame.index % 3, "b", "c")))


def test_table_1_has_what_pandas_finds(crabs, read):
    analysed = study(crabs, "log(width) + I(width^2) + factor(color)")
    found, events, others = analysed.results["characteristics"], crabs[crabs.y], crabs[~crabs.y]
    assert list(found) == ["width", "factor(color)"]
    assert found["width"] == {
        "all": spread(crabs.width),
        "by_outcome": {"event": spread(events.width), "no_event": spread(others.width)},
    }
    assert found["factor(color)"]["by_outcome"]["event"] == events.color.astype(str).value_counts().to_dict()
    text = read(analysed, "report")
    assert "Table 1. Characteristics of the subjects, by outcome" in text
    assert "mean (SD) 26.3 (2.1) 26.9 (2.1) 25.2 (1.7)" in text
    assert f"4 22 ({22 / 173:.1%}) 7 ({7 / 111:.1%}) 15 ({15 / 62:.1%})" in text


@given(
    st.lists(st.tuples(st.integers(-50, 50), st.integers(0, 3), st.integers(0, 3)), min_size=8, max_size=20)
)
def test_table_1_counts_subjects_however_they_are_entered(rows):
    counted = pd.DataFrame([*rows, (51, 2, 1), (52, 1, 2)], columns=["x", "events", "others"])
    each = pd.DataFrame(
        [(x, y) for x, *counts in counted.to_numpy() for y in (1, 0) for _ in range(counts[1 - y])],
        columns=["x", "y"],
    )
    response = {"events": "events", "trials": "events + others"}
    grouped = study(counted, "x", response=response, inference={"intervals": "wald"}).results[
        "characteristics"
    ]["x"]
    if "mean" in grouped["all"]:
        assert grouped["by_outcome"]["event"] == spread(each.x[each.y == 1])
    else:
        assert grouped["all"] == each.x.astype(str).value_counts().to_dict()


def test_scores_are_described_by_their_categories(read):
    frame = simulate(90).assign(dose=["low", "mid", "high"] * 30)
    scores = {"dose": {"scores": {"low": 1, "mid": 2, "high": 9}}}
    assert re.search(
        r"Dose low 30 \(33%\).* high 30 \(33%\)", read(study(frame, "dose", variables=scores), "report")
    )


def test_the_flow_of_rows_adds_up_and_each_gap_is_counted_once(read):
    frame = with_gaps().assign(x=lambda d: d.x.mask(d.index % 10 == 1), row=lambda d: d.index)
    text = read(study(frame, "x + I(x^2) + w", data={"where": "row < 300"}), "report")
    assert (
        "100 were excluded for not meeting the criterion (row < 300), and a further 105 for a missing value"
        in text
    )
    assert "excluded for a missing value 105 Analysed 195" in text
    assert re.search(r"Share x 30 10% w 75 25% Shares are of the 300 eligible rows", text)


@pytest.mark.parametrize(
    ("spec", "lacking"),
    [
        ({"data": {"where": "a >= 0"}}, {"a": 10}),
        ({"data": {"frequency": "a"}}, {"a": 10}),
        ({"response": {"events": "a", "trials": "b"}}, {"a": 10, "b": 5}),
        ({"response": {"nominal": ["a", "b"]}}, {"a": 10, "b": 5}),
    ],
)
def test_every_cause_of_a_missing_row_is_named(spec, lacking):
    frame = simulate(100).assign(
        a=lambda d: np.where(d.index < 10, np.nan, 1 + d.index % 2),
        b=lambda d: np.where(d.index >= 95, np.nan, 3),
    )
    analysed = study(frame, "x", **spec)
    assert analysed.results["sample"]["missing"] == lacking
    assert list(analysed.tables["missing"]["Rows"]) == list(lacking.values())


def test_a_skewed_variable_keeps_the_digits_of_its_median(read):
    frame = simulate(300).assign(x=lambda d: np.exp(2.5 * d.x - 3))
    printed = re.search(r"median \(IQR\) ([\d.]+) ", read(study(frame, "log(x)"), "report"))[1]
    assert float(printed) == pytest.approx(frame.x.median(), rel=0.05)


def test_a_refit_that_cannot_be_made_is_owned_up_to(read):
    frame = with_gaps().assign(x=lambda d: np.exp(d.x).mask(d.index == 0, 0))
    analysed = study(frame, "1", models={"more": "w", "main": "log(x)"})
    assert "It cannot be refitted with them" in read(analysed, "report")


def test_the_final_model_is_also_fitted_to_its_own_complete_rows(read):
    frame = with_gaps()
    analysed = study(
        frame,
        "1",
        models={"main": "x + g", "more": "x + g + w"},
        final="main",
        exposure=["g"],
        inference={"intervals": "wald"},
    )
    own, fit = (
        analysed.results["complete_rows"],
        smf.logit("I(y * 1) ~ x + C(g, Treatment('b'))", frame).fit(disp=False),
    )
    assert (analysed.results["sample"]["n"], own["n"]) == (300, 400)
    assert own["coefficients"]["x"]["estimate"] == pytest.approx(fit.params["x"])
    # The same comparison, though these rows bring a level that sorts first.
    ratio = math.exp(fit.params["C(g, Treatment('b'))[T.c]"])
    assert (
        f"Among all 400 eligible subjects with complete data for this model, the odds ratio was {ratio:#.3g}"
        in read(analysed)
    )
    assert f"all complete rows {ratio:#.3g}" in read(analysed, "report")


@pytest.mark.parametrize(
    ("frame", "final"),
    [
        (with_gaps(), "more"),
        (with_gaps().assign(w=lambda d: d.w.fillna(0).mask(d.index < 20)), "main"),
        (with_gaps().assign(x=lambda d: d.x.mask(d.w.isna())), "main"),
    ],
    ids=["its own variable", "a small loss", "the same rows"],
)
def test_there_is_no_refit_unless_other_models_cost_many_rows(frame, final):
    assert (
        study(frame, "1", models={"main": "x", "more": "x + w"}, final=final).results["complete_rows"] is None
    )


def test_models_stand_side_by_side_and_crude_beside_adjusted(crabs, read):
    frame = crabs.assign(y=crabs.y * 1)
    analysed = study(
        frame,
        "1",
        models={"a": "width", "b": "width + weight"},
        report={"show": "a"},
        inference={"intervals": "wald"},
    )
    fits = [smf.logit(f"y ~ {terms}", frame).fit(disp=False) for terms in ("width", "width + weight")]
    cells = [
        "{:.2f} {:.2f} to {:.2f}".format(*np.exp([fit.params["width"], *fit.conf_int().loc["width"]]))
        for fit in fits
    ]
    text = read(analysed, "report")
    for caption in ("side by side", "Crude and adjusted odds ratios"):
        assert (
            f"Width, per unit {cells[0]} {cells[1][:4]} " in text.partition(caption)[2].partition("Table ")[0]
        )
    assert f"AIC {fits[0].aic:.1f} {fits[1].aic:.1f}" in text


def test_a_table_too_wide_for_the_page_goes_on_in_another():
    frame = simulate(800).assign(k=lambda d: [f"category {k % 8}" for k in d.index])
    analysed = study(
        frame, "x", response={"nominal": "k"}, inference={"intervals": "wald"}, report={"sections": "sample"}
    )
    page = PdfReader(io.BytesIO(analysed.render(["pdf"])["report.pdf"])).pages[0].extract_text()
    assert "Table 1. Continued" in page
    assert page.partition("Characteristics")[2].count(" 100") == 8
    # A script gets it whole.
    assert list(analysed.tables) == ["characteristics"]
    assert list(analysed.tables["characteristics"].iloc[0]).count(100) == 8


def test_tables_and_figures_are_numbered_in_order(read):
    text = read(reportgen.analyze(ANALYSES / "crabs.yaml"), "report")
    for kind in ("Table", "Figure"):
        found = list(map(int, re.findall(rf"{kind} (\d+)\.", text)))
        assert found == list(range(1, len(found) + 1))
        assert len(found) > 10


def test_the_spec_chooses_sections_and_names_the_authors(crabs, read):
    analysed = study(
        crabs,
        "width",
        authors=["First Author", "Second Author"],
        report={"sections": ["methods", "estimates"]},
        claims={"Width protects": "models.main.coefficients.width.upper < 0"},
    )
    text = read(analysed, "report")
    assert re.search(
        "First Author and Second Author.*do not support this claim.*Table 1. Odds ratios.*References", text
    )
    assert not re.search("Characteristics|Analysis of deviance|Hosmer–Lemeshow groups", text)
    assert "First Author and Second Author" in read(analysed)


@pytest.mark.parametrize(
    ("spec", "cited", "uncited"),
    [
        ({}, "Venzon", "Firth"),
        ({"inference": {"intervals": "wald"}}, "Hosmer", "Venzon"),
        ({"models": {"main": {"terms": "width", "method": "firth"}}}, "Firth", "White"),
        ({"inference": {"errors": "robust"}}, "White", "Venzon"),
        ({"inference": {"errors": {"cluster": "color"}}}, "Liang", "White"),
        ({"response": {"count": "satellites"}}, "Wedderburn", "DeLong"),
        ({"response": {"ordinal": "color", "order": [1, 2, 3, 4]}}, "Brant", "Pregibon"),
        ({"response": {"numeric": "weight"}}, "Koenker", "Agresti"),
    ],
)
def test_the_references_are_those_of_what_was_done(crabs, tmp_path, spec, cited, uncited):
    text = page_text(study(crabs, "width", **spec), tmp_path, "report")
    methods, _, references = text.rpartition(" Methods The ")[2].partition(" References ")
    assert cited in methods and cited in references and uncited not in text
    years = re.findall(r"[a-z.] (\d{4})[);]", methods)
    assert sorted(years) == sorted(re.findall(r"\((\d{4})\)\.", references))


def test_every_citation_has_its_reference_and_the_reverse():
    sentences = " ".join(
        file.read_text("utf-8") for file in (FOLDER / "text").rglob("*.*") if file.stem != "references"
    )
    cited = re.findall(r"[A-Z]\w+(?: et al\.| and [A-Z]\w+)? (?:19|20)\d\d", sentences)
    assert set(cited) == set(values_in("text/references.yaml"))


@pytest.mark.parametrize(
    ("count", "shown"), [(0, "0.0%"), (1, "< 0.1%"), (5, "0.1%"), (4999, "> 99.9%"), (5000, "100.0%")]
)
def test_a_few_are_never_0_percent_nor_most_100(count, shown):
    assert numbers.column_percent(count, 5000, 1) == shown
