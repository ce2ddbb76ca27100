"""Everything that a study finds, and its one conversion to JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass

from reportgen.analysis.cautions import Caution, SampleSize
from reportgen.analysis.comparisons import Comparison, Step
from reportgen.analysis.curves import Curve, Span
from reportgen.analysis.discrimination import Roc
from reportgen.analysis.effects import Effect
from reportgen.analysis.estimates import ModelSummary
from reportgen.analysis.goodness import BinnedResidual, Goodness
from reportgen.analysis.residuals import Residual, Residuals
from reportgen.data.sample import Counts, Variable

FORMAT = 1

Json = None | bool | int | float | str | list["Json"] | dict[str, "Json"]


@dataclass(frozen=True)
class Diagnostics:
    fit: Goodness
    roc: Roc
    sample_size: SampleSize
    residuals: dict[str, Residual]


@dataclass(frozen=True)
class Provenance:
    spec: str
    data: str
    versions: dict[str, str]


@dataclass(frozen=True)
class Results:
    """What results.json holds. docs/results.md describes each field."""

    format: int
    sample: Counts
    final: str
    models: dict[str, ModelSummary]
    comparisons: dict[str, Comparison]
    diagnostics: Diagnostics
    warnings: tuple[Caution, ...]
    provenance: Provenance


@dataclass(frozen=True)
class Exhibits:
    """What only the report needs: the variables as it reads them, and points for its figures."""

    variables: Mapping[str, Variable]
    grouped: bool
    effects: dict[str, dict[str, Effect]]  # By model, for the final one and those under report.show.
    read: tuple[str, ...]  # The variables that the prose interprets, the leading one first.
    absent_exposures: tuple[str, ...]  # Those that only other models hold.
    spans: dict[str, Span]
    curves: dict[str, Curve]
    sequence: tuple[Step, ...]
    compared: dict[tuple[str, str], Comparison]
    binned_residuals: tuple[BinnedResidual, ...]
    residuals: Residuals
    roc: tuple[tuple[float, float], ...]


def to_json(value: object) -> Json:
    """Infinities become "inf" and "-inf", and what is undefined becomes null."""
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value) + 0.0
    assert value is None or isinstance(value, bool | int | str)
    return value
