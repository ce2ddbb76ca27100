"""Workbooks, Parquet, and the files of Stata, SPSS and SAS with their labels and missing codes."""

import datetime
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from conftest import study
from pytest import approx

from reportgen.errors import InputError

TRIAL = pd.DataFrame(
    {
        "arm": [1.0, 2, 1, 2, 1, 2, 1, 2, 1, 2, 2, 1],
        "age": [34, 51, 47, 62, np.nan, 29, 58, 44, 39, 66, 41, 55],
        "y": [0.0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 1, 0],
    }
)
EXPECTED = smf.logit("y ~ arm + age", TRIAL).fit(disp=False).params[["arm", "age"]].tolist()
TITLES = {"arm": "Treatment arm", "age": "Age at entry", "y": "Recovery"}
ARMS = {"arm": {1: "placebo", 2: "drug"}}
ROWS = [list(TRIAL), *TRIAL.astype(object).where(TRIAL.notna(), None).to_numpy().tolist()]


def write_sas(_, file, **__):
    for suffix in (".sas7bdat", ".sas7bcat"):
        shutil.copy(Path(__file__).parent / "data" / f"trial{suffix}", file.with_suffix(suffix))


LABELLED = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "sas7bdat": write_sas}
WRITERS = {
    **LABELLED,
    "xpt": pyreadstat.write_xport,
    "xlsx": lambda frame, file: frame.to_excel(file, index=False),
    "parquet": lambda frame, file: frame.set_axis(frame.index[::-1].tolist()).to_parquet(file),
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def slopes(file, terms="arm + age", spec=None, **data):
    found = study(None, terms, data={"file": file, **data}, **(spec or {})).results["models"]["main"]
    return {name: one["estimate"] for name, one in list(found["coefficients"].items())[1:]}


def workbook(merged=(), hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_fit(suffix):
    WRITERS[suffix](TRIAL, file := Path(f"trial.{suffix}"))
    assert list(slopes(file, ".").values()) == approx(EXPECTED)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_short_is_refused(suffix):
    WRITERS[suffix](TRIAL, file := Path(f"trial.{suffix}"))
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 2 if suffix == "dta" else -99])
    with pytest.raises(InputError, match=f"^{file}: .* again"):
        slopes(file)


@pytest.mark.parametrize("suffix", LABELLED)
def test_labels_are_shown_and_levels_go_by_value(suffix, read):
    LABELLED[suffix](TRIAL, file := Path(f"trial.{suffix}"), column_labels=TITLES, variable_value_labels=ARMS)
    assert slopes(file) == approx(dict(zip(["arm[2]", "age"], EXPECTED, strict=True)))
    page = read(study(None, "ARM + age", data=file, variables={"age": {"label": "my own age"}}))
    assert all(words in page for words in ("Treatment arm", "placebo", "drug", "Recovery", "my own age"))
    assert "Age at entry" not in page
    assert list(slopes(file, spec={"variables": {"arm": {"type": "numeric"}}})) == ["arm", "age"]


def test_an_event_is_named_by_its_label_but_never_written_so(read):
    pyreadstat.write_sav(TRIAL, "trial.sav", variable_value_labels={"y": {0: "0-4 days", 1: "5+ days"}})
    assert "“y = 5+ days”" in read(study(None, "age", data="trial.sav", response="y == 1"))
    with pytest.raises(InputError, match=r'"0-4 days" is a label of y\. .* write 0'):
        slopes("trial.sav", where='y != "0-4 days"')


def test_labels_hold_for_a_bare_event_a_factor_and_the_rows_that_a_filter_keeps(read):
    frame = pd.concat([TRIAL, TRIAL[:2].assign(arm=9.0)])
    labels = {"y": {0: "Dead", 1: "Alive"}, **ARMS}
    pyreadstat.write_sav(frame, "trial.sav", column_labels={"y": "Mortality"}, variable_value_labels=labels)
    assert slopes("trial.sav", where="arm != 9")["arm[2]"] == approx(EXPECTED[0])
    page = read(study(None, "factor(arm)", data="trial.sav"))
    assert all(words in page for words in ("“Mortality = Alive”", "placebo", "drug"))


@pytest.mark.parametrize(
    "written",
    [{"missing": {"arm": "Drug"}}, {"spec": {"variables": {"arm": {"levels": ["drug", "placebo"]}}}}],
)
def test_a_label_is_no_missing_code_and_no_level(written):
    pyreadstat.write_dta(TRIAL, "trial.dta", variable_value_labels=ARMS)
    with pytest.raises(InputError, match=r"is a label of arm\. .* write 2"):
        slopes("trial.dta", **written)


def test_a_parquet_factor_of_numbers_stays_categorical():
    TRIAL.assign(arm=pd.Categorical(TRIAL.arm.astype(int).astype(str))).to_parquet("trial.parquet")
    assert slopes("trial.parquet")["arm[2]"] == approx(EXPECTED[0])


def test_an_unused_column_may_hold_anything():
    frame = TRIAL.assign(raw=b"\xff").sort_values("age")
    assert study(frame, "age").results["sample"]["n"] == 11


