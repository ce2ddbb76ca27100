import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from typer.testing import CliRunner

import reportgen
from reportgen.cli import app

ANALYSES = Path(__file__).parent.parent / "analyses"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fuzz-seconds", type=float, help="run each fuzzer this long, on fresh seeds")


@pytest.fixture(scope="session")
def crabs():
    return pd.read_csv(ANALYSES / "data" / "crabs.csv").assign(y=lambda frame: frame.satellites > 0)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, after writing any files given as `stem_suffix=text`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **files):
        for name, text in files.items():
            Path(".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def read(tmp_path):
    return lambda analysed, page="summary": page_text(analysed, tmp_path, page)


def study(frame, terms, **spec):
    return reportgen.analyze({"response": {"event": "y"}, "models": {"main": terms}, **spec}, frame)


def near(expected, **tolerance):
    """Like approx, for nested values that may hold text and None."""
    if isinstance(expected, dict):
        return {key: near(item, **tolerance) for key, item in expected.items()}
    if isinstance(expected, list):
        return [near(item, **tolerance) for item in expected]
    return expected if isinstance(expected, str | bool | None) else pytest.approx(expected, **tolerance)


def codes(results):
    return {warning["code"] for warning in results["warnings"]}


def page_text(analysed, folder, page="summary"):
    """What a reader of the HTML page sees."""
    written = {path.name: path for path in analysed.write(folder, ["html"])}
    body = written[f"{page}.html"].read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", "", body.replace("<td", " <td"))).split())
