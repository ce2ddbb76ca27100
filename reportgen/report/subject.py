"""Everything that a report is written from."""

from dataclasses import dataclass

from reportgen.analysis.cautions import Caution, OfSample
from reportgen.analysis.diagnostics import Diagnostics
from reportgen.analysis.effects import Effect
from reportgen.analysis.power import PowerPoint
from reportgen.analysis.results import Exhibits, PlanResults, Results
from reportgen.report.authored import Authored
from reportgen.spec.schema import Planning, Spec


@dataclass(frozen=True)
class Subject:
    spec: Spec
    results: Results
    authored: Authored
    exhibits: Exhibits
    spec_file: str | None
    data_file: str | None

    @property
    def effects(self) -> dict[str, Effect]:
        """Those of the final model."""
        return self.exhibits.effects[self.results.final]

    @property
    def diagnostics(self) -> Diagnostics:
        return self.results.diagnostics

    def cautions(self, model: str | None = None) -> list[Caution]:
        """The warnings about the sample and one model, by default the final one."""
        name = model or self.results.final
        return [one for one in self.results.warnings if isinstance(one, OfSample) or one.model == name]

    def has(self, kind: type[Caution], model: str | None = None) -> bool:
        return any(isinstance(one, kind) for one in self.cautions(model))

    @property
    def has_risks(self) -> bool:
        return self.spec.has_risks(self.results.final)

    @property
    def is_conditional(self) -> bool:
        return bool(self.results.models[self.results.final].strata)


@dataclass(frozen=True)
class PlanSubject:
    spec: Planning
    results: PlanResults
    authored: Authored
    curves: dict[str, tuple[PowerPoint, ...]]
    spec_file: str | None
