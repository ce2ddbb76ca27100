"""`reportgen.fit` in every family and link, on data of every shape, beside the fastest peer.

A peer counts if it reaches our estimates, and runs at the loosest tolerance that does.
Arguments choose among the families and shapes; without any, all are crossed.
"""

import sys
import warnings
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import scipy.sparse
import statsmodels.api as sm
import tabmat
from glum import GeneralizedLinearRegressor
from harness import RACE, against, as_csv, best, deadline, in_r, normal, print_table, timed
from scipy.special import expit, logit, ndtr, ndtri, softmax
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

import reportgen

TOLERANCES = [1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10]
AGREEMENT = 0.01  # In standard errors.
GOAL, CATEGORIES = 3, 4
PATIENCE = 60  # Seconds.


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
    # For the logit alone: independent columns are the best case for L-BFGS.
    "long-independent": lambda: normal(1_000_000, 20, 0),
    "wide-independent": lambda: normal(500_000, 100, 0),
}
# From a score within -1 and 1 to a probability that each link can reach.
LINKS = {
    "logit": lambda score, base: expit(logit(base) + 2 * score),
    "probit": lambda score, base: ndtr(ndtri(base) + score),
    "cloglog": lambda score, base: -np.expm1(np.log1p(-base) * np.exp(score)),
    "log": lambda score, base: base * np.exp(score / 2),
    "identity": lambda score, base: base * (1 + score / 2),
}
FAMILIES = [*LINKS, "poisson", "linear", "multinomial", "ordinal"]


def matrix(frame):
    """As a peer wants it: sparse, if there are factors."""
    if "g0" not in frame:
        return frame.to_numpy()
    numbers, coded = frame.select_dtypes("number"), frame.select_dtypes("category")
    ones, rows = np.ones(len(frame)), np.arange(len(frame) + 1)
    indicators = [scipy.sparse.csr_array((ones, coded[name].cat.codes, rows))[:, 1:] for name in coded]
    return scipy.sparse.hstack([scipy.sparse.csr_array(numbers.to_numpy()), *indicators], format="csr")


def outcome(family, frame, base):
    random, x = np.random.default_rng(2), matrix(frame)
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
    kind = ("binomial", family) if family in LINKS else (family.replace("linear", "normal"), "auto")
    options = {"alpha": 0, "solver": solver, "gradient_tol": tolerance, "drop_first": True, "max_iter": 1000}
    model = GeneralizedLinearRegressor(family=kind[0], link=kind[1], **options)
    model.fit(x if "g0" in x else x.to_numpy(), y)
    return np.append(model.intercept_, model.coef_)


def statsmodels(family, solver, x, y, tolerance):
    kind = {"logit": sm.Logit, "probit": sm.Probit, "poisson": sm.Poisson, "multinomial": sm.MNLogit}[family]
    dense = np.column_stack([np.ones(len(x)), matrix(x).toarray() if "g0" in x else x])
    model = kind(y, dense, check_rank=False, hasconst=True)
    return model.fit(
        method=solver, maxiter=1000, disp=False, skip_hessian=True, tol=tolerance
    ).params.T.ravel()


PYTHON = {"scikit-learn": scikit_learn, "glum": glum, "statsmodels": statsmodels}
NEWTON, CG, LBFGS = (f"scikit-learn {solver}" for solver in ("newton-cholesky", "newton-cg", "lbfgs"))
GLUM, STATSMODELS, FASTGLM = "glum irls-ls", "statsmodels newton", "R fastglm"
# Those that may be the fastest, the likeliest first.
PEERS = {
    "logit": [NEWTON, LBFGS, CG, GLUM, STATSMODELS, FASTGLM],
    "probit": [FASTGLM, STATSMODELS],
    "cloglog": [GLUM, "glum lbfgs", FASTGLM],
    "log": [GLUM, FASTGLM],
    "identity": [FASTGLM, GLUM],
    "poisson": [NEWTON, GLUM, FASTGLM],
    "linear": ["scikit-learn auto", "scikit-learn lsqr", GLUM, FASTGLM],
    "multinomial": [CG, NEWTON],
    "ordinal": ["R lrm"],
}
# These start quickly, which is what counts on few rows.
NIMBLE = {"poisson": [STATSMODELS], "multinomial": [LBFGS, STATSMODELS, "R multinom"], "ordinal": ["R clm"]}


