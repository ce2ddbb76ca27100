"""Data, timing and R, for the scripts beside this one."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

ROOT = Path(__file__).absolute().parent.parent
REPORTGEN = Path(sys.executable).with_name("reportgen")
SLOPES = np.linspace(-0.3, 0.3, 16) * (np.arange(16) % 2)

Spent = namedtuple("Spent", "seconds peak printed")


def spend(*command):
    """Of a new process. The peak is its own resident memory, or its largest child's, in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        # A child starts with the peak of its parent, so a small one stands between.
        measured = ["/usr/bin/time", "--format", "%M", "--output", file := Path(folder, "peak"), *command]
        start = time.perf_counter()
        done = subprocess.run(measured, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return Spent(time.perf_counter() - start, 1024 * int(file.read_text()), done.stdout)


def print_row(work, own, peak, peer, theirs, goal):
    ratio = f"{theirs / own:.1f}{'' if theirs / own >= goal else ', short'}"
    cells = work, f"{own:.3g} s", f"{peak / 1e6:,.0f} MB", f"{theirs:.3g} s, {peer}", ratio, goal
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def mixed(rows, seed=0):
    """Sixteen normal columns, correlated 0.5 with their neighbours, and four of text with four levels."""
    random = np.random.default_rng(seed)
    columns = random.normal(size=(len(SLOPES), rows))
    for index in range(1, len(SLOPES)):
        columns[index] = 0.5 * columns[index - 1] + np.sqrt(0.75) * columns[index]
    frame, linear = pd.DataFrame(columns.T.round(6)).add_prefix("x"), SLOPES @ columns - 1
    for index, codes in enumerate(random.integers(4, size=(4, rows))):
        frame[f"g{index}"] = np.array(list("abcd"))[codes]
        linear += 0.1 * codes * (index % 2)
    return frame.assign(y=(random.random(rows) < expit(linear)).astype(int))


def five_models(file):
    names = list(mixed(1))
    models = "".join(f"  m{size}: {' + '.join(names[:size])}\n" for size in (4, 8, 12, 16, 20))
    return f"data: {file}\nresponse: {{event: y}}\nmodels:\n{models}"


def best_time(work):
    """Of as many runs as fit into two seconds, and at least two."""
    times = []
    while len(times) < 2 or sum(times) < 2:
        # BLAS threads spin for a moment after a large call, on a core that is needed.
        time.sleep(0.2 if not times or times[-1] > 0.05 else 0)
        times.append(timed(work, 1)[0])
    return min(times)


def simulate(rows, width):
    """Standard normal columns, correlated 0.5 with their neighbours. Every second one has no effect."""
    random = np.random.default_rng(rows + width)
    columns = random.normal(size=(width, rows))
    for index in range(1, width):
        columns[index] = 0.5 * columns[index - 1] + np.sqrt(0.75) * columns[index]
    slopes = random.normal(size=width) * (np.arange(width) % 2) / np.sqrt(width / 2)
    frame = pd.DataFrame(columns.T.round(6)).add_prefix("x")
    return frame.assign(y=(random.random(rows) < expit(slopes @ columns - 0.5)).astype(int))


def timed(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def within(tolerance):
    return lambda ours, theirs: np.allclose(ours, np.array(theirs, float), rtol=0, atol=tolerance)


def in_r(task, frame, repeats=1):
    """The best time of a task of peers.R, and its answer."""
    if not shutil.which("Rscript"):
        sys.exit("This needs R: see docs/benchmarks.md.")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "data.csv"), index=False)
        command = ["Rscript", Path(__file__).with_name("peers.R"), task, file, str(repeats)]
        seconds, *theirs = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return float(seconds), theirs


def compare(task, frame, work, agree):
    """Time `work` beside a task of peers.R, whose answer must agree."""
    (own, ours), (peer, theirs) = timed(partial(work, frame)), in_r(task, frame)
    assert agree(ours, theirs), (ours, theirs)
    size = f"{len(frame):,} x {frame.filter(like='x').shape[1]}"
    print(f"{task:9} {size}: reportgen {own:.2f} s, R {peer:.1f} s, {peer / own:.1f}x")


def growth(work, data, rows):
    small, large = (timed(partial(work, data(size)), 2)[0] for size in (rows, 10 * rows))
    print(f"{work.__name__}: {small:.2f} s at {rows:,} rows, {large:.1f} s at ten times that")
