"""Sentences whose form depends on the results."""

import re

import pytest
from conftest import ANALYSES, study

import reportgen
from reportgen.report.phrases import Phrases


def example(name):
    return reportgen.analyze(ANALYSES / f"{name}.yaml")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("0.66", "0.08", "1.25"), "rises by 0.66 cm (95% CI 0.08 to 1.25)"),
        (("−0.66", "−1.25", "−0.08"), "falls by 0.66 cm (95% CI 0.08 to 1.25)"),
        (("−0.6", "−1.5", "0.3"), "falls by 0.6 cm (95% CI from a fall of 1.5 to a rise of 0.3)"),
        (("0.6", "−0.3", "1.5"), "rises by 0.6 cm (95% CI from a fall of 0.3 to a rise of 1.5)"),
        (("0.0", "−0.3", "0.3"), "changes by 0.0 cm (95% CI from a fall of 0.3 to a rise of 0.3)"),
        (("−3.3", "–", "–"), "falls by 3.3 cm"),
    ],
)
def test_a_slope_is_read_by_its_direction_and_size(change, words):
    phrases = Phrases("subjects", {"change_unit": "cm"}, level="95%")
    text = phrases.text("effects.movement", label="age", change=change)
    assert text == words.replace(" by ", " with an increase in age, at an average rate of ")


def test_separation_is_explained_without_the_specs_syntax(read):
    prose, _, notes = read(example("fungal_trial"), "report").rpartition("Notes for the analyst")
    assert "method: firth" not in prose
    assert "method: firth" in notes
    # Of ten rows and six parameters, separation takes four rows and two parameters.
    assert re.search(r"\(2 df.* fewer degrees of freedom than the Pearson statistic.* Pearson \S+ 4 ", prose)


def test_a_choice_model_names_its_sets_and_its_redundant_coefficient(read):
    text = read(example("travel_mode"), "report")
    assert "of model “income” is fixed at 0. This leaves the odds ratios unchanged." in text
    assert "for traveller 122." in text


def test_aliasing_that_costs_an_estimate_is_not_called_harmless(read, crabs):
    text = read(study(crabs.assign(twice=2 * crabs.width), "width + twice"), "report")
    assert "“twice” cannot be estimated separately from the other terms" in text
    assert "ratios unchanged" not in text


def test_a_row_of_grouped_data_is_named_with_its_levels(read):
    analysed = example("berkeley")
    assert "from 0.905 to 1.03 if row 1 (gender = “male”, department = “A”) were" in read(analysed)
    assert read(analysed, "report").count(" 1 (male, A) ") == 2  # In both tables.


def test_the_influence_check_states_its_rule(read, crabs):
    grouped = example("orings")
    assert "if the row for flight 18 were left out" in read(grouped)
    assert "No cell examined is an influential outlier for this estimate." in read(example("crabs"))
    assert "An outlier is a row with a standardised residual beyond ±3." in read(grouped, "report")
    singles = read(study(crabs, "weight", response={"numeric": "width"}), "report")
    assert "changes the mean difference both by more than one standard error" in singles
    assert "with a standardised residual beyond ±2, or one whose omission" in singles


def test_steps_are_told_in_the_order_of_fitting(read):
    assert (
        "Adding race brings no clear improvement. Adding AZT timing improves the fit. "
        "Adding the AZT timing × race interaction brings no clear improvement."
    ) in read(example("azt"))


def test_a_larger_model_with_the_higher_aic_is_no_rival(read):
    """The interaction takes the residual deviance, 1.38 (Agresti 2007, section 5.2.2), for a penalty of 2."""
    assert "has the lowest AIC, by a margin of only 0.6." in read(example("azt"))
    assert "the model that contains only carapace width does almost as well" in read(example("crabs"))


def test_a_level_that_two_variables_share_comes_with_its_variable(read):
    assert "were higher when the defendant’s race was “black”" in read(example("death_penalty"))
    assert "with higher odds in the “smoker” group" in read(example("china_smoking"))


def test_only_a_large_dispersion_is_mentioned_where_fit_cannot_be_tested(read):
    """Florida's Pearson statistic is 39.0 on 22 df (Agresti 2007, section 5.2.5)."""
    assert re.search(r"dispersion of 1\.77 hints at a poor fit", read(example("florida")))
    assert "dispersion" not in read(example("orings"))


def test_an_odds_curve_names_its_adjustment_by_label(read):
    assert "relative to 0 points and is adjusted for miscarriage score." in read(example("infertility"))


def test_no_median_is_printed_for_another_model_if_the_reported_one_has_none(read):
    analysed = example("pneumoconiosis")
    assert analysed.results["models"]["linear"]["median_effective"]
    assert "is 50% when" not in read(analysed, "report")


def test_separation_of_an_adjustment_is_not_laid_on_the_exposure(read):
    assert "some estimates for centre are not finite (separation)" in read(example("fungal_trial"))
    assert "the data are separated" in read(example("promotions"))
