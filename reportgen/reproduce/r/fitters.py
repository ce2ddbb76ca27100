"""The R function that fits each kind of model, and how its errors are had."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.analysis.models import Model
from reportgen.language.expressions import Expression
from reportgen.reproduce.r import code
from reportgen.reproduce.r.formulas import right_side
from reportgen.reproduce.r.sample import Prepared, Rows

BOUNDED_LINKS = ("log", "identity")
ERROR_LISTS = {"v": "covariance", "scale": "dispersion", "df": "error_df"}


@dataclass(frozen=True)
class Errors:
    """The arguments of the script's tables and tests. None leaves R's default."""

    v: str | None = None
    scale: str | None = None
    df: str | None = None


@dataclass(frozen=True)
class Fitter:
    name: str
    model: Model
    written: Expression
    data: Prepared
    cluster: str | None  # The column.
    is_refit: bool = False  # Whether it is `refit`, to the rows in `kept`.

    R_CLASS: ClassVar[str]
    NOTICES_ALIASING: ClassVar[bool] = True
    HAS_ONE_MEAN: ClassVar[bool] = False  # Whether R's predict and family give it.

    def call(self) -> str:
        raise NotImplementedError

    @property
    def rows(self) -> Rows:
        return self.data.single

    @property
    def frame(self) -> str:
        return "kept" if self.is_refit else self.rows.frame

    @property
    def fit(self) -> str:
        return "refit" if self.is_refit else code.item("models", self.name)

    @property
    def own_test(self) -> str | None:
        """The `test` under which R's anova gives reportgen's test, if there is one."""
        return None

    @property
    def is_plain(self) -> bool:
        """Whether drop1, and other refits with R's plain steps and tolerance, give the report's figures."""
        return False

    @property
    def refits_simply(self) -> bool:
        """Whether its call and its errors serve for a subset of the rows."""
        return self.model.inference.errors != "quasi" or self.own_test is not None

    @property
    def unfittable(self) -> str | None:
        """Why R cannot fit it."""
        return None

    @property
    def caveats(self) -> list[str]:
        """Where R's printout differs because of this function."""
        return []

    @property
    def covariance(self) -> str | None:
        """That of the likelihood, unless it is vcov's."""
        return None

    def errors(self) -> Errors:
        """As `error_steps` leave them. Raises Unsupported if R has no such errors for the model."""
        found = self.find_errors()
        if self.is_refit:
            return found
        return Errors(
            **{key: text and code.item(ERROR_LISTS[key], self.name) for key, text in vars(found).items()}
        )

    def error_steps(self) -> dict[str, str]:
        """By the list that each adds to."""
        found = {ERROR_LISTS[key]: text for key, text in vars(self.find_errors()).items() if text}
        return {name: f"{code.item(name, self.name)} <- {text}" for name, text in found.items()}

    def find_errors(self) -> Errors:
        kind = self.model.inference.errors
        if kind == "model":
            return Errors(self.covariance)
        if kind == "quasi":
            return self.quasi()
        if not self.cluster:
            return Errors(self.sandwich(None))
        clusters = f"{self.frame}${self.cluster}"
        return Errors(self.sandwich(clusters), df=f"length(unique({clusters})) - 1")

    def quasi(self) -> Errors:
        if self.model.fit.separation:
            df = str(self.model.df)
        else:
            df = f"length(counts) - nrow(counts) - length(estimates({self.fit}))"
        scale = f"{self.pearson()} / {df if df.isdigit() else f'({df})'}"
        return Errors(f"{scale} * {self._likelihood_covariance}", scale, df)

    def pearson(self) -> str:
        return f"pearson(fitted({self.fit}))"

    def sandwich(self, clusters: str | None) -> str:
        return code.call("sandwich_of", self._likelihood_covariance, self.scores(clusters), clusters)

    def scores(self, clusters: str | None) -> str:
        raise NotImplementedError

    def right_side(self) -> str:
        formula = self.model.formula
        terms = right_side(self.written, formula.terms, self.data.terms, self.rows.subjects)
        if self.model.fit.aliased.any() and not self.NOTICES_ALIASING:
            terms = f"0 + independent_columns(~ {terms})"
        return f"{terms} + offset({self.data.terms[formula.offset]})" if formula.offset else terms

    @property
    def _likelihood_covariance(self) -> str:
        return self.covariance or f"vcov({self.fit}, complete = FALSE)"


