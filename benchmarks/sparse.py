"""Firth and conditional fits beside R, and the exact examples beside the time that it takes to start."""

import sys
from functools import cache, partial

from harness import RACE, ROOT, against, beside_r, best, matched, print_table, simulate, spend, within

import reportgen
from reportgen.analysis.exact import exact_test
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.parallel import single_threaded_blas
from reportgen.spec.document import read_document
from reportgen.spec.validation import validate


def firth():
    def limits(frame):
        return reportgen.fit(frame, "y ~ .", method="firth").intervals().to_numpy().ravel()

    return beside_r("logistf", simulate(10_000, 20), limits, within(1e-5), 10)


def conditional(width, cases):
    def estimates(frame):
        return reportgen.fit(frame, "y ~ .", strata="set").coefficients.to_numpy().ravel()

    return beside_r("clogit", matched(100_000, width, cases), estimates, within(1e-6), 3)


@cache
def start_up():
    command = sys.executable, "-c", "import reportgen.cli, reportgen.pipeline"
    return best(partial(spend, *command), spend(*command)).seconds


def exact_tests(path):
    """All a study's exact tests, with their intervals and the large-sample tests beside them."""
    document = read_document(path)
    spec, source = open_source(validate(document), None)
    sample = load_sample(spec, document, source)
    with single_threaded_blas():
        ours = best(lambda: [exact_test(spec, sample, name) for name in spec.exact])
    return against(ours, "starting up", start_up(), most=0.1)


FITS = {
    "Firth, with all profile intervals, 10,000 × 20": firth,
    "matched sets of five, 100,000 × 5": partial(conditional, 5, 1),
    "the same, with two cases in each": partial(conditional, 5, 2),
    "one case in each, 100,000 × 20": partial(conditional, 20, 1),
}
EXACT = {
    path.stem: partial(exact_tests, path)
    for path in sorted(ROOT.glob("analyses/*.yaml"))
    if "\nexact:" in path.read_text(encoding="utf-8")
}

if __name__ == "__main__":
    sys.exit(print_table("Sparse data", RACE, FITS) | print_table("Exact tests", RACE, EXACT))
