"""What a report must never say, each on a study built to tempt it. docs/report.md lists these rules."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from conftest import codes, study
from test_engine import simulate
from test_report import example, logit, table


def finding(analysed):
    return " ".join(analysed.finding.split())


def test_odds_are_not_read_as_risk(read):
    """With so common an outcome, six times the odds is only half as likely again."""
    frame, response = table(g=["a", "b"], events=[120, 180], n=[200, 200])
    analysed = study(frame, "g", response=response)
    assert re.search("6.00 times the odds .* probabilities were 90% and 60%", finding(analysed))
    text = read(analysed, "report")
    assert not re.search("likely|times the (risk|chance|probability)", text)
    assert "the risk ratio is 1.50" in text


def test_a_ratio_comes_with_its_event_unit_adjustment_and_interval(crabs):
    variables = {
        "width": {"label": "shell width", "unit": "cm", "per": 2},
        "weight": {"label": "body weight"},
    }
    response, wald = {"event": "y", "label": "having a satellite"}, {"intervals": "wald"}
    text = finding(
        study(
            crabs, "width + weight", response=response, variables=variables, exposure="width", inference=wald
        )
    )
    fit = logit(crabs, "width + weight")
    ratio, lower, upper = np.exp(2 * np.array([fit.params["width"], *fit.conf_int().loc["width"]]))
    assert re.match("[^.]*shell width and having a satellite", text)
    assert (
        f"An increase of 2 cm in shell width was associated with {ratio:#.3g} times the odds "
        f"(95% CI {lower:#.3g} to {upper:#.3g}), adjusted for body weight."
    ) in text


@pytest.mark.parametrize("unit", ["thousand dollars", "thousands of dollars"])
def test_thousands_in_a_unit_join_the_number(crabs, unit):
    text = finding(study(crabs, "width", variables={"width": {"unit": unit, "per": 10}}))
    assert "An increase of 10,000 dollars in width was" in text


@pytest.mark.parametrize(
    "spec",
    [{}, {"exposure": "width"}, {"design": "randomized"}, {"design": "case-control", "exposure": "width"}],
)
def test_an_association_gets_no_causal_verb(read, crabs, spec):
    text = read(study(crabs, "width + factor(color)", **spec), "report")
    assert "associated with" in text
    assert not re.search(r"affect|raised|lowered|\bgave|\bcaus|reduc|effect of|increases|\bleads? to", text)


def test_only_the_randomized_exposure_gets_a_causal_verb():
    frame = simulate(600)
    text = finding(study(frame, "x + z", design="randomized", exposure="x"))
    assert re.match("An increase in x (raised|lowered) the odds", text)
    assert not re.search("increase in z|increasing z", text)


def test_an_adjustment_variable_is_not_read_however_strong(read, crabs):
    text = read(study(crabs, "width + factor(spine)", exposure="spine"), "report")
    findings, effects = (
        text.rpartition(start)[2].partition(end)[0]
        for start, end in [(" Findings ", " OK "), (" Effects ", " Table ")]
    )
    assert re.findall(r"(\w+ \w+) width", findings) == ["adjusted for"]
    assert "for each additional unit of width" not in effects
    assert "Estimates for width, included only for adjustment, are not meant to be interpreted" in text


def test_an_unclear_result_says_what_the_interval_allows(read):
    frame, response = table(g=["a", "b"], events=[20, 20], n=[40, 40])
    text = read(study(frame, "g", response=response, inference={"intervals": "wald"}))
    margin = math.exp(1.959964 * math.sqrt(4 / 20))
    assert f"still allows odds from {1 - 1 / margin:.0%} lower to {margin:.2f} times as high" in text
    assert not re.search("no effect|no difference|not associated|no association|not significant", text)


def test_a_slope_inside_an_interaction_is_given_at_each_level(read, crabs):
    frame = crabs.assign(g=np.where(crabs.color > 2, "darker", "lighter"))
    text = read(study(frame, "width * g", exposure="width", inference={"intervals": "wald"}))
    for level, rows in frame.groupby("g"):
        fit = logit(rows, "width")
        ratio, (lower, upper) = math.exp(fit.params["width"]), np.exp(fit.conf_int().loc["width"])
        assert f"at g = “{level}” {ratio:.2f} {lower:.2f} to {upper:.2f}" in text
    assert "times the odds" not in text


@pytest.mark.parametrize("square", ["I(width^2)", "squared"])
def test_a_polynomial_is_read_at_stated_values(read, crabs, square):
    text = read(study(crabs, f"width + {square}", data={"derive": {"squared": "width^2"}}))
    _, linear, quadratic = logit(crabs, "width + I(width**2)").params
    assert f"27.7 {math.exp(linear * (27.7 - 26.1) + quadratic * (27.7**2 - 26.1**2)):.2f} " in text
    assert "per unit" not in text


def test_a_spline_is_read_at_stated_values_and_drawn(read, crabs):
    text = read(study(crabs, "spline(width, 3)"))
    assert re.search(
        r"With 26.1 as the reference, the odds ratio was \S+ \(95% CI .*\) at 24.9 and .* at 27.7", text
    )
    assert "Probability of the outcome “y”, with its 95% band" in text
    assert "An increase of" not in text


@pytest.mark.parametrize("intervals", ["profile", "wald"])
def test_separation_names_its_cell_and_gives_a_limit(read, intervals):
    frame, response = table(g=["a", "b"], events=[10, 0], n=[20, 12])
    text = read(study(frame, "g", response=response, inference={"intervals": intervals}))
    assert "In one group (g = “b”), none of the 12 subjects had the outcome of interest (“events”)" in text
    assert re.search(r"was zero \(upper 95% confidence limit 0\.\d+; p [<=] 0\.00", text)
    coefficient = re.search(
        r"g = b −∞ – (.*?) Coefficients are", read(study(frame, "g", response=response), "report")
    )
    assert coefficient[1].endswith("– –")


def test_a_penalty_does_not_bring_back_walds_test(read):
    frame, response = table(g=["a", "b"], events=[10, 0], n=[20, 12])
    text = read(study(frame, {"terms": "g", "method": "firth"}, response=response), "report")
    assert "Tests of the terms" in text
    assert "Wald" not in text


def test_causal_words_come_with_the_design_that_allows_them(read):
    assert "Logistic regression, randomised" in read(example("azt"))
    assert "had a randomised design" in read(example("azt"), "report")
    assert "randomised" not in read(example("crabs"), "report")


def test_a_curve_that_the_next_model_finds_stands_in_the_headline(read):
    """Remission has too few events for the check of linearity, and Agresti's square improves its fit."""
    assert re.search("However, [^.]*doubtful for the labelling index", finding(example("remission")))
    assert "Caution Linearity Allowing a curve for the labelling index improves" in read(example("remission"))


