"""A model's coefficients and tests, as tables."""

import math
from collections.abc import Sequence

from reportgen.analysis.cautions import Aliased
from reportgen.analysis.estimates import TermTest, TestedCoefficient, TestedModel
from reportgen.analysis.inference import ModelTest
from reportgen.engine.design import INTERCEPT, DesignColumn
from reportgen.language.terms import term_name
from reportgen.report import numbers
from reportgen.report.document import Paragraph, Rich, Row, Table, joined, plain, styled
from reportgen.report.names import capitalized, quoted
from reportgen.report.tables import row, table, under
from reportgen.report.wording import Wording

MOST_IN_EQUATION = 12


def coefficient_table(words: Wording, model: TestedModel) -> Table | None:
    """On the scale of the link."""
    name, profile = words.model, words.is_profiled
    wald = not (profile and model.method == "firth")  # Wald's method is poor where a penalty is needed.
    risks = words.subject.spec.has_risks(name)
    terms = next(step.terms for step in words.subject.exhibits.sequence if step.name == name)
    # With no intercept, a factor's coefficients are intercepts, and as meaningless.
    if not (risks or terms.intercept):
        return None

    def limits(lower: float, upper: float) -> Rich:
        if math.isnan(lower):
            return plain(numbers.UNDEFINED)
        return words.say(
            "estimates.limits", lower=numbers.significant(lower), upper=numbers.significant(upper)
        )

    rows = [
        row(
            capitalized(_name(words, column)),
            numbers.significant(_tidy(value.estimate, value.se), 4),
            numbers.significant(value.se),
            limits(value.lower, value.upper) if profile else "",
            words.p(value.p) if profile else "",
            limits(value.wald_lower, value.wald_upper) if wald else "",
            words.p(value.wald_p) if wald else "",
        )
        for column, value in zip(
            words.subject.exhibits.coefficients[name], model.coefficients.values(), strict=True
        )
        if isinstance(value, TestedCoefficient) and (risks or column.term != INTERCEPT)
    ]
    inference = words.column("interval", "label"), words.column("p")
    columns = [
        words.column("coefficient", "text"),
        *map(words.column, ["estimate", "se"]),
        *under(words.word("profile"), *inference),
        *under(words.word("wald") if profile else (), *inference),
    ]
    splines = [
        (_splined(words, spline), list(map(numbers.measured, knots))) for spline, knots in model.knots.items()
    ]
    effects = words.subject.exhibits.effects[name]
    entangled = (
        bool(splines) or len(terms.terms) > len(effects) or any(one.moderators for one in effects.values())
    )
    aliased = {
        coefficient
        for warning in words.subject.cautions(name)
        if isinstance(warning, Aliased)
        for coefficient in warning.coefficients
    }
    gaps = any(math.isnan(value.se) for key, value in model.coefficients.items() if key not in aliased)
    caption = words.say("estimates.coefficients", model=quoted(name))
    note = joined(
        words.say(
            "estimates.coefficients_note",
            gaps=gaps,
            aliased=bool(aliased),
            splines=splines,
            entangled=entangled,
        ),
        words.say("estimates.coefficient_names"),
    )
    return table(words.file_name("coefficients"), columns, rows, caption, note) if rows else None


