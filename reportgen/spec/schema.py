"""Every key of a spec. An editor shows the docstring below each; docs/spec.md says more."""

from itertools import pairwise
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from reportgen.errors import Mistake
from reportgen.language.expressions import Expression
from reportgen.language.placeholders import AuthorText
from reportgen.language.syntax import MAX_TOKENS
from reportgen.language.tree import extent
from reportgen.spec import fields
from reportgen.spec.fields import (
    ColumnName,
    Label,
    OneOrMany,
    RowExpression,
    Text,
    shorthand_for,
    whole_number,
)
from reportgen.spec.files import DateForm, DateForms, FileSpec
from reportgen.spec.plans import PowerSpec
from reportgen.spec.response import FAMILIES, FamilyName, ResponseSpec
from reportgen.spec.section import Section

Format = Literal["html", "pdf", "docx", "md", "csv", "svg", "png", "json"]
SectionName = Literal[
    "findings", "sample", "models", "estimates", "effects", "fit", "influence", "prediction", "sensitivity",
    "exact", "power", "methods",
]  # fmt: skip
MAX_AUTHORS = 100
MAX_MODELS = MAX_NAMED = 200
MAX_DERIVED, MAX_DERIVED_DEPTH = 1000, 100
MAX_RESAMPLES = 100_000


class Subjects(Section):
    subjects: Label = "subjects"
    """The plural noun for the prose, such as patients."""


class DataSpec(Subjects, FileSpec):
    derive: dict[Text, RowExpression] = Field({}, max_length=MAX_DERIVED)
    """New columns by name, as in {old: age >= 65}. Later ones may use earlier ones."""
    where: RowExpression | None = None
    """Keeps the rows that meet this condition."""
    frequency: ColumnName | None = None
    """The column that says how many subjects each row stands for."""
    id: ColumnName | None = None
    """The column that names a row in diagnostics. By default, rows are numbered from 1."""
    missing: fields.MissingCodes = {}
    """More codes for a missing value: [-99], or by column, {age: [999]}."""
    dates: DateForms = {}
    """The order of day, month and year where a column cannot prove it: for all, or by column."""

    @field_validator("derive")
    @classmethod
    def _can_be_traced(cls, derive: dict[str, Expression]) -> dict[str, Expression]:
        """Predictions and effects follow a derived column back to the data's own."""
        extents: dict[str, tuple[int, int]] = {}
        for name, expression in derive.items():
            extents[name] = depth, size = extent(expression.tree, extents)
            if depth > MAX_DERIVED_DEPTH or size > MAX_TOKENS:
                raise Mistake(
                    f'written out in full, "{name}" is nested more than {MAX_DERIVED_DEPTH} '
                    f"deep or has more than {MAX_TOKENS:,} parts. Derive it in fewer steps."
                )
        return derive


class VariableSpec(Section):
    label: Label | None = None
    """What the report calls the column."""
    unit: Label | None = None
    """Its unit, such as cm."""
    per: fields.Per | None = None
    """The increment that the report reads: a number, sd or iqr."""
    type: Literal["numeric", "categorical"] | None = None
    """Whether its values are numbers or categories. By default, what the data hold."""
    levels: fields.Levels | None = None
    """Its categories in order: a list, or a mapping from the values in the file to labels."""
    reference: Text | None = None
    """The level that the others are compared with, by its value in the file. By default, the first."""
    scores: dict[Text, fields.Number] | None = None
    """A number for each level, which terms then use in its place."""

    @property
    def is_categorical(self) -> bool:
        return self.type == "categorical" or self.levels is not None or self.reference is not None

    @model_validator(mode="after")
    def _has_one_type(self) -> Self:
        if self.is_categorical and (
            self.type == "numeric" or self.scores is not None or self.per is not None
        ):
            raise Mistake(
                "levels and reference are for categories, but per and scores are for numbers. Keep one kind."
            )
        return self


