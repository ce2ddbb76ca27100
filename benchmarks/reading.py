"""Reading a CSV file of a million rows into typed, screened columns, beside pyarrow's own read of it."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import simulate, timed

from reportgen.data.opening import open_source
from reportgen.data.reading import read_table
from reportgen.data.totals import refuse_totals
from reportgen.spec.document import document_from_mapping
from reportgen.spec.validation import validate

ROWS, REPEATS = 1_000_000, 7


def survey(rows):
    """Half numbers, with 2% missing, and half categories."""
    frame, random = simulate(rows, 20), np.random.default_rng(rows)
    words = np.array(["never", "rarely", "sometimes", "often", "always"])
    for name in frame.columns[:10]:
        frame[name] = frame[name].round(2).mask(random.random(rows) < 0.02)
    for name in frame.columns[10:20]:
        frame[name] = words[random.integers(5, size=rows)]
    return frame


def ours(file, names):
    models = {"main": " + ".join(names[1:])}
    document = document_from_mapping({"data": file, "response": names[0], "models": models})
    spec, source = open_source(validate(document), None)
    table = read_table(spec, document, source, [*spec.response.expressions, spec.models["main"].terms])
    refuse_totals(table, excluded=np.zeros(len(table), bool), listed=())
    return table


def compare(label, frame, used=20, delimiter=",", quoting="none"):
    names = ["y", *frame.columns[:used]]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        saving = pyarrow.csv.WriteOptions(delimiter=delimiter, quoting_style=quoting, quoting_header=quoting)
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame), file, saving)
        parsing = pyarrow.csv.ParseOptions(delimiter=delimiter)
        # Taken in turns, so that a busy spell slows both alike.
        runs = [
            (
                timed(lambda: ours(file, names), 1)[0],
                timed(lambda: pyarrow.csv.read_csv(file, parse_options=parsing), 1)[0],
            )
            for _ in range(REPEATS)
        ]
        table, theirs = ours(file, names), pyarrow.csv.read_csv(file, parse_options=parsing)
    assert set(table.columns) == set(names)
    assert np.array_equal(table.columns["x0"].values, theirs["x0"].to_numpy(), equal_nan=True)
    own, peer = np.median(runs, axis=0)
    print(f"{label:34} reportgen {own:.2f} s, pyarrow {peer:.2f} s, ratio {own / peer:.2f}")


if __name__ == "__main__":
    numbers, mixed = simulate(ROWS, 20), survey(ROWS)
    compare("20 numbers", numbers)
    compare("3 of those 20", numbers, used=3)
    compare("numbers and text", mixed, delimiter="\t")
    compare("the same, with R's quotes", mixed, quoting="needed")
    compare("20 numbers, ten times the rows", simulate(10 * ROWS, 20))
