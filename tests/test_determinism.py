"""The same inputs give the same bytes, and results say what their inputs were."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ANALYSES, page_text, study
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from pytest import approx
from test_cli import DATA, SPEC

import reportgen
from reportgen.batch import attempt_each
from reportgen.engine.family import deviance_of

ROOT = ANALYSES.parent
SIMULATION = {"method": "simulation", "term": "width", "odds_ratio": 1.3, "n": 100, "runs": 100}


def in_new_process(*arguments, before="", folder=None, **environment):
    program = f"import os, sys, atexit\n{before}\nfrom reportgen.cli import main\nmain()"
    line = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(line, cwd=folder, env=os.environ | environment, check=True, capture_output=True)


def test_no_setting_of_the_machine_changes_a_byte(tmp_path):
    """The large study has enough blocks for threads to share."""
    random, specs, elsewhere = np.random.default_rng(1), tmp_path / "specs", tmp_path / "elsewhere"
    specs.mkdir()
    elsewhere.mkdir()
    (elsewhere / "matplotlibrc").write_text("lines.linewidth: 9\naxes.formatter.use_locale: True\n")
    x, g = random.normal(size=140_000).round(6), random.choice(["é", "Z", "a"], 140_000)
    frame = pd.DataFrame({"x": x, "g": g, "y": (x + random.logistic(size=len(x)) > 0).astype(int)})
    frame.to_csv(specs / "data.csv", index=False)
    frame[:80].to_csv(specs / "few.csv", index=False)
    (specs / "large.yaml").write_text(SPEC)
    (specs / "random.yaml").write_text(
        SPEC.replace("data.csv", "few.csv").replace("x + g", "{terms: x * g, select: both, keep: x}")
        + "diagnostics: {validation: {bootstrap: 10}}\nclaims: {Some were seen: sample.n > 0}\n"
        + "power: {next: {method: simulation, term: x, odds_ratio: 2, n: 50, runs: 100}}\n"
        + "report: {formats: [html, pdf, docx, md, csv, svg, png]}\n"
    )
    in_new_process("run", ".", "--out", tmp_path / "first", folder=specs, PYTHONHASHSEED="1", TZ="UTC")
    settings = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONUTF8": "0", "SOURCE_DATE_EPOCH": "99"}
    settings |= {"PYTHONHASHSEED": "2", "OPENBLAS_NUM_THREADS": "1"}
    one_core = "if hasattr(os, 'sched_setaffinity'): os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    in_new_process("run", specs, "--jobs", 2, before=one_core, folder=elsewhere, **settings)
    first, second = (
        {file.relative_to(out): hashlib.sha256(file.read_bytes()).digest() for file in out.glob("*/**/*.*")}
        for out in (tmp_path / "first", elsewhere / "outputs")
    )
    assert first == second
    assert {".json", ".html", ".pdf", ".docx", ".md", ".csv", ".svg", ".png"} <= {one.suffix for one in first}


def test_a_font_of_the_machines_moves_nothing_in_a_figure(monkeypatch):
    analysed, manager = reportgen.analyze(ANALYSES / "alligators.yaml"), font_manager.fontManager
    before = analysed.render(["html"])
    georgia = font_manager.FontEntry(
        fname=str(font_manager.findfont("DejaVu Sans Mono")), name="Georgia", size="scalable"
    )
    monkeypatch.setattr(manager, "ttflist", [georgia, *manager.ttflist])
    manager._findfont_cached.cache_clear()
    assert analysed.render(["html"]) == before


def test_check_imports_no_drawing_library():
    listing = "atexit.register(lambda: print(*sys.modules))"
    specs = [ANALYSES / f"{name}.yaml" for name in ("crabs", "planning", "alligators")]
    loaded = in_new_process("check", *specs, before=listing, folder=ROOT).stdout.decode().split()
    assert "reportgen.reproduce.drift" in loaded
    assert {"matplotlib", "typst", "PIL", "jinja2", "pandas", "docx"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("mishap", "draws_here"),
    [
        ("pass", False),
        (
            "processes._start = os._exit; processes.gc.get_threshold = lambda: (1,)",
            True,
        ),  # It dies as it starts.
        ("processes.ProcessPoolExecutor = lambda *_: open('no such semaphore')", True),
    ],
)
def test_a_second_process_draws_the_same_figures(tmp_path, mishap, draws_here):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "theme.yaml").write_text('accent: "#aa0011"\n')
    (tmp_path / "data.csv").write_text(DATA)
    (tmp_path / "study.yaml").write_text(SPEC + "report: {templates: own}\n")
    (tmp_path / "pickle.py").write_text("open('imported', 'w')")
    before = f"""
sys.path = [one for one in sys.path if one]  # As in the installed command.
from reportgen import processes
{mishap}
atexit.register(lambda: print('matplotlib' in sys.modules))
"""
    ran = in_new_process(
        "run", "study.yaml", "--formats", "html", "--jobs", 2, before=before, folder=tmp_path
    )
    assert ran.stdout.split()[-1].decode() == str(draws_here)
    expected = reportgen.analyze(tmp_path / "study.yaml").render(["html"])["report.html"]
    assert (tmp_path / "outputs/study/report.html").read_bytes() == expected
    assert not (tmp_path / "imported").exists()


def test_a_process_that_is_stopped_as_it_answers_leaves_nothing_waiting():
    """Each answer is far more than a pipe holds."""
    program = """
