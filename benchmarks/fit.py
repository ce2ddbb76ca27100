"""`reportgen.fit` beside its peers, from a DataFrame to estimates and standard errors.

Each peer solver runs at the loosest tolerance that reaches our estimates, and its best time counts.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import reportgen

SHAPES = [(1_000_000, 20), (500_000, 100)]
TOLERANCES = [1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 1e-12]
AGREEMENT = 1e-3  # In standard errors: about 2e-6 on a standardised slope.
REPEATS = 5


def simulate(rows, width, correlation):
    """Standard normal columns, each correlated with its neighbour; a third or more of the rows are events."""
    random = np.random.default_rng(width)
    columns = random.normal(size=(width, rows))
    for index in range(1, width):
        columns[index] = correlation * columns[index - 1] + np.sqrt(1 - correlation**2) * columns[index]
    linear = random.normal(size=width) @ columns / np.sqrt(width) - 0.5
    frame = pd.DataFrame(columns.T, columns=[f"x{index}" for index in range(width)])
    frame["y"] = (random.random(rows) < expit(linear)).astype(int)
    return frame


def scikit_learn(solver, tolerance, x, y):
    model = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=1000).fit(x, y)
    return np.append(model.intercept_, model.coef_)


def glum(solver, tolerance, x, y, family="binomial"):
    options = {
        "family": family,
        "alpha": 0,
        "solver": solver,
        "gradient_tol": tolerance,
        "max_iter": 1000,
    }
    model = GeneralizedLinearRegressor(**options).fit(x, y)
    return np.append(model.intercept_, model.coef_)


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def statsmodels(solver, tolerance, x, y, family=sm.Logit):
    option = {"newton": {"tol": tolerance}, "lbfgs": {"pgtol": tolerance, "factr": 1}}[solver]
    model = family(y, with_ones(x), check_rank=False, hasconst=True)
    return model.fit(method=solver, maxiter=1000, disp=False, skip_hessian=True, **option).params


PEERS = [
    (scikit_learn, ["lbfgs", "newton-cholesky", "newton-cg"]),
    (glum, ["irls-ls", "lbfgs"]),
    (statsmodels, ["newton", "lbfgs"]),
]


def standard_errors(estimates, x):
    """What a peer's user must add: scikit-learn has none, and this is quicker than the others' own."""
    probability = expit(estimates[0] + x @ estimates[1:])
    return weighted_errors(x, probability * (1 - probability))


def weighted_errors(x, weights):
    root = np.sqrt(weights)
    weighted = x * root[:, None]
    edge = root @ weighted
    information = np.block([[root @ root, edge], [edge[:, None], weighted.T @ weighted]])
    return np.sqrt(np.diag(np.linalg.inv(information)))


def seconds(work, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        time.sleep(0.2)  # BLAS threads spin for a moment after the last call, on a core that is needed.
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(rows, width, correlation):
    frame = simulate(rows, width, correlation)
    fit = partial(reportgen.fit, frame, "y ~ .")
    ours = fit().coefficients
    tracemalloc.start()
    fit()
    copies = tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum()
    tracemalloc.stop()
    own = seconds(fit)
    print(
        f"\n{rows:,} x {width}, correlation {correlation}: reportgen {own:.3f} s, {copies:.2f} extra copies"
    )
    best, alone = fastest(PEERS, frame, ours, standard_errors)
    print(f"  {best / own:.1f}x the fastest ({alone / own:.1f}x if it skips standard errors)")


def fastest(peers, frame, ours, standard_errors, repeats=REPEATS):
    """The best time of any peer, with standard errors and without."""

    def arrays():
        return frame.drop(columns="y").to_numpy(), frame["y"].to_numpy()

    def solve(peer, solver, tolerance):
        return peer(solver, tolerance, *arrays())

    def agrees(estimates):
        return np.max(np.abs(estimates - ours["estimate"]) / ours["se"]) < AGREEMENT

    errors = partial(standard_errors, ours["estimate"].to_numpy(), arrays()[0])
    assert np.allclose(errors(), ours["se"], rtol=1e-6, atol=0)
    extra, best = seconds(errors), np.inf
    for peer, solvers in peers:
        for solver in solvers:
            tolerance = next((value for value in TOLERANCES if agrees(solve(peer, solver, value))), None)
            if tolerance is None:
                print(f"  {peer.__name__:13} {solver:16} did not reach the estimates")
                continue
            alone = seconds(partial(solve, peer, solver, tolerance), repeats)
            best = min(best, alone)
            print(f"  {peer.__name__:13} {solver:16} {alone + extra:.3f} s ({alone:.3f} s without errors)")
    return best + extra, best


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for correlation in map(float, sys.argv[1:] or (0, 0.5)):
        for shape in SHAPES:
            compare(*shape, correlation)
