"""One model from a DataFrame, with no spec and no report."""

import math
from dataclasses import dataclass

import pandas as pd

from reportgen.analysis.estimates import estimate_coefficients
from reportgen.analysis.models import Model, fit_models
from reportgen.data.frame import Frame
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.data.sample import Counts
from reportgen.engine.profile import profile_limits
from reportgen.errors import Place, located
from reportgen.language.syntax import parse_formula
from reportgen.parallel import single_threaded_blas
from reportgen.spec.document import document_from_mapping
from reportgen.spec.validation import validate


@dataclass(frozen=True, repr=False)
class Regression:
    """`coefficients` has an `estimate` and an `se` for each name; `sample` counts rows and subjects."""

    coefficients: pd.DataFrame
    loglik: float
    sample: Counts
    _model: Model

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood limits, `lower` and `upper`."""
        if not 0.5 <= level < 1:
            raise ValueError(f"level must be at least 0.5 and below 1, such as 0.95, not {level}")
        model, fit = self._model, self._model.fit
        with single_threaded_blas(), located(Place("formula")):
            # The columns were never copied, and before pandas 3 an edit to the frame changes them too.
            value = fit.finite.likelihood.at(fit.optimum.coefficients, curvature=False).value
            if not math.isclose(value, fit.optimum.value, rel_tol=1e-9, abs_tol=1e-9):
                raise ValueError("the DataFrame has been edited since it was fitted; fit it again")
            limits = [
                (math.nan, math.nan) if aliased else profile_limits(fit, model.unit(column), level)
                for column, aliased in enumerate(fit.aliased)
            ]
        return pd.DataFrame(limits, index=self.coefficients.index, columns=["lower", "upper"])

    def __repr__(self) -> str:
        missing = self.sample.dropped.missing
        left_out = f" ({missing:,} rows with missing values left out)" if missing else ""
        return f"Logistic regression on {self.sample.n:,} subjects{left_out}\n{self.coefficients}"


def fit(
    frame: pd.DataFrame,
    formula: str,
    family: str = "binomial",
    *,
    trials: str | None = None,
    frequency: str | None = None,
) -> Regression:
    """Fit `"y ~ a + b"`. The left side is the event or, given `trials`, the number of events.

    Raises InputError for a bad formula or bad data.
    """
    with located(Place("formula")):
        left, terms = parse_formula(formula)
    document = document_from_mapping(
        {
            "data": {"frequency": frequency},
            "response": {"events": left, "trials": trials} if trials else {"event": left},
            "models": {"fit": {"terms": terms, "family": family}},
        }
    )
    document.file, document.lines = "formula", {}  # Messages must not cite keys that the caller never wrote.
    with single_threaded_blas():
        spec, source = open_source(validate(document), Frame(frame))
        sample = load_sample(spec, document, source, exact_cells=False)
        (model,) = fit_models(sample, document).values()
        estimates = estimate_coefficients(model)
    rows = [(coefficient.estimate, coefficient.se) for coefficient in estimates.values()]
    table = pd.DataFrame(rows, index=list(estimates), columns=["estimate", "se"])
    return Regression(table, model.fit.loglik, sample.counts, model)
