"""The response of each row, as counts of events and trials."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, Mask
from reportgen.data.table import Table
from reportgen.errors import Mistake, Problems, listing
from reportgen.language.syntax import Chain, Name
from reportgen.language.values import Column, spell
from reportgen.spec.document import Document
from reportgen.spec.schema import ResponseSpec, Spec

MAX_COUNT = 1e12


@dataclass(frozen=True)
class Response:
    """NaN where a row's response or frequency is missing."""

    counts: Array  # Events, then trials, both multiplied by any frequency.
    frequency: Array | None

    def __getitem__(self, keep: Mask) -> "Response":
        return Response(self.counts[:, keep], None if self.frequency is None else self.frequency[keep])


def read_response(spec: Spec, document: Document, table: Table, problems: Problems) -> Response:
    counts = np.ones((2, len(table)))
    for position, (key, expression) in enumerate(spec.response.expressions.items()):
        with problems.at(document.place("response", key)):
            column = table.evaluate(expression)
            counts[position] = column.truth() if key == "event" else _whole(table, expression.text, column)
    frequency = None
    if name := spec.data.frequency:
        with problems.at(document.place("data", "frequency")):
            frequency = _whole(table, name, table.columns[name])
    if spec.response.events and not problems.found:
        with problems.at(document.place("response")):
            _refuse_excess(table, spec.response.events.text, *counts)
    return Response(counts if frequency is None else counts * frequency, frequency)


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


def refuse_one_outcome(table: Table, response: ResponseSpec, events: int, subjects: int) -> None:
    if 0 < events < subjects:
        return
    expression = next(iter(response.expressions.values()))
    values = "".join(
        f" In the sample, {name} holds {listing(table.columns[name].with_levels().used().levels or ())}."
        for name in expression.names
    )
    which = "every one" if events else "none"
    raise Mistake(
        f"{which} of the {subjects:,} subjects has the event ({expression.text}), "
        f"and a model needs both outcomes.{values}"
    )


def pooled_values(table: Table, response: ResponseSpec, events: Array) -> tuple[str, ...]:
    """The values that count as no event, if an event such as `y == "yes"` leaves more than one."""
    match response.event and response.event.tree:
        case Chain(Name() as name, (("==" | "in", _),)) if response.event and len(response.event.names) == 1:
            others = table.columns[name.text][events == 0]
            if others.values.min() != others.values.max():
                return others.with_levels().used().levels or ()
    return ()
