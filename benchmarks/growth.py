"""Every feature at some number of rows, and at ten times that. Arguments choose the labels that hold them.

The goals are at most twelve times the time, and a report that does not grow.
"""

import sys
import tempfile
from functools import partial

import numpy as np
from harness import as_csv, best, duration, judged, matched, megabytes, print_table, simulate, study

MOST_TIME, MOST_SIZE = 12, 1.1  # Other data draw other figures, so a report's size is never quite the same.
ROWS = 30_000
NUMBERS = "x0 + x1 + x2 + x3"
MIDDLE = dict.fromkeys(NUMBERS.split(" + "), 0)
COLUMNS = "feature", "rows", "time", "ten times the rows", "ratio", "peak memory", "HTML report"


def survey(rows):
    """Columns for every feature. The sites and the cells grow in number with the rows."""
    frame, random = simulate(rows, 4), np.random.default_rng(rows)
    return frame.assign(
        site=frame.index // 10,
        cell=frame.index // 5,
        group=random.choice(list("abcd"), rows),
        treated=random.integers(2, size=rows),
        grade=np.digitize(frame.x1 + random.logistic(size=rows), [-1.5, 0, 1]),
        visits=random.poisson(np.exp(frame.x1 / 4)),
        size=frame.x1 + random.normal(size=rows),
        total=(total := random.integers(1, 10, rows)),
        events=random.binomial(total, 0.3 + 0.2 * (frame.x1 > 0)),
    )


def analysis(model=NUMBERS, data=survey, /, **spec):
    """A feature is a function of the rows, which prepares the work to time. That work returns a study."""
    return lambda rows: partial(study, data(rows), model, **spec)


def from_csv(rows):
    file = as_csv(survey(rows))
    return lambda: study(None, NUMBERS, data=file.name)


def from_parquet(rows):
    file = tempfile.NamedTemporaryFile(suffix=".parquet")  # noqa: SIM115
    survey(rows).to_parquet(file.name)
    return lambda: study(None, NUMBERS, data=file.name)


def rendering(form, rows):
    analysed = study(survey(rows), NUMBERS)
    return lambda: analysed.render([form]) and analysed


def model(**options):
    return analysis({"terms": NUMBERS, **options})


POWER = {"method": "simulation", "term": "x1", "odds_ratio": 1.2, "n": 1000, "runs": 200}
FEATURES = {
    "the default study of 20 numbers": (100_000, analysis(".", partial(simulate, width=20))),
    "multinomial": (ROWS, analysis(response={"nominal": "grade"})),
    "ordinal": (ROWS, analysis(response={"ordinal": "grade"})),
    "Poisson": (ROWS, analysis(response={"count": "visits"})),
    "linear": (ROWS, analysis(response={"numeric": "size"})),
    "probit link": (ROWS, model(link="probit")),
    "cloglog link": (ROWS, model(link="cloglog")),
    "log link, on its bound": (ROWS, model(link="log")),
    "identity link, on its bounds": (ROWS, model(link="identity")),
    "Firth": (ROWS, model(method="firth")),
    "matched sets of five": (ROWS, analysis({"terms": ".", "strata": "set"}, matched)),
    "an exact test": (ROWS, analysis("treated + group", exact={"test": {"term": "treated"}})),
    "a spline and interactions": (ROWS, analysis("spline(x0, 3) + x1 * x2 + x3 * group")),
    "backward selection": (ROWS, analysis({"terms": f"({NUMBERS})^2", "select": "backward"})),
    "selection among subsets": (ROWS, model(select="subsets")),
    "20 bootstrap resamples": (ROWS, analysis(diagnostics={"validation": {"bootstrap": 20}})),
    "robust errors": (ROWS, analysis(inference={"errors": "robust"})),
    "cluster errors": (ROWS, analysis(inference={"errors": {"cluster": "site"}})),
    "`fit.by`": (ROWS, analysis(diagnostics={"fit": {"by": "cell"}})),
    "a sensitivity analysis": (ROWS, analysis(sensitivity={"most": "x1 < 1"})),
    "predictions, contrasts and average effects": (
        ROWS,
        analysis(
            exposure="x1",
            predictions={"middle": MIDDLE},
            contrasts={"rise": {"from": {"x1": 0}, "to": {"x1": 1}}},
        ),
    ),
    "frequencies": (ROWS, analysis(data={"frequency": "total"})),
    "events and trials": (ROWS, analysis(response={"events": "events", "trials": "total"})),
    "simulated power": (ROWS, analysis(power={"plan": POWER})),
    "log link, spline, clusters, `fit.by`, sensitivity and resamples together": (
        100_000,
        analysis(
            {"terms": "spline(x0, 3) + x1 * x2 + x3", "link": "log"},
            inference={"errors": {"cluster": "site"}},
            diagnostics={"fit": {"by": "cell"}, "validation": {"bootstrap": 10}},
            sensitivity={"most": "x1 < 1"},
            predictions={"middle": MIDDLE},
        ),
    ),
    "a study from a CSV file": (ROWS, from_csv),
    "a study from a Parquet file": (ROWS, from_parquet),
    "rendering HTML": (ROWS, partial(rendering, "html")),
    "rendering PDF": (ROWS, partial(rendering, "pdf")),
    "rendering Word": (ROWS, partial(rendering, "docx")),
}


def grow(rows, prepare):
    small, large = (best(prepare(size)) for size in (rows, 10 * rows))
    before, after = (len(run.answer.render(["html"])["report.html"]) for run in (small, large))
    ratio = large.seconds / small.seconds
    sizes = f"{before / 1e3:,.0f} to {after / 1e3:,.0f} kB{'' if after <= MOST_SIZE * before else ', grew'}"
    times = duration(small.seconds), duration(large.seconds)
    return f"{rows:,}", *times, judged(ratio, ratio <= MOST_TIME), megabytes(large.peak), sizes


if __name__ == "__main__":
    chosen = [label for label in FEATURES if any(word in label for word in sys.argv[1:])] or FEATURES
    sys.exit(
        print_table(
            "Ten times the rows", COLUMNS, {label: partial(grow, *FEATURES[label]) for label in chosen}
        )
    )
