"""Whole studies through the command, beside Quarto, R Markdown and R scripts.

Every time includes starting up. Arguments choose among cold, watch, folder, expert and usual.
"""

import compileall
import json
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
from harness import REPORTGEN, ROOT, five_models, mixed, print_row, spend

sys.path.append(str(ROOT / "tests"))
from watching import save, watching

HERE = Path(__file__).parent.absolute()
REPEATS, STUDIES = 5, 20
RENDER = 'rmarkdown::render("crabs.Rmd", quiet = TRUE)'


def assert_agrees(study, model, term, theirs, tolerance):
    results = json.loads(Path("outputs", study, "results.json").read_text())
    ours = [results["models"][model]["coefficients"][term][key] for key in ("estimate", "lower", "upper")]
    ours.append(results["diagnostics"]["roc"]["auc"])
    assert np.allclose(ours, np.array(theirs.split(), float), rtol=0, atol=tolerance), (ours, theirs)


def race(work, ours, peer, theirs, goal, study="crabs", repeats=REPEATS):
    """In turns, so that a busy spell slows both alike."""
    rounds = [(spend(REPORTGEN, "run", *ours), spend(*theirs)) for _ in range(repeats)]
    # R interpolates its profile limits.
    assert_agrees(study, "color", "width", Path("answer.txt").read_text(), 1e-4)
    own, other = (statistics.median(one.seconds for one in side) for side in zip(*rounds, strict=True))
    print_row(work, own, rounds[0][0].peak, peer, other, goal)


def cold():
    shutil.copy("crabs.Rmd", "crabs.qmd")
    race("crabs, HTML and PDF", ["crabs.yaml"], "Quarto", ["quarto", "render", "crabs.qmd"], 4)
    race("crabs, HTML", ["crabs.yaml", "--formats", "html"], "R Markdown", ["Rscript", "-e", RENDER], 1)


def watch():
    """R Markdown renders in a session that has done so before."""
    spec, times = Path("crabs.yaml").read_text(), []
    with watching(Path(), "watch", "crabs.yaml", "--port", "0") as preview:
        assert preview.shows("satellite")
        for edit in range(REPEATS):
            start = time.perf_counter()
            save(Path("crabs.yaml"), spec.replace("title: ", f"title: Edit{edit} "))
            assert preview.shows(f"Edit{edit}")
            times.append(time.perf_counter() - start)
        status = Path(f"/proc/{preview.process.pid}/status").read_text()
    script = f'{RENDER}; cat(median(replicate({REPEATS}, system.time({RENDER})[["elapsed"]])))'
    theirs = float(spend("Rscript", "-e", script).printed.split()[-1])
    peak = 1024 * int(status.partition("VmHWM:")[2].split()[0])
    print_row("crabs, from save to page", statistics.median(times), peak, "R Markdown", theirs, 3)


def folder():
    """R Markdown renders them all in one session."""
    Path("many").mkdir()
    for number in range(STUDIES):
        Path(f"many/crabs{number}.yaml").write_text(
            Path("crabs.yaml").read_text().replace("crabs.csv", "../crabs.csv")
        )
    theirs = ["Rscript", "-e", f"for (study in 1:{STUDIES}) {RENDER}"]
    race(f"{STUDIES} studies, HTML", ["many", "--formats", "html"], "R Markdown", theirs, 4, "crabs0", 1)


def million(script, goal):
    mixed(1_000_000).to_csv("million.csv", index=False)
    Path("million.yaml").write_text(five_models("million.csv"))
    ours, theirs = (
        spend(REPORTGEN, "run", "million.yaml"),
        spend("Rscript", HERE / "million.R", script, "million.csv"),
    )
    assert_agrees("million", "m20", "x1", theirs.printed, 1e-5)
    peer = f"the {script} script, in {theirs.peak / 1e6:,.0f} MB"
    print_row("five models, 1,000,000 x 20", ours.seconds, ours.peak, peer, theirs.seconds, goal)


RACES = {
    "cold": cold,
    "watch": watch,
    "folder": folder,
    "expert": lambda: million("expert", 3),
    "usual": lambda: million("usual", 20),
}

if __name__ == "__main__":
    compileall.compile_dir(ROOT / "reportgen", quiet=1)  # As pip does, except in an editable install.
    for name in sys.argv[1:] or RACES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            for file in (HERE / "crabs.Rmd", ROOT / "analyses/data/crabs.csv"):
                shutil.copy(file, ".")
            Path("crabs.yaml").write_text((ROOT / "analyses/crabs.yaml").read_text().replace("data/", ""))
            RACES[name]()