def test_table(words: Wording, model: TestedModel) -> Table | None:
    name, all_three = words.model, words.inference.trusts_likelihood and not words.has_variance
    terms = next(step.terms for step in words.subject.exhibits.sequence if step.name == name)
    if not terms.terms:
        return None

    def line(label: str | Rich, test: ModelTest) -> Row:
        wald, score = (
            (test.wald, test.score)
            if isinstance(test, TermTest) and model.method != "firth"
            else (None, None)
        )
        kinds = (test, wald, score) if all_three else (None, test, None)
        cells = [(numbers.fixed(one.statistic, 2), words.p(one.p)) if one else ("", "") for one in kinds]
        return row(label, str(test.df), *(cell for pair in cells for cell in pair))

    # The test of x beside its square would depend on where x is measured from, so a curve is tested whole.
    rows, curves = [], list[str]()
    for term in terms.droppable():
        effect = next(
            (one for one in words.subject.exhibits.effects[name].values() if term in one.curve_terms), None
        )
        if not effect:
            rows.append(line(capitalized(words.names.term(term)), model.tests[term_name(term)]))
        elif effect.variable not in curves:
            curves.append(effect.variable)
            label = words.text(
                "estimates.whole_curve", label=capitalized(words.names.variable(effect.variable))
            )
            rows.append(line(label, effect.test))
    if len(terms.terms) > 1:
        rows.append(line(styled(words.word("all_terms"), "i"), model.overall))
    columns = words.columns("term", "df")
    for kind in ("ratio", "wald", "score"):
        statistic = words.column("f" if model.overall.df_denominator else "chi_square")
        columns += under(() if words.has_variance else words.word(kind), statistic, words.column("p"))
    gaps = any(math.isnan(test.wald.p) for test in (*model.tests.values(), model.overall))
    df = model.overall.df_denominator
    caption = words.say("estimates.tests", model=quoted(name))
    return table(
        words.file_name("tests"),
        columns,
        rows,
        caption,
        words.say(
            "estimates.tests_note",
            gaps=gaps,
            df=df and numbers.count(df),
            several=len(terms.terms) > 1,
            interactions=len(terms.droppable()) < len(terms.terms),
        ),
    )


def equation(words: Wording, model: TestedModel) -> Paragraph | None:
    """Of a short model whose coefficients are all finite."""
    subject, values = words.subject, model.coefficients.values()
    if not subject.spec.has_risks(words.model) or len(values) > MOST_IN_EQUATION or model.knots:
        return None
    if not all(math.isfinite(value.estimate) for value in values):
        return None
    equations: dict[int | None, list[tuple[bool, str, str]]] = {}
    for column, value in zip(subject.exhibits.coefficients[words.model], values, strict=True):
        name = _label(words, column, in_equation=True)
        size = numbers.significant(abs(_tidy(value.estimate, value.se)), 4)
        equations.setdefault(column.equation, []).append((value.estimate < 0, size, name))
    has_levels = any(
        isinstance(part, int)
        for column in subject.exhibits.coefficients[words.model]
        for _, part in column.parts
    )
    written = words.say("estimates.equation", equations=equations, offset=model.offset)
    return Paragraph(joined(written, words.say("estimates.brackets") if has_levels else ()))


def coefficient_labels(words: Wording, names: Sequence[str]) -> list[str]:
    """In prose, from their names in the results."""
    columns = {column.name: column for column in words.subject.exhibits.coefficients[words.model]}
    return [words.text("estimates.coefficient_in_prose", name=_name(words, columns[name])) for name in names]


def _name(words: Wording, column: DesignColumn) -> str:
    return words.text("estimates.coefficient", label=_label(words, column), category=column.equation)


def _label(words: Wording, column: DesignColumn, in_equation: bool = False) -> str:
    """Empty for an intercept."""
    parts, names = dict(column.parts), words.names
    return " × ".join(
        words.text(
            "estimates.part",
            label=_splined(words, name) if callable(part := parts[name]) else names.variable(name),
            level=isinstance(part, int) and names.value(name, part),
            knot=getattr(part, "knot", None),
            bracketed=in_equation,
        )
        for name in words.terms_by_name(words.model).get(column.term, ())
    )


def _splined(words: Wording, spline: str) -> str:
    made = words.subject.exhibits.variables[spline].definition
    return (
        words.names.column(made.names[0]) if made and len(made.names) == 1 else words.names.variable(spline)
    )


def _tidy(estimate: float, standard_error: float) -> float:
    """Rounding leaves 1e-17 where symmetric data give exactly zero."""
    return 0.0 if abs(estimate) < 1e-9 * standard_error else estimate
