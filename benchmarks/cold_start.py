"""A cold run of the crabs study, to HTML and PDF, beside merely importing the usual libraries."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 15
ROOT = Path(__file__).parent.parent
SPEC = ROOT / "analyses" / "crabs.yaml"


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    compileall.compile_dir(ROOT / "reportgen", quiet=1)  # As pip does, except in an editable install.
    with tempfile.TemporaryDirectory() as out:
        run = [Path(sys.executable).with_name("reportgen"), "run", SPEC, "--out", out]
        imports = [sys.executable, "-c", "import pandas, scipy.special, matplotlib.figure"]
        # Taken in turns, so that a busy spell slows both alike.
        ours, floor = map(
            statistics.median, zip(*[(seconds(run), seconds(imports)) for _ in range(REPEATS)], strict=True)
        )
    print(f"crabs to HTML and PDF {ours:.2f} s; the imports alone {floor:.2f} s; ratio {ours / floor:.2f}")
