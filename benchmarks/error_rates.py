"""How often each 95% interval covers the truth, and whether a planned study has the planned power.

The planned studies are analysed by statsmodels, so that no plan is judged by the code that made it.
"""

import math
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import norm
from statsmodels.stats.proportion import proportions_ztest

import reportgen

RUNS = 2000
CRABS = Path(__file__).parent.parent / "analyses" / "data" / "crabs.csv"

# Subjects, the values of x, the risk where x is 0 in the first of two strata, and the odds ratio of x.
DESIGNS = [
    (20, 2, 0.2, 5),
    (40, 2, 0.2, 5),
    (40, 2, 0.3, 1),
    (40, 4, 0.1, 2),
    (200, 2, 0.02, 3),
    (400, 2, 0.2, 2),
]


def limits(frame):
    spec = {
        "response": "y",
        "models": {"profile": "x + g", "firth": {"terms": "x + g", "method": "firth"}},
        "exact": {"x": {"term": "x", "given": "g"}},
        "report": {"show": ["profile"]},
    }
    results = reportgen.analyze(spec, frame).results
    found = {name: model["coefficients"]["x"] for name, model in results["models"].items()}
    pairs = {name: np.array([one["lower"], one["upper"]], float) for name, one in found.items()}
    exact = results["exact"]["x"]
    with np.errstate(divide="ignore"):
        for name, prefix in ("exact", ""), ("mid-p", "mid_p_"):
            pairs[name] = np.log(np.array([exact[f"{prefix}lower"], exact[f"{prefix}upper"]], float))
    return pairs, found["profile"]["se"] is None


def coverage(n, values, risk, odds_ratio):
    """Samples in which everyone has the same outcome are refused, and so drawn again."""
    random, counts, truth = np.random.default_rng([n, values, odds_ratio]), Counter(), math.log(odds_ratio)
    frame = pd.DataFrame({"x": np.arange(n) % values, "g": np.arange(n) >= n / 2})
    known = {}  # The limits depend on the sufficient statistics alone, and those often recur.
    while counts["runs"] < RUNS:
        y = random.random(n) < expit(logit(risk) + truth * frame.x + 0.5 * frame.g)
        if y.nunique() == 2:
            if (sums := (y.sum(), *frame[y].sum())) not in known:
                known[sums] = limits(frame.assign(y=y))
            pairs, is_infinite = known[sums]
            counts.update({name: int(lower <= truth <= upper) for name, (lower, upper) in pairs.items()})
            counts.update({"infinite estimate": int(is_infinite), "runs": 1})
    del counts["runs"]
    shares = ", ".join(f"{name} {count / RUNS:.1%}" for name, count in counts.items())
    print(f"n = {n}, {values} values, risk {risk}, odds ratio {odds_ratio}: {shares}")


def signed_root(y, others, x):
    """Of the likelihood-ratio statistic for x."""
    small, large = (sm.Logit(y, columns).fit(disp=False) for columns in (others, np.c_[others, x]))
    return math.copysign(math.sqrt(max(2 * (large.llf - small.llf), 0)), large.params[-1])


def two_groups(plan, n, random):
    return proportions_ztest(random.binomial(n, [plan["p1"], plan["p2"]]), [n, n])[0]


def normal_predictor(plan, n, random):
    other, own, r = *random.normal(size=(2, n)), plan.get("r", 0)
    x = r * other + math.sqrt(1 - r**2) * own
    y = random.random(n) < expit(logit(plan["baseline"]) + math.log(plan["odds_ratio"]) * x)
    return signed_root(y, np.c_[np.ones(n), other], x)


def like_the_crabs(plan):
    crabs = pd.read_csv(CRABS)
    others, width = pd.get_dummies(crabs.color > 3).to_numpy(float), crabs.width.to_numpy()
    stated = math.log(plan["odds_ratio"]) * (width - width.mean())
    risks = sm.GLM(crabs.satellites > 0, others, sm.families.Binomial(), offset=stated).fit().mu

    def study(_, n, random):
        drawn = random.choice(len(crabs), n)
        return signed_root(random.random(n) < risks[drawn], others[drawn], width[drawn])

    return study


def power(plan, study):
    spec = {"power": {"plan": plan}}
    if plan["method"] == "simulation":
        spec |= {"data": str(CRABS), "response": "satellites > 0", "models": {"main": "width + I(color > 3)"}}
    found, sided = reportgen.analyze(spec).results["power"]["plan"], plan.get("sided", 2)
    for n in filter(None, [found["n"], found["pearson"] and found["pearson"]["n"]]):
        random = np.random.default_rng(n)
        roots = np.array([study(plan, n, random) for _ in range(2 * RUNS)])
        reached = np.mean((np.abs(roots) if sided == 2 else roots) > norm.isf(0.05 / sided))
        print(f"{plan}: n = {n}, reached {reached:.1%}")


if __name__ == "__main__":
    for design in DESIGNS:
        coverage(*design)
    for p1, p2, target in (0.2, 0.3, 0.9), (0.02, 0.06, 0.8), (0.3, 0.7, 0.8):
        power({"method": "two-proportions", "p1": p1, "p2": p2, "power": target}, two_groups)
    logistic = {"method": "logistic", "baseline": 0.08, "odds_ratio": 1.57, "sided": 1, "power": 0.9}
    for changes in {}, {"r": 0.4}, {"baseline": 0.5, "sided": 2}, {"baseline": 0.9, "odds_ratio": 2.5}:
        power(logistic | changes, normal_predictor)
    simulation = {"method": "simulation", "term": "width", "odds_ratio": 1.2, "power": 0.8}
    power(simulation, like_the_crabs(simulation))