def test_an_interaction_is_not_drawn_as_one_average_curve(read, crabs):
    frame = crabs.assign(g=np.where(crabs.color > 2, "darker", "lighter"))
    text = read(study(frame, "width * g", exposure="width"), "report")
    assert "Probability of the outcome “y”, according to width and g" in text
    assert "averaged over g" not in text


def test_a_case_control_study_shows_no_probability_or_intercept(read, crabs):
    text = read(study(crabs, "width", design="case-control"), "report")
    assert not re.search(r"[Pp]robabilit|Intercept −|\d%\)|[Rr]isk|Accuracy", text)
    assert (
        "Odds ratio for “y”, according to width, with its 95% Wald band. The ratio is relative to 26.1"
        in text
    )


def test_a_conditional_fit_shows_no_probability_or_intercept(read, crabs):
    text = read(study(crabs, {"terms": "width", "strata": "color"}), "report")
    assert not re.search(r"[Pp]robabilit|Intercept|\d%\)|[Rr]isk", text)
    assert "times the odds" in text


def test_a_model_is_not_said_to_fit_nor_tested_on_sparse_cells(read):
    text = read(study(simulate(600), "x + z"), "report")
    assert "There is no sign of lack of fit (Hosmer–Lemeshow" in text
    assert not re.search(r"model fits|good fit|fits (the data|well)|adequate", text)
    assert re.search(r"Deviance [\d.]+ 597 – Pearson [\d.]+ 597 –", text)


