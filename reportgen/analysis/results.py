"""Everything that a study finds, and its one conversion to JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass

from reportgen.analysis.cautions import Caution
from reportgen.analysis.comparisons import Comparison, Step
from reportgen.analysis.curves import Curve, GroupCurves
from reportgen.analysis.description import Characteristic, Described
from reportgen.analysis.diagnostics import DiagnosticExhibits, Diagnostics
from reportgen.analysis.effects import Effect
from reportgen.analysis.estimates import ModelSummary
from reportgen.analysis.exact import ExactExhibit, ExactTest
from reportgen.analysis.inference import Interval
from reportgen.analysis.margins import Margins
from reportgen.analysis.models import Inference
from reportgen.analysis.power import Power, PowerPoint
from reportgen.analysis.predictions import NamedContrast, Prediction
from reportgen.analysis.readings import Reading
from reportgen.analysis.sensitivity import Sensitivity
from reportgen.data.sample import Counts, Outcome, Variable
from reportgen.engine.design import DesignColumn
from reportgen.engine.family import Pair
from reportgen.language.terms import Terms

FORMAT = 1

Json = None | bool | int | float | str | list["Json"] | dict[str, "Json"]


@dataclass(frozen=True)
class UsedInference(Inference):
    df: int | None  # Of the final model's t and F.
    clusters: int | None


@dataclass(frozen=True)
class Provenance:
    spec: str
    data: str | None
    seed: int
    versions: dict[str, str]
    command: str | None


@dataclass(frozen=True)
class Results:
    """What results.json holds. docs/results.md describes each field."""

    format: int
    sample: Counts
    characteristics: dict[str, Characteristic]
    design: str
    final: str
    leading: tuple[str, ...]  # The variables on which the finding rests: the exposures, or else the clearest.
    inference: UsedInference
    models: dict[str, ModelSummary]
    sequence: dict[str, Comparison]  # By model, against the row above it in the analysis of deviance.
    comparisons: dict[str, Comparison]
    effects: dict[str, Reading]
    diagnostics: Diagnostics
    sensitivity: dict[str, Sensitivity]
    complete_rows: Sensitivity | None  # The final model, on all the rows that it could use by itself.
    predictions: dict[str, dict[str | None, Prediction]]
    contrasts: dict[str, dict[str | None, NamedContrast]]
    exact: dict[str, ExactTest]
    power: dict[str, Power]
    claims: dict[str, bool]  # Judged last, on the rest.
    warnings: tuple[Caution, ...]
    provenance: Provenance


@dataclass(frozen=True)
class PlanResults:
    """What results.json holds of a planning study."""

    format: int
    power: dict[str, Power]
    claims: dict[str, bool]
    warnings: tuple[Caution, ...]
    provenance: Provenance


@dataclass(frozen=True)
class Exhibits:
    """What only the report needs: the variables as it reads them, and points for its figures."""

    variables: Mapping[str, Variable]
    described: dict[str, Described]  # In order of interest.
    outcome: Outcome
    measures: dict[str, str]  # By model: what its coefficients measure.
    coefficients: dict[str, tuple[DesignColumn, ...]]  # By model.
    exposure: float | None  # The final model's total, if its means are rates.
    is_merged: bool  # Whether the cells are the distinct patterns.
    rounding: float | None  # The most by which tables of values were rounded, relatively.
    grouped: bool
    effects: dict[str, dict[str, Effect]]  # By model, for the final one and those under report.show.
    other_pairs: dict[str, Effect]  # Between the categories other than the baseline.
    read: tuple[str, ...]  # The variables that the prose interprets, the leading one first.
    absent_exposures: tuple[str, ...]  # Those that only other models hold.
    margins: dict[str, dict[str | None, Margins]]  # By variable, then outcome; and so are the curves.
    curves: dict[str, dict[str | None, Curve]]
    group_curves: GroupCurves | None
    sequence: tuple[Step, ...]
    candidates: Mapping[str, Terms]  # By model, its terms before any selection.
    compared: dict[tuple[str, str], Comparison]
    diagnostics: DiagnosticExhibits
    sensitivity: dict[str, list[Interval]]  # Every contrast of the leading variables, in order.
    complete_rows: list[Interval] | None  # Likewise; None if those rows cannot be fitted.
    contrasts: dict[str, dict[Pair | None, Interval]]  # On the scale of the link.
    exact: dict[str, ExactExhibit]
    given: Mapping[str, Terms]  # By exact test.
    power_curves: dict[str, tuple[PowerPoint, ...]]
    simulated: dict[str, DesignColumn]  # By plan, the column whose odds ratio it states.


def to_json(value: object) -> Json:
    """Infinities become "inf" and "-inf", and what is undefined becomes null."""
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping) and None in value:  # By outcome, of a response that has just one.
        return to_json(value[None])
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value) + 0.0
    assert value is None or isinstance(value, bool | int | str)
    return value
