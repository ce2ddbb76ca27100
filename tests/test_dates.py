"""Dates in `derive` and `where`. Expected days are those of Python's own calendar."""

from datetime import date, datetime, timedelta

import pandas as pd
import pyreadstat
import pytest
from conftest import study
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from reportgen.data.dates import parse_dates
from reportgen.errors import InputError
from reportgen.spec.files import DateForm

STARTS = [date(2023, 12, 30), date(2024, 1, 2), date(2024, 2, 28), date(2024, 3, 1), date(2024, 11, 3)]
DAYS = [3, 60, 2, 400, 31]
FRAME = pd.DataFrame({"start": STARTS, "end": [a + timedelta(b) for a, b in zip(STARTS, DAYS, strict=True)]})


@pytest.fixture
def mean_of(tmp_path):
    """Of an expression, over the table with its dates written in some way."""

    def run(expression="end - start", form="%Y-%m-%d", frame=FRAME, **data):
        written = frame.map(lambda day: day.strftime(form) if isinstance(day, date) else day)
        written.to_csv(tmp_path / "data.csv", index=False)
        data = {"file": tmp_path / "data.csv", "derive": {"y": expression}, **data}
        return study(None, "1", data=data, response={"numeric": "y"}).results["sample"]["mean"]

    return run


@pytest.mark.parametrize(
    ("form", "dates"),
    [
        *(
            (form, None)
            for form in ["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d%b%Y", "%B %d, %Y", "%Y-%m-%dT08:30Z"]
        ),
        ("%d/%m/%Y", "dmy"),
        ("%m/%d/%Y %I:%M %p", "month-first"),
        ("%d.%m.%y", "dd.mm.20yy"),
        ("%y-%m-%d", {"start": "20yy-mm-dd", "END": "20yy-mm-dd"}),
        ("%Y%m%d", {"start": "yyyymmdd", "end": "yyyymmdd"}),
    ],
)
def test_a_difference_is_in_days(mean_of, form, dates):
    assert mean_of(form=form, dates=dates) == approx(sum(DAYS) / 5)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_column_may_prove_its_order(mean_of, form):
    expected = sum((start - date(2024, 1, 1)).days for start in STARTS) / 5
    assert mean_of('start - "2024-01-01"', form) == approx(expected)


@pytest.mark.parametrize(
    ("expression", "where", "expected"),
    [
        ("end - start", 'start >= "2024-02-28"', (2 + 400 + 31) / 3),
        ("end - start", 'start in ["2024-01-02", "2024-03-01"]', 230),
        ("end - start", "end - 30 < start", 2.5),
        ("pmin(end, 10 + start) - start", None, 7),
        ('if_else(end > "2024-12-31", "2024-03-11", end) - start', None, 21.2),
        ("year(start) + month(start)", None, 2023.8 + 5.8),
        ("end - start", 'cut(start, ["2024-01-02"], ["early", "late"]) == "early"', 31.5),
    ],
)
def test_dates_in_expressions(mean_of, expression, where, expected):
    assert mean_of(expression, where=where) == approx(expected)


