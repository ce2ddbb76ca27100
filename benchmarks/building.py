"""Profile intervals, backward selection and bootstrap validation, beside R."""

import sys
from operator import eq

from harness import RACE, beside_r, print_table, simulate, study, within

import reportgen


def intervals(frame):
    return reportgen.fit(frame, "y ~ .").intervals().to_numpy().ravel()


def selection(frame):
    return study(frame, {"terms": ".", "select": "backward"}).results["models"]["main"]["terms"].split(" + ")


def validation(frame):
    found = study(frame, diagnostics={"validation": {"bootstrap": 500}}).results["diagnostics"]["validation"]
    return [found["auc"]["corrected"], found["calibration_slope"]["corrected"]]


# R interpolates its limits; and the two bootstraps differ by about 0.002 in the slope, by chance.
ROWS = {
    "all profile intervals, 100,000 × 20": lambda: beside_r(
        "confint", simulate(100_000, 20), intervals, within(1e-5), 20
    ),
    "backward selection by AIC, 50,000 × 30": lambda: beside_r(
        "step", simulate(50_000, 30), selection, eq, 20
    ),
    "500 bootstrap resamples, 5,000 × 15": lambda: beside_r(
        "validate", simulate(5_000, 15), validation, within(0.008), 5
    ),
}

if __name__ == "__main__":
    sys.exit(print_table("Building a model", RACE, ROWS))