class ModelSpec(Section):
    terms: fields.WrittenTerms
    """As in R: a + b, a * b, (a + b + c)^2, log(x), factor(x), spline(x, 3), or 1 for none."""
    family: FamilyName | None = None
    """By default, the response's own. An event or a count may be linear, and an ordinal one multinomial."""
    link: Literal["logit", "probit", "cloglog", "log", "identity"] | None = None
    """For the binomial; by default, logit. Log gives risk ratios, and identity risk differences."""
    offset: RowExpression | None = None
    """An expression on the scale of the link, such as log(years)."""
    method: Literal["ml", "firth"] = "ml"
    """Maximum likelihood, or Firth's penalised likelihood for sparse or separated data."""
    strata: ColumnName | None = None
    """The column whose value the members of a matched set share. Makes the fit conditional."""
    select: Literal["backward", "forward", "both", "subsets"] | None = None
    """Chooses among the terms: stepwise, or from all their subsets."""
    by: Literal["aic", "bic", "p"] = "aic"
    """What selection goes by: AIC, BIC, or p at 0.05."""
    keep: Annotated[tuple[fields.WrittenTerms, ...], OneOrMany] = ()
    """Terms that selection must keep, besides the exposure."""

    @model_validator(mode="after")
    def _can_fit(self) -> Self:
        if self.method == "firth" and self.strata:
            raise Mistake('a model takes "method: firth" or "strata", not both. For small sets, see "exact".')
        if self.link not in (None, "logit") and (self.method == "firth" or self.strata):
            kind = "conditional" if self.strata else "Firth"
            raise Mistake(f'a {kind} fit needs the logit link. Remove "link".')
        if self.method == "firth" and self.select and self.by != "p":
            raise Mistake('a Firth fit has no AIC or BIC to select by. Select stepwise, with "by: p".')
        return self

    @model_validator(mode="after")
    def _can_select(self) -> Self:
        if not self.select and self.model_fields_set & {"by", "keep"}:
            raise Mistake('"by" and "keep" guide a selection. Add one, as in "select: backward".')
        if (self.select, self.by) == ("subsets", "p"):
            raise Mistake("subsets are not all nested, so p cannot rank them. Select them by aic or bic.")
        return self


class FitSpec(Section):
    groups: Annotated[int, whole_number(3, 100)] = 10
    """The number of groups for Hosmer-Lemeshow, the calibration curve and binned residuals."""
    by: Annotated[tuple[ColumnName, ...], OneOrMany] = ()
    """Columns whose combinations are the cells of the fit tests, residuals and influence."""
    partition: dict[ColumnName, fields.Breaks] = {}
    """By numeric column, the breaks of the bands to test it against: {age: [40, 60]}."""


class ClassificationSpec(Section):
    cutoffs: Annotated[tuple[fields.Cutoff, ...], OneOrMany] = Field(
        ("0.5", fields.PREVALENCE),
        min_length=1,
        max_length=MAX_NAMED,
        json_schema_extra={"default": [0.5, fields.PREVALENCE]},
    )
    """Probabilities above which an event is predicted; prevalence is the share of events."""


class ValidationSpec(Section):
    bootstrap: Annotated[int, whole_number(10, MAX_RESAMPLES)] = 500
    """The number of resamples."""


class NoOptions(Section):
    """Naming such a diagnostic only insists on it."""


class DiagnosticsSpec(Section):
    fit: FitSpec = FitSpec.model_construct()
    """Goodness of fit: deviance, Pearson and Hosmer-Lemeshow."""
    classification: ClassificationSpec = ClassificationSpec.model_construct()
    """Sensitivity, specificity and accuracy."""
    validation: ValidationSpec | None = None
    """The optimism of the AUC and the calibration slope, by bootstrap. Runs only if named."""
    linearity: NoOptions | None = None
    """Whether each number's association is a straight line."""
    dispersion: NoOptions | None = None
    """Whether counts vary more than the model allows."""
    collinearity: NoOptions | None = None
    """Variance inflation factors."""
    influence: NoOptions | None = None
    """Residuals, leverage and the rows that move the estimates."""
    roc: NoOptions | None = None
    """The ROC curve and the area under it."""
    calibration: NoOptions | None = None
    """Observed against predicted probabilities."""
    proportional_odds: NoOptions | None = None
    """Brant's test of an ordinal model."""
    variance: NoOptions | None = None
    """Whether a least-squares fit's variance is constant."""


