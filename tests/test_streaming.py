"""Parquet folders, held in memory and streamed. Sizes are shrunk, so that few rows take the large path."""

import gc
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import statsmodels.formula.api as smf
from conftest import near
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from scipy.stats import mannwhitneyu

import reportgen
from reportgen.analysis import questions, tally
from reportgen.data import batches, patterns, streaming
from reportgen.data.readers import parquet, pieces
from reportgen.language.values import Column
from reportgen.passes import together, total

ROWS = 3000


def people(rows=ROWS):
    """Sorted, with a level that only the last rows have and gaps that only the first have."""
    random = np.random.default_rng(9)
    frame = pd.DataFrame({"x": np.sort(random.normal(size=rows)), "z": random.gamma(2, size=rows)})
    frame["g"] = random.choice(["b", "c"], rows)
    frame.loc[rows - 200 :: 2, "g"] = "a"
    frame["code"] = np.where(frame.index < rows / 6, "01", random.choice(["01", "1", *"xxxxxx"], rows))
    linear = 0.7 * frame.x + 0.4 * (frame.g == "c") - 0.2 * frame.z
    frame["y"] = (random.random(rows) < expit(linear)).astype(int)
    frame["grade"] = np.digitize(linear + random.logistic(size=rows), [-1, 0, 4])
    frame["count"], frame["score"] = (
        random.poisson(np.exp(linear) * frame.z),
        linear + random.normal(size=rows),
    )
    frame["n"], frame["id"] = frame["count"] + random.integers(1, 4, rows), [f"p{row}" for row in range(rows)]
    frame["site"] = random.choice([*map(str, range(30)), *"abcdefghij", "007"], rows)
    frame.loc[:100:3, "z"] = np.nan
    return frame


PEOPLE = people()


