"""Claims, and numbers in the author's text."""

import json

import pandas as pd
import pytest
from conftest import page_text, study
from pypdf import PdfReader
from test_cli import DATA, OUT, SPEC

import reportgen

WIDTH = "models.main.coefficients.width"
SEPARATED = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "twice": [2, 4, 6, 8, 10, 12], "y": [0, 0, 0, 1, 1, 1]})


def verdicts(frame, terms, conditions, **spec):
    return study(frame, terms, claims={one: one for one in conditions}, **spec).results["claims"]


def test_conditions_on_published_figures(crabs):
    expected = {  # Agresti 2007, sections 4.1.3, 4.2.1 and 5.1.6.
        f"round({WIDTH}.estimate, 3) == 0.497": True,
        f"exp({WIDTH}.lower) > 1.3 and exp({WIDTH}.upper) < 2.1": True,
        f"{WIDTH}.lower > 0.4": False,
        "effects.width.contrasts.`per 1`.estimate > 1.7": False,
        'final == "main" and sample.n == 173 and not warnings.separation': True,
        "diagnostics.classification.0.5.cutoff == diagnostics.classification.`0.5`.cutoff": True,
    }
    assert verdicts(crabs, "width", expected) == expected


def test_an_infinity_compares_and_a_null_fails():
    x, aliased = "models.main.coefficients.x", "models.main.coefficients.twice.estimate"
    expected = {
        f"{x}.estimate > 1000 and exp({x}.upper) > 1": True,
        f"{x}.estimate < 1000": False,
        f"exp(models.main.coefficients.`(Intercept)`.estimate) == 0 and 1 / {x}.upper == 0": True,
        f"{x}.se > 0": False,
        f"not ({x}.se > 0)": False,
        f"{aliased} != 0": False,
        f"missing({x}.se)": True,
        "diagnostics.validation.auc.corrected > 0": False,
        "warnings.separation": True,
    }
    assert verdicts(SEPARATED, "x + twice", expected) == expected


def test_what_the_data_took_away_is_null_but_a_slip_is_an_error(crabs):
    models = {"small": "1", "main": {"terms": "width + factor(spine)", "select": "backward"}}
    spec = {"models": models, "final": {"lowest": "aic"}, "variables": {"width": {"per": "sd"}}}
    expected = {
        "models.main.tests.`factor(spine)`.p < 1": False,
        "missing(models.main.coefficients.`factor(spine)[2]`.estimate)": True,
        "effects.`factor(spine)`.test.p < 1": False,
        "models.small.coefficients.`(Intercept)`.lower > 0": False,
        "sample.missing.width == 0": True,
        "effects.width.contrasts.`per sd`.lower > 1 and round(effects.width.per, 2) == 2.11": True,
    }
    assert verdicts(crabs, "", expected, **spec) == expected
    for slip in ("models.main.tests.spin.p", "models.main.coefficients.`width[2]`.p", "effects.color.test.p"):
        with pytest.raises(reportgen.InputError, match="the results have no"):
            verdicts(crabs, "", [f"{slip} < 1"], **spec)


def test_a_warning_about_another_model_is_not_the_final_ones():
    models = {"separated": "x", "main": "1"}
    assert verdicts(SEPARATED, "1", ["warnings.separation"], models=models) == {"warnings.separation": False}


@pytest.mark.parametrize(
    ("claims", "words"),
    [
        ("  A: models.main.aik > 0", 'study.yaml:7: claims.A: the results have no "aik"'),
        ("  A: models.small.coefficients.x.lower > 0", "report.show"),
        ("  A: models.main.coefficients.g[b].p < 1", "`color[2]`"),
        ("  A: models.main.coefficients.g.p < 1", "`g[b]`"),
        ('  A: diagnostics.fit.verdict != "Failed"', 'Did you mean "failed"?'),
        ("  A: final == main", "put it in quotes"),
        ('  A: comparisons."small vs main".p > 0', "backticks"),
        ("  A: sample.n", "needs a condition"),
        ("  A: sample > 1", "a group of results"),
        ("  A: warnings.seperation", '"separation"'),
        ("  A {{ sample.m }}: true", 'no "m"'),
        ("  A {{ sample.n: true", "study.yaml:7: claims.A {{ sample.n: a"),
        ("  - A: true", "with no dash"),
        ("  A: true\n  A: false", "already given"),
    ],
)
def test_a_bad_claim_is_a_bad_spec(command, claims, words):
    spec = SPEC.replace("  main", "  small: x\n  main") + f"claims:\n{claims}\n"
    result = command("run", "study.yaml", study_yaml=spec, data_csv=DATA)
    assert (result.exit_code, OUT.exists()) == (2, False)
    assert words in result.stderr


