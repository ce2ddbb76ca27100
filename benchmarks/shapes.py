"""`reportgen.fit` in every family and link, on data of every shape, beside the fastest peer.

Arguments choose among the families and shapes; without any, all are crossed.
"""

import sys
import tracemalloc
import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import scipy.sparse
from glum import GeneralizedLinearRegressor
from harness import best_time, in_r, print_row
from scipy.special import expit, ndtr, softmax
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

import reportgen

TOLERANCES = [1e-4, 1e-6, 1e-8, 1e-10]
AGREEMENT = 0.01  # In standard errors.
GOAL, CATEGORIES = 3, 4


def normal(rows, width, correlation=0.5):
    random = np.random.default_rng(rows + width)
    columns = random.normal(size=(width, rows))
    for index in range(1, width):
        columns[index] = correlation * columns[index - 1] + np.sqrt(1 - correlation**2) * columns[index]
    return pd.DataFrame(columns.T).add_prefix("x")


def factors(rows, *levels):
    random = np.random.default_rng(rows)
    named = {
        f"g{index}": pd.Categorical.from_codes(
            random.integers(count, size=rows), [f"l{one:03}" for one in range(count)]
        )
        for index, count in enumerate(levels)
    }
    return pd.DataFrame(named)


SHAPES = {
    "small": lambda: normal(200, 5),
    "long": lambda: normal(1_000_000, 20),
    "wide": lambda: normal(500_000, 100),
    "categorical": lambda: factors(1_000_000, 2, 2, 3, 3, 4, 5, 6),
    "levels": lambda: normal(500_000, 5).join(factors(500_000, 500)),
    "rare": lambda: normal(1_000_000, 20),
    "correlated": lambda: normal(1_000_000, 20, 0.99),
    "sorted": lambda: normal(1_000_000, 20).sort_values("x0", ignore_index=True),
}
# From a score within -1 and 1 to a probability that each link can reach.
LINKS = {
    "logit": lambda score, base: expit(np.log(base / (1 - base)) + 2 * score),
    "probit": lambda score, base: ndtr(scipy.special.ndtri(base) + score),
    "cloglog": lambda score, base: -np.expm1(np.log1p(-base) * np.exp(score)),
    "log": lambda score, base: base * np.exp(score / 2),
    "identity": lambda score, base: base * (1 + score / 2),
}
FAMILIES = [*LINKS, "poisson", "linear", "multinomial", "ordinal"]


def matrix(frame):
    """As a peer wants it: sparse, if there are factors."""
    numbers, coded = frame.select_dtypes("number"), frame.select_dtypes("category")
    if coded.empty:
        return numbers.to_numpy()
    ones, rows = np.ones(len(frame)), np.arange(len(frame) + 1)
    indicators = [scipy.sparse.csr_array((ones, coded[name].cat.codes, rows))[:, 1:] for name in coded]
    return scipy.sparse.hstack([scipy.sparse.csr_array(numbers.to_numpy()), *indicators], format="csr")


def outcome(family, frame, base):
    random, x = np.random.default_rng(1), matrix(frame)
    score = x @ random.normal(size=x.shape[1])
    score = (score - score.mean()) / np.abs(score - score.mean()).max()
    if family in LINKS:
        return (random.random(len(score)) < LINKS[family](score, base)).astype(int)
    if family == "poisson":
        return random.poisson(base * np.exp(score))
    if family == "linear":
        return score + random.normal(size=len(score))
    shares = softmax(np.outer(score, np.arange(CATEGORIES)) + np.log([1 - base, *[base / 3] * 3]), axis=1)
    return (random.random(len(score))[:, None] > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)


def scikit_learn(family, solver, x, y, tolerance):
    options = {"solver": solver, "tol": tolerance, "max_iter": 1000}
    kind = {"poisson": partial(PoissonRegressor, alpha=0), "linear": partial(Ridge, alpha=0)}
    model = kind.get(family, partial(LogisticRegression, C=np.inf))(**options).fit(matrix(x), y)
    every = np.column_stack([np.atleast_1d(model.intercept_), np.atleast_2d(model.coef_)])
    return (every[1:] - every[0] if family == "multinomial" else every).ravel()


def glum(family, solver, x, y, tolerance):
    kind = (
        {"family": "binomial", "link": family}
        if family in LINKS
        else {"family": family.replace("linear", "normal")}
    )
    options = {"alpha": 0, "solver": solver, "gradient_tol": tolerance, "drop_first": True, "max_iter": 1000}
    model = GeneralizedLinearRegressor(**kind, **options).fit(x if "g0" in x else x.to_numpy(), y)
    return np.append(model.intercept_, model.coef_)


def python_peers(family):
    newton = ["lbfgs", "newton-cholesky"]
    solvers = {"logit": newton, "multinomial": newton, "poisson": newton, "linear": ["cholesky", "lsqr"]}
    yield from ((scikit_learn, solver) for solver in solvers.get(family, ()))
    if family in ("logit", "cloglog", "poisson", "linear"):
        yield from ((glum, solver) for solver in ("irls-ls", "lbfgs"))


def errors_time(x, equations):
    """The least that standard errors can add: one weighted cross-product for each pair of equations."""
    x = matrix(x)
    weights = np.full(x.shape[0], 0.5)[:, None]

    def product():
        weighted = (x * weights).tocsr() if scipy.sparse.issparse(x) else x * weights
        return weighted.T @ weighted

    return best_time(product) * equations * (equations + 1) / 2


def compare(family, shape):
    x = SHAPES[shape]()
    frame = x.assign(y=outcome(family, x, 0.01 if shape == "rare" else 0.4))
    fit = partial(reportgen.fit, frame, "y ~ .", **{"link" if family in LINKS else "family": family})
    tracemalloc.start()
    ours = fit().coefficients
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    def agrees(estimates):
        return np.max(np.abs(estimates - ours["estimate"]) / ours["se"]) < AGREEMENT

    times, extra = {}, errors_time(x, CATEGORIES - 1 if family == "multinomial" else 1)
    for peer, solver in python_peers(family):
        solve = partial(peer, family, solver, x, frame["y"].to_numpy())
        if tolerance := next((one for one in TOLERANCES if agrees(solve(one))), None):
            times[f"{peer.__name__} {solver}"] = best_time(partial(solve, tolerance)) + extra
    if not times or shape == "small":  # R's fitters are several times slower wherever Python has one.
        task = {"ordinal": "lrm", "multinomial": "multinom"}.get(family, f"fastglm_{family}")
        seconds, answer = in_r(task, frame, repeats=200 if shape == "small" else 1)
        if agrees(np.array(answer, float)[: len(ours)]):
            times[f"R {task}"] = seconds
    best = min(times, key=times.get)
    print_row(f"fit, {family}, {shape}", best_time(fit), peak, best, times[best], GOAL)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chosen = ([one for one in known if one in sys.argv] or known for known in (FAMILIES, SHAPES))
    for pair in product(*chosen):
        compare(*pair)