def test_a_date_may_be_a_missing_code(mean_of):
    frame = pd.concat([FRAME, pd.DataFrame({"start": [STARTS[0]], "end": [date(9999, 12, 31)]})])
    assert mean_of(frame=frame, missing=["9999-12-31"]) == approx(sum(DAYS) / 5)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"form": "%d/%m/%Y"}, ':2: end: "02/01/2024" could have the day or the month first.*"dates: dmy"'),
        ({"form": "%d/%m/%Y", "dates": "mdy"}, ':2: start: "30/12/2023" is not a date'),
        ({"form": "%d-%b-%y"}, "has no century"),
        ({"form": "%Y%m%d"}, "yyyymmdd"),
        ({"where": "start > 2024-01-15"}, 'this is "2008". Write a date in quotes'),
        ({"expression": "start * 2"}, "this is a date"),
        ({"frame": FRAME.replace(STARTS[2], "2023-02-29")}, ':4: start: "2023-02-29" is not a date'),
        ({"frame": FRAME.replace(STARTS[2], "28/02/2024")}, ':4: start: "28/02/2024" is not a date like'),
    ],
)
def test_what_is_ambiguous_or_no_date_is_refused(mean_of, options, pattern):
    with pytest.raises(InputError, match=pattern):
        mean_of(**options)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("dta", pyreadstat.write_dta),
        ("sav", pyreadstat.write_sav),
        ("xpt", pyreadstat.write_xport),
        ("parquet", pd.DataFrame.to_parquet),
        ("xlsx", pd.DataFrame.to_excel),
        ("", None),
    ],
)
def test_each_formats_own_dates(tmp_path, suffix, write):
    frame, file = (
        FRAME.assign(end=pd.to_datetime(FRAME.end) + pd.Timedelta(hours=12)),
        tmp_path / f"a.{suffix}",
    )
    if write:
        write(frame, file)
    data = {"file": file, "where": 'start > "2024-01-01"'}
    results = study(None if write else frame, "1", data=data, response={"numeric": "end - start"}).results
    assert results["sample"]["mean"] == approx(sum(DAYS[1:]) / 4 + 0.5)


@pytest.mark.parametrize(
    ("suffix", "display", "origin", "per_day"),
    [
        ("dta", "%tdDD/NN/CCYY", date(1960, 1, 1), 1),
        ("dta", "%tcDDmonCCYY_HH:MM", date(1960, 1, 1), 86_400_000),
        ("sav", "MOYR8", date(1582, 10, 14), 86_400),
        ("xpt", "WORDDATE18.", date(1960, 1, 1), 1),
        ("xpt", "NLDATM19.", date(1960, 1, 1), 86_400),
    ],
)
def test_any_display_format_of_a_date_marks_one(tmp_path, suffix, display, origin, per_day):
    write = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}[suffix]
    stored = FRAME.map(lambda day: float((day - origin).days * per_day))
    write(stored, file := tmp_path / f"a.{suffix}", variable_format=dict.fromkeys(FRAME, display))
    data = {"file": file, "where": 'start >= "2024-01-02" and start <= "2024-03-01"'}
    results = study(None, "1", data=data, response={"numeric": "end - start"}).results
    assert results["sample"]["mean"] == approx(sum(DAYS[1:4]) / 3)


def test_a_named_zone_keeps_its_own_calendar():
    frame = pd.DataFrame(
        {"day": pd.to_datetime(["2020-01-01", "2021-01-01", "2021-06-01"]).tz_localize("Europe/Berlin")}
    )
    assert study(frame, "1", response={"numeric": "year(day)"}).results["sample"]["mean"] == approx(6062 / 3)


def test_a_date_is_a_predictor_only_as_a_category():
    frame = pd.DataFrame({"day": pd.to_datetime(STARTS[:2] * 4), "y": [0, 0, 1, 1, 1, 0, 0, 1]})
    with pytest.raises(InputError, match='"day" holds dates'):
        study(frame, "day")
    results = study(frame, "day", variables={"day": {"type": "categorical"}}).results
    assert list(results["models"]["main"]["coefficients"])[1] == "day[2024-01-02]"
    assert "factor(day)[2024-01-02]" in study(frame, "factor(day)").results["models"]["main"]["coefficients"]


@given(st.datetimes(datetime(1000, 1, 1)), st.sampled_from(["%d/%m/%Y %I:%M:%S %p", "%d%b%Y:%H:%M:%S"]))
def test_any_moment_is_read_back(moment, form):
    expected = (moment.replace(microsecond=0) - datetime(1970, 1, 1)) / timedelta(days=1)
    assert parse_dates([moment.strftime(form)], DateForm("d")) == approx([expected], rel=0, abs=1e-8)
