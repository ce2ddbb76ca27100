"""The numbers in the examples' sentences are those of their results.json."""

import json
import math
import re
from functools import cache
from html import unescape

import pytest
from conftest import ANALYSES

import reportgen

NUMBER = r"−?\d[\d,]*(?:\.\d+)?"
STUDIES = [spec.stem for spec in sorted(ANALYSES.glob("*.yaml")) if spec.stem != "planning"]
# The last number before an interval is its estimate, unless that is infinite.
ESTIMATE = rf"({NUMBER})[^\d(]*(?:“[^”]*”[^\d(]*)*(?<!zero )(?<!infinite )"
INTERVAL = rf"{ESTIMATE}\((?:exact )?(?:95% CI )?({NUMBER})%? to ({NUMBER})%?[);]"
TEST = rf"(?:χ² =|deviance) ({NUMBER}), ({NUMBER}) df, p ([=<>] {NUMBER})"


@cache
def example(name):
    """Its paragraphs and checks, and its results."""
    files = reportgen.analyze(ANALYSES / f"{name}.yaml").render(["html"])
    pages = (files["summary.html"] + files["report.html"]).decode()
    parts = re.findall(r"<p\b.*?</p>|<table class=.plain.*?</table>", pages, re.DOTALL)
    text = " ".join(unescape(re.sub("<[^>]+>", "", " ".join(parts).replace("<td", " <td"))).split())
    # The quartiles of a variable are no interval.
    text = re.sub(r"upper quartile[^(]*\([^)]*\)", "upper quartile", text)
    return signed(text), files["results.json"]


def signed(text):
    """A fall is printed by its size, and stored as a negative change."""
    text = re.sub("falls with [^.]*? at an average rate of ", "falls by ", text)
    text = re.sub(
        rf"falls by ({NUMBER})([^\d(]*)\(95% CI ({NUMBER}) to ({NUMBER})\)",
        r"−\1\2(95% CI −\4 to −\3)",
        text,
    )
    return re.sub(r"from a fall of (\S+) to a rise of ", r"−\1 to ", text.replace("falls by ", "−"))


def rounds_to(value, shown):
    if not isinstance(value, int | float):
        return False
    if shown[0] in "<>":
        return value < float(shown[2:]) if shown[0] == "<" else value > float(shown[2:])
    digits = shown.removeprefix("= ").replace("−", "-").replace(",", "")
    return abs(value - float(digits)) <= 0.5001 * 10.0 ** -len(digits.partition(".")[2])


def mappings(value):
    if isinstance(value, dict):
        yield value
        for item in value.values():
            yield from mappings(item)


def intervals(results):
    """In each unit that a sentence may use: as stored, in percent, and for a slope's increment."""
    increments = {1, *(effect["per"] for effect in results["effects"].values() if effect["per"])}
    for one in mappings(results):
        ends = [
            one.get("estimate", one.get("odds_ratio", one.get("auc"))),
            one.get("lower"),
            one.get("upper"),
        ]
        if all(isinstance(end, int | float) for end in ends):
            for per in increments:
                yield from ([end * scale * per for end in ends] for scale in (1, 100))
                if "mid_p" in one:
                    yield [end**per for end in ends]


def unmatched(text, results):
    """What the text states and the results do not, and how many statements there are of each kind."""
    diagnostics, sample = results["diagnostics"], results["sample"]
    every = list(mappings(results))
    stored = list(intervals(results))
    for refit in results["sensitivity"].values():
        for name, one in refit["coefficients"].items():
            per = results["effects"].get(name, {}).get("per") or 1
            if all(isinstance(one[key], float) for key in ("estimate", "lower", "upper")):
                stored.append([math.exp(per * one[key]) for key in ("estimate", "lower", "upper")])
    risks = [
        risk["estimate"]
        for effect in results["effects"].values()
        for risk in mappings(effect["risks"])
        if isinstance(risk.get("estimate"), float)
    ]
    pairs = [[scale * first, scale * second] for first in risks for second in risks for scale in (1, 100)]
    aics = [model["aic"] for model in results["models"].values() if model["aic"]]
    # The intercept-only model may be known only by its distance from the next.
    aics += [
        results["models"][name]["aic"] - step["delta_aic"]
        for name, step in results["sequence"].items()
        if step["delta_aic"]
    ]
    calibration = diagnostics["calibration"] or {}
    sources = {
        INTERVAL: stored,
        TEST: [[one.get(key) for key in ("statistic", "df", "p")] for one in every],
        rf"(?<!equation is )(?<!threshold of )\bp ([=<>] {NUMBER})": [
            [one.get(key)] for one in every for key in ("p", "mid_p", "score_p")
        ],
        rf"(?:rose|fell) from ({NUMBER})%? to ({NUMBER})": pairs,
        rf"probabilities were ({NUMBER})% and ({NUMBER})%": pairs,
        rf"Of the ({NUMBER}) [^,.]+, ({NUMBER}) (?:\S+ )?had the outcome": [[sample["n"], sample["events"]]],
        rf"by a margin of (?:only )?({NUMBER})": [[first - second] for first in aics for second in aics],
        rf"analysis included ({NUMBER})": [[sample["n"]]],
        rf"Brier score \(.*?\) is ({NUMBER}) in this sample, compared with ({NUMBER})": [
            [calibration.get("brier"), calibration.get("brier_base")]
        ],
        rf"(?:Sample size There are|outcome group has) ({NUMBER}) ": [
            [diagnostics["sample_size"]["rarer_outcome"]]
        ],
        rf"(?:dispersion is|dispersion of|The variance is) ({NUMBER})": [
            [(diagnostics["dispersion"] or {}).get("estimate")]
        ],
        rf"the most extreme is ({NUMBER}), (?:in|for)": [
            [one["standardized_residual"]] for one in diagnostics["influence"].values()
        ],
    }
    statements = [(found, sources[pattern]) for pattern in sources for found in re.finditer(pattern, text)]
    wrong = [
        found[0]
        for found, candidates in statements
        if not any(all(map(rounds_to, one, found.groups())) for one in candidates)
    ]
    return wrong, [len(re.findall(pattern, text)) for pattern in sources]


@pytest.mark.parametrize("name", STUDIES)
def test_the_prose_agrees_with_the_results(name):
    text, stored = example(name)
    wrong, counts = unmatched(text, json.loads(stored))
    assert wrong == []
    assert sum(counts) > 5


def test_every_kind_of_statement_is_found_in_some_report():
    """A change of wording would otherwise leave its numbers unchecked."""
    counts = [unmatched(text, json.loads(stored))[1] for text, stored in map(example, STUDIES)]
    assert all(map(any, zip(*counts, strict=True)))


def test_results_that_are_off_by_two_percent_would_be_noticed():
    text, stored = example("crabs")
    wrong, counts = unmatched(text, json.loads(stored, parse_float=lambda written: 1.02 * float(written)))
    assert len(wrong) > sum(counts) / 2