def save(frame, folder, files=12):
    Path(folder).mkdir(parents=True)
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), files)):
        frame.iloc[rows].to_parquet(Path(folder, f"part-{number}.parquet"), row_group_size=100, index=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(PEOPLE, "people")


@pytest.fixture
def stream(monkeypatch):
    """Streams what is analysed afterwards."""
    monkeypatch.setattr(patterns, "MOST_CELLS", 100)

    def start():
        monkeypatch.setattr(streaming, "STREAMED_FROM_VALUES", 0)
        monkeypatch.setattr(batches, "MOST_ROWS_BY_HAND", 50)
        monkeypatch.setattr(pieces, "PART_ROWS", 1000)
        monkeypatch.setattr(parquet, "_batch_rows", lambda _: 500)
        monkeypatch.setattr(parquet.ParquetData, "cells", lambda *_: pytest.fail("it was read whole"))

    return start


def analyze(terms="x + z + g", data=None, **spec):
    data = {"file": "people", **(data or {})}
    return reportgen.analyze({"data": data, "response": {"event": "y"}, "models": {"main": terms}, **spec})


def numbers(analysed):
    return {key: value for key, value in analysed.results.items() if key != "provenance"}


def assert_is_logit(analysed, frame, terms):
    fit = smf.logit(f"y ~ {terms}", frame).fit(disp=False, tol=1e-12)
    found = analysed.results["models"]["main"]["coefficients"].values()
    assert sorted(one["estimate"] for one in found) == approx(sorted(fit.params), rel=1e-7)
    assert sorted(one["se"] for one in found) == approx(sorted(fit.bse), rel=1e-5)


def test_a_folder_is_its_files_in_the_order_of_their_numbers(folder):
    Path("people/_SUCCESS").touch()
    Path("people/.part-0.parquet").write_text("a writer's own note")
    assert_is_logit(analysed := analyze(), PEOPLE, "x + z + g")
    whole = reportgen.analyze({"response": {"event": "y"}, "models": {"main": "x + z + g"}}, PEOPLE)
    assert numbers(analysed) == near(numbers(whole), rel=1e-9)


@pytest.mark.parametrize("streamed", [False, True])
def test_the_names_of_folders_are_columns(tmp_path, monkeypatch, stream, streamed):
    monkeypatch.chdir(tmp_path)
    PEOPLE.to_parquet("people", partition_cols=["g"])
    if streamed:
        stream()
    assert_is_logit(analyze(), PEOPLE, "x + z + g")


STUDIES = {
    "several models": {"models": {"small": "x", "main": "spline(x, 3) + log(z) + g + code"}},
    "an interaction": {"terms": "x * g + z", "predictions": {"one": {"x": 0, "g": "a", "z": 1}}},
    "a filter": {"terms": "x + high", "data": {"where": "x > -0.3", "derive": {"high": "z > 2"}}},
    "few patterns": {"terms": "g + cut(x, [-9, 0, 1, 9]) + factor(grade)"},
    "separation": {"terms": "x + I(y == 1 & g == 'a')"},
    "Firth": {"terms": {"terms": "x + g", "method": "firth"}},
    "a selection": {"terms": {"terms": "x + z + code", "select": "backward", "link": "probit"}},
    "robust errors": {"inference": {"errors": "robust"}},
    "clusters": {"inference": {"errors": {"cluster": "site"}}, "sensitivity": {"top": {"where": "x > 1.2"}}},
    "clusters of few patterns": {"terms": "g", "inference": {"errors": {"cluster": "n"}}},
    "a subset that lacks a level": {"sensitivity": {"low": {"where": "x < 0.5"}}},
    "trials": {"response": {"events": "count", "trials": "n"}, "data": {"frequency": "grade"}},
    "a small table": {
        "response": {"ordinal": ["count", "n", "grade"]},
        "terms": "z",
        "data": {"where": "x > 2.4"},
    },
    "separation by two numbers": {"response": {"event": "x + z > 2"}, "inference": {"intervals": "wald"}},
    "ordinal": {"response": {"ordinal": "grade"}},
    "nominal": {"response": {"nominal": "code"}, "terms": "z + g"},
    "a rate": {"response": {"count": "count"}, "terms": {"terms": "x + g", "offset": "log(z)"}},
    "a number": {"response": {"numeric": "score"}},
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_stream_gives_the_results_of_memory(folder, stream, name):
    held = analyze(**STUDIES[name])
    stream()
    assert numbers(analyze(**STUDIES[name])) == near(numbers(held), rel=2e-5, abs=2e-6)


@pytest.mark.parametrize("name", ["several models", "a filter"])
def test_no_block_waits_for_the_garbage_collector(folder, stream, name):
    """It counts objects and not bytes, so gigabytes of blocks could pile up between its visits."""
    stream()
    gc.collect()
    gc.disable()
    try:
        analyze(**STUDIES[name])
        held = sum(len(one.values) for one in gc.get_objects() if isinstance(one, Column))
    finally:
        gc.enable()
    assert held < 20 * ROWS


def test_a_stream_names_rows_by_their_ids(folder, stream):
    stream()
    flagged = analyze(data={"id": "id"}).results["diagnostics"]["influence"]
    assert list(flagged) == [f"p{one['row'] - 1} (row {one['row']})" for one in flagged.values()] != []


@pytest.mark.parametrize("streamed", [False, True])
def test_a_bad_value_is_placed_in_its_own_file(tmp_path, monkeypatch, stream, streamed):
    monkeypatch.chdir(tmp_path)
    save(PEOPLE.assign(z=PEOPLE.z.mask(PEOPLE.index == 2510, 0)), "people")
    if streamed:
        stream()
    with pytest.raises(reportgen.InputError, match=r"people/part-10\.parquet, row 11.*undefined"):
        analyze("log(z)")


@pytest.mark.parametrize("kind", [pa.binary(), pa.string_view()])
def test_text_of_any_kind_is_typed_as_a_whole(tmp_path, monkeypatch, stream, kind):
    monkeypatch.chdir(tmp_path)
    table = pa.Table.from_pandas(PEOPLE[["x", "y"]])
    pq.write_table(table.append_column("code", pa.array(list(PEOPLE.code), kind)), "all.parquet", 100)
    stream()
    assert_is_logit(analyze("x + code", {"file": "all.parquet"}), PEOPLE, "x + code")


def test_a_row_of_totals_is_refused_at_any_size(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = PEOPLE[["x", "count", "n"]]
    save(pd.concat([frame, frame.sum().to_frame().T]), "people")
    monkeypatch.setattr(streaming, "STREAMED_FROM_VALUES", 0)
    monkeypatch.setattr(batches, "MOST_ROWS_BY_HAND", 50)
    with pytest.raises(reportgen.InputError, match="the sum of those above"):
        analyze("x", response={"events": "count", "trials": "n"})


def test_a_linked_folder_is_not_passed_over(folder):
    save(PEOPLE, "more")
    Path("people/more").symlink_to(Path("more").absolute())
    with pytest.raises(reportgen.InputError, match="links to a folder"):
        analyze()


def test_a_spec_is_drafted_for_a_folder(command):
    save(PEOPLE[["x", "g", "y"]], "people")
    assert command("validate", "study.yaml", study_yaml=command("init", "people").stdout).exit_code == 0


def test_a_stream_counts_all_its_rows_in_a_refusal(folder, stream):
    stream()
    with pytest.raises(reportgen.InputError, match="none of the 3,000 subjects"):
        analyze("x", response={"event": "x > 9"})
    with pytest.raises(reportgen.InputError, match="no rows are left: 3,000 not meeting"):
        analyze("x", {"where": "x > 9"})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: PEOPLE.drop(columns="z").to_parquet(file), '"z" is a column of only one'),
        (lambda file: PEOPLE.astype({"x": str}).to_parquet(file), "another type"),
        (lambda file: file.write_text("x,y"), "cannot be read as Parquet"),
    ],
)
def test_a_file_that_does_not_belong_is_named(folder, spoil, words):
    spoil(Path("people/part-7.parquet"))
    with pytest.raises(reportgen.InputError, match=rf"part-7\.parquet: .*{words}"):
        analyze()


