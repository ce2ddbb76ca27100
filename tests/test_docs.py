"""The README and docs/: every example runs, every link resolves, and the limits are the code's.

A page's blocks are followed in order, beside the examples' data. The words after the fence say how:

sh, console  each command is run, and exits 0 unless it ends in "# exits N". In a console block a command
             starts with "$ ", and prints what follows it
python       is run, and shares its names with the page's other blocks
yaml         is run as a spec in analyses/. Without `data`, its keys are set in the crabs study
file=PATH    is saved as that file, for a later command
into=PATH    sets its keys in that spec, for a later command
in=PATH      is part of that file

In what is printed or quoted, "…" stands for anything and spacing is ignored. Any other block fails the test.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from pkgutil import resolve_name
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from conftest import ANALYSES
from markdown_it import MarkdownIt
from watching import save, watching

import reportgen

ROOT = ANALYSES.parent
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt().enable("table")

# All that is exempt: other programs' code, a drawing, and lines that install, commit, serve or need R.
OTHER_LANGUAGES = {"r", "sas", "stata", "diagram"}
OTHER_COMMANDS = ("pip ", "dask ", "python3 -m venv ", "micromamba ", "make ", "git ", "Rscript ")


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def keys_of(spec):
    """The text of each outermost key, as it was typed."""
    return {part.partition(":")[0]: part for part in re.split(r"(?m)^(?=\w+:)", spec) if part}


def with_keys(spec, keys):
    return "".join((keys_of(spec) | keys_of(keys)).values())


def in_crabs(keys):
    wanted = {"data", "variables", "response", *(() if "models" in keys_of(keys) else ("models", "final"))}
    crabs = keys_of(read("analyses/crabs.yaml"))
    return with_keys("".join(text for key, text in crabs.items() if key in wanted), keys)


def matches(shown, text):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("…"))
    return re.fullmatch(pattern, " ".join(text.split()))


class Reader:
    """Does what a page says."""

    def __init__(self, command, chdir):
        self.command, self.chdir = command, chdir
        self.names, self.unused = {}, []

    def follow(self, page):
        for token in MARKDOWN.parse(page):
            if token.type in ("fence", "code_block"):
                self.block(token.content, *re.split("[ =]", token.info))
        assert not self.unused, f"nothing runs {self.unused}"

    def block(self, text, language, verb=None, path=None):
        match language, verb:
            case _, "file":
                save(Path(path), text)
                self.unused.append(path)
            case "yaml", "into":
                save(Path(path), with_keys(Path(path).read_text("utf-8"), text))
                self.unused.append(path)
            case _, "in":
                assert matches(f"…{text}…", Path(path).read_text("utf-8")), f"{path} lacks {text}"
            case "yaml", None:
                save(Path("analyses/example.yaml"), text if "data" in keys_of(text) else in_crabs(text))
                assert all(claim.holds for claim in reportgen.analyze("analyses/example.yaml").claims)
            case "python", None:
                exec(text, self.names)
            case "sh", None:
                for line in text.splitlines():
                    self.enter(line)
            case "console", None:
                before, *entries = re.split(r"(?m)^\$ ", text)
                assert not before, f"nothing runs {before}"
                for line, _, shown in (entry.partition("\n") for entry in entries):
                    printed = self.enter(line)
                    assert matches(shown, printed), f"{line} printed:\n{printed}"
            case _:
                assert language in OTHER_LANGUAGES, f"nothing runs {text}"

    def enter(self, line):
        if line.startswith(OTHER_COMMANDS):
            return ""
        typed, _, comment = line.partition(" #")
        status = int(stated[1]) if (stated := re.match(r" exits (\d)", comment)) else 0
        return "".join(self.run(shlex.split(part), status) for part in typed.split("&&"))

    def run(self, words, status):
        match words:
            case ["reportgen", "watch", *arguments]:
                with watching(Path.cwd(), "watch", *arguments) as watch:
                    assert watch.shows('class="finding"')
            case ["reportgen", *arguments, ">", file]:
                save(Path(file), self.run(["reportgen", *arguments], status))
            case ["reportgen", *arguments]:
                done = self.command(*arguments)
                assert done.exit_code == status, done.output
                self.unused.clear()
                return done.output
            case ["cd", folder]:
                self.chdir(folder)
            case _:
                assert words[0] in ("mkdir", "cp", "sed"), f"nothing runs {words}"
                subprocess.run(words, check=True)
        return ""


@pytest.fixture
def reader(command, monkeypatch):
    """In a clone whose only study is that of the crabs."""
    shutil.copytree(ANALYSES / "data", "reportgen/analyses/data")
    shutil.copy(ANALYSES / "crabs.yaml", "reportgen/analyses")
    monkeypatch.chdir("reportgen")
    monkeypatch.setenv("COLUMNS", "100")
    return Reader(command, monkeypatch.chdir)


@pytest.mark.parametrize("page", PAGES)
def test_each_example_runs_and_prints_what_the_page_shows(page, reader):
    reader.follow(read(page))


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("```\nreportgen run\n```", "nothing runs"),
        ("    reportgen run", "nothing runs"),
        ("```json\n{}\n```", "nothing runs"),
        ("```sh\nreportgenn run\n```", "nothing runs"),
        ("```console\nreportgen run\n```", "nothing runs"),
        ("```yaml file=study.yaml\ntitle: Unused\n```", "nothing runs"),
        ("```sh\nreportgen validate absent.yaml\n```", "absent.yaml"),
        ("```console\n$ reportgen --version\nreportgen … and more\n```", "printed"),
        ("```yaml in=analyses/crabs.yaml\nfinal: spine\n```", "lacks"),
        ("```yaml\ntitel: Mine\n```", "unknown key"),
    ],
)
def test_an_example_that_is_wrong_or_that_nothing_runs_is_noticed(page, words, reader):
    with pytest.raises((AssertionError, reportgen.InputError), match=words):
        reader.follow(page)


def last_cells(page, heading):
    """The code in the last cell of each row, in the tables whose last column has this heading."""
    tables = re.findall(rf"\| {re.escape(heading)}.*\|\n\|-.*\n((?:\|.*\n)+)", read(page))
    return [re.findall("`(.*?)`", row.split("|")[-2]) for row in "".join(tables).splitlines()]


def test_each_translation_from_r_sas_and_stata_runs_and_names_a_real_table(command):
    draw = np.random.default_rng(1).integers
    ranges = {"y": (0, 2), "z": (0, 2), "x": (0, 9), "g": (1, 4), "k": (1, 4), "r": (0, 5), "n": (5, 9)}
    frame = pd.DataFrame({name: draw(*ends, 120) for name, ends in ranges.items()})
    frame.assign(id=frame.index // 4).to_csv("d.csv", index=False)
    plain = "data: d.csv\nvariables: {g: {type: categorical}}\nresponse: y\nmodels: {m: x + g}\n"
    translations = last_cells("docs/coming-from.md", "in a spec")
    assert len(translations) > 20
    for keys in translations:
        spec = with_keys(plain, "".join(f"{key}\n" for key in keys))
        done = command("run", "study.yaml", "--formats", "json", study_yaml=spec)
        assert done.exit_code == 0, (keys, done.output)
    named = {name for (name,) in last_cells("docs/coming-from.md", "[the report's table]")}
    assert set() < named <= set(reportgen.analyze(ANALYSES / "crabs.yaml").tables)


def anchors(page):
    """As GitHub makes them of the headings."""
    tokens = MARKDOWN.parse(read(page))
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link's file and anchor."""
    for address in re.findall(r'(?:href|src)="(.*?)"', MARKDOWN.render(read(page))):
        if not (parts := urlsplit(unquote(address))).scheme:
            file = (ROOT / page).parent / parts.path if parts.path else ROOT / page
            yield file.resolve(), parts.fragment


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    table = read("README.md").partition("## Documentation")[2]
    assert [page for page in PAGES[1:] if f"]({page})" not in table] == []


