"""The R script's text. crosscheck/ runs it in R."""

import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import ANALYSES

from reportgen.language.expressions import parse_expression
from reportgen.language.terms import expand_terms, parse_terms
from reportgen.language.values import Column
from reportgen.pipeline import export_r
from reportgen.reproduce.r import code
from reportgen.reproduce.r.dates import as_days
from reportgen.reproduce.r.expressions import translate
from reportgen.reproduce.r.formulas import right_side
from reportgen.reproduce.r.values import Value, storage_of

COLUMNS = {
    "x": Column(np.array([1.0, 2.0, 3.0])),
    "gappy": Column(np.array([1.0, np.nan, 3.0])),
    "code": Column(np.array([0.0, 1.0, 2.0]), "number", ("01", "1", "2")),
    "lab": Column(np.array([0.0, 1.0, 1.0]), "text", ("<5", "7")),
    "seen": Column(np.array([19000.0, 19500.0, 20000.0]), "date"),
    "ill": Column(np.array([0.0, 1.0, 1.0]), "logical"),
}
CRABS = {"data": str(ANALYSES / "data" / "crabs.csv"), "response": "satellites > 0"}
ROWS = [(index % 3 % 2, index % 7, "ab"[index % 5 % 2]) for index in range(40)]


@pytest.fixture
def export(tmp_path):
    def script(**spec):
        (tmp_path / "study.yaml").write_text(json.dumps(spec), encoding="utf-8")
        return export_r(tmp_path / "study.yaml")

    return script


def header(script):
    return script.partition("\n\n")[0].replace("\n#   ", " ")


def bare(script):
    """What R would run, without its strings and comments."""
    return re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', "", script)


def on_one_line(script):
    return re.sub(r"(?<=[,+&|])\n +", " ", script)


@pytest.mark.parametrize(
    ("written", "in_r"),
    [
        ("x - (x - 1) * (x + 2)", "x - (x - 1) * (x + 2)"),
        ("x / (x / 2)", "x / (x / 2)"),
        ("-x^2 + (-x)^2 + (x^2)^3", "-x^2 + (-x)^2 + (x^2)^3"),
        ("not x > 1 and (ill or x < -1)", "!(x > 1) & (ill | x < -1)"),
        ("(x > 1) == ill", "(x > 1) == ill"),
        ("x * 2 in [2, 4]", "(x * 2) %in% c(2, 4)"),
        ("gappy not in [1, 2]", "!among(gappy, c(1, 2))"),
        ("x in [1, gappy]", "x == 1 | x == gappy"),
        ("gappy^x", "power(gappy, x)"),
        ('code == "01"', 'code == "01"'),
        ("code == 1", "as_number(code) == 1"),
        ('ill == "TRUE"', "ill == TRUE"),
        ('if_else(lab == "<5", 2.5, lab)', 'ifelse(lab == "<5", 2.5, as_number(lab))'),
        ('if_else(ill, 100000, "none")', 'ifelse(ill, "100000", "none")'),
        ('cut(x, [2], ["low", "high"])', 'cut(x, c(-Inf, 2, Inf), c("low", "high"))'),
        ("round(x + 1, 1)", "round((x + 1) * 10^1) / 10^1"),
        ("missing(gappy)", "is.na(gappy)"),
        ('seen - "2024-01-31"', 'seen - as_days("2024-01-31")'),
    ],
)
def test_an_expression_keeps_its_meaning_in_r(written, in_r):
    scope = {name: Value(name, column, storage_of(column)) for name, column in COLUMNS.items()}
    assert translate(parse_expression(written).tree, scope).code == in_r


@pytest.mark.parametrize(
    ("written", "in_r"),
    [
        ("(a + b + c)^2 - a:b", "(A + B + C)^2 - A:B"),
        ("a - 1", "A - 1"),
        ("0 + (a + b):c", "0 + (A + B):C"),
        (". - b", "A + C"),
        ("a + b - b", "A"),
        ("c:a + . - c", "(C + A + B) - (C + A + B) + A + B + C:A"),
        ("spline(a, 3)", "spline_heights(A, 3, n)"),
    ],
)
def test_terms_keep_their_columns_and_their_order(written, in_r):
    terms = parse_terms(written)
    named = {"a": "A", "b": "B", "c": "C", "spline(a,3)": "A"}
    assert right_side(terms, expand_terms(terms, "abc"), named, "n") == in_r


