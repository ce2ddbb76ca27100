"""The sentences of a study that has data, in its own names and measures."""

from reportgen.analysis.inference import Interval
from reportgen.language.terms import Term, term_name
from reportgen.report import numbers
from reportgen.report.document import Rich, TableColumn, plain
from reportgen.report.measures import Measure
from reportgen.report.names import Names
from reportgen.report.phrases import Phrases
from reportgen.report.subject import Subject


class Wording(Phrases):
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.names = Names(subject)
        self.alpha = 1 - subject.spec.inference.level
        self.inference = subject.results.inference
        self.measure = self.measure_of(subject.results.final)
        super().__init__(
            subject.spec.data.subjects,
            link=self.measure.words,
            method=subject.results.models[subject.results.final].method,
            errors=self.inference.errors,
            event=self.names.event,
            level=f"{100 * subject.spec.inference.level:g}%",
            profile=self.inference.intervals == "profile",
            risks=subject.has_risks,
            case_control=subject.spec.design == "case-control",
        )

    def measure_of(self, model: str) -> Measure:
        return Measure(self.subject.results.models[model].link)

    def terms_by_name(self, model: str) -> dict[str, Term]:
        terms = next(step.terms for step in self.subject.exhibits.sequence if step.name == model)
        return {term_name(term): term for term in terms.terms}

    @property
    def cell_noun(self) -> str:
        """A cell is called a row if it is just one row of the data."""
        subject = self.subject
        if subject.is_conditional:
            return "set"
        return "row" if subject.diagnostics.fit.cells == subject.results.sample.rows_used else "cell"

    @property
    def statistic(self) -> str:
        """The word for the statistic that compares models."""
        return {"model": "chi_square", "robust": "wald_chi_square"}.get(self.inference.errors, "f")

    def measure_column(self, measure: Measure) -> TableColumn:
        return TableColumn(plain(measure.words["heading"]), "number")

    def interval(self, interval: Interval | None, measure: Measure) -> tuple[str, Rich]:
        """Two cells of a table: the estimate, and its limits."""
        return self.cells(*measure.interval(interval)) if interval else ("", ())

    def cells(self, estimate: str, lower: str, upper: str) -> tuple[str, Rich]:
        known = lower != numbers.UNDEFINED
        return estimate, self.say("estimates.limits", lower=lower, upper=upper) if known else plain(lower)

    def p(self, value: float) -> str:
        return numbers.p_value(value, self.alpha)

    def p_is(self, value: float) -> str:
        """With its sign, to follow a p: "= 0.03" or "< 0.001"."""
        shown = self.p(value)
        return (shown if shown[0] in "<>" else f"= {shown}").replace(" ", "\N{NO-BREAK SPACE}")
