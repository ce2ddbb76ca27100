"""A study's results before any fit: the names that they will have, with null for each value.

All that lies inside a null is null, so a group that may be absent, or whose names only a fit can tell,
accepts any path.
"""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

from reportgen.analysis.comparisons import Comparison
from reportgen.analysis.description import as_recorded
from reportgen.analysis.estimates import Coefficient, ModelSummary, TermTest, TestedCoefficient, TestedModel
from reportgen.analysis.exact import ExactTest
from reportgen.analysis.fitting import Fitted
from reportgen.analysis.power import Power
from reportgen.analysis.predictions import NamedContrast, Prediction
from reportgen.analysis.readings import Reading
from reportgen.analysis.results import Results, UsedInference
from reportgen.analysis.sensitivity import Sensitivity
from reportgen.analysis.variables import variables_of
from reportgen.language.terms import term_name
from reportgen.spec.fields import Lowest
from reportgen.spec.schema import Spec


def outline(spec: Spec, study: Fitted) -> Results:
    final, is_open = study.models[study.final], isinstance(spec.final, Lowest)
    outcomes = final.formula.outcomes
    # A term that turns out to be aliased is read under its own name.
    read = [*variables_of(final).names, *final.formula.terms.predictors]
    known = {
        "sample": final.sample.counts,
        "characteristics": dict.fromkeys(as_recorded(final.sample)),
        "inference": UsedInference(**vars(final.inference), df=None, clusters=None),
        "models": {
            name: _model(study, name, is_open or name in (study.final, *spec.report.show))
            for name in study.models
        },
        "sequence": _each(study.models, Comparison),
        "comparisons": _each(map(" vs ".join, spec.pairs), Comparison),
        "effects": None if is_open else _each(read, Reading),
        "sensitivity": _each(spec.sensitivity, Sensitivity),
        "predictions": dict.fromkeys(spec.predictions, _each(outcomes, Prediction)),
        "contrasts": dict.fromkeys(spec.contrasts, _blank(NamedContrast) if None in outcomes else None),
        "exact": _each(spec.exact, ExactTest),
        "power": _each(spec.power, Power),
        "claims": {},
        "warnings": (),
    }
    return Results(**_blank(Results) | known)


def _model(study: Fitted, name: str, is_tested: bool) -> Any:
    formula = study.models[name].formula
    names = [column.name for column in formula.columns]
    if not is_tested:
        return _blank(ModelSummary) | {"coefficients": _each(names, Coefficient)}
    tested = formula.terms.terms if study.plans[name].rule else formula.terms.droppable()
    return _blank(TestedModel) | {
        "coefficients": _each(names, TestedCoefficient),
        "tests": _each(map(term_name, tested), TermTest),
    }


def _each(names: Iterable[str | None], kind: type) -> dict[str | None, Any]:
    return dict.fromkeys(names, _blank(kind))


def _blank(kind: object) -> Any:
    return {field.name: _blank(field.type) for field in fields(kind)} if is_dataclass(kind) else None
