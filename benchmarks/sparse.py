"""Firth and conditional fits beside R, and the exact examples beside the time that it takes to start."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from harness import compare, growth, simulate, timed, within

import reportgen
from reportgen.analysis.exact import exact_test
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.parallel import single_threaded_blas
from reportgen.spec.document import read_document
from reportgen.spec.validation import validate

ANALYSES = Path(__file__).parent.parent / "analyses"


def firth(frame):
    return reportgen.fit(frame, "y ~ .", method="firth").intervals().to_numpy().ravel()


def conditional(frame):
    return reportgen.fit(frame, "y ~ .", strata="set").coefficients.to_numpy().ravel()


def matched(rows, width=5, cases=1):
    """Sets of five. The cases are those with the greatest risk, after noise."""
    frame = simulate(rows, width).assign(set=np.arange(rows) // 5)
    risk = frame.x1 / 2 - frame.x3 / 4 + np.random.default_rng(rows).gumbel(size=rows)
    return frame.assign(y=(risk.groupby(frame.set).rank(ascending=False) <= cases).astype(int))


def exact_tests(path):
    """The time of all a study's exact tests, with their intervals and the large-sample tests beside them."""
    document = read_document(path)
    spec, source = open_source(validate(document), None)
    sample = load_sample(spec, document, source)
    with single_threaded_blas():
        return timed(lambda: [exact_test(spec, sample, name) for name in spec.exact], 5)[0]


def exact_examples():
    command = [sys.executable, "-c", "import reportgen.cli, reportgen.pipeline"]
    start = timed(partial(subprocess.run, command, check=True), 9)[0]
    print(f"start-up: {start:.2f} s")
    for path in sorted(ANALYSES.glob("*.yaml")):
        if "exact" in yaml.safe_load(path.read_text(encoding="utf-8")):
            tests, whole = exact_tests(path), timed(partial(reportgen.analyze, path), 5)[0]
            print(
                f"{path.stem:18} exact tests {1000 * tests:.0f} ms ({tests / start:.1%}), "
                f"the whole analysis {1000 * whole:.0f} ms ({whole / start:.1%})"
            )


if __name__ == "__main__":
    compare("logistf", simulate(10_000, 20), firth, within(1e-5))
    compare("clogit", matched(100_000), conditional, within(1e-6))
    compare("clogit", matched(100_000, cases=2), conditional, within(1e-6))
    compare("clogit", matched(100_000, 20), conditional, within(1e-6))
    growth(firth, partial(simulate, width=20), 10_000)
    growth(conditional, matched, 100_000)
    exact_examples()
