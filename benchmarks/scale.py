"""A study of five models from a folder of Parquet files: at a tenth of the size, and then whole.

The argument is the whole size, in millions of rows.
"""

import json
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from harness import SLOPES, duration, five_models, megabytes, mixed, print_table, spend

# The command, counting its passes as it goes.
COUNTING = """
import atexit, reportgen.cli, reportgen.data.batches as batches
counted, sifted = [], batches.Batches._sifted
def counting(self, part):
    counted.append(part == self.source.parts[-1])
    return sifted(self, part)
batches.Batches._sifted = counting
atexit.register(lambda: print(sum(counted)))
reportgen.cli.main()
"""


def study(millions):
    Path("parts").mkdir(exist_ok=True)
    for number in range(millions):
        if not (file := Path(f"parts/{number}.parquet")).exists():
            mixed(1_000_000, number).to_parquet(file)
    Path("study.yaml").write_text(five_models("parts"))
    spent = spend(sys.executable, "-c", COUNTING, "run", "study.yaml")
    found = json.loads(Path("outputs/study/results.json").read_text())["models"]["m20"]["coefficients"]
    misses = [
        (found[f"x{index}"]["estimate"] - true) / found[f"x{index}"]["se"]
        for index, true in enumerate(SLOPES)
    ]
    assert np.abs(misses).max() < 4, "the estimates are not those of the simulation"
    stored, report = (
        sum(file.stat().st_size for file in Path().glob(files))
        for files in ("parts/*", "outputs/study/report.html")
    )
    cells = f"{stored / 1e9:.2f} GB", duration(spent.seconds), f"{spent.seconds / millions:.1f} s"
    return *cells, megabytes(spent.peak), spent.answer.split()[-1], f"{report / 1e3:,.0f} kB"


if __name__ == "__main__":
    whole = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    columns = "rows", "files", "time", "for a million rows", "peak memory", "passes", "HTML report"
    rows = {
        f"{millions:,},000,000": partial(study, millions) for millions in (whole // 10, whole) if millions
    }
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        sys.exit(print_table("Streaming", columns, rows))