def test_doubts_stand_in_the_headline(read):
    frame, response = table(x=[1, 2, 3, 4, None], events=[10, 80, 20, 90, 5], n=[100] * 5)
    analysed = study(frame, "x", response=response)
    assert "However, 20% of the rows were left out for missing values, the model fits poorly" in read(
        analysed
    )
    assert "lack_of_fit" in codes(analysed.results)


def test_every_later_headline_carries_the_doubts_too(read):
    frame = simulate(900).assign(z=lambda d: d.z.mask(d.index % 4 == 0))
    findings = read(study(frame, "x + z"), "report").partition(" OK ")[0]
    assert re.search(
        "25% of the rows were left out.*from the same model and needs the same caution", findings
    )


def test_a_share_of_deviance_is_not_called_variance_explained(read, crabs):
    text = read(study(crabs, "width", response={"count": "satellites"}), "report")
    assert re.search(r"accounts for \d+% of the deviance.* it is not a share of the variance", text)
    assert not re.search("explain|R²", text)


def test_an_area_that_overfitting_made_is_not_called_validation(read):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(60, 20))).add_prefix("x").assign(y=random.random(60) < 0.5)
    analysed = study(frame, ".")
    assert analysed.results["diagnostics"]["roc"]["auc"] > 0.7
    for page in ("summary", "report"):
        assert re.search(
            r"On the data used to fit the model, the area under the ROC curve is 0\.\d+", read(analysed, page)
        )
    assert "validat" not in read(analysed, "report")


def test_a_chosen_model_is_called_optimistic(read, crabs):
    analysed = study(
        crabs, "1", models={"a": "width", "b": "spine"}, final={"lowest": "bic"}, exposure="spine"
    )
    assert analysed.results["final"] == "a"
    assert re.search("does not include spine.*optimistic", read(analysed))


@pytest.mark.parametrize(
    "spec",
    [
        {"models": {"main": {"terms": "width + factor(color) + weight", "select": "backward"}}},
        {"models": {"a": "weight", "b": "width + factor(color)"}, "final": {"lowest": "aic"}},
    ],
)
def test_every_table_of_a_chosen_model_is_called_optimistic(read, crabs, spec):
    tables = re.split(r"Table \d+\. ", read(study(crabs, "1", **spec), "report"))
    estimates = [
        one
        for one in tables
        if one.startswith(("Odds ratios", "Crude", "Coefficients", "Tests of the terms"))
    ]
    assert len(estimates) == 4
    assert all("optimistic" in one for one in estimates)


def test_power_is_for_a_stated_effect_and_not_the_observed_one(read, crabs):
    plan = {"method": "simulation", "term": "width", "odds_ratio": 1.1, "n": 173, "runs": 200}
    assert "ower" not in read(study(crabs, "width"), "report").replace("lower", "").replace("Lower", "")
    analysed = study(crabs, "width", power={"again": plan})
    # The observed odds ratio, 1.64, would have a power of almost 1.
    assert analysed.results["power"]["again"]["power"] < 0.4
    assert "power to detect an odds ratio of 1.1 for width" in read(analysed)


@pytest.mark.parametrize("order", [["low", "mid", "high"], ["high", "mid", "low"]])
def test_an_ordinal_ratio_names_its_direction(order):
    frame = simulate(300).assign(
        k=lambda d: pd.cut(d.x + d.z, [-99, -0.5, 0.5, 99], labels=["low", "mid", "high"]).astype(str)
    )
    text = finding(study(frame, "x", response={"ordinal": "k", "order": order}))
    assert f"{'rose' if order[0] == 'low' else 'fell'} as x increased" in text
    assert text.startswith("The odds of a higher category")
    assert f"from “{order[0]}” (lowest) to “{order[-1]}” (highest)" in text


