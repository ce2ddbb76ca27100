"""Whatever the input, there is a result or a message. `make fuzz` runs each for ten minutes, on new seeds."""

import faulthandler
import re
import sys
import time
from contextlib import suppress
from itertools import count
from random import Random

import numpy as np
import pytest
import yaml
from conftest import ANALYSES
from pypdf import PdfReader

import reportgen
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.errors import InputError, Mistake
from reportgen.language.expressions import parse_expression
from reportgen.language.functions import FUNCTIONS, OPERATORS
from reportgen.language.terms import expand_terms, parse_terms
from reportgen.language.values import Column
from reportgen.spec.document import read_document
from reportgen.spec.validation import is_planning, validate, validate_planning

HANG_SECONDS = 120
COLUMNS = {
    "x": Column(np.array([1, -2.5, np.nan])),
    "g": Column(np.array([0, 1, np.nan]), "text", ("a", "b")),
    "code": Column(np.array([0.0, 1, 1]), "number", ("01", "2")),
    "flag": Column(np.array([0, 1, np.nan]), "logical"),
    "day": Column(np.array([19000.5, np.nan, -4]), "date"),
    "none": Column(np.full(3, np.nan)),
}
ATOMS = [*COLUMNS, "0", "1", "2", "1e308", "1e999", '"a"', '""', '"2024-01-31"', "true", "`a b`", "."]
SIGNS = [*"()[],~`'\"“”:%\\\n\0é", "not", "c(", "%in%", "=", "&", "−"]
ODD_VALUES = [
    *(
        "",
        "~",
        "[]",
        "{}",
        "[[]]",
        "[{}]",
        "{a: b}",
        "[a, b]",
        "-1",
        "0",
        "1e999",
        "nan",
        "true",
        "'",
        "*a",
        "&a b",
    ),
    *(
        "!!set",
        "? a",
        "|",
        ">",
        "{{ x }}",
        "'{{ sample }}'",
        '"\\ud800"',
        '"\\0"',
        '"\\UFFFFFFFF"',
        "x" * 300,
        ".",
    ),
]
MORE_KEYS = [
    "sheet",
    "skip_rows",
    "separator",
    "decimal",
    "thousands",
    "dates",
    "encoding",
    "missing",
    "id",
    "fonts",
]
SPECS = [
    spec.read_text("utf-8").replace("data/", f"{ANALYSES.as_posix()}/data/")
    for spec in sorted(ANALYSES.glob("*.yaml"))
]
WORDS = sorted({word for spec in SPECS for word in re.findall(r"[\w.-]+", spec)})


def expression(random, depth=3):
    def several():
        return ", ".join(expression(random, depth - 1) for _ in range(random.choice([0, 1, 1, 1, 2, 2, 3])))

    match random.randrange(6) if depth > 0 else 0:
        case 0:
            return random.choice(ATOMS)
        case 1:
            return f"{random.choice(list(FUNCTIONS))}({several()})"
        case 2:
            return random.choice(["({})", "-{}", "not {}", "x in [{}]", "cut(day, [{}])"]).format(several())
    return f" {random.choice([*OPERATORS, ':', '+', '*'])} ".join(expression(random, depth - 1) for _ in "ab")


def damaged(random, text, pieces):
    start = random.randrange(len(text) + 1)
    return text[:start] + random.choice(["", *pieces]) + text[start + random.choice([0, 0, 1, 4]) :]


def expressions_and_terms(random, _):
    text = expression(random, random.randrange(5))
    text = damaged(random, text, SIGNS) if random.random() < 0.3 else text
    with suppress(Mistake):
        terms = expand_terms(parse_terms(text), list(COLUMNS))
        assert terms.terms or terms.intercept
    with suppress(Mistake):
        column = parse_expression(text).evaluate(lambda name: COLUMNS.get(name.text, COLUMNS["x"]))
        assert len(column.values) in (1, 3)
        assert isinstance(column.shown(0), str)
        return True