def test_any_file_changes_the_digest_of_its_folder(folder):
    before = analyze("x").results["provenance"]["data"]
    PEOPLE[:5].to_parquet("people/part-12.parquet", index=False)
    assert analyze("x").results["provenance"]["data"] != before


def test_rounded_tables_keep_within_the_bounds_that_the_report_states(folder, stream, monkeypatch, read):
    stream()
    for module in (tally, questions):
        monkeypatch.setattr(module, "MOST_EXACT", 1000)
        monkeypatch.setattr(module, "ROUNDING", 2**-5)
    monkeypatch.setattr(tally, "FEW_VALUES", 50)
    text = read(analysed := analyze("x"), "report")
    assert_is_logit(analysed, PEOPLE, "x")

    events, others = PEOPLE.x[PEOPLE.y == 1], PEOPLE.x[PEOPLE.y == 0]
    exact = mannwhitneyu(events, others).statistic / len(events) / len(others)
    bound = float(re.search(r"ROC curve by at most (0\.\d+)", text)[1])
    assert 0 < abs(analysed.results["diagnostics"]["roc"]["auc"] - exact) < bound < 0.01
    quartile = analysed.results["characteristics"]["x"]["all"]["upper_quartile"]
    share = float(re.search(r"more than ([\d.]+)% of its size", text)[1]) / 100
    assert 0 < abs(quartile / PEOPLE.x.quantile(0.75) - 1) < share


@given(st.lists(st.integers(0, 4), min_size=1, max_size=40))
def test_tasks_that_share_passes_get_their_own_answers(rounds):
    blocks = list(range(20))

    def task(count):
        return [total(lambda block, power=power: block**power, blocks) for power in range(count)]

    expected = [[sum(block**power for block in blocks) for power in range(count)] for count in rounds]
    assert together("", task, rounds) == expected


@pytest.mark.parametrize("inside_a_pass", [False, True])
def test_a_task_that_fails_ends_the_others(inside_a_pass):
    def task(number):
        while number:  # These would go on for ever.
            total(abs, range(20))
        return total(lambda block: 1 / block, range(20)) if inside_a_pass else 1 / number

    with pytest.raises(ZeroDivisionError):
        together("", task, [1, 2, 0, 3])
