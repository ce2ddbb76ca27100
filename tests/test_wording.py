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
    assert phrases.text("effects.movement", change=change) == words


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
    assert "No cell examined is an influential outlier." in read(example("crabs"))
    assert "An outlier is a row with a standardised residual beyond ±3." in read(grouped, "report")
    singles = read(study(crabs, "weight", response={"numeric": "width"}), "report")
    assert "changes the mean difference both by more than one standard error" in singles
    assert "with a standardised residual beyond ±2, or one whose omission" in singles
