"""A study of five models from a folder of Parquet files: at a tenth of the size, and then whole.

The argument is the whole size, in millions of rows.
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from harness import SLOPES, five_models, mixed, spend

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
    print(
        f"{millions:,} million rows, {stored / 1e9:.2f} GB: {spent.seconds:,.0f} s, "
        f"{spent.peak / 1e6:,.0f} MB, {spent.printed.split()[-1]} passes, a report of {report / 1e3:,.0f} kB"
    )
    return spent.seconds


if __name__ == "__main__":
    whole = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        small, large = study(whole // 10), study(whole)
    print(f"ten times the rows take {large / small:.1f} times as long (goal: at most 12, and 2,000 MB)")
