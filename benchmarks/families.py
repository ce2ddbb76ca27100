"""The other families beside their peers, from a table to estimates and standard errors, as in fit.py."""

import sys
import warnings
from functools import partial
from itertools import combinations_with_replacement

import fit as binomial
import numpy as np
import statsmodels.api as sm
from harness import growth, in_r, simulate
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import reportgen

WIDTH, CATEGORIES = 20, 5
R_AGREEMENT = 0.01  # In standard errors, and relatively for those themselves.


def table(family, rows):
    frame = simulate(rows, WIDTH)
    random, x = np.random.default_rng(1), frame.drop(columns="y").to_numpy()
    linear = x @ random.normal(size=(WIDTH, CATEGORIES)) / np.sqrt(WIDTH)
    if family == "multinomial":
        return frame.assign(y=np.argmax(linear + random.gumbel(size=linear.shape), axis=1))
    if family == "ordinal":
        return frame.assign(y=np.digitize(linear[:, 0] + random.logistic(size=rows), [-1.5, -0.4, 0.5, 1.8]))
    return frame.assign(y=random.poisson(np.exp(linear[:, 0] / 2 + 0.5)))


class Multinomial:
    rows, in_r, r_repeats = 200_000, ("multinom",), 1

    def scikit_learn(solver, tolerance, x, y):
        model = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=1000).fit(x, y)
        every = np.column_stack([model.intercept_, model.coef_])
        return (every[1:] - every[0]).ravel()

    def statsmodels(solver, tolerance, x, y):
        return binomial.statsmodels(solver, tolerance, x, y, sm.MNLogit).T.ravel()

    def errors(estimates, x):
        x = binomial.with_ones(x)
        shares = softmax(np.pad(x @ estimates.reshape(-1, x.shape[1]).T, ((0, 0), (1, 0))), axis=1)[:, 1:]
        grid = [[None] * (CATEGORIES - 1) for _ in range(CATEGORIES - 1)]
        for one, other in combinations_with_replacement(range(CATEGORIES - 1), 2):
            weighted = x * np.sqrt(shares[:, one] * np.abs((one == other) - shares[:, other]))[:, None]
            grid[one][other] = grid[other][one] = weighted.T @ weighted * (1 if one == other else -1)
        return np.sqrt(np.diag(np.linalg.inv(np.block(grid))))

    peers = ((scikit_learn, ["lbfgs", "newton-cholesky", "newton-cg"]), (statsmodels, ["newton", "lbfgs"]))


class Ordinal:
    rows, in_r, r_repeats, peers = 200_000, ("lrm", "clm"), 3, ()


class Poisson:
    rows, in_r, r_repeats = 1_000_000, ("fepois",), 3

    def scikit_learn(solver, tolerance, x, y):
        model = PoissonRegressor(alpha=0, solver=solver, tol=tolerance, max_iter=1000).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    def glum(solver, tolerance, x, y):
        return binomial.glum(solver, tolerance, x, y, "poisson")

    def errors(estimates, x):
        return binomial.weighted_errors(x, np.exp(estimates[0] + x @ estimates[1:]))

    peers = ((scikit_learn, ["lbfgs", "newton-cholesky"]), (glum, ["irls-ls", "lbfgs"]))


def compare(family, contest):
    def work(frame):
        return reportgen.fit(frame, "y ~ .", family=family).coefficients

    work.__name__, frame = family, table(family, contest.rows)
    ours, own = work(frame), binomial.seconds(partial(work, frame))
    print(f"\n{family}, {contest.rows:,} x {WIDTH}: reportgen {own:.3f} s")
    times = [binomial.fastest(contest.peers, frame, ours, contest.errors, 3)[0]] if contest.peers else []
    for task in contest.in_r:
        seconds, answer = in_r(task, frame, repeats=contest.r_repeats)
        estimates, errors = np.array(answer, float).reshape(2, -1)
        assert (
            np.max(np.abs([estimates - ours["estimate"], errors - ours["se"]] / ours["se"].to_numpy()))
            < R_AGREEMENT
        )
        print(f"  {'R':13} {task:16} {seconds:.3f} s")
        times.append(seconds)
    print(f"  {min(times) / own:.1f}x the fastest")
    growth(work, partial(table, family), contest.rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    contests = {"multinomial": Multinomial, "ordinal": Ordinal, "poisson": Poisson}
    for name in sys.argv[1:] or contests:
        compare(name, contests[name])
