"""Data, timing and R, for the scripts beside this one. No time includes starting up or reading a file."""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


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
