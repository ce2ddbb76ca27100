"""A stranger's spec can do no harm: limits, users' text, and the files that a run may touch."""

import gzip
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from conftest import page_text, study
from pypdf import PdfReader
from test_cli import DATA, OUT, SPEC, snapshot

import reportgen.tasks
from reportgen.report.fonts import ALWAYS_SET, Fonts


def terms(text):
    return SPEC.replace("x + g", text)


def powers(count):
    return [f"I(x^1.{power:02})" for power in range(count)]


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(9))
DOUBLINGS = ", ".join(f"d{k + 1}: d{k} + d{k}" for k in range(40))
PAST_LIMITS = {
    "size": (SPEC + "#" * 10**6, "at most 1,000,000 bytes"),
    "aliases": (ALIASES, "more than 100,000 values"),
    "a long alias": (f"a: &a {'x' * 10**5}\nb: [{'*a, ' * 10**4}]", "aliases written out"),
    "nesting": ("a: " + "[" * 10**5, "nested more than 12"),
    "brackets": (terms("(" * 1000 + "x" + ")" * 1000), "nested more than 30"),
    "length": (terms("x + " * 10**5 + "g"), "more than 10,000 names"),
    "terms": (terms(" * ".join(powers(40))), "more than 2,000 terms"),
    "crossings": (terms(f"({' * '.join(powers(10))})" + f":({' * '.join(powers(10))})" * 50), "steps"),
    "parameters": (terms(":".join(f"spline(x + {k}, 20)" for k in range(8))), "more than 2,000 parameters"),
    "subsets": (terms(f"{{terms: {' + '.join(powers(40))}, select: subsets}}"), "at most 20"),
    "resamples": (SPEC + "diagnostics: {validation: {bootstrap: 1e9}}", "to 100,000"),
    "models": (SPEC + "".join(f"  m{k}: x\n" for k in range(300)), "at most 200"),
    "derived": (
        SPEC.replace(
            "data.csv", f"{{file: data.csv, derive: {{{', '.join(f'd{k}: x' for k in range(2000))}}}}}"
        ),
        "at most 1,000",
    ),
    "tracing": (
        SPEC.replace("data.csv", f"{{file: data.csv, derive: {{d0: x, {DOUBLINGS}}}}}"),
        "more than 10,000 parts",
    ),
    "categories": (
        terms("spline(x, 20) * spline(x + 1, 20) * g")
        .replace("event: y == 1", "nominal: k")
        .replace("data.csv", "{file: data.csv, derive: {k: floor(x / 2)}}"),
        "more than 5,000 parameters",
    ),
    "faults": (SPEC + "".join(f"key{k}: 1\n" for k in range(5000)), "and more"),
    "unpacking": (SPEC.replace("data.csv", "data.csv.gz"), "unpacks to more than"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """One run of them all, in a process with 2 GB of memory."""
    folder = tmp_path_factory.mktemp("limits")
    (folder / "data.csv").write_text(DATA)
    (folder / "data.csv.gz").write_bytes(gzip.compress(b"0" * 2**24) * 1000)
    for name, (spec, _) in PAST_LIMITS.items():
        (folder / f"{name}.yaml").write_text(spec)
    capped = "from resource import *; setrlimit(RLIMIT_DATA, (2**31, 2**31))\n"
    capped += "from reportgen.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", capped, "run", "."], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 2
    return done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("name", PAST_LIMITS)
def test_each_limit_is_refused_under_a_memory_cap(refusals, name):
    file = "data.csv.gz" if name == "unpacking" else f"{name}.yaml"
    assert re.search(f"(?m)^({file}.*|(?=and)){PAST_LIMITS[name][1]}", refusals)


def test_the_longest_chain_of_derived_columns_serves_a_prediction(crabs):
    derive = {"a0": "width", **{f"a{step + 1}": f"a{step}" for step in range(99)}}
    found, expected = (
        study(crabs, term, data={"derive": derive}, predictions={"wide": {"width": 30}}).results[
            "predictions"
        ]
        for term in ("a99", "width")
    )
    assert found["wide"]["estimate"] == pytest.approx(expected["wide"]["estimate"])


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("https://example.invalid/a.csv", "nothing is downloaded"),
        ("key", "not of a kind"),
        ("a.csv", "links to"),
    ],
)
def test_only_local_data_files_are_read(command, file, words):
    Path("key").write_text("secret,words\n")
    Path("a.csv").symlink_to("key")
    result = command("run", "study.yaml", study_yaml=SPEC.replace("data.csv", file))
    assert (result.exit_code, words in result.stderr, "secret" in result.stderr) == (2, True, False)


def test_a_cell_cannot_send_commands_to_a_log(command):
    result = command("run", "study.yaml", study_yaml=SPEC, data_csv=DATA + '"\x1b[2J\n::error::x",a,1\n')
    assert r'"\x1b[2J\n::error::x"' in result.stderr


def test_links_lead_no_write_outside_the_output_folder(command):
    Path("elsewhere").mkdir()
    OUT.parent.mkdir()
    OUT.symlink_to("../elsewhere")
    assert command("run", "study.yaml", study_yaml=SPEC, data_csv=DATA).exit_code == 2
    OUT.unlink()
    OUT.mkdir()
    (OUT / "results.json").symlink_to("../../elsewhere/target")
    assert command("run", "study.yaml", "--formats", "json").exit_code == 0
    assert not list(Path("elsewhere").iterdir())


def test_a_page_that_we_did_not_write_is_kept(command):
    OUT.mkdir(parents=True)
    (OUT / "report.html").write_text("mine")
    command("run", "study.yaml", "--formats", "html", study_yaml=SPEC, data_csv=DATA)
    assert snapshot()["report.kept-1.html"] == b"mine"
    assert b"<h1>" in snapshot()["report.html"]