@pytest.mark.parametrize(
    ("days", "century", "formats"),
    [
        ({"02/01/1970": 1}, None, '"%d/%m/%Y"'),
        ({"01/02/1970": 1}, None, '"%m/%d/%Y"'),
        ({"02JAN1970": 1}, None, '"%d%b%Y"'),
        ({"1970-01-02": 1, "1970-01-02 12:00": 1.5}, None, 'c("%Y-%m-%d %H:%M", "%Y-%m-%d")'),
        ({"01.01.60": -3653}, 1900, '"%d.%m.%Y"'),
    ],
)
def test_dates_get_the_formats_that_give_their_days(days, century, formats):
    assert as_days("x", days, century).endswith(f", {formats})")


def test_a_string_is_ascii_and_cannot_be_closed_early():
    assert code.string('a"\\\n\ré😀') == r'"a\"\\\n\u000d\u00e9\U0001f600"'


def test_a_long_line_never_breaks_inside_a_string():
    text = code.string("a, b + " * 40)
    assert text in code.wrapped(f"c({text}, {text})").splitlines()[1]


def test_names_are_plain_and_distinct_and_the_users_own_come_first():
    names = code.Names(["a_b", "event"])
    made = [names.own("a b"), names.own("a_b"), names.fresh("event"), names.own("if"), names.own("体重")]
    assert made == ["a_b_2", "a_b", "event_2", "if_2", "x"]


def test_users_text_never_becomes_code(export, tmp_path):
    odd = 'x\\"); INJECTED("\n# \u2028INJECTED()'
    book = openpyxl.Workbook()
    book.active.title = '"); INJECTED("'
    for row in [("y", odd, "g"), *((y, x, g + odd) for y, x, g in ROWS)]:
        book.active.append(row)
    book.save(tmp_path / "#`INJECTED()`.xlsx")
    script = export(
        title=odd,
        data="#`INJECTED()`.xlsx",
        response="y",
        models={"none": "1", odd: {"terms": f"`{odd}` + g", "select": "backward", "keep": f"`{odd}` + g"}},
        sensitivity={odd: f"`{odd}` > 0"},
    )
    assert "INJECTED" in script
    assert not re.search(r"\bINJECTED\b", bare(script))
    assert all(line.startswith("#") for line in script.partition("\n\n")[0].splitlines())


