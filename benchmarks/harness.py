"""Data, timing, R and tables, for the scripts beside this one."""

import ctypes
import gc
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit

import reportgen

HERE = Path(__file__).absolute().parent
ROOT = HERE.parent
REPORTGEN = Path(sys.executable).with_name("reportgen")
SLOPES = np.linspace(-0.3, 0.3, 16) * (np.arange(16) % 2)
RACE = "work", "reportgen", "peak memory", "peer", "ratio", "goal"

Spent = namedtuple("Spent", "seconds peak answer")


def normal(rows, width, correlation=0.5, random=None):
    """Standard normal columns, each correlated with its neighbours."""
    columns = (random or np.random.default_rng(rows + width)).normal(size=(width, rows))
    for index in range(1, width):
        columns[index] = correlation * columns[index - 1] + np.sqrt(1 - correlation**2) * columns[index]
    return pd.DataFrame(columns.T.round(6)).add_prefix("x")


def simulate(rows, width):
    """Normal columns and an event, on which every second one has no effect."""
    random = np.random.default_rng(rows + width)
    frame = normal(rows, width, random=random)
    slopes = random.normal(size=width) * (np.arange(width) % 2) / np.sqrt(width / 2)
    return frame.assign(y=(random.random(rows) < expit(frame @ slopes - 0.5)).astype(int))


def matched(rows, width=5, cases=1):
    """Sets of five. The cases are those with the greatest risk, after noise."""
    frame = normal(rows, width).assign(set=np.arange(rows) // 5)
    risk = frame.x1 / 2 - frame.x3 / 4 + np.random.default_rng(rows).gumbel(size=rows)
    return frame.assign(y=(risk.groupby(frame.set).rank(ascending=False) <= cases).astype(int))


def mixed(rows, seed=0):
    """Sixteen normal columns, four of text with four levels, and an event."""
    random = np.random.default_rng(seed)
    frame = normal(rows, len(SLOPES), random=random)
    linear = frame @ SLOPES - 1
    for index, codes in enumerate(random.integers(4, size=(4, rows))):
        frame[f"g{index}"] = np.array(list("abcd"))[codes]
        linear += 0.1 * codes * (index % 2)
    return frame.assign(y=(random.random(rows) < expit(linear)).astype(int))


def five_models(file):
    names = list(mixed(1))
    models = "".join(f"  m{size}: {' + '.join(names[:size])}\n" for size in (4, 8, 12, 16, 20))
    return f"data: {file}\nresponse: {{event: y}}\nmodels:\n{models}"


def study(frame, model=".", **spec):
    return reportgen.analyze({"response": "y", "models": {"main": model}, **spec}, frame)


def as_csv(frame, delimiter=",", quoting="none"):
    """A file that lasts as long as the object returned."""
    file = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115
    options = pyarrow.csv.WriteOptions(delimiter=delimiter, quoting_style=quoting, quoting_header=quoting)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file.name, options)
    return file


def timed(work):
    start = time.perf_counter()
    answer = work()
    return Spent(time.perf_counter() - start, None, answer)


def resident_peak(process="self"):
    return 1024 * int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0])


def measured(work):
    """With the most resident memory that it adds. The kernel keeps that count, so it costs no time."""
    # Memory that earlier work has freed would be used again unseen.
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_peak()
    return timed(work)._replace(peak=resident_peak() - before)


def spend(*command):
    """Of a new process. The peak is its whole resident memory, or its largest child's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child starts with the peak of its parent, so a small one stands between.
        watched = ["/usr/bin/time", "--format", "%M", "--output", peak.name, *command]
        seconds, _, done = timed(lambda: subprocess.run(watched, capture_output=True, text=True))
        assert not done.returncode, done.stderr or done.stdout
        return Spent(seconds, 1024 * int(peak.read()), done.stdout)


def best(work, first=None):
    """Of three runs: fewer once they have taken 3 s, and more until the repeats have taken 0.2 s."""
    first = first or measured(work)
    times = [first.seconds]
    while sum(times) < 3 and (len(times) < 3 or sum(times[1:]) < 0.2):
        # BLAS threads spin for a moment after a large call, on a core that is needed.
        time.sleep(0.2 if times[-1] > 0.05 else 0)
        times.append(timed(work).seconds)
    return first._replace(seconds=min(times))


def in_turns(measure, sides, rounds):
    """Each side's median run. Taking turns, they are slowed alike by a busy spell."""
    runs = [[measure(side) for side in sides] for _ in range(rounds)]
    return [sorted(side, key=lambda run: run.seconds)[rounds // 2] for side in zip(*runs, strict=True)]


@contextmanager
def deadline(seconds):
    def expire(*_):
        raise TimeoutError(f"over {seconds:.3g} s")

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def in_r(task, *files, patience=600):
    """The best run of a task of peers.R. Neither the time nor the patience covers starting and reading."""
    command = ["Rscript", HERE / "peers.R", task, *(file.name for file in files)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            with deadline(patience):
                answer = process.stdout.readline().split()
            assert answer, f"R failed at {task}"
            return Spent(float(process.stdout.read()), None, answer)
        finally:
            process.kill()


def within(tolerance):
    return lambda ours, theirs: np.allclose(ours, np.array(theirs, float), rtol=0, atol=tolerance)


def beside_r(task, frame, work, agree, goal):
    ours, theirs = best(lambda: work(frame)), in_r(task, as_csv(frame))
    assert agree(ours.answer, theirs.answer), f"the answers differ: {ours}, {theirs}"
    return against(ours, f"R's {task}", theirs.seconds, least=goal)


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def duration(seconds):
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:.3g} s"


def judged(ratio, is_met):
    return f"**{ratio:.2f}**{'' if is_met else ', missed'}"


def against(ours, peer, seconds, least=None, most=None):
    """The cells of a RACE. The goal is at `least` so many times as fast, or at `most` so many as slow."""
    ratio = seconds / ours.seconds if least else ours.seconds / seconds
    verdict = judged(ratio, ratio >= least if least else ratio <= most)
    goal = least or f"at most {most}"
    return duration(ours.seconds), megabytes(ours.peak), f"{duration(seconds)}, {peer}", verdict, goal


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_table(title, columns, rows):
    """`rows` maps labels to functions that give cells. Returns whether any failed; the others still run."""
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
    has_failed = False
    for label, cells in rows.items():
        try:
            print_row(label, *cells())
        except Exception as error:
            traceback.print_exc()
            print_row(label, f"**failed**: {error!r:.200}", *[""] * (len(columns) - 2))
            has_failed = True
    return has_failed