def test_a_multinomial_ratio_names_its_baseline():
    text = finding(example("alligators"))
    assert (
        text.count("times the odds")
        == len(re.findall("times the odds of “\\w+” rather than “other”", text))
        == 2
    )


def test_a_prediction_outside_the_data_is_marked_wherever_it_stands(read, crabs):
    analysed = study(crabs, "width", predictions={"usual": {"width": 26}, "giant": {"width": 40}})
    for page in ("summary", "report"):
        before, _, after = read(analysed, page).partition("scenario “giant”")
        assert "extrapolation" not in before.partition("scenario “usual”")[2]
        assert "This is an extrapolation: in the data, width ranged only from 21 to 33.5" in after
    assert re.search(r"giant width = 40 [^a-z]+to[^a-z]+extrapolation", read(analysed, "report"))


def test_an_outlier_is_reported_by_what_changes_without_it(read):
    frame = simulate(200).assign(y=lambda d: d.x + d.z / 2 > 0)
    frame.loc[0, ["x", "y"]] = 15.0, False
    text = read(study(frame, "x"), "report")
    without = math.exp(logit(frame[1:], "x").params["x"])
    assert re.search(
        rf"for x \(per unit\) would change from \S+ to {without:#.3g} if row 1 were left out", text
    )
    assert not re.search(r"should be|delete|remov|discard|consider", text)


def test_groups_that_pool_away_a_misfit_do_not_pass_the_model(read):
    """Agresti (2007), section 5.2.7, finds three of Florida's departments at odds with it."""
    analysed = example("florida")
    assert analysed.results["diagnostics"]["fit"]["hosmer_lemeshow"]["p"] > 0.9
    assert "sign of lack of fit" not in read(analysed, "report")


def test_groups_of_three_or_four_do_not_pass_the_model(read):
    assert "sign of lack of fit" not in read(example("sore_throat"), "report")


def test_a_headline_names_an_adjustment_that_changes_the_finding():
    """Bickel, Hammel and O'Connell (1975): men were admitted more often, but not within departments."""
    assert re.match(
        "After adjustment for department, [^.]*no clear association", finding(example("berkeley"))
    )
    assert "after adjustment" not in finding(example("azt")).lower()


def test_a_selection_path_marks_its_separated_models(read):
    analysed = example("crabs_selection")
    assert "Start with six terms†" in read(analysed, "report")
    path = analysed.results["models"][analysed.results["final"]]["selection"]["path"]
    assert not list(path.values())[-1]["separated"]


def test_a_sensitivity_analysis_that_overturns_the_finding_stands_in_the_headline():
    assert re.match(
        r"[^.]*but a sensitivity analysis \(without the heaviest drinkers\) gives an inconclusive result",
        finding(example("maternal_drinking")),
    )
    assert "sensitivity" not in finding(example("framingham"))


def test_a_curve_is_tested_whole(read, crabs):
    tests = (
        read(study(crabs, "width + I(width^2) + weight"), "report")
        .partition("Tests of the terms")[2]
        .partition("All terms")[0]
    )
    whole = 2 * (logit(crabs, "width + I(width**2) + weight").llf - logit(crabs, "weight").llf)
    assert f"Width, all its terms 2 {whole:.2f} " in tests
    assert "squared" not in tests


def test_no_average_hides_a_clear_interaction(read):
    frame = simulate(2000).assign(g=lambda d: d.index % 2 == 0, x=lambda d: d.x.where(d.g, -d.x))
    assert not re.search(
        "at stated values|Average slope|Averaged over the",
        read(study(frame, "x * g", exposure="x"), "report"),
    )