class Linear(Fitter):
    R_CLASS = "lm"
    HAS_ONE_MEAN = True

    def call(self) -> str:
        return code.call("lm", f"{self.rows.response} ~ {self.right_side()}", self.frame, tol="1e-11")

    @property
    def own_test(self) -> str | None:
        return "F" if self.model.inference.trusts_likelihood else None

    @property
    def is_plain(self) -> bool:
        return self.model.inference.trusts_likelihood

    @property
    def caveats(self) -> list[str]:
        note = "lm's deviance is that of single subjects, and the report's that of the rows as entered."
        return [note] if self.rows.steps else []

    def find_errors(self) -> Errors:
        found = super().find_errors()
        return found if found.df else replace(found, df=f"df.residual({self.fit})")

    def quasi(self) -> Errors:
        if not self.model.sample.outcome.is_amount:
            raise code.Unsupported("lm has no dispersion between rows of events and trials")
        return Errors()

    def sandwich(self, clusters: str | None) -> str:
        return _from_package(self.fit, clusters)


class Generalized(Fitter):
    R_CLASS = "glm"
    HAS_ONE_MEAN = True

    def call(self) -> str:
        family = self.model.formula.family
        name = f"quasi{family.name}" if self._has_quasi_family else family.name
        name = name if self._is_canonical else f'{name}("{family.link_name}")'
        method = "within_bounds" if self.is_bounded else "settled" if self._is_well_behaved else "halving"
        formula = f"{self.rows.response} ~ {self.right_side()}"
        return code.call("glm", formula, name, self.frame, weights=self.rows.weights, method=method)

    @property
    def rows(self) -> Rows:
        return self.data.single if self.model.inference.errors == "robust" else self.data.entered

    @property
    def is_bounded(self) -> bool:
        return not self._is_canonical and self.model.formula.family.link_name in BOUNDED_LINKS

    @property
    def own_test(self) -> str | None:
        return "F" if self._has_quasi_family else "LRT" if self.model.inference.errors == "model" else None

    @property
    def is_plain(self) -> bool:
        return self.own_test == "LRT" and self._is_well_behaved

    @property
    def refits_simply(self) -> bool:
        return super().refits_simply and not self.is_bounded

    @property
    def unfittable(self) -> str | None:
        fit = self.model.fit
        if self.is_bounded and (fit.on_boundary or fit.separation):
            return "it fits a probability of exactly 0 or 1, which glm cannot reach under this link"
        return None

    @property
    def caveats(self) -> list[str]:
        notes = {
            "R's quasi families have no log-likelihood, AIC or BIC.": self._has_quasi_family,
            "glm's log-likelihood, AIC and BIC of events and trials include the binomial coefficients.": (
                self.rows != self.data.single and not self._has_quasi_family
            ),
            "The deviance is that of single subjects, over whom the sandwich is taken.": bool(
                self.rows.steps
            ),
            "Under the log and identity links, a limit or test is NA if it needs a risk of 0 or 1.": (
                self.is_bounded
            ),
        }
        return [note for note, applies in notes.items() if applies]

    def quasi(self) -> Errors:
        if self._has_quasi_family:
            return Errors(None, f"summary({self.fit})$dispersion", f"df.residual({self.fit})")
        return super().quasi()

    def pearson(self) -> str:
        return f'sum(residuals({self.fit}, "pearson")^2)'

    def sandwich(self, clusters: str | None) -> str:
        return _from_package(self.fit, clusters)

    @property
    def _is_canonical(self) -> bool:
        family = self.model.formula.family
        return family.is_rate or family.link_name == "logit"

    @property
    def _is_well_behaved(self) -> bool:
        """Whether glm's steps are Newton's, towards a finite maximum."""
        return self._is_canonical and not self.model.fit.separation

    @property
    def _has_quasi_family(self) -> bool:
        """Under separation R would count, in the dispersion's df, rows that cannot vary."""
        return self.model.inference.errors == "quasi" and not self.model.fit.separation