@pytest.mark.parametrize("spec", sorted(ANALYSES.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_example_exports_with_no_estimate_in_it(spec):
    script = export_r(spec)
    runs = bare(script)
    assert "Left out" in header(script) and "Everything" not in header(script)
    assert all(runs.count(opening) == runs.count(closing) for opening, closing in ("()", "[]", "{}"))
    assert set(re.findall(r"\d+\.\d{4,}", runs)) <= set(re.findall(r"\d+\.\d+", spec.read_text("utf-8")))


def test_the_data_path_starts_from_the_working_folder(monkeypatch):
    monkeypatch.chdir(ANALYSES.parent)
    script = export_r(Path("analyses/crabs.yaml"))
    assert 'data_file <- "analyses/data/crabs.csv"' in script and script.count("crabs.csv") == 1


def test_a_script_has_only_the_packages_and_functions_that_it_needs(export):
    plain = export(**CRABS, models={"main": "width"}, inference={"intervals": "wald"})
    assert "no package" in header(plain) and "wald_table <-" in plain and "uniroot" not in plain
    firth = export(**CRABS, models={"main": {"terms": "width", "method": "firth"}})
    assert "the package logistf." in header(firth)
    assert "held_deviance.logistf <-" in firth and "held_deviance.glm" not in firth


def test_the_header_names_what_this_study_leaves_out(export):
    said = header(
        export(
            **CRABS,
            models={"main": "spline(width, 2)"},
            diagnostics={"validation": {"bootstrap": 50}},
            contrasts={"wider": {"from": {"width": 22}, "to": {"width": 28}}},
            sensitivity={"narrow": "width < 30"},
            exact={"trend": "color"},
        )
    ).partition("Left out")[2]
    assert all(part in said for part in ("50 bootstrap", '"wider"', '"narrow": R would move', '"trend"'))
    assert "bootstrap" not in export(**CRABS, models={"main": "width"})


def test_the_header_names_the_decisions_that_it_takes_as_given(export):
    script = export(
        data=CRABS["data"],
        response={"count": "satellites"},
        models={"none": "1", "chosen": {"terms": "width + spine", "select": "backward", "by": "p"}},
        final={"lowest": "aic"},
    )
    given = header(script).partition("Left out")[0]
    assert all(part in given for part in ('terms of "chosen"', "lowest AIC", "Quasi-likelihood"))
    assert "glm(satellites ~ width, quasipoisson" in script


def test_a_model_on_the_bound_of_its_link_is_left_out_and_not_fitted(export):
    script = export(**CRABS, models={"odds": "width", "risks": {"terms": "width", "link": "log"}})
    assert 'The model "risks"' in header(script) and "models$risks" not in script


def test_data_that_r_would_read_otherwise_stop_the_script(export):
    data = {"file": CRABS["data"], "where": "not missing(satellites / satellites)"}
    script = export(data=data, response=CRABS["response"], models={"main": "width"})
    assert "Everything" in header(script) and bare(script).split() == ["stop()"]


def test_a_frequency_is_a_weight_unless_a_variance_counts_subjects(export):
    spec = {**CRABS, "data": {"file": CRABS["data"], "frequency": "spine"}, "models": {"main": "width"}}
    weighted, repeated = export(**spec), export(**spec, inference={"errors": "robust"})
    assert "weights = spine" in weighted and "d$spine)" not in weighted
    assert "rep(seq_len(nrow(d)), d$spine)" in repeated and "weights = spine" not in repeated


def test_a_category_that_is_also_computed_with_keeps_its_numbers(export):
    script = export(**CRABS, variables={"color": {"reference": 4}}, models={"a": "color", "b": "log(color)"})
    assert "d$color_factor <- with(d, factor(color, c(4, 1, 2, 3)))" in script and "~ log(color)" in script


def test_a_text_files_options_reach_r(export, tmp_path):
    lines = ["Étude", "Y;X;G", "note;note;note", *(f"{y};1.00{x},5;{g}" for y, x, g in ROWS)]
    (tmp_path / "d.csv").write_bytes("\n".join(lines).encode("cp1252"))
    data = {"file": "d.csv", "thousands": "point", "skip_rows": [3], "missing": {"x": ["1.000,5"]}}
    script = on_one_line(export(data=data, response="y", models={"main": "x + g"}))
    assert 'encoding = "CP1252"' in script and 'lines[-c(1, 3)], sep = ";"' in script
    assert 'x = as.numeric(chartr(",", ".", gsub("[.]", "", na_if(raw$X, c("", "1.000,5")))))' in script
    assert f"nrow(d) == {sum(x > 0 for _, x, _ in ROWS)}" in script


def test_the_header_names_the_final_model_the_claims_and_renamed_columns(export, tmp_path):
    (tmp_path / "d.csv").write_text("y,возраст,g\n" + "".join(f"{y},{x},{g}\n" for y, x, g in ROWS), "utf-8")
    models = {"a": "возраст", "b": "возраст + g"}
    extras = {"final": "a", "claims": {"A": "true"}, "sensitivity": {"one": "возраст == 1"}}
    notes = header(export(data="d.csv", response="y", models=models, **extras))
    for words in ('"a" is the final', "The claims", '"возраст" is called x', "does not vary", "of deviance"):
        assert words in notes


def test_quotes_that_r_would_misread_stop_the_script_with_the_reason(export, tmp_path):
    rows = "".join(f"{y},{x},ok\n" for y, x, _ in ROWS)
    (tmp_path / "d.csv").write_text(f'y,x,note\n1,2,"late, rebooked"\n0,3,5\'10" tall\n{rows}')
    script = export(data="d.csv", response="y", models={"a": "x"})
    assert "a quote within an unquoted one" in header(script) and "glm(" not in script


def test_a_comparison_by_aic_under_quasi_likelihood_is_said_to_be_left_out(export):
    script = export(
        data=CRABS["data"], response={"count": "satellites"}, models={"a": "width", "b": "weight"}
    )
    assert 'The comparison "a vs b": it is by AIC' in header(script)


def test_an_empty_first_file_does_not_shift_the_columns_of_a_folder(export, tmp_path):
    rows = pd.DataFrame(ROWS, columns=["y", "é", "g"])
    (tmp_path / "parts").mkdir()
    rows[["é", "g", "y"]][:0].to_parquet(tmp_path / "parts" / "0.parquet")
    rows.to_parquet(tmp_path / "parts" / "1.parquet")
    script = export(data="parts", response="y", models={"main": "é"})
    assert "raw <- raw[c(2, 3, 1)]" in script
    assert "as.numeric(raw[[1]])" in script