def specs(random, folder):
    text = random.choice(SPECS)
    for _ in range(random.choice([1, 1, 2, 4])):
        start, end = random.choice(list(re.finditer(r"[\w.-]+|\{[^{}]*\}|\[.*?\]|(?<=: ).*", text))).span()
        odd = random.choice(random.choice([ODD_VALUES, WORDS, [expression(random, 1)]]))
        text = random.choice(
            [
                text[:start] + odd + text[end:],
                text[:start] + odd + text[end:],
                re.sub(
                    r"(?<=\{)(?=file)",
                    lambda _: f"{random.choice(MORE_KEYS)}: {random.choice(ODD_VALUES)}, ",
                    text,
                ),
                damaged(random, text, [*SIGNS, *"{}#&*!|>?-\t ", "\n  ", "---\n"]),
            ]
        )
    (folder / "study.yaml").write_bytes(
        text.encode(random.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")
    )
    with suppress(InputError):
        document = read_document(folder / "study.yaml")
        if is_planning(document):
            return bool(validate_planning(document).power)
        spec, source = open_source(validate(document), None)
        assert load_sample(spec, document, source).counts.n > 0
        return True


def awkward_study(random):
    """A valid spec, and a few rows with ties, gaps, constants, extreme scales and separation."""
    pick, size = lambda *choices: random.choice(choices), random.choice([2, 3, 4, 6, 9, 14, 25, 40])
    scale, centre, digits = pick(1, 1, 1, 1e-9, 1e12), pick(0, 0, 0, 2000), pick(0, 1, 6)
    levels, slope = pick("ab", "abc", "abcd", ["<5 & up", "Ωж", "$x#"]), pick(0, 1, 3, 99)
    rows = []
    for _ in range(size):
        x, trials = round(random.gauss(), digits), pick(0, 1, 2, 5, 40)
        latent = slope * x + random.gauss()
        rows.append(
            {
                "x": (x + centre) * scale if random.random() > 0.05 else "",
                "z": random.randrange(3),
                "g": random.choice(levels),
                "t": round(random.uniform(0.5, 90), 1),
                "set": random.randrange(max(2, size // 3)),
                "w": pick(0, 1, 1, 2, 500),
                "n": trials,
                "k": sum(latent + random.gauss() > 0 for _ in range(trials)),
                "y": int(latent > 0),
                "grade": max(-1, min(2, round(latent))),
                "amount": round(latent, digits),
            }
        )
    binary = [{"event": "y"}, {"event": "y"}, {"events": "k", "trials": "n"}]
    others = [{"nominal": "grade"}, {"ordinal": "grade"}, {"nominal": ["k", "z", "y"]}, {"count": "k"}]
    response = pick(*binary, *binary, *others, {"numeric": "amount"})
    extras = [{}, {}, {}, {"select": pick("backward", "forward", "both", "subsets")}]
    if response in binary:
        links = {"link": pick("probit", "cloglog", "log", "identity")}
        extras += [links, links, {"method": "firth"}, {"strata": "set"}, {"family": "linear"}]
    if "nominal" not in response:
        extras.append({"offset": "log(t)"})
    terms = ["x", "g", "x + g", "x * g", "z + g", "g * factor(z)", "1", "0 + g", "0 + x", "x + I(x^2)"]
    terms += ["x + z + I(x + z)", "spline(t, 2) + g", "log(t) + x", "I(x > 0)"]
    extra = pick(*extras)
    models = {
        f"m{index}": {"terms": pick(*terms), **pick(extra, extra, {})} for index in range(pick(1, 1, 2, 3))
    }
    used = {
        name: str(rows[0][name] or 1)
        for name in "xzgt"
        if re.search(rf"\b{name}\b", str(list(models.values())[-1]))
    }
    options = {
        "inference": {
            "errors": pick("model", "robust", {"cluster": "set"}),
            "intervals": pick("wald", "profile"),
        },
        "report": {"show": list(models), "paper": "letter"},
        "diagnostics": pick({"validation": {"bootstrap": 10}}, {"fit": {"by": ["g", "z"]}}),
        "sensitivity": {"fewer": "t > 20"},
        "predictions": {"first": used},
        "exposure": pick(*used, "x"),
        "design": pick("randomized", "case-control"),
        "variables": {"x": {"per": pick("sd", "iqr", "10"), "unit": "kg"}},
        **({"exact": {"test": {"term": "z", "given": pick("1", "g")}}} if response in binary else {}),
    }
    data = {"file": "data.csv", **pick({}, {}, {"frequency": "w"}, {"id": "set"})}
    spec = {"data": data, "response": response, "models": models}
    lines = [",".join(map(str, cells)) for cells in (rows[0], *(row.values() for row in rows))]
    return spec | {key: value for key, value in options.items() if random.random() < 0.15}, "\n".join(lines)


def analysed(folder, spec, data):
    (folder / "study.yaml").write_text(yaml.safe_dump(spec), "utf-8")
    (folder / "data.csv").write_bytes(data)
    return reportgen.analyze(folder / "study.yaml")


def studies(random, folder):
    spec, data = awkward_study(random)
    with suppress(InputError):
        written = {path.name: path for path in analysed(folder, spec, data.encode()).write(folder)}
        assert len(PdfReader(written["summary.pdf"]).pages) == 1
        body = re.sub("<[^>]+>", " ", written["report.html"].read_text("utf-8").partition("<body>")[2])
        assert not re.search(r"\b(nan|inf)\b", body)
        return True


def data_files(random, folder):
    _, text = awkward_study(random)
    text = text.replace(",", random.choice(",,;\t"))
    for _ in range(random.choice([1, 2, 5])):
        text = damaged(
            random, text, [*',;\t"\r\n\0 é', "\n\n", ",,", "1,5", "1/2/2024", "TRUE", "NA", "1e999", "0x1"]
        )
    data = text.encode(random.choice(["utf-8", "utf-8", "utf-16", "cp1252"]), "replace")
    spec = {"data": "data.csv", "response": "y", "models": {"main": random.choice(["x + g", "1", "z"])}}
    with suppress(InputError):
        counts = analysed(folder, spec, data[: random.choice([None, None, -1])]).results["sample"]
        assert counts["rows_used"] + sum(counts["dropped"].values()) == counts["rows_read"]
        return True


@pytest.mark.parametrize(
    ("fuzzer", "quick"), [(expressions_and_terms, 5000), (specs, 400), (studies, 20), (data_files, 150)]
)
def test_no_input_gives_a_traceback_or_hangs(request, tmp_path, fuzzer, quick):
    seconds, start = request.config.getoption("--fuzz-seconds"), time.time()
    accepted, failures = [], {}
    for seed in count(int(start) * 10**7) if seconds else range(quick):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
        try:
            accepted.append(bool(fuzzer(Random(seed), tmp_path)))
        except Exception as error:
            failures.setdefault(repr(error)[:80], seed)
        finally:
            faulthandler.cancel_dump_traceback_later()
        if seconds and time.time() > start + seconds:
            break
    print(f"{fuzzer.__name__}: {len(accepted):,} inputs, {sum(accepted):,} of them accepted", file=sys.stderr)
    assert not failures, f"each error, with its first seed: {failures}"
    assert 0.1 < np.mean(accepted) < 0.95  # Otherwise it would explore only one side.