def peers(family, shape):
    found = PEERS[family] + (NIMBLE.get(family, []) if shape == "small" else [])
    if shape == "levels":  # statsmodels and fastglm would make the factor dense; fixest absorbs it.
        return ["R fixest" if peer == FASTGLM else peer for peer in found if peer != STATSMODELS]
    return found


def cross_product(x):
    """The least that standard errors can add to a fit, for each pair of its equations."""
    weights = np.full(len(x), 0.5)
    if "g0" in x:
        return partial(tabmat.from_df(x, drop_first=True).sandwich, weights)
    return lambda: (weighted := x.to_numpy() * weights[:, None]).T @ weighted


@lru_cache(maxsize=1)
def prepared(shape):
    x = SHAPES[shape]()
    return x, as_csv(x), best(cross_product(x)).seconds


def agrees(ours, theirs, columns):
    misses = np.array(theirs, float).reshape(len(columns), -1) - ours[columns].to_numpy().T
    return np.max(np.abs(misses) / ours["se"].to_numpy()) < AGREEMENT


def peer_time(peer, family, shape, y, ours, patience):
    """To estimates and standard errors. Raises TimeoutError if a run outlasts the patience."""
    (x, file, product), (package, solver) = prepared(shape), peer.split()
    if package == "R":
        task = solver if family in ("multinomial", "ordinal") else f"{solver} {family}"
        run = in_r(task, file, as_csv(pd.DataFrame({"y": y})), patience=patience)
        shared = ours.filter(regex="^x", axis=0) if solver == "fixest" else ours
        assert agrees(shared, run.answer, ["estimate", "se"]), "its answer differs"
        return run.seconds
    errors = product * (CATEGORIES * (CATEGORIES - 1) / 2 if family == "multinomial" else 1)
    for tolerance in TOLERANCES:
        solve = partial(PYTHON[package], family, solver, x, y, tolerance)
        with deadline(patience):
            run = timed(solve)
        if agrees(ours, run.answer, ["estimate"]):
            return best(solve, run).seconds + errors
    raise AssertionError("its answer differs")


def compare(family, shape):
    x = prepared(shape)[0]
    y = outcome(family, x, 0.01 if shape == "rare" else 0.4)
    frame, kind = x.assign(y=y), {"link" if family in LINKS else "family": family}
    with deadline(5 * PATIENCE):
        ours = best(lambda: reportgen.fit(frame, "y ~ .", **kind).coefficients)
    times, stopped, dropped = {}, [], []
    for peer in peers(family, shape):
        # A first run may be slow by chance, but one that is far behind cannot win.
        patience = min(PATIENCE, 1.3 * min(times.values(), default=PATIENCE) + 0.1)
        try:
            times[peer] = peer_time(peer, family, shape, y, ours.answer, patience)
        except TimeoutError:
            stopped.append(peer)
        except Exception as error:
            print(f"{family}, {shape}: {peer} does not count: {error!r:.200}", file=sys.stderr)
            dropped.append(peer)
    if times:
        fastest = min(times, key=times.get)
        label = f"{fastest} (no agreeing answer from {', '.join(dropped)})" if dropped else fastest
        return against(ours, label, times[fastest], least=GOAL)
    assert not dropped, "no peer reached our answer"
    own, peak, _, ratio, goal = against(ours, None, PATIENCE, least=GOAL)
    return own, peak, f"over {PATIENCE} s, not checked: {', '.join(stopped)}", f"over {ratio}", goal


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    families, shapes = ([one for one in known if one in sys.argv] or known for known in (FAMILIES, SHAPES))
    rows = {
        f"{family}, {shape}": partial(compare, family, shape)
        for shape in shapes
        for family in families
        if family == "logit" or "independent" not in shape
    }
    sys.exit(print_table("Shapes of data", RACE, rows))