import time
from reportgen import processes
for pause in range(5):
    with processes.assisted():
        answers = [processes.assistant.get().submit(bytes, 20_000_000) for _ in range(20)]
        answers[0].result()
        time.sleep(pause / 200)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60).returncode == 0


def name_unless_in_a_worker(parent, spec):
    return spec.stem if os.getpid() == parent or spec.stem == "a" else os._exit(1)


def test_the_specs_of_a_worker_that_dies_are_still_done():
    work, specs = partial(name_unless_in_a_worker, os.getpid()), [Path(f"{name}.yaml") for name in "abc"]
    assert [found for _, found in attempt_each(work, specs, jobs=2)] == ["a", "b", "c"]


def test_adding_a_random_task_changes_no_other_tasks_draws(crabs):
    def run(seed=1, **spec):
        return study(crabs, "width", seed=seed, **spec).results

    validation = {"diagnostics": {"validation": {"bootstrap": 10}}}
    both = run(power={"new": SIMULATION, "old": SIMULATION}, **validation)
    assert both["power"]["old"] == run(power={"old": SIMULATION})["power"]["old"] != both["power"]["new"]
    assert both["diagnostics"] == run(**validation)["diagnostics"] != run(2, **validation)["diagnostics"]


def test_the_recorded_command_reproduces_the_report(command):
    Path("-my study.yaml").write_text(SPEC + "seed: 7")
    Path("data.csv").write_bytes(DATA.encode())
    analysed = reportgen.analyze(Path("-my study.yaml").absolute())
    provenance = analysed.results["provenance"]
    assert (provenance["data"], provenance["seed"]) == (hashlib.sha256(DATA.encode()).hexdigest(), 7)
    assert command(*shlex.split(provenance["command"])[1:]).exit_code == 0
    assert {file.name: file.read_bytes() for file in Path("outputs/-my study").iterdir()} == analysed.render()
    page = page_text(analysed, "again", "report")
    shown = [provenance["spec"][:16], provenance["data"][:16], provenance["command"], "seed of 7"]
    assert all(text in page for text in [*shown, f"NumPy {np.__version__}"])


def test_the_oldest_libraries_that_are_checked_are_the_oldest_allowed():
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    for pin in (ROOT / "constraints-oldest.txt").read_text().splitlines()[1:]:
        assert re.sub(r"(\.0)+$", "", pin).replace("==", ">=") in allowed


def test_rounding_is_not_magnified_where_a_model_fits_exactly():
    """The two groups have the same risk, so every residual and statistic is zero."""
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "k": [7, 21, 14, 35], "n": [30, 90, 60, 150]})
    results = study(frame, "x", response={"events": "k", "trials": "n"}).results
    assert results["models"]["main"]["tests"]["x"]["p"] == 1
    expected = frame.k.to_numpy(float)
    assert np.sqrt(deviance_of(expected * (1 + 1e-9), expected)) == approx(1e-9 * np.sqrt(expected), rel=1e-5)


def test_a_cell_that_a_slope_depends_on_has_no_dfbeta():
    frame = pd.DataFrame({"t": [0, 1], "low": [9, 4], "mid": [5, 12], "high": [6, 7]})
    flagged = study(frame, "t", response={"ordinal": ["low", "mid", "high"]}).results["diagnostics"][
        "influence"
    ]
    assert [(cell["c"], cell["dfbeta"]["t"]) for cell in flagged.values()] == [(None, None)] * 2


def test_a_resample_with_tied_groups_has_no_calibration_slope():
    """With a slope of exactly zero, the calibration slope would be one over a rounding error."""
    frame = pd.DataFrame({"x": [0] * 6 + [1] * 6, "y": [1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0]})
    results = study(frame, "x", diagnostics={"validation": {"bootstrap": 200}}).results
    slope = results["diagnostics"]["validation"]["calibration_slope"]
    assert slope["resamples"] < 200 and abs(slope["corrected"]) < 5


def test_the_sign_of_a_zero_makes_no_level_and_no_name(command):
    """Rounding writes -0.0, and which of two equal zeros a sort keeps depends on the processor."""
    data = "g,y\n" + "-0.0,1\n0.0,0\n-0,0\n-0.5,1\n-0.5,0\n"
    spec = SPEC.replace("x + g", "0 + factor(g)") + "  rounded: 0 + factor(round(g - 0.1))\n"
    command("run", "study.yaml", "--formats", "json", study_yaml=spec, data_csv=data)
    models = json.loads(Path("outputs/study/results.json").read_bytes())["models"]
    assert list(models["main"]["coefficients"]) == ["factor(g)[-0.5]", "factor(g)[0]"]
    assert list(models["rounded"]["coefficients"])[-1] == "factor(round(g-0.1))[0]"


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_a_small_fits_standard_error_has_digits_to_spare(counts):
    """Woolf's formula, for the log odds ratio of a table."""
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 0, 1, 0], "n": counts})
    error = reportgen.fit(frame, "y ~ x", frequency="n").coefficients.se["x"]
    assert error == approx(sum(1 / count for count in counts) ** 0.5, rel=3e-8)


@pytest.mark.parametrize("ends", [(0.1, 0.7), (3, 11), (-2.3, 0.9), (47.1, 52.6)])
def test_a_median_at_the_end_of_the_range_is_no_extrapolation(ends):
    frame = pd.DataFrame({"x": ends, "k": [5, 9], "n": 10})
    model = study(frame, "x", response={"events": "k", "trials": "n"}).results["models"]["main"]
    assert (model["median_effective"]["estimate"], model["median_effective"]["extrapolated"]) == (
        approx(ends[0]),
        False,
    )