class Firth(Fitter):
    R_CLASS = "logistf"
    NOTICES_ALIASING = False

    def call(self) -> str:
        formula = f"{self.rows.response} ~ {self.right_side()}"
        options = {"weights": self.rows.weights, "pl": "FALSE", "control": "firth_control"}
        return code.call("logistf::logistf", formula, self.frame, **options)

    @property
    def caveats(self) -> list[str]:
        return [
            "The report gives a Firth fit no AIC or BIC. Its standard errors, limits and tests come from the "
            "penalised likelihood as it is written out below: logistf's own errors are a little smaller, and "
            "in a tiny sample its own limits can be too narrow."
        ]

    @property
    def covariance(self) -> str:
        return f"inverse_information({self.fit})"

    def pearson(self) -> str:
        return f"pearson(abs(1 - {self.fit}$y - {self.fit}$predict))"


class Conditional(Fitter):
    R_CLASS = "clogit"

    def call(self) -> str:
        sets = self.data.columns[str(self.model.formula.strata)].code
        formula = f"{self.rows.response} ~ {self.right_side()} + strata({sets})"
        return code.call("clogit", formula, self.frame, x="TRUE", eps="1e-11", iter_max="100")

    def quasi(self) -> Errors:
        raise code.Unsupported("clogit has no dispersion")

    def scores(self, clusters: str | None) -> str:
        entries = self.model.sample.entries
        if np.bincount(self.model.formula.sets(entries).astype(np.intp), entries.response[0]).max() > 1:
            raise code.Unsupported("clogit has no sandwich for sets with several events")
        scores = f"set_scores({self.fit})"
        return scores if clusters else f"rowsum({scores}, {self.fit}$strata)"


class Multinomial(Fitter):
    R_CLASS = "polished"
    NOTICES_ALIASING = False

    def call(self) -> str:
        response, baseline = self.rows.response, self.model.sample.outcome.baseline
        response = f"relevel({response}, {baseline + 1})" if baseline else response
        options = {"weights": self.rows.weights, "maxit": "1000", "MaxNWts": "1e5", "trace": "FALSE"}
        formula = f"{response} ~ {self.right_side()}"
        return f"polished({code.call('nnet::multinom', formula, self.frame, **options, model='TRUE')})"

    def scores(self, clusters: str | None) -> str:
        return f"{self.fit}$scores"


class Ordinal(Fitter):
    R_CLASS = "clm"

    def call(self) -> str:
        formula = f"{self.rows.response} ~ {self.right_side()}"
        options = {"weights": self.rows.weights, "gradTol": "1e-9", "relTol": "1e-9"}
        return code.call("ordinal::clm", formula, data=self.frame, **options)

    @property
    def covariance(self) -> str:
        """Its vcov refuses a Hessian that is nearly singular."""
        return f"solve({self.fit}$Hessian, tol = 0)"

    def scores(self, clusters: str | None) -> str:
        return f"cumulative_likelihood({self.fit})(estimates({self.fit}))$scores"


_BY_METHOD: dict[str, type[Fitter]] = {"firth": Firth, "conditional": Conditional}
_BY_FAMILY: dict[str, type[Fitter]] = {"linear": Linear, "multinomial": Multinomial, "ordinal": Ordinal}


def fitter_class(model: Model) -> type[Fitter]:
    formula = model.formula
    return _BY_METHOD.get(formula.method.name) or _BY_FAMILY.get(formula.family.name, Generalized)


def _from_package(fit: str, clusters: str | None) -> str:
    if clusters:
        return code.call("sandwich::vcovCL", fit, f"factor({clusters})", '"HC0"', cadjust="TRUE")
    return code.call("sandwich::sandwich", fit)
