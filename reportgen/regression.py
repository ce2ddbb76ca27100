"""One model from a DataFrame, with no spec and no report."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from html import escape

import pandas as pd

from reportgen.analysis.estimates import estimate_coefficients
from reportgen.analysis.fitting import fit_models
from reportgen.analysis.inference import UNDEFINED
from reportgen.analysis.models import Model
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.data.readers.frame import Frame
from reportgen.data.sample import Counts
from reportgen.errors import Place, located
from reportgen.language.syntax import parse_formula
from reportgen.parallel import single_threaded_blas
from reportgen.spec.document import document_from_mapping
from reportgen.spec.validation import validate

_RESPONSES = {"multinomial": "nominal", "ordinal": "ordinal", "poisson": "count", "linear": "numeric"}


@dataclass(frozen=True, repr=False)
class Regression:
    """`coefficients` has an `estimate` and an `se` for each name; `sample` counts rows and subjects."""

    coefficients: pd.DataFrame
    sample: Counts
    errors: str  # What "auto" settled on.
    _model: Model

    @property
    def loglik(self) -> float:
        return self._model.loglik

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """`lower` and `upper`: from the profile likelihood or, with robust or cluster errors, Wald's."""
        if not 0.5 <= level < 1:
            raise ValueError(f"level must be at least 0.5 and below 1, such as 0.95, not {level}")
        model = replace(self._model, inference=replace(self._model.inference, level=level))
        fit = model.fit

        def limits(column: int) -> tuple[float, float]:
            found = UNDEFINED if fit.aliased[column] else model.interval(model.formula.unit(column))
            return found.lower, found.upper

        with single_threaded_blas(), located(Place("formula")):
            # The columns were never copied, and before pandas 3 an edit to the frame changes them too.
            value = fit.finite.likelihood.at(fit.optimum.coefficients, curvature=False).value
            if not math.isclose(
                value, fit.optimum.value, rel_tol=1e-9, abs_tol=1e-9 + 1e-15 * model.effective_size
            ):
                raise ValueError("the DataFrame has been edited since it was fitted; fit it again")
            found = model.refits("Intervals", limits, range(len(fit.aliased)))
        return pd.DataFrame(found, index=self.coefficients.index, columns=["lower", "upper"])

    def __repr__(self) -> str:
        return f"{self._heading}\n{self.coefficients}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._heading)}</p>\n{self.coefficients.to_html(max_rows=60)}"

    @property
    def _heading(self) -> str:
        missing = self.sample.dropped.missing
        left_out = f" ({missing:,} rows with missing values left out)" if missing else ""
        formula = self._model.formula
        method = "" if formula.method.name == "ml" else f"{formula.method.name}, "
        kind = f"{method}{formula.family.link_name} link, {self.errors} errors"
        family = formula.family.name.capitalize()
        return f"{family} regression ({kind}) on {self.sample.n:,} subjects{left_out}"


def fit(
    frame: pd.DataFrame,
    formula: str,
    family: str = "binomial",
    *,
    trials: str | None = None,
    frequency: str | None = None,
    order: Iterable[object] | None = None,
    baseline: object = None,
    link: str | None = None,
    offset: str | None = None,
    method: str = "ml",
    strata: str | None = None,
    errors: str | Mapping[str, str] = "auto",
) -> Regression:
    """Fit `"y ~ a + b"`. The left side is the family's response; given `trials`, the number of events.

    The keywords mean what they do in a spec. Raises InputError for a bad formula or bad data.
    """
    with located(Place("formula")):
        left, terms = parse_formula(formula)
    given = {
        "terms": terms,
        "family": family,
        "link": link,
        "offset": offset,
        "method": method,
        "strata": strata,
    }
    response = {"events": left, "trials": trials} if trials else {_RESPONSES.get(family, "event"): left}
    if family == "ordinal" and order is None and getattr(frame.dtypes.get(left), "ordered", False):
        order = list(frame[left].cat.categories)
    document = document_from_mapping(
        {
            "data": {"frequency": frequency},
            "response": {
                **response,
                "order": None if order is None else list(map(str, order)),
                "baseline": baseline,
            },
            "models": {"fit": given},
            "inference": {"errors": errors},
        }
    )
    document.file, document.lines = "formula", {}  # Messages must not cite keys that the caller never wrote.
    with single_threaded_blas():
        spec, source = open_source(validate(document), Frame(frame))
        sample = load_sample(spec, document, source, exact_cells=False)
        (model,) = fit_models(spec, document, sample).models.values()
        estimates = estimate_coefficients(model)
    rows = [(coefficient.estimate, coefficient.se) for coefficient in estimates.values()]
    table = pd.DataFrame(rows, index=list(estimates), columns=["estimate", "se"])
    return Regression(table, sample.counts, model.inference.errors, model)
