"""Profile intervals, backward selection and bootstrap validation beside R; then how a study grows."""

from functools import partial

from harness import compare, growth, simulate, within

import reportgen


def study(frame, model=".", **spec):
    return reportgen.analyze({"response": "y", "models": {"main": model}, **spec}, frame).results


def intervals(frame):
    return reportgen.fit(frame, "y ~ .").intervals().to_numpy().ravel()


def selection(frame):
    return study(frame, {"terms": ".", "select": "backward"})["models"]["main"]["terms"].split(" + ")


def validation(frame):
    found = study(frame, diagnostics={"validation": {"bootstrap": 500}})["diagnostics"]["validation"]
    return [found["auc"]["corrected"], found["calibration_slope"]["corrected"]]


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


if __name__ == "__main__":
    # R interpolates its limits; and the two bootstraps differ by about 0.002 in the slope, by chance.
    compare("confint", simulate(100_000, 20), intervals, within(1e-5))
    compare("step", simulate(50_000, 30), selection, lambda ours, theirs: ours == theirs)
    compare("validate", simulate(5_000, 15), validation, within(0.008))
    growth(study, partial(simulate, width=20), 100_000)
    growth(every_question, partial(simulate, width=4), 100_000)
