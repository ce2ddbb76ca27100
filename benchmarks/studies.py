"""Whole studies through the command, beside Quarto, R Markdown and R scripts; and what starting costs.

Every time includes starting up. Arguments choose among the RACES; without any, all run but the usual script.
"""

import compileall
import json
import shutil
import statistics
import sys
import tempfile
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

from harness import (
    HERE,
    RACE,
    REPORTGEN,
    ROOT,
    Spent,
    against,
    as_csv,
    five_models,
    in_turns,
    megabytes,
    mixed,
    print_table,
    resident_peak,
    spend,
    timed,
    within,
)

sys.path.append(str(ROOT / "tests"))
from watching import save, watching

ROUNDS, STUDIES = 5, 20
RENDER = 'rmarkdown::render("crabs.Rmd", quiet = TRUE)'
RUN = REPORTGEN, "run"
CHECK = REPORTGEN, "check", "--out", ROOT / "outputs"
CRABS = (ROOT / "analyses/crabs.yaml").read_text().replace("data/", "")


def race(ours, theirs, rounds=ROUNDS):
    return in_turns(lambda command: spend(*command), (ours, theirs), rounds)


def assert_agrees(study, model, term, theirs, tolerance):
    results = json.loads(Path("outputs", study, "results.json").read_text())
    ours = [results["models"][model]["coefficients"][term][key] for key in ("estimate", "lower", "upper")]
    ours.append(results["diagnostics"]["roc"]["auc"])
    assert within(tolerance)(ours, theirs.answer.split()), f"the answers differ: {ours}, {theirs}"


def crabs(arguments, peer, command, goal, rounds=ROUNDS):
    ours, theirs = race([*RUN, *arguments], command, rounds)
    # R interpolates its profile limits.
    assert_agrees("crabs", "color", "width", theirs._replace(answer=Path("answer.txt").read_text()), 1e-4)
    return against(ours, peer, theirs.seconds, least=goal)


def watch():
    """R Markdown renders in a session that has done so before."""

    def edit(number):
        save(Path("crabs.yaml"), CRABS.replace("title: ", f"title: Edit{number} "))
        assert preview.shows(f"Edit{number}")

    with watching(Path(), "watch", "crabs.yaml", "--port", "0") as preview:
        assert preview.shows("satellite")
        seconds = statistics.median(timed(partial(edit, number)).seconds for number in range(ROUNDS))
        ours = Spent(seconds, resident_peak(preview.process.pid), None)
    script = f'{RENDER}; cat(median(replicate({ROUNDS}, system.time({RENDER})[["elapsed"]])))'
    return against(ours, "R Markdown", float(spend("Rscript", "-e", script).answer.split()[-1]), least=3)


def folder():
    """R Markdown renders them all in one session."""
    for number in range(1, STUDIES):
        shutil.copy("crabs.yaml", f"crabs{number}.yaml")
    command = "Rscript", "-e", f"for (study in 1:{STUDIES}) {RENDER}"
    return crabs([".", "--formats", "html"], "R Markdown", command, 4, rounds=1)


def million(script, goal):
    with as_csv(mixed(1_000_000)) as file:
        Path("million.yaml").write_text(five_models(file.name))
        ours, theirs = race([*RUN, "million.yaml"], ["Rscript", HERE / "million.R", script, file.name], 1)
    assert_agrees("million", "m20", "x1", theirs, 1e-5)
    return against(ours, f"the {script} script, in {megabytes(theirs.peak)}", theirs.seconds, least=goal)


def imports():
    bare = sys.executable, "-c", "import pandas, scipy.special, matplotlib.figure"
    ours, theirs = race([*RUN, "crabs.yaml"], bare)
    return against(ours, "importing pandas, scipy and matplotlib", theirs.seconds, most=2)


@cache
def one_by_one():
    return sum(spend(*CHECK, spec).seconds for spec in ROOT.glob("analyses/*.yaml"))


def check(*options):
    return against(spend(*CHECK, ROOT / "analyses", *options), "one by one", one_by_one(), most=0.25)


def in_scratch(work):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copy(ROOT / "analyses/data/crabs.csv", ".")
        for name in ("crabs.Rmd", "crabs.qmd"):
            shutil.copy(HERE / "crabs.Rmd", name)
        Path("crabs.yaml").write_text(CRABS)
        return work()


RACES = {
    "quarto": (
        "crabs, to HTML and PDF",
        partial(crabs, ["crabs.yaml"], "Quarto", ["quarto", "render", "crabs.qmd"], 4),
    ),
    "html": (
        "crabs, to HTML",
        partial(crabs, ["crabs.yaml", "--formats", "html"], "R Markdown", ["Rscript", "-e", RENDER], 1),
    ),
    "watch": ("crabs under `watch`, from save to page", watch),
    "folder": (f"a folder of {STUDIES} studies, to HTML", folder),
    "imports": ("crabs, to HTML and PDF, over its imports", imports),
    "check": ("checking the examples in one command", check),
    "serial": ("the same, with `--jobs 1`", partial(check, "--jobs", "1")),
    "expert": ("five models, 1,000,000 × 20, as an expert would", partial(million, "expert", 3)),
    "usual": ("five models, 1,000,000 × 20, as most would", partial(million, "usual", 20)),
}

if __name__ == "__main__":
    compileall.compile_dir(ROOT / "reportgen", quiet=1)  # As pip does, except in an editable install.
    chosen = map(RACES.get, sys.argv[1:] or [name for name in RACES if name != "usual"])
    sys.exit(print_table("Whole studies", RACE, {label: partial(in_scratch, work) for label, work in chosen}))
