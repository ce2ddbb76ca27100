"""Text files as people save them give the clean table's fit, or a message with the cause and the remedy."""

import gzip
import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest
import statsmodels.api as sm
from conftest import study
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from reportgen.errors import InputError

RANDOM = np.random.default_rng(6)
TABLE = pd.DataFrame(
    {
        "y": RANDOM.integers(0, 2, 40),
        "durée": RANDOM.uniform(0, 9, 40).round(2),
        "income": RANDOM.integers(500, 90_000, 40),
        "meat": RANDOM.choice(["bœuf", "veau de lait"], 40),
        "note": "seen",
    }
)
TERMS = "durée + income + meat"
DESIGN = TABLE.assign(y=1, meat=TABLE.meat != "bœuf").drop(columns="note").astype(float)
EXPECTED = dict(
    zip(
        ["(Intercept)", "durée", "income", "meat[veau de lait]"],
        sm.Logit(TABLE.y, DESIGN).fit(disp=False).params,
        strict=True,
    )
)


def saved(table=TABLE, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def edited(row, **cells):
    table = TABLE.astype(str)
    table.loc[row, list(cells)] = list(cells.values())
    return saved(table)


def inserted(line, text):
    lines = CLEAN.splitlines(keepends=True)
    return "".join([*lines[: line - 1], text, *lines[line - 1 :]])


def grouped(mark):
    return TABLE.assign(income=[f"{amount:,}".replace(",", mark) for amount in TABLE.income])


CLEAN = saved()
HEADER, _, BODY = CLEAN.partition("\n")
MEANS = f"{TABLE.y.mean():.2f},{TABLE.durée.mean():.2f},{TABLE.income.mean():.0f}"
SUMS = f"{TABLE.y.sum()},{TABLE.durée.sum():.2f},{TABLE.income.sum()}"


@pytest.fixture
def analyse(tmp_path):
    def run(content, terms=TERMS, name="data.csv", spec=None, **data):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return study(None, terms, data={"file": tmp_path / name, **data}, **(spec or {})).results

    return run


def estimates(results):
    return {name: one["estimate"] for name, one in results["models"]["main"]["coefficients"].items()}


SAME = {
    "clean": (CLEAN, {}),
    "byte-order mark": (saved(quoting=1).encode("utf-8-sig"), {}),
    "Windows-1252": (CLEAN.encode("cp1252"), {}),
    "UTF-16 with tabs": (saved(sep="\t").encode("utf-16"), {"name": "data.txt"}),
    "UTF-16, big-endian": (f"\ufeff{saved(quoting=1)}".encode("utf-16-be"), {}),
    "a named encoding": (CLEAN.encode("mac_roman"), {"encoding": "mac_roman"}),
    "decomposed accents": (unicodedata.normalize("NFD", CLEAN), {}),
    "CRLF": (CLEAN.replace("\n", "\r\n"), {}),
    "CR": (saved(quoting=1).replace("\n", "\r"), {}),
    "no last line end": (CLEAN.rstrip(), {}),
    "gzip in two members": (
        gzip.compress(CLEAN[:300].encode()) + gzip.compress(CLEAN[300:].encode()),
        {"name": "data.csv.gz"},
    ),
    "extension in capitals": (CLEAN, {"name": "DATA.CSV"}),
    "semicolons": (saved(sep=";"), {}),
    "decimal commas": (saved(sep=";", decimal=","), {}),
    "a comma in a name": (saved(TABLE.rename(columns={"note": "a, b, c, d, e, f"}), sep=";"), {}),
    "pipes": (saved(sep="|"), {}),
    "aligned with spaces": (re.sub("(?m)^|,", "   ", saved(quoting=2)), {"name": "data.txt"}),
    "decimal commas with tabs": (saved(sep="\t", decimal=","), {"decimal": "comma", "separator": "\t"}),
    "thousands commas": (saved(grouped(",")), {"thousands": ","}),
    "thousands points": (saved(grouped("."), sep=";", decimal=","), {"thousands": "point"}),
    "thousands no-break spaces": (saved(grouped("\u202f"), sep=";", decimal=","), {"thousands": "space"}),
    "spaces around cells": (CLEAN.replace(",", "\u00a0 , "), {}),
    "spaces before quotes": (saved(quoting=1).replace('","', '", "'), {}),
    "invisible characters": (CLEAN.replace("bœuf", "bœuf\u200b\0", 3), {}),
    "a no-break space in a level": (CLEAN.replace("veau de", "veau\u00a0de", 3), {}),
    "names in capitals": (f"{HEADER.upper()}\n{BODY}", {}),
    "trailing separators": (CLEAN.replace("\n", ",,\n"), {}),
    "trailing in rows alone": (f"{HEADER}\n" + BODY.replace("\n", ",\n"), {}),
    "trailing in the header alone": (f"{HEADER},\n{BODY}", {}),
    "trailing in some rows": (CLEAN.replace("\n", ",\n", 7), {}),
    "row names": (TABLE.to_csv(), {}),
    "empty rows": (inserted(9, ",,,,\n\n") + ' ,"",,,\n', {}),
    "a line of spaces": (inserted(9, "   \n"), {}),
    "a title": (f"Meat and income\nexported,2024-01-31\n\n{CLEAN}", {}),
    "Excel's separator line": (f"sep=;\n{saved(sep=';')}", {}),
    "rows skipped above": (f"{HEADER}\n1,2,3,4,5\n{CLEAN}", {"skip_rows": 2}),
    "rows skipped by line": (inserted(2, "ill,s,€,kind,\n") + "Source: a farm\n", {"skip_rows": [2, 43]}),
    "a line break in a note": (edited(3, note="first, then\nsecond"), {}),
    "commas after a line break": (edited(3, note="seen twice\nfever, cough, rash, chills, pain"), {}),
    "inches in a note": (CLEAN.replace("seen", '5" tall', 3), {}),
}


@pytest.mark.parametrize("kind", SAME)
def test_the_clean_tables_fit(analyse, kind):
    content, options = SAME[kind]
    results = analyse(content, **options)
    assert estimates(results) == approx(EXPECTED)
    assert results["sample"]["rows_read"] == results["sample"]["n"] == 40


REFUSED = {
    "a unit in one cell": (edited(5, durée="12 kg"), r':7: durée: "12 kg" is not a plain number'),
    "a unit in every cell": (
        saved(TABLE.assign(durée=TABLE.durée.astype(str) + " kg")),
        ':2: durée: ".* kg"',
    ),
    "a line below odd rows": (edited(5, durée="<5").replace("\n", "\n,,,,\n\n", 1), r':9: durée: "<5"'),
    "infinity": (edited(5, durée="inf"), ":7: durée: the value is undefined or infinite"),
    "letter case": (edited(5, meat="Bœuf"), ':7: meat: "Bœuf", "bœuf" differ only in letter case'),
    "a full stop": (edited(5, meat="bœuf."), ":7: meat: .* differ only in case, spacing or a full stop"),
    "a double space": (edited(5, meat="veau  de lait"), ":7: meat: .* differ only in case, spacing"),
    "a formula's error": (edited(5, meat="#REF!"), ':7: meat: "#REF!" is a spreadsheet'),
    "thousands commas": (saved(grouped(",")), ':2: income: .* "thousands: comma" or "decimal: comma"'),
    "thousands points": (saved(grouped("."), sep=";", decimal=","), ':2: income: .* "thousands: point"'),
    "two decimal marks": (saved(sep=";", decimal=",") + "1;2.5;900;bœuf;\n", ':42: durée: "2.5" has a point'),
    "decimal commas with tabs": (saved(sep="\t", decimal=","), ':2: durée: .* add "decimal: comma"'),
    "points that prove nothing": (saved(grouped(".").assign(durée=3), sep=";"), '"decimal: point" or "thous'),
    "a short row": (inserted(9, "1,2.5,bœuf,seen\n"), ":9: the header has 5 cells, but this row has 4"),
    "a cell beyond the header": (
        f"{HEADER}\n" + BODY.replace("\n", ",\n") + "1,2,5,900,bœuf,seen\n",
        ":42: the header has 5 cells, but this row has 6",
    ),
    "unnamed row names": (TABLE.to_csv(index_label=False), "write.table"),
    "row names beside an empty last column": (
        TABLE.assign(note="").set_axis(map(str, range(1, 41))).to_csv(index_label=False, quoting=2),
        "write.table",
    ),
    "a note below": (CLEAN + "Source: a farm\n", ':42: .* "Source: a farm" .* data.skip_rows'),
    "an unclosed quote": (CLEAN.replace("seen", '"seen', 1), ":2: a quote"),
    "ditto marks": (CLEAN.replace("seen", '"', 2), ":2: a quote"),
    "a row of units": (inserted(2, ",s,€,,\n"), r':2: durée: "s" .* "skip_rows: \[2\]"'),
    "totals": (CLEAN + f"{SUMS},,\n", ":42: this row is the sum of those above"),
    "totals above a note": (CLEAN + f"{SUMS},bœuf,\n,,,,checked\n", ":42: this row is the sum"),
    "totals of one column": (CLEAN + f"{TABLE.y.sum()},4.5,900,bœuf,Total\n", ':42: .* says "Total"'),
    "a rounded total": (CLEAN + f"1,{TABLE.durée.sum() + 0.1:.1f},900,bœuf,Total\n", ':42: .* says "Total"'),
    "totals and averages": (CLEAN + f"{SUMS},bœuf,Total\n{MEANS},bœuf,Average\n", ':42: .* says "Total"'),
    "averages": (CLEAN + f"{MEANS},bœuf,Mean\n", ":42: this row is the mean"),
    "a shifted row with an empty last cell": (
        saved(TABLE.assign(note="")) + "1,2,5,900,bœuf,\n",
        ":42: the header has 5 cells, but this row has 6",
    ),
    "hexadecimal": (edited(5, income="0x10"), ':7: income: "0x10"'),
    "totals first": (inserted(2, f"{SUMS},bœuf,All farms\n"), ':2: .* says "All farms"'),
    "Japanese bytes": (CLEAN.encode("cp1252") + "1,2,3,、,\n".encode("shift_jis"), "data.encoding"),
    "UTF-16 with no mark": (CLEAN.encode("utf-16-le"), "data.encoding"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_dirt_is_refused_with_its_line_and_value(analyse, kind):
    content, pattern = REFUSED[kind]
    with pytest.raises(InputError, match=pattern):
        analyse(content)


def test_totals_are_found_where_the_study_uses_none_of_their_sums(analyse):
    with pytest.raises(InputError, match='says "Total"'):
        analyse(CLEAN + f",,{TABLE.income.sum()},Total,\n", "meat")


def test_margins_are_found_wherever_they_stand(analyse):
    content = "g,sex,y,n\na,f,3,9\na,m,4,8\na,Sum,7,17\nb,f,1,6\nb,m,5,7\nb,Sum,6,13\n"
    with pytest.raises(InputError, match=':4: sex: this row is the sum of others, and says "Sum"'):
        analyse(content, "g + sex", spec={"response": {"events": "y", "trials": "n"}})


def test_a_total_with_no_label_is_found_in_the_only_numeric_column(analyse):
    with pytest.raises(InputError, match=":5: this row is the sum"):
        analyse("site,y\nA,3\nB,5\nC,4\n,12\n", "1", spec={"response": {"count": "y"}})


@pytest.mark.parametrize(
    ("rows", "variables"),
    [
        ("ALL,12,50\nAML,8,30\nCML,4,25\n", {}),
        ("Poor,2,50\nGood,8,30\nAverage,9,25\n", {}),
        ("None,2,30\nPartial,8,25\nTotal,9,50\n", {"g": {"levels": ["None", "Partial", "Total"]}}),
    ],
)
def test_real_rows_with_such_names_are_kept(analyse, rows, variables):
    spec = {"response": {"events": "y", "trials": "n"}, "variables": variables}
    assert analyse(f"g,y,n\n{rows}", "g", spec=spec)["sample"]["n"] == 105


@pytest.mark.parametrize("code", ["98-99", "98:99", "97 thru 99", "c(98,99)", "98,99", ">= 98", "Bœuf"])
def test_a_missing_code_that_misses_its_values_is_refused(analyse, code):
    with pytest.raises(InputError, match=f'the missing code "{re.escape(code)}" does not match "(99|bœuf)"'):
        analyse(edited(5, durée="99"), missing=[code])


def test_an_expression_may_step_around_text_among_numbers(analyse):
    content = edited(5, durée="<5")
    derive = {"durée": f'if_else(durée == "<5", {TABLE.durée[5]}, durée)'}
    assert estimates(analyse(content, derive=derive)) == approx(EXPECTED)
    kept = analyse(content, where='durée != "<5" and durée > 1')["sample"]["n"]
    assert kept == (TABLE.durée.drop(5) > 1).sum()
    with pytest.raises(InputError, match=":7: "):
        analyse(content, where='durée > 1 and durée != "?"')


@pytest.mark.parametrize(("separator", "code"), [("\t", "a"), (";", "250.01")])
def test_thousands_points_never_pass_beside_decimal_commas(analyse, separator, code):
    rows = [["y", "x", "w", "code"], ["0", "830", "27,8", code], ["1", "1.250", "30,1", code]]
    with pytest.raises(InputError, match='"thousands: point"'):
        analyse("\n".join(map(separator.join, rows)), "x")


def test_a_filter_may_remove_the_totals(analyse):
    results = analyse(CLEAN + f"{SUMS},bœuf,Total\n", where='note != "Total"')
    assert estimates(results) == approx(EXPECTED)


def test_a_row_with_only_an_unused_cell_counts_as_missing(analyse):
    assert analyse(inserted(9, ",,,,lost\n,,,,\n"))["sample"]["dropped"]["missing"] == 1


@pytest.mark.parametrize(
    ("before", "after", "pattern"),
    [
        (
            "Do you cycle?,Where do you live?\nQID1,QID2\n",
            "",
            r'"Do you cycle\?|Where .* "skip_rows: \[2, 3\]"',
        ),
        ("", "y,g\nyes,town\n", ":14: this row repeats the header"),
    ],
)
def test_more_headers_are_found_among_categories_alone(analyse, before, after, pattern):
    rows = "yes,town\nno,town\nyes,farm\nno,farm\n" * 3
    with pytest.raises(InputError, match=pattern):
        analyse(f"y,g\n{before}{rows}{after}", "g", spec={"response": 'y == "yes"'})


@pytest.mark.parametrize(
    ("others", "scale"), [("7", 1), ("2,5", 1), ("2.5", None)], ids=["no proof", "a comma", "a point"]
)
def test_another_column_may_prove_the_decimal_mark(analyse, others, scale):
    content = "y;x;other\n" + "".join(
        f"{y};{x},000;{others}\n" for x, y in ["10", "10", "11", "20", "21", "21"]
    )
    if scale:
        assert estimates(analyse(content, "x"))["x"] == approx(np.log(4))
    else:
        with pytest.raises(InputError, match="thousands: comma"):
            analyse(content, "x")


def test_missing_codes_follow_the_files_notation_and_any_minus(analyse):
    content = saved(sep=";", decimal=",") + "1;-9,5;900;bœuf;\n0;3;−99;bœuf;\n"
    assert estimates(analyse(content, missing=["-9,5", "–99"])) == approx(EXPECTED)


def test_times_of_day_keep_their_spelling(analyse):
    assert list(estimates(analyse(saved(TABLE.assign(at=["08:00", "20:00"] * 20)), "at")))[1] == "at[20:00]"


def test_the_encoding_is_found_far_down_a_file(analyse):
    content = "y,g\n" + "0,plain\n1,plain\n" * 40_000 + "0,é\n1,é\n"
    for encoding in ("utf-8", "cp1252"):
        assert list(estimates(analyse(content.encode(encoding), "g"))) == ["(Intercept)", "g[é]"]


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("patient_id", range(101, 141), "only numbers the subjects"),
        ("code", [f"P{number}" for number in [*range(39), 0]], "like an identifier"),
    ],
)
def test_an_identifier_is_no_predictor(analyse, name, values, words):
    with pytest.raises(InputError, match=words):
        analyse(saved(TABLE.drop(columns="note").assign(**{name: values})), ".")


def test_only_the_columns_in_use_are_parsed(analyse, monkeypatch):
    widths, read = [], pyarrow.csv.read_csv

    def counting(*arguments):
        widths.append((table := read(*arguments)).num_columns)
        return table

    monkeypatch.setattr(pyarrow.csv, "read_csv", counting)
    analyse(CLEAN, "income")
    assert widths == [2]


@given(
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([0, 1, 2]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    note=st.text("ab ,;|\t\n\"'é", max_size=6),
    order=st.permutations(TABLE.columns.tolist()),
)
def test_any_dialect_gives_the_same_fit(tmp_path_factory, separator, quoting, ending, encoding, note, order):
    file = tmp_path_factory.mktemp("dialect") / "data.csv"
    TABLE.assign(note=note)[order].to_csv(
        file, index=False, sep=separator, quoting=quoting, lineterminator=ending, encoding=encoding
    )
    assert estimates(study(None, TERMS, data=file).results) == approx(EXPECTED)
