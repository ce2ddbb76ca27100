"""The one sample in R: its complete rows, its response, and the frames in which models find it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.models import Errors
from reportgen.data.sample import Sample
from reportgen.data.source import Source
from reportgen.language.expressions import Expression, name_alone
from reportgen.reproduce.r import code
from reportgen.reproduce.r.expressions import condition
from reportgen.reproduce.r.predictors import as_term, converted, factor, predictor_values
from reportgen.reproduce.r.table import Frame, read_frame
from reportgen.reproduce.r.values import ATOM, Value
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec

_LONG_COLUMNS = ("entry", "outcome", "subjects")


@dataclass(frozen=True)
class Rows:
    """A data frame, and how it holds the response."""

    frame: str
    response: str
    weights: str | None
    subjects: str | None  # In each row, where that may not be one.
    steps: tuple[str, ...] = ()  # Those that make the frame, if only some models need it.


@dataclass(frozen=True)
class Prepared:
    steps: list[str]
    entered: Rows
    single: Rows  # With one outcome in each row.
    terms: Mapping[str, str]  # By predictor or offset. That of a spline is its variable.
    columns: Mapping[str, Value]  # By the spec's names.

    @property
    def renamed(self) -> dict[str, str]:
        return {name: value.code for name, value in self.columns.items() if value.code != name}


def prepare(spec: Spec, document: Document, source: Source, sample: Sample, errors: Errors) -> Prepared:
    predictors = _predictors(spec, sample)
    conditions = [subset.where for subset in spec.sensitivity.values()]
    has_counts = len(spec.response.expressions) > 1
    expressions = [*spec.response.expressions, *predictors.values(), *conditions]
    frame = read_frame(spec, document, source, expressions, _LONG_COLUMNS if has_counts else ())
    responses = _responses(spec, frame)
    frequency = spec.data.frequency and frame.column("frequency", _whole(frame.scope[spec.data.frequency]))
    values = predictor_values(spec, frame, predictors)

    groups = [frame.scope[name] for name in spec.groupings]
    needed = [
        *responses,
        frequency,
        *(one.code for one in (*values.values(), *groups) if not one.is_constant),
    ]
    frame.steps.append(f"d <- subset(d, {code.call('complete.cases', *dict.fromkeys(needed))})")
    trials = (responses[1] if spec.response.trials else " + ".join(responses)) if has_counts else None
    if sample.counts.dropped.zero:
        frame.steps.append(
            f"d <- subset(d, {' & '.join(f'{size} > 0' for size in (trials, frequency) if size)})"
        )
    rows = sample.counts.rows_used
    frame.steps.append(f'stopifnot("the report has other rows" = nrow(d) == {rows})')

    # R's weights stand for repeated rows in a likelihood, but not in a variance or in a matched set.
    by_subject = errors == "robust" or bool(spec.strata) or "linear" in map(spec.family, spec.models)
    is_repeated = by_subject or errors == "quasi"
    if frequency and is_repeated:
        frame.steps.append(f"d <- d[rep(seq_len(nrow(d)), d${frequency}), , drop = FALSE]")
    weights = None if is_repeated else frequency or None
    subjects = f"({trials}) * {weights}" if trials and weights else trials or weights
    frame.steps.append(f"subjects <- {f'with(d, sum({subjects}))' if subjects else 'nrow(d)'}")
    if subjects or frequency:
        frame.steps.append(f'stopifnot("the report has other subjects" = subjects == {sample.counts.n})')

    shared = _shared(spec, frame, sample, predictors)
    terms = {
        name: as_term(frame, predictor, values[name], sample.variables[name], shared)
        for name, predictor in predictors.items()
    }
    entered = Rows("d", _response(spec, frame, sample, responses, shared), weights, subjects)
    single = _long(sample, entered, by_subject) if has_counts else entered
    return Prepared(frame.steps, entered, single, terms, frame.scope)


def _predictors(spec: Spec, sample: Sample) -> dict[str, Expression]:
    """An exact test's columns too, since a row that lacks one leaves the study."""
    found = dict(sample.predictors)
    for name, given in sample.given.items():
        term = spec.exact[name].term
        found |= {term: name_alone(term), **given.predictors}
    for model, name in sample.offsets.items():
        found[name] = spec.models[model].offset or found[name]
    return found


def _shared(spec: Spec, frame: Frame, sample: Sample, predictors: Mapping[str, Expression]) -> set[str]:
    """The columns that must keep their type, since more than a formula reads them."""
    computed = [one for name, one in predictors.items() if not one.is_name or name != one.text]
    counted = [] if spec.response.category_column else spec.response.expressions
    # A condition reads a factor as it does the text.
    factors = {name for name, variable in sample.variables.items() if variable.levels}
    tested = {name for subset in spec.sensitivity.values() for name in subset.where.names}
    return {
        *(name for one in (*computed, *counted) for name in one.names),
        *(name for name in tested if not (name in factors and frame.scope[name].is_text)),
        *filter(None, [spec.data.frequency]),
    }


def _responses(spec: Spec, frame: Frame) -> list[str]:
    """A column for each of the response's expressions."""
    response = spec.response
    values = list(map(frame.value, response.expressions))
    if response.event:
        is_binary = values[0].storage == "number"
        return [frame.column("event", values[0] if is_binary else condition(values[0]))]
    if response.category_column:
        return [values[0].code]
    numbers = [values[0].as_number()] if response.numeric else map(_whole, values)
    return [
        frame.column(key, one) for key, one in zip(response.columns or response.keys, numbers, strict=True)
    ]


def _whole(value: Value) -> Value:
    """A computed count, such as share * trials, may miss a whole number by rounding."""
    value = value.as_number()
    if not np.nansum(value.column.numbers() % 1):
        return value
    return replace(value, code=f"round({value.code})", precedence=ATOM)


def _response(
    spec: Spec, frame: Frame, sample: Sample, columns: Sequence[str], shared: Collection[str]
) -> str:
    response, categories = spec.response, sample.outcome.categories
    if name := response.category_column:
        return converted(frame, name, frame.scope[name], factor(frame.scope[name], categories), shared)
    if response.columns:
        return code.call("cbind", *(columns[response.columns.index(one)] for one in categories))
    return f"cbind({columns[0]}, {columns[1]} - {columns[0]})" if response.trials else columns[0]


def _long(sample: Sample, entered: Rows, by_subject: bool) -> Rows:
    counts = f"{entered.response} * {entered.weights}" if entered.weights else entered.response
    categories = sample.outcome.categories
    outcome = (
        f"factor(c(col(counts)), labels = {code.vector(categories)})" if categories else "c(col(counts)) == 1"
    )
    steps = [
        code.comment(f"A row for each {'subject' if by_subject else 'outcome of each row'}."),
        f"counts <- with(d, {counts})",
        "long <- cbind(d[c(row(counts)), , drop = FALSE], "
        f"entry = c(row(counts)), outcome = {outcome}, subjects = c(counts))",
        "long <- transform(long[rep(seq_len(nrow(long)), long$subjects), ], subjects = 1)"
        if by_subject
        else "long <- subset(long, subjects > 0)",
    ]
    weights = None if by_subject else "subjects"
    return Rows("long", "outcome", weights, weights, tuple(steps))
