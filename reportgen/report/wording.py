"""The sentences of a study that has data, in its own names and measures."""

from reportgen.analysis.inference import Interval
from reportgen.engine.family import Pair
from reportgen.language.terms import Term, term_name
from reportgen.report import numbers
from reportgen.report.document import Rich, TableColumn, plain
from reportgen.report.measures import Measure
from reportgen.report.names import Names, quoted
from reportgen.report.phrases import Phrases
from reportgen.report.subject import Subject
from reportgen.spec.fields import Lowest

_SENTENCES = {
    "binary": "",
    "nominal": "categories",
    "ordinal": "categories",
    "count": "count",
    "numeric": "numeric",
}
# Least squares has its own words for these, which fit a table only if every model in it is of that family.
_SEQUENCE_WORDS = ("analysis_of_deviance", "deviance_caption", "deviance")


class Wording(Phrases):
    def __init__(self, subject: Subject, model: str | None = None) -> None:
        """In the vocabulary of one model: by default, the final one."""
        self.subject, self.model = subject, model or subject.results.final
        self.names = names = Names(subject)
        self._terms: dict[str, dict[str, Term]] = {}
        self.alpha = 1 - subject.spec.inference.level
        self.inference = subject.results.inference
        outcome, measure = subject.exhibits.outcome, subject.exhibits.measures[self.model]
        self.categories = [quoted(names.category(index)) for index in range(len(outcome.categories))]
        unit = names.rate_unit(self.model) if measure == "rate" else names.response_unit
        # "The odds of “died”" is no English.
        is_bare = outcome.kind == "binary" and names.event.startswith("“")
        happening = f"the outcome {names.event}" if is_bare else names.event
        fills = {"EVENT": happening, "UNIT": unit, "CHANGE": "percentage points" if unit == "%" else unit}
        self.measure = Measure(measure, {**fills, "LAST": "".join(self.categories[-1:])})
        vocabulary = dict(self.measure.words)
        vocabulary["sentences"] += f" {_SENTENCES[outcome.kind]}"
        if any(model.family != "linear" for model in subject.results.models.values()):
            vocabulary = {key: word for key, word in vocabulary.items() if key not in _SEQUENCE_WORDS}
        super().__init__(
            subject.spec.data.subjects,
            link=vocabulary,
            method=subject.results.models[self.model].method,
            errors=self.inference.errors,
            event=names.event,
            happening=happening,
            categories=self.categories,
            baseline=self.categories and self.categories[outcome.baseline],
            ordered=outcome.kind == "ordinal",
            level=f"{100 * subject.spec.inference.level:g}%",
            profile=self.is_profiled,
            risks=subject.spec.has_risks(self.model),
            chosen=bool(subject.results.models[self.model].selection)
            or (
                isinstance(subject.spec.final, Lowest)
                and len(subject.results.models) > 1
                and self.model == subject.results.final
            ),
            case_control=subject.spec.design == "case-control",
            randomized=subject.spec.design == "randomized",
        )

    def about(self, model: str) -> "Wording":
        return self if model == self.model else Wording(self.subject, model)

    def file_name(self, table: str) -> str:
        """The final model's tables go by their plain names."""
        return table if self.model == self.subject.results.final else f"{table} {self.model}"

    @property
    def has_variance(self) -> bool:
        """Whether one is estimated. Wald's intervals and tests are then the only kind."""
        return bool(self.measure.words["variance"])

    @property
    def is_profiled(self) -> bool:
        return self.inference.intervals == "profile" and not self.has_variance

    def amount(self, exposure: float) -> str:
        """A number of subjects; or of a rate's exposure, in its column's own unit."""
        if self.measure.name != "rate":
            return numbers.count(exposure)
        total = exposure * self.names.exposure(self.model)[0]
        return numbers.count(total) if 100 <= total < 1e15 else numbers.significant(total)

    def outcome(self, category: str | None) -> str:
        """A category in prose, from its name in the results."""
        return (
            ""
            if category is None
            else self.categories[self.subject.exhibits.outcome.categories.index(category)]
        )

    def pair(self, pair: Pair | None) -> list[str]:
        return [self.categories[category] for category in pair or ()]

    def terms_by_name(self, model: str) -> dict[str, Term]:
        if model not in self._terms:
            terms = next(step.terms for step in self.subject.exhibits.sequence if step.name == model)
            self._terms[model] = {term_name(term): term for term in terms.terms}
        return self._terms[model]

    @property
    def cell_noun(self) -> str:
        """A cell is called a row if it is just one row of the data."""
        subject = self.subject
        if subject.is_conditional:
            return "set"
        return "row" if subject.diagnostics.fit.cells == subject.results.sample.rows_used else "cell"

    @property
    def group_noun(self) -> str:
        """Away from the tables, "row" would be read as one subject."""
        counts = self.subject.results.sample
        return "group" if self.cell_noun == "row" and counts.rows_used < counts.n else self.cell_noun

    @property
    def statistic(self) -> str:
        """The word for the statistic that compares models."""
        return (
            "f"
            if self.inference.df
            else "wald_chi_square"
            if self.inference.errors == "robust"
            else "chi_square"
        )

    def measure_column(self, measure: Measure) -> TableColumn:
        return TableColumn(plain(measure.words["heading"]), "number")

    def interval(self, interval: Interval | None, measure: Measure) -> tuple[str, Rich]:
        """Two cells of a table: the estimate, and its limits."""
        return self.cells(*measure.interval(interval)) if interval else ("", ())

    def means(self, means: Interval | None) -> tuple[str, Rich]:
        """Likewise of a probability, a mean or a rate."""
        return (
            self.cells(*self.measure.means(means.estimate, means.lower, means.upper)) if means else ("", ())
        )

    def cells(self, estimate: str, lower: str, upper: str) -> tuple[str, Rich]:
        known = lower != numbers.UNDEFINED
        return estimate, self.say("estimates.limits", lower=lower, upper=upper) if known else plain(lower)

    def p(self, value: float) -> str:
        return numbers.p_value(value, self.alpha)

    def p_is(self, value: float) -> str:
        """With its sign, to follow a p: "= 0.03" or "< 0.001"."""
        shown = self.p(value)
        return (shown if shown[0] in "<>" else f"= {shown}").replace(" ", "\N{NO-BREAK SPACE}")
