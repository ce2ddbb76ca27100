"""Checking all the examples in one command, beside checking them one by one."""

import compileall
import statistics
import sys
from pathlib import Path

from cold_start import ROOT, seconds

REPEATS = 5


def check(*arguments):
    command = [Path(sys.executable).with_name("reportgen"), "check", "--out", ROOT / "outputs"]
    return seconds([*command, *arguments])


if __name__ == "__main__":
    compileall.compile_dir(ROOT / "reportgen", quiet=1)
    folder = ROOT / "analyses"
    rounds = [
        (check(folder), check(folder, "--jobs", "1"), sum(map(check, folder.glob("*.yaml"))))
        for _ in range(REPEATS)
    ]
    together, alone, apart = map(statistics.median, zip(*rounds, strict=True))
    print(f"one by one {apart:.1f} s; in one command {together:.1f} s, a share of {together / apart:.2f}")
    print(f"with --jobs 1, {alone:.1f} s, a share of {alone / apart:.2f}")