class SensitivitySpec(Section):
    where: RowExpression
    """The condition that the rows of the refit meet."""


class ContrastSpec(Section):
    start: fields.Values = Field(alias="from")
    """The values to compare against, by column. Columns left out are held equal."""
    end: fields.Values = Field(alias="to")
    """The values to compare, by column."""
    baseline: Text | None = None
    """In a multinomial model, the category that the odds are against."""


class ExactSpec(Section):
    term: ColumnName
    """The column to test: two levels, or a number for a trend."""
    given: fields.WrittenTerms | None = None
    """Terms to condition on, such as factor(center)."""
    alternative: Literal["two-sided", "less", "greater"] = "two-sided"
    """Two-sided; or less or greater, for an odds ratio below or above 1."""


class InferenceSpec(Section):
    level: fields.Confidence = 0.95
    """The confidence level of every interval."""
    intervals: Literal["profile", "wald"] = "profile"
    """Profile limits with likelihood-ratio tests, or Wald's limits and tests."""
    errors: fields.Errors = "auto"
    """The kind of standard errors. Auto allows for overdispersion where rows of counts show it."""

    @property
    def cluster(self) -> str | None:
        return self.errors.column if isinstance(self.errors, fields.Cluster) else None


class ReportSpec(Section):
    formats: Annotated[tuple[Format, ...], OneOrMany] = ("html", "pdf")
    """What to write besides results.json. With csv, svg or png, each table or figure is a file."""
    paper: fields.Paper = "a4"
    """The size of the page."""
    fonts: fields.FileName | None = None
    """A folder of more fonts, relative to the spec, for letters that the usual ones lack."""
    templates: fields.FileName | None = None
    """A folder, relative to the spec, of your own sentences, page blocks and colours."""
    sections: Annotated[tuple[SectionName, ...], OneOrMany] = Field(get_args(SectionName), min_length=1)
    """The sections of the full report. They keep their usual order, and failed claims always show."""
    show: Annotated[tuple[fields.ModelName, ...], OneOrMany] = ()
    """More models to report in full, besides the final one."""


class Planning(Section):
    """The keys that need no data. A planning study has only these."""

    title: fields.Title = AuthorText()
    """The heading of the summary and the report. {{ }} inserts a result."""
    authors: Annotated[tuple[Label, ...], OneOrMany] = Field((), max_length=MAX_AUTHORS)
    """One name or a list, printed under the title."""
    introduction: fields.Markdown = AuthorText()
    """Markdown that opens the full report. {{ sample.n }} inserts a result."""
    design: Literal["observational", "randomized", "case-control"] = "observational"
    """Randomized allows causal verbs for the exposure; case-control shows no probabilities."""
    data: Subjects = Subjects.model_construct()
    power: Annotated[dict[Label, PowerSpec], fields.each_named("plan", "method")] = Field(
        {}, max_length=MAX_NAMED
    )
    """Sample size and power calculations, by name."""
    claims: fields.Claims = Field({}, max_length=MAX_NAMED)
    """Sentences, each with the condition on the results that keeps it true. One that fails exits 1."""
    report: ReportSpec = ReportSpec.model_construct()
    """Formats, paper, sections and looks."""
    seed: Annotated[int, whole_number(0, 2**53)] = 1
    """For the bootstrap and for simulated power."""


