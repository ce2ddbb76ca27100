"""Reading a CSV file of a million rows into typed, screened columns, beside pyarrow's own read of it."""

import sys
from pathlib import Path

import numpy as np
import pyarrow.csv
from harness import RACE, against, as_csv, in_turns, measured, print_table, simulate

from reportgen.data.opening import open_source
from reportgen.data.reading import read_table
from reportgen.data.totals import refuse_totals
from reportgen.spec.document import document_from_mapping
from reportgen.spec.validation import validate

ROWS = 1_000_000


def survey(rows):
    """Half numbers, with 2% missing, and half categories."""
    frame, random = simulate(rows, 20), np.random.default_rng(rows)
    words = np.array(["never", "rarely", "sometimes", "often", "always"])
    for name in frame.columns[:10]:
        frame[name] = frame[name].round(2).mask(random.random(rows) < 0.02)
    for name in frame.columns[10:20]:
        frame[name] = words[random.integers(5, size=rows)]
    return frame


def read(file, names):
    models = {"main": " + ".join(names[1:])}
    document = document_from_mapping({"data": file, "response": names[0], "models": models})
    spec, source = open_source(validate(document), None)
    table = read_table(spec, document, source, [*spec.response.expressions, spec.models["main"].terms])
    refuse_totals(table, excluded=np.zeros(len(table), bool), listed=())
    assert set(table.columns) == set(names)
    return table


def compare(frame, used=20, delimiter=",", quoting="none", rounds=7):
    names, parsing = ["y", *frame.columns[:used]], pyarrow.csv.ParseOptions(delimiter=delimiter)
    only = pyarrow.csv.ConvertOptions(include_columns=names)
    with as_csv(frame, delimiter, quoting) as file:
        sides = (
            lambda: read(Path(file.name), names).columns["x0"].values,
            lambda: pyarrow.csv.read_csv(file.name, parse_options=parsing, convert_options=only)["x0"],
        )
        ours, theirs = in_turns(measured, sides, rounds)
    assert np.array_equal(ours.answer, theirs.answer.to_numpy(), equal_nan=True), "the answers differ"
    return against(ours, "pyarrow", theirs.seconds, most=1.5)


FILES = {
    "20 numbers": lambda: compare(simulate(ROWS, 20)),
    "3 of those 20": lambda: compare(simulate(ROWS, 20), used=3),
    "half numbers with gaps, half text": lambda: compare(survey(ROWS), delimiter="\t"),
    "the same, with text in quotes": lambda: compare(survey(ROWS), quoting="needed"),
    "20 numbers, at ten times the rows": lambda: compare(simulate(10 * ROWS, 20), rounds=3),
}

if __name__ == "__main__":
    sys.exit(print_table("Reading a CSV file", RACE, FILES))