def test_spss_missing_codes_hold_and_their_labels_make_no_categories():
    extra = pd.DataFrame({"arm": [9.0, 1, 1], "age": [50, 98, 50], "y": 1.0, "site": ["a", "a", "??"]})
    pyreadstat.write_sav(
        pd.concat([TRIAL.assign(site="a"), extra]),
        "trial.sav",
        variable_value_labels={"age": {98: "refused", 34: "youngest"}, **ARMS},
        missing_ranges={"arm": [9], "age": [{"lo": 97, "hi": 99}], "site": ["??"]},
    )
    found = slopes("trial.sav", where="not missing(site)")
    assert found == approx(dict(zip(["arm[2]", "age"], EXPECTED, strict=True)))


def test_statas_lettered_missing_values_are_missing():
    frame = TRIAL.assign(age=TRIAL.age.astype(object).fillna("a"))
    pyreadstat.write_dta(frame, "trial.dta", missing_user_values={"age": ["a"]})
    assert list(slopes("trial.dta").values()) == approx(EXPECTED)


@pytest.mark.parametrize("suffix", ["dta", "parquet", ""])
def test_single_precision_compares_as_it_was_typed(suffix):
    frame = TRIAL.assign(dose=np.float32([0.1] * 8 + [0.3] * 4))
    frame.to_stata("trial.dta") if suffix == "dta" else frame.to_parquet("trial.parquet")
    assert (
        study(
            None if suffix else frame, "arm", data={"file": f"trial.{suffix}", "where": "dose <= 0.1"}
        ).results["sample"]["n"]
        == 8
    )


@pytest.mark.parametrize(("ordered", "name"), [(True, "arm[high]"), (False, "arm[low]")])
def test_parquet_categories_keep_their_order_if_it_means_one(ordered, name):
    arms = pd.Categorical(TRIAL.arm.map({1: "low", 2: "high"}), ["low", "high"], ordered)
    TRIAL.assign(arm=arms).to_parquet("trial.parquet", row_group_size=5)
    assert slopes("trial.parquet")[name] == approx(EXPECTED[0] * (1 if ordered else -1))


def test_long_identifiers_stay_apart():
    frame = TRIAL.assign(family=2**60 + TRIAL.index // 2)
    frame.to_parquet("trial.parquet")
    for given in (frame, None):
        results = study(
            given, "arm", data="trial.parquet", inference={"errors": {"cluster": "family"}}
        ).results
        assert results["inference"]["df"] == 5


def test_a_nested_parquet_column_is_refused_only_if_it_is_used():
    TRIAL.assign(visits=[[1, 2]] * 12).to_parquet("trial.parquet")
    assert list(slopes("trial.parquet").values()) == approx(EXPECTED)
    with pytest.raises(InputError, match="visits: this column holds list"):
        slopes("trial.parquet", "visits")


def test_the_table_is_found_below_a_title_on_the_sheet_that_has_the_columns():
    rows = [
        [],
        ["The trial"],
        [],
        *([None, *row] for row in ROWS[:5]),
        [" "],
        *([None, *row] for row in ROWS[5:]),
    ]
    file = workbook(notes=[["age", "in years"], ["arm", "1 or 2"]], old=ROWS[:9], data=rows, hidden=["old"])
    assert list(slopes(file).values()) == approx(EXPECTED)


def test_two_sheets_with_the_columns_need_a_choice():
    file = workbook(raw=ROWS[:9], clean=ROWS)
    with pytest.raises(InputError, match=r'"raw", "clean" each have .* "sheet: clean"'):
        slopes(file)
    with pytest.raises(InputError, match='Did you mean "clean"'):
        slopes(file, sheet="claen")
    assert (
        list(slopes(file, sheet="Clean").values()) == list(slopes(file, sheet=2).values()) == approx(EXPECTED)
    )


def test_numbers_stored_as_text_and_merged_cells_are_what_the_reader_sees():
    rows = sorted([list(row) for row in ROWS[1:]], key=lambda row: row[0])
    rows[0][1], rows[2][1], rows[6][0] = "34", "#N/A", "2"
    file = workbook(data=[ROWS[0], *rows], merged=["A2:A7"])
    assert slopes(file, "factor(arm) + age") == approx({"factor(arm)[2]": EXPECTED[0], "age": EXPECTED[1]})


@pytest.mark.parametrize(
    ("cell", "shown"), [("#DIV/0!", "#DIV/0!"), (datetime.date(2024, 3, 1), "2024-03-01")]
)
def test_a_bad_cell_is_placed_by_its_sheet_and_row(cell, shown):
    with pytest.raises(InputError, match=rf'book.xlsx\[data\]:16: age: "{shown}"'):
        slopes(workbook(data=[["The trial"], [], *ROWS, [1, cell, 0]]))


def test_a_stray_cell_in_the_far_corner_is_refused():
    book = openpyxl.load_workbook(file := workbook(data=ROWS))
    book.active["XFD1048576"] = "?"
    book.save(file)
    with pytest.raises(InputError, match="stray cell"):
        slopes(file)


def test_a_key_that_cannot_apply_is_refused():
    TRIAL.to_csv("trial.csv", index=False)
    with pytest.raises(InputError, match=r'"sheet" does not apply to a \.csv file'):
        slopes("trial.csv", sheet="data")