def test_a_failed_claim_fails_both_commands_and_the_report_is_written(command):
    spec = SPEC + "claims:\n  Most had the event: sample.events > sample.n / 2\n  We saw 40: sample.n == 40\n"
    for name in ("run", "check"):
        result = command(name, "study.yaml", study_yaml=spec, data_csv=DATA)
        assert result.exit_code == 1
        assert all(text in result.stdout for text in ("Most had", "sample.events = 13", "sample.n = 40"))
        assert "We saw" not in result.stdout
    claims = json.loads((OUT / "results.json").read_bytes())["claims"]
    assert claims == {"Most had the event": False, "We saw 40": True}
    for page in ("summary", "report"):
        text = PdfReader(OUT / f"{page}.pdf").pages[0].extract_text()
        assert text.index("Most had the event") < text.index("odds")


def test_failed_claims_stand_above_the_introduction_and_stay_text(crabs, tmp_path):
    claims = {"Holds": "true", "<b>*Narrow*</b> ones win": f"{WIDTH}.upper < 0"}
    text = page_text(study(crabs, "width", claims=claims, introduction="We begin."), tmp_path, "report")
    assert (
        text.index("<b>*Narrow*</b> ones win")
        < text.index("We begin.")
        < text.index(f"ones win” fails. It was checked with the condition {WIDTH}.upper < 0;")
        < text.index("the computed value is 0.709")
    )


@pytest.mark.parametrize("sections", [["findings"], ["sample"]])
def test_a_condition_stands_only_in_the_notes_for_the_analyst(crabs, read, sections):
    claims = {"Wide": f"{WIDTH}.lower > 0", "Narrow": f"{WIDTH}.upper < 0"}
    analysed = study(crabs, "width", claims=claims, report={"sections": sections})
    prose, _, notes = read(analysed, "report").rpartition("Notes for the analyst")
    assert WIDTH not in prose + read(analysed)
    assert claims["Narrow"] in notes
    assert (claims["Wide"] in notes) == (sections == ["findings"])


def test_rounding_never_hides_what_broke_a_claim(crabs):
    (claim,) = study(crabs, "width", claims={"A": "sample.mean <= 0.641618"}).claims
    assert (claim.holds, claim.values) == (False, ("sample.mean = 0.6416185",))  # 111 of 173.


def test_the_summary_keeps_to_one_page_under_many_long_failures(crabs, tmp_path):
    claims = {f"{number} {'word ' * 190}": " and ".join(["sample.n < 1"] * 50) for number in range(30)}
    written = study(crabs, "width + factor(color)", claims=claims).write(tmp_path, ["pdf"])
    (page,) = PdfReader(next(path for path in written if path.name == "summary.pdf")).pages
    assert "more that fail" in " ".join(page.extract_text().split())


def test_a_plan_has_claims_too(tmp_path):
    plan = {"method": "two-proportions", "p1": 0.2, "p2": 0.3, "power": 0.9}
    spec = {"power": {"trial": plan}, "claims": {"We need {{ power.trial.n }}": "power.trial.n <= 300"}}
    for page in ("summary", "report"):  # Agresti 2007, section 5.5.1.
        assert "support this claim: “We need 389.”" in page_text(reportgen.analyze(spec), tmp_path, page)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("{{ sample.n * 10 }} crabs", "1,730 crabs"),
        (f"{{{{ exp({WIDTH}.estimate) }}}}", "1.64"),
        (f"{{{{ exp({WIDTH}.estimate / 1000) }}}}", "1.0005"),
        ("{{ round(models.main.deviance, 2) }}", "194.45"),
        ("(p = {{ models.main.tests.width.p }})", "(p < 0.001)"),
        (f"p = {{{{ {WIDTH}.wald_p }}}}", "p < 0.001"),
        ("p < {{ round(models.main.tests.width.p, 2) }}", "p < 0.01"),
        ("{{ 100 * (1 - inference.level) }}%", "5%"),
        ("{{ diagnostics.fit.deviance.p }} in {{ final }}", "undefined in main"),
    ],
)
def test_numbers_in_the_authors_text(crabs, tmp_path, written, printed):
    texts = {"title": f"T {written}", "introduction": f"I {written}", "claims": {f"C {written}": "true"}}
    page = page_text(study(crabs, "width", **texts), tmp_path, "report")
    assert all(f"{opening} {printed}" in page for opening in "TIC")
