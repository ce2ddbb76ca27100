"""The response of each row, as the totals of its outcomes and its number of subjects."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.categories import counts_of, find_categories
from reportgen.data.sample import Outcome
from reportgen.data.table import Table
from reportgen.errors import Mistake, Problems, listing, located
from reportgen.language.expressions import Expression
from reportgen.language.tree import Chain, Name
from reportgen.language.values import Column, spell
from reportgen.spec.document import Document
from reportgen.spec.response import ResponseSpec
from reportgen.spec.schema import Spec

MAX_COUNT = 1e12


@dataclass(frozen=True)
class Response:
    """NaN where a row's response or frequency is missing."""

    values: Array  # A row for each of the spec's expressions. A category is its position among the levels.
    sizes: Array  # The subjects in each row, with any frequency.
    frequency: Array | None

    def __getitem__(self, keep: Mask) -> "Response":
        frequency = None if self.frequency is None else self.frequency[keep]
        return Response(self.values[:, keep], self.sizes[keep], frequency)

    def totals(self, outcomes: Array) -> Array:
        """As `Cells` has them, from the outcomes of one copy of each row."""
        return np.vstack([outcomes if self.frequency is None else outcomes * self.frequency, self.sizes])


def read_response(spec: Spec, document: Document, table: Table, problems: Problems) -> Response:
    response = spec.response
    values = np.ones((len(response.expressions), len(table)))
    for position, expression in enumerate(response.expressions):
        with problems.at(document.place("response", response.keys[min(position, len(response.keys) - 1)])):
            values[position] = _values(response, table, expression)
    frequency = None
    if name := spec.data.frequency:
        with problems.at(document.place("data", "frequency")):
            frequency = _whole(table, name, table.columns[name])
    if response.events and not problems.found:
        with problems.at(document.place("response")):
            _refuse_excess(table, response.events.text, *values)
    sizes = values[1] if response.trials else values.sum(axis=0) if len(values) > 1 else np.ones(len(table))
    return Response(values, sizes if frequency is None else sizes * frequency, frequency)


def settle_outcome(
    spec: Spec, document: Document, table: Table, response: Response, subjects: float
) -> tuple[Outcome, Array]:
    """Of the rows in the sample: what kind of outcome they have, and their totals of it."""
    with located(document.place("response")):
        if spec.response.columns:
            outcome = find_categories(spec, document, table, response.values)
            return outcome, response.totals(counts_of(spec, outcome, table, response.values))
        outcome, totals = Outcome(spec.response.kind), response.totals(response.values[:1])
        if not outcome.varies(totals):
            raise Mistake(_why_constant(table, spec.response, totals[0].sum() / totals[1].sum(), subjects))
        return outcome, totals


def _values(response: ResponseSpec, table: Table, expression: Expression) -> Array:
    column = table.evaluate(expression)
    if response.category_column:
        return column.values
    if response.event:
        return column.truth()
    return column.numbers() if response.numeric else _whole(table, expression.text, column)


def _whole(table: Table, name: str, column: Column) -> Array:
    """Whole numbers; a computed count, such as share * trials, may miss one by rounding."""
    numbers = column.numbers()
    whole = np.round(numbers)
    with np.errstate(invalid="ignore"):
        bad = (numbers < 0) | (numbers > MAX_COUNT) | (np.abs(numbers - whole) > 1e-6)
    table.refuse(
        bad,
        name,
        lambda row: (
            f"a count must be a whole number from 0 to {MAX_COUNT:.0e}, but this is {spell(numbers[row])}. "
            "If that is a code for a missing value, list it under data.missing."
        ),
    )
    return whole


def _refuse_excess(table: Table, name: str, events: Array, trials: Array) -> None:
    table.refuse(
        events > trials,
        name,
        lambda row: (
            f"there are {events[row]:.0f} events in only {trials[row]:.0f} trials. "
            "The trials are the total, events and non-events together."
        ),
    )


def _why_constant(table: Table, response: ResponseSpec, mean: float, subjects: float) -> str:
    expression = response.expressions[0]
    if response.kind != "binary":
        return f"{expression.text} is {mean:g} for every subject, which leaves nothing to model."
    values = "".join(
        f" In the sample, {name} holds {listing(table.columns[name].with_levels().used().levels or ())}."
        for name in expression.names
    )
    return (
        f"{'every one' if mean else 'none'} of the {subjects:,.0f} subjects has the event "
        f"({expression.text}), and a model needs both outcomes.{values}"
    )


def pooled_values(table: Table, response: ResponseSpec, events: Array) -> tuple[str, ...]:
    """The values that count as no event, if an event such as `y == "yes"` leaves more than one."""
    match response.event and response.event.tree:
        case Chain(Name() as name, (("==" | "in", _),)) if response.event and len(response.event.names) == 1:
            others = table.columns[name.text][events == 0]
            if others.values.min() != others.values.max():
                return others.with_levels().used().levels or ()
    return ()
