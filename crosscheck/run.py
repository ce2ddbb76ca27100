"""Run the exported script of every study in R, and compare its figures with reportgen's.

python crosscheck/run.py [SPEC...]
"""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, pair_figures
from studies import write_studies

import reportgen
from reportgen.pipeline import export_r
from reportgen.reproduce.r.library import packages

TOLERANCE = 1e-6
HERE = Path(__file__).parent


def main(arguments: list[str]) -> int:
    with TemporaryDirectory() as name:
        folder = Path(name)
        specs = list(map(Path, arguments)) or [
            *sorted((HERE.parent / "analyses").glob("*.yaml")),
            *write_studies(folder),
        ]
        scripts = {spec: export_r(spec) for spec in specs}
        print(_find_r(["jsonlite", *packages("\n".join(scripts.values()))]))
        outcomes = [_check(spec, script, folder) for spec, script in scripts.items()]
    compared = [figure for figures in outcomes for figure in figures]
    failed = sum(not _agree(figures) for figures in outcomes)
    print(f"{len(specs)} studies, {failed} failed: {_summary(compared)}")
    return 1 if failed else 0


def _find_r(needed: list[str]) -> str:
    """R's version. Exits with advice unless R and these packages are installed."""
    listed = ", ".join(f'"{name}"' for name in needed)
    conda = " ".join(f"r-{name.lower()}" for name in needed)
    advice = (
        f"Get them with\n  micromamba create -n r -c conda-forge r-base {conda} && micromamba activate r\n"
        f"or install R from r-project.org and run in it\n  install.packages(c({listed}))"
    )
    if not shutil.which("Rscript"):
        sys.exit(f"The crosscheck needs R and some packages, but Rscript is not on the PATH. {advice}")
    asked = f"writeLines(c(R.version.string, setdiff(c({listed}), .packages(all.available = TRUE))))"
    version, *lacking = subprocess.check_output(["Rscript", "-e", asked], text=True).splitlines()
    if lacking:
        sys.exit(f"R lacks the packages {', '.join(lacking)}. {advice}")
    return version


def _check(spec: Path, script: str, folder: Path) -> list[Figure]:
    """Print how one study fared, and return the figures that were compared."""
    source, found = folder / "study.R", folder / "study.json"
    source.write_text(script, encoding="utf-8")
    command = ["Rscript", "--vanilla", HERE / "collect.R", source, found]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if run.returncode:
        print(f"FAIL {spec.stem}: R stopped\n{run.stderr}")
        return []
    theirs = json.loads(found.read_text(encoding="utf-8"))
    compared, skipped = [], defaultdict(list)
    for figure in pair_figures(reportgen.analyze(spec).results, theirs, _left_out(script)):
        (skipped[figure.skipped] if figure.skipped else compared).append(figure)
    print(f"{'ok  ' if _agree(compared) else 'FAIL'} {spec.stem}: {_summary(compared)}", flush=True)
    for reason, figures in skipped.items():
        print(f"       skipped {len(figures)}, {reason}: {_places(figures)}")
    for figure in compared:
        if not _agree([figure]):
            print(f"       {figure.path}: {figure.ours} here, but {figure.theirs} in R")
    return compared


def _left_out(script: str) -> str:
    section = re.search(r"^# Left out:\n((?:# [- ] .*\n)*)", script, re.MULTILINE)
    return section[1].replace("\n#   ", " ") if section else ""


def _agree(figures: list[Figure]) -> bool:
    return bool(figures) and all(figure.difference <= TOLERANCE for figure in figures)


def _summary(figures: list[Figure]) -> str:
    largest = max((figure.difference for figure in figures), default=float("nan"))
    return f"{len(figures):,} numbers, largest difference {largest:.1e}"


def _places(figures: list[Figure]) -> str:
    return "; ".join(
        dict.fromkeys(figure.path.rpartition(".")[0].removeprefix("models.") for figure in figures)
    )


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except reportgen.InputError as error:
        sys.exit(str(error))
