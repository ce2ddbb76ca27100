"""Profile intervals, backward selection and bootstrap validation beside R; then how a study grows with rows.

Needs Rscript on the PATH, with the package rms. Neither side's time includes starting up or reading a file.
"""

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

import reportgen


def simulate(rows, width):
    """Standard normal columns, correlated 0.5 with their neighbours. Every second one has no effect."""
    random = np.random.default_rng(rows + width)
    columns = random.normal(size=(width, rows))
    for index in range(1, width):
        columns[index] = 0.5 * columns[index - 1] + np.sqrt(0.75) * columns[index]
    slopes = random.normal(size=width) * (np.arange(width) % 2) / np.sqrt(width / 2)
    frame = pd.DataFrame(columns.T.round(6)).add_prefix("x")
    return frame.assign(y=(random.random(rows) < expit(slopes @ columns - 0.5)).astype(int))


def study(frame, model=".", **spec):
    return reportgen.analyze({"response": "y", "models": {"main": model}, **spec}, frame).results


def intervals(frame):
    return reportgen.fit(frame, "y ~ .").intervals().to_numpy().ravel()


def selection(frame):
    return study(frame, {"terms": ".", "select": "backward"})["models"]["main"]["terms"].split(" + ")


def validation(frame):
    found = study(frame, diagnostics={"validation": {"bootstrap": 500}})["diagnostics"]["validation"]
    return [found["auc"]["corrected"], found["calibration_slope"]["corrected"]]


def within(tolerance):
    return lambda ours, theirs: np.allclose(ours, np.array(theirs, float), rtol=0, atol=tolerance)


TASKS = {
    # R interpolates its limits; and the two bootstraps differ by about 0.002 in the slope, by chance.
    "confint": (100_000, 20, intervals, within(1e-5)),
    "step": (50_000, 30, selection, lambda ours, theirs: ours == theirs),
    "validate": (5_000, 15, validation, within(0.008)),
}


def timed(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def in_r(task, frame):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "data.csv"), index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), task, file]
        seconds, *answer = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return float(seconds), answer


def compare(task):
    rows, width, work, agree = TASKS[task]
    frame = simulate(rows, width)
    (own, ours), (peer, theirs) = timed(partial(work, frame)), in_r(task, frame)
    assert agree(ours, theirs), (ours, theirs)
    print(f"{task:9} {rows:,} x {width}: reportgen {own:.2f} s, R {peer:.1f} s, {peer / own:.1f}x")


def every_question(frame):
    """The clusters and the cells grow in number with the rows."""
    return study(
        frame.assign(site=frame.index // 10, cell=frame.index // 5),
        {"terms": "spline(x0, 3) + x1 * x2 + x3", "link": "log"},
        inference={"errors": {"cluster": "site"}},
        diagnostics={"fit": {"by": "cell"}, "validation": {"bootstrap": 10}},
        sensitivity={"most": "x1 < 1"},
        predictions={"middle": dict.fromkeys(["x0", "x1", "x2", "x3"], 0)},
    )


def growth(work, width):
    small, large = (timed(partial(work, simulate(rows, width)), 2)[0] for rows in (100_000, 1_000_000))
    print(f"{work.__name__}: {small:.2f} s at 100,000 x {width}, {large:.1f} s at ten times the rows")


if __name__ == "__main__":
    if not shutil.which("Rscript"):
        sys.exit("This needs R: see docs/benchmarks.md.")
    for task in TASKS:
        compare(task)
    growth(study, 20)
    growth(every_question, 4)
