"""The page that lists a folder's studies."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import pytest
from watching import DATA, SPEC, save

from reportgen import tasks

INDEX = Path("outputs/index.html")


def shown():
    body = INDEX.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", "", body)).split())


def linked():
    links = re.findall('<a href="([^"]*)"', INDEX.read_text(encoding="utf-8"))
    return {INDEX.parent / unquote(link) for link in links}


@pytest.fixture
def listed(command):
    """Two studies, of which only results.json is written, since pages are slow to draw."""
    spec = SPEC + "report: {formats: json}\n"
    command("run", ".", first_yaml=spec, other_yaml=spec.replace("First", "Other"), data_csv=DATA)
    assert "2 studies" in shown()
    return spec


def test_the_index_has_each_studys_finding_failed_claims_warnings_or_errors(command):
    spec = SPEC + "claims: {Many took part: sample.n > 99, Some did: sample.n > 9}\n"
    result = command(
        "run", ".", "--formats", "html", study_yaml=spec, bad_yaml="titel: x", data_csv=DATA + ",1\n"
    )
    assert result.stdout.endswith(f"wrote {INDEX}\n")
    finding = tasks.render(["json"], Path("study.yaml")).finding
    assert f"First Failed claim: Many took part {' '.join(finding.split())}" in shown()
    assert "Warning: rows with missing values were left out" in shown()
    assert "bad.yaml This study could not be run.bad.yaml:1" in shown()
    assert "2 studies · 1 could not be run · 1 with a failed claim" in shown()


def test_every_file_is_linked_and_names_stay_text(command):
    save(Path("a #1 100% <é>?.yaml"), SPEC.replace("First", "<script>'\"&amp;"))
    command("run", ".", "--formats", "html,csv", data_csv=DATA)
    assert linked() == {file for file in Path("outputs").glob("*/**/[!.]*") if file.is_file()}
    page = INDEX.read_text(encoding="utf-8")
    assert 'href="./a%20%231%20100%25%20%3C%C3%A9%3E%3F/summary.html"' in page
    assert "<script" not in page and "<script>'\"&amp;" in shown()


def test_the_index_is_the_same_wherever_the_specs_lie(command, listed):
    command("run", ".", bad_yaml="")
    first = INDEX.read_bytes()
    command("run", str(Path.cwd()))
    assert INDEX.read_bytes() == first


@pytest.mark.parametrize("arguments", [[".", "--formats", "json"], ["study.yaml", "--formats", "html"]])
def test_no_index_is_begun_for_results_alone_or_for_one_spec(command, arguments):
    assert command("run", *arguments, study_yaml=SPEC, data_csv=DATA).exit_code == 0
    assert not INDEX.exists()


def test_rerunning_one_spec_renews_its_entry_and_keeps_the_rest(command, listed):
    command("run", "first.yaml", "typo.yaml", "--formats", "json", first_yaml=listed.replace("First", "New"))
    assert re.findall("First|New|Other|typo", shown()) == ["New", "Other"]
    command("run", "first.yaml", first_yaml="")
    assert "New" not in shown() and "1 could not be run" in shown()
    assert linked() == {Path("outputs/other/results.json")}


def test_a_spec_that_has_left_the_folder_leaves_the_index(command, listed):
    Path("other.yaml").unlink()
    command("run", ".")
    assert "Other" not in shown()


def test_after_ctrl_c_the_index_agrees_with_what_was_written(command, listed, monkeypatch):
    def interrupted(formats, spec, render=tasks.render):
        if spec.stem == "other":
            raise KeyboardInterrupt
        return render(formats, spec)

    monkeypatch.setattr(tasks, "render", interrupted)
    command("run", ".", first_yaml=listed.replace("First", "New"))
    assert re.findall("First|New|Other", shown()) == ["New", "Other"]


def test_a_users_own_index_is_never_lost(command, listed):
    INDEX.write_text("mine")
    command("run", "first.yaml")
    assert INDEX.read_text() == "mine"
    command("run", ".")
    assert "2 studies" in shown()
    assert INDEX.with_stem("index.kept-1").read_text() == "mine"
