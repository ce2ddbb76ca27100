"""The commands: what they write, and what they refuse."""

from pathlib import Path

import pytest

DATA = "x,g,y\n" + "".join(f"{index},{'ab'[index % 2]},{int(index % 3 == 0)}\n" for index in range(1, 41))
SPEC = "data: data.csv\nresponse: {event: y == 1}\nmodels:\n  main: x + g\n"
OUT = Path("outputs/study")


def snapshot():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


@pytest.fixture
def stored(command):
    assert command("run", "study.yaml", "--formats", "json", study_yaml=SPEC, data_csv=DATA).exit_code == 0


def test_run_writes_five_files_and_the_same_bytes_again(command):
    command("run", "study.yaml", study_yaml=SPEC, data_csv=DATA)
    first = snapshot()
    assert sorted(first) == ["report.html", "report.pdf", "results.json", "summary.html", "summary.pdf"]
    command("run", "study.yaml")
    assert snapshot() == first


def test_our_stale_pages_go_and_a_users_files_stay(command):
    command("run", "study.yaml", study_yaml=SPEC, data_csv=DATA)
    (OUT / "report.html").write_text("mine")
    command("run", "study.yaml", "--formats", "json")
    assert sorted(snapshot()) == ["report.html", "results.json"]


def test_a_full_disk_leaves_the_earlier_outputs_whole(command, stored, monkeypatch):
    before, write = snapshot(), Path.write_bytes

    def failing(path, content):
        if path.name == "report.html":
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing)
    result = command("run", "study.yaml", "--formats", "html", data_csv=DATA + "7,a,1\n")
    assert (result.exit_code, snapshot()) == (2, before)
    assert "No space left" in result.stderr


def test_every_fault_of_a_spec_is_listed_with_its_line(command):
    spec = """data: {file: data.csv, where: x > 1 +}
titel: Mine
response: {event: y == 1}
models:
  main: x + gg
  main: x
  other: xx
final: mian
inference: {level: 95}
"""
    result = command("run", "study.yaml", study_yaml=spec, data_csv=DATA)
    lines = result.stderr.splitlines()
    assert result.exit_code == 2
    assert [line.split(": ")[0] for line in lines] == [f"study.yaml:{line}" for line in (1, 2, 5, 6, 7, 8, 9)]
    assert lines[1].endswith('Did you mean "title"?')
    assert lines[5] == 'study.yaml:8: final: no model "mian". Did you mean "main"?'


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("", '"response" is required'),
        ("- a list", "expected keys"),
        (SPEC.replace("  main", "\tmain"), "study.yaml:4: not valid YAML"),
        (SPEC.replace("data.csv", "dat.csv"), 'Did you mean "data.csv"?'),
        (SPEC.replace("y == 1", "y == 1, label: ill, or dead"), "a comma ends a value"),
        (SPEC.replace("y == 1", "g == 'c'"), 'g holds "a", "b"'),
        (SPEC.replace("y == 1", "g == b"), 'put it in quotes: "b"'),
        (SPEC.replace("y == 1", "x"), "a condition is needed"),
        (SPEC.replace("x + g", "log(x - 1)"), "data.csv:2: log(x-1): the value is undefined"),
        (SPEC.replace("x + g", "factor(x)"), "differs for every subject"),
        (
            SPEC.replace("event: y == 1", "events: x, trials: 30"),
            "data.csv:32: x: there are 31 events in only 30",
        ),
        (SPEC.replace("event: y == 1", "events: x / 2, trials: 30"), "whole number"),
        (SPEC + "variables: {g: {reference: c}}", "study.yaml:5: variables.g.reference: no row"),
        (SPEC + "variables: {g: {levels: [a]}}", 'data.csv:2: g: "b" is not among the levels'),
        (SPEC + "variables: {h: {label: H}}", 'no column "h"'),
        (SPEC + "introduction: We saw {{ sample.m }}.", 'the results have no "m"'),
        (SPEC + "title: !!python/name:os.system x", "needs quotes"),
        (SPEC.replace("data.csv", "{file: data.csv, where: ! missing(x)}"), "needs quotes"),
        (SPEC.replace("data.csv", "{file: data.csv, where: x != 'high'}"), 'no row has "high"'),
        (SPEC.replace("data.csv", "{file: data.csv, where: g != 3}"), 'no row has "3"'),
        (SPEC.replace("data.csv", "{file: data.csv, missing: -99 -98}"), "[-99, -98]"),
        (
            SPEC.replace("data.csv", "{file: data.csv, derive: {w: pmin(x, 3)}}"),
            'quotes around the value of "w"',
        ),
        (
            SPEC.replace("data.csv", "{file: data.csv, derive: {X: 1}}").replace("x + g", "log(.)"),
            "on its own",
        ),
        (SPEC.replace("data.csv", "{file: data.csv, derive: {x: x * 2}}").replace("x + g", "X"), 'mean "x"'),
        (SPEC.replace("data.csv", "{file: data.csv, id: .}"), 'no column "."'),
        (SPEC + "title: &a [*a]", "nested more than"),
    ],
)
def test_a_bad_spec_is_refused_and_nothing_is_touched(command, stored, spec, words):
    before = snapshot()
    result = command("run", "study.yaml", study_yaml=spec)
    assert (result.exit_code, snapshot()) == (2, before)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (DATA + "\n<5,a,1\n", 'data.csv:43: x: "<5" is not a plain number'),
        (DATA + "5,A,1\n", "data.csv:42: g:"),
        (DATA + "5,1\n", "data.csv:42: the header has 3 cells"),
        (DATA + '5,a,"1\n6,b,0\n', "data.csv:42: a quote"),
        (DATA.replace("x,g,y", "x,x,y"), '2 columns are called "x"'),
        ("x,g,y,note\n" + '1,a,0,"said\n2,b,1,\n3,a,0,5" tall\n4,b,1,\n', "data.csv:2: a quote"),
        (DATA + "820,Total,13\n", "data.csv:42: g: this row is the sum"),
        (DATA + ".,a,1\n" * 50 + "<5,a,1\n", '"<5" is not a plain number'),
        ("x,g,y\n", "no rows"),
        ("", "empty"),
    ],
)
def test_bad_data_are_refused_with_their_line(command, data, words):
    result = command("run", "study.yaml", study_yaml=SPEC, data_csv=data)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_hyphen_in_a_name_suggests_backticks(command):
    data = DATA.replace("x,g,y", "x-g,g,y")
    assert (
        "`x-g`" in command("run", "study.yaml", study_yaml=SPEC.replace("x + g", "x-g"), data_csv=data).stderr
    )


def test_one_bad_spec_does_not_stop_a_folder(command):
    result = command("run", ".", "--formats", "json", bad_yaml="", study_yaml=SPEC, data_csv=DATA)
    assert (result.exit_code, list(snapshot())) == (2, ["results.json"])


def test_two_specs_with_one_stem_are_refused(command):
    assert command("run", ".", study_yaml=SPEC, study_yml=SPEC, data_csv=DATA).exit_code == 2
    assert not OUT.exists()


def test_more_clashes_than_are_listed_do_not_stop_the_other_specs(command):
    twins = {f"twin{number}_{suffix}": SPEC for number in range(101) for suffix in ("yaml", "yml")}
    result = command("run", ".", "--formats", "json", study_yaml=SPEC, data_csv=DATA, **twins)
    assert (result.exit_code, list(snapshot())) == (2, ["results.json"])