class Spec(Planning):
    exposure: Annotated[tuple[ColumnName, ...], OneOrMany] = ()
    """The column, or columns, that the prose reads. It calls the rest adjustments."""
    data: Annotated[DataSpec, shorthand_for("file")] = DataSpec.model_construct()
    """The data file; or a mapping that also says how to read, derive and filter it."""
    variables: dict[ColumnName, VariableSpec] = {}
    """Labels, units and levels, by column."""
    response: Annotated[ResponseSpec, shorthand_for("event")]
    """What is modelled, as in {event: died == 1}."""
    models: dict[Label, Annotated[ModelSpec, shorthand_for("terms")]] = Field(
        min_length=1, max_length=MAX_MODELS
    )
    """Names with their terms, in order, as in {main: age + sex}."""
    final: fields.Final | None = None
    """The model to report: a name, {lowest: aic} or {lowest: bic}. By default, the last."""
    comparisons: Annotated[tuple[fields.ModelPair, ...], Field(max_length=MAX_NAMED)] | None = None
    """Pairs of models, as in [[small, large]]. By default, each against the one before."""
    diagnostics: Annotated[DiagnosticsSpec, fields.NamesAlone] = DiagnosticsSpec.model_construct()
    """Options for the checks of the final model. All that apply run anyway, except validation."""
    sensitivity: dict[Label, Annotated[SensitivitySpec, shorthand_for("where")]] = Field(
        {}, max_length=MAX_NAMED
    )
    """Refits of the final model on fewer rows, by name."""
    predictions: dict[Label, fields.Values] = Field({}, max_length=MAX_NAMED)
    """Imagined subjects, by name, each with a value for every column of the final model."""
    contrasts: dict[Label, ContrastSpec] = Field({}, max_length=MAX_NAMED)
    """Comparisons of two imagined subjects, by name."""
    exact: Annotated[
        dict[Label, Annotated[ExactSpec, shorthand_for("term")]],
        fields.each_named("test", "given", "alternative"),
    ] = Field({}, max_length=MAX_NAMED)
    """Exact tests of one column, by name."""
    inference: InferenceSpec = InferenceSpec.model_construct()
    """The confidence level, and the kinds of interval and standard error."""

    def family(self, model: str) -> FamilyName:
        return self.models[model].family or FAMILIES[self.response.kind][0]

    def has_risks(self, model: str) -> bool:
        """A case-control study chooses its share of cases, and a conditional fit ignores each set's."""
        return self.design != "case-control" and not self.models[model].strata

    @property
    def strata(self) -> list[str]:
        return list(dict.fromkeys(model.strata for model in self.models.values() if model.strata))

    @property
    def groupings(self) -> list[str]:
        """The columns that name each row's cluster and matched sets."""
        return list(filter(None, [self.inference.cluster, *self.strata]))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The models to compare."""
        return list(pairwise(self.models) if self.comparisons is None else self.comparisons)

    def variable(self, name: str) -> VariableSpec:
        return self.variables.get(name, _UNDECLARED)

    def missing_codes(self, name: str) -> tuple[str, ...] | None:
        return self.data.missing.get(name, self.data.missing.get(fields.EVERY_COLUMN))

    def date_form(self, name: str) -> DateForm:
        return self.data.dates.get(name, self.data.dates.get(fields.EVERY_COLUMN, DateForm()))

    def listed_levels(self, name: str) -> dict[str, str]:
        """With their labels. The response's `order` comes before that under `variables`."""
        labelled = self.variable(name).levels or {}
        if name != self.response.category_column or not self.response.order:
            return labelled
        order = self.response.order.items()
        return {level: labelled.get(level, label) if label == level else label for level, label in order}

    def listed_or_scored(self, name: str) -> list[str]:
        return list(self.listed_levels(name) or self.variable(name).scores or ())

    @property
    def all_listed_levels(self) -> set[str]:
        names = {*self.variables, *self.response.columns}
        return {level for name in names for level in self.listed_or_scored(name)}

    def derivation(self, name: str) -> Expression | None:
        """None for a column of the data, and where derive has since replaced a source."""
        made, order = self.data.derive.get(name), list(self.data.derive)
        return made if made and set(order[order.index(name) :]).isdisjoint(made.names) else None

    def made_from(self, column: str) -> set[str]:
        """The column, and all that are derived from it."""
        made = {column}
        for name, expression in self.data.derive.items():
            if made & set(expression.names):
                made.add(name)
        return made


_UNDECLARED = VariableSpec.model_construct()