# By the start of each row. The limit on a sheet is that of its reader, calamine.
LIMITS = {
    "ratios of a variable": "analysis.effects:MOST_SETTINGS",
    "ratios between": "analysis.effects:MOST_OTHER_PAIRS",
    "categories in a figure": "analysis.curves:MOST_CATEGORIES",
    "cells of several": "analysis.categories:MOST_CELLS_LISTED",
    "cells in a plot": "analysis.influence:MOST_PLOTTED",
    "strata in": "analysis.exact:MOST_STRATA_SHOWN",
    "a spec": "spec.document:MAX_BYTES spec.document:MAX_VALUES spec.document:MAX_DEPTH",
    "an expression": "language.syntax:MAX_TOKENS language.syntax:MAX_DEPTH",
    "derived": "spec.schema:MAX_DERIVED language.syntax:MAX_TOKENS spec.schema:MAX_DERIVED_DEPTH",
    "a title": "spec.fields:MAX_LABEL spec.fields:MAX_SENTENCE",
    "authors": "spec.schema:MAX_AUTHORS",
    "a folder": "report.overrides.folder:MOST_ENTRIES report.overrides.folder:MOST_BYTES",
    "a gzipped": "data.readers.lines:MAX_UNPACKED_BYTES data.readers.lines:MAX_PACKING",
    "a predictor": "data.table:MAX_MAGNITUDE data.response:MAX_COUNT",
    "a response": "spec.response:MAX_CATEGORIES",
    "models": "spec.schema:MAX_MODELS language.terms:MAX_TERMS language.terms:MAX_WORK "
    "engine.design:MAX_PARAMETERS",
    "several categories": "engine.design:MAX_IN_ALL_EQUATIONS",
    "a selection": "analysis.selection:MAX_STEPWISE_TERMS analysis.selection:MAX_SUBSET_TERMS",
    "a spline": "language.terms:MAX_SPLINE_DF spec.fields:MAX_BREAKS",
    "comparisons": "spec.schema:MAX_NAMED",
    "resamples": "spec.schema:MAX_RESAMPLES",
    "an exact test": "engine.enumeration:MOST_WORK",
    "a plan": "spec.plans:MAX_SIZE spec.plans:MAX_RUNS",
}


def numbers_in(text):
    text = re.sub("10([⁰¹²³⁴⁵⁶⁷⁸⁹]+)", r"1e\1", re.sub(" (million|MB)", "e6", text))
    return [float(number) for number in re.findall(r"\d[\de]*", normalize("NFKC", text).replace(",", ""))]


@pytest.mark.parametrize("row", LIMITS)
def test_each_stated_limit_is_the_codes(row):
    (stated,) = re.findall(rf"(?m)^\| {row}.*? \| (.*?)(?:\(and at least.*)?\|$", read("docs/limits.md"))
    assert numbers_in(stated) == [resolve_name(f"reportgen.{name}") for name in LIMITS[row].split()]