def test_a_terminated_run_leaves_the_earlier_outputs(command, monkeypatch):
    command("run", "study.yaml", "--formats", "json", study_yaml=SPEC, data_csv=DATA)
    before = snapshot()
    monkeypatch.setattr(shutil, "copy2", lambda *_, **__: signal.raise_signal(signal.SIGTERM))
    assert (command("run", "study.yaml", data_csv=DATA + "7,a,1\n").exit_code, snapshot()) == (143, before)


@pytest.mark.parametrize("failure", [PermissionError(13, "Permission denied"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_at", [0, 2, 3])
def test_a_run_that_stops_among_its_renames_undoes_them(command, monkeypatch, failure, failing_at):
    command("run", "study.yaml", "--formats", "pdf", study_yaml=SPEC, data_csv=DATA)
    (OUT / "report.html").write_text("mine")
    before, rename, calls = snapshot(), Path.replace, iter(range(99))

    def failing(path, target):
        if next(calls) == failing_at:
            raise failure
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", failing)
    assert command("run", "study.yaml", "--formats", "html", data_csv=DATA + "7,a,1\n").exit_code in (2, 130)
    assert snapshot() == before


def test_no_kind_of_fault_stops_the_other_specs(command, monkeypatch):
    analyze = reportgen.tasks.analyze
    monkeypatch.setattr(
        reportgen.tasks, "analyze", lambda spec: 1 / 0 if spec.stem == "bug" else analyze(spec)
    )
    Path("empty").mkdir()
    files = dict.fromkeys(["bug_yaml", "twin_yaml", "twin_yml", "study_YAML"], SPEC)
    result = command("run", "empty", ".", "--formats", "json", data_csv=DATA, **files)
    assert (result.exit_code, [folder.name for folder in OUT.parent.iterdir()]) == (3, ["study"])


@pytest.mark.parametrize(
    "typed",
    [
        SPEC.replace(": ", ":\u00a0").replace("  main", "\u00a0\u00a0main").encode(),
        SPEC.replace("data.csv", "“data.csv”").replace("y == 1", "“y = 1”").encode(),
        f"title: Café\n{SPEC}".encode("cp1252"),
        SPEC.replace("\n", "\r\n").encode("utf-16"),
        SPEC.encode("utf-8-sig"),
    ],
)
def test_a_spec_as_an_editor_saves_it(command, typed):
    command("run", "study.yaml", "--formats", "json", study_yaml=SPEC, data_csv=DATA)
    Path("study.yaml").write_bytes(typed)
    assert command("check", "study.yaml").exit_code == 0


def pdf_text(file):
    return "".join("".join(page.extract_text() for page in PdfReader(file).pages).split())


def test_markup_stays_text_wherever_it_is_written(tmp_path, crabs):
    def text(role):
        return f"{role}<script>#import $x$ {{{{ 7*7 }}}}|\"'\\<b>&amp;"

    roles = ["title", "label", "unit", "event", "people", "level", "column", "model", "guess", "subset"]
    roles.append("claim")
    frame = crabs.assign(
        **{text("column"): crabs.color.map(lambda code: text("level") if code > 2 else "light")}
    )
    analysed = study(
        frame,
        "1",
        title=text("title"),
        data={"subjects": text("people")},
        variables={"width": {"label": text("label"), "unit": text("unit")}},
        response={"event": "y", "label": text("event")},
        models={"small": "width", text("model"): f"width + `{text('column')}`"},
        predictions={text("guess"): {"width": 25, text("column"): "light"}},
        claims={text("claim"): "sample.n < 0"},
        sensitivity={text("subset"): "width < 33"},
    )
    written = {path.name: path for path in analysed.write(tmp_path)}
    page, printed = page_text(analysed, tmp_path / "again", "report"), pdf_text(written["report.pdf"])
    for role in roles:
        assert text(role) in page
        assert text(role).replace(" ", "") in printed
    assert "<script" not in written["report.html"].read_text("utf-8")
    assert text("model") in json.loads(written["results.json"].read_bytes())["models"]


def test_greek_cyrillic_and_accents_print_in_text_and_figures(tmp_path, crabs, recwarn):
    label = "πλάτος ширина Łódź Việt"
    analysed = study(crabs, "width", variables={"width": {"label": label}})
    printed = pdf_text(analysed.write(tmp_path, ["pdf"])[1])
    assert printed.count(label.replace(" ", "")) >= 3
    assert not recwarn


def test_a_character_that_no_font_has_is_marked_and_reported(command):
    result = command("run", "study.yaml", study_yaml=SPEC + "variables: {x: {label: 年齢}}", data_csv=DATA)
    printed = pdf_text(OUT / "summary.pdf")
    assert (result.exit_code, "年 U+5E74" in result.stderr, "report.fonts" in result.stderr) == (
        0,
        True,
        True,
    )
    assert "□□" in printed
    assert "□standsforacharacter" in printed


def test_a_folder_of_fonts_supplies_more_characters(command):
    spec = SPEC + "title: ⵜⴰⵎⴰⵣⵉⵖⵜ\n"
    assert "U+2D30" in command("run", "study.yaml", study_yaml=spec, data_csv=DATA).stderr
    Path("fonts").mkdir()
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), "fonts")
    assert not command("run", "study.yaml", study_yaml=spec + "report: {fonts: fonts}").stderr
    assert "ⵜⴰⵎⴰⵣⵉⵖⵜ" in pdf_text(OUT / "summary.pdf")


def test_the_characters_that_are_never_tried_have_glyphs():
    assert Fonts(None).can_set(" ".join(sorted(filter(str.isprintable, ALWAYS_SET))))
