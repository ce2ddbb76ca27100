"""What went into a set of results. None of it depends on the time, the working folder or layout."""

import hashlib
import json
import platform
import shlex
from collections.abc import Mapping
from dataclasses import astuple, is_dataclass
from pathlib import Path

import numpy
import pyarrow
import scipy

from reportgen.analysis.results import Json, Provenance
from reportgen.data.source import Source
from reportgen.language.expressions import Expression
from reportgen.language.placeholders import AuthorText
from reportgen.language.syntax import tokens_of
from reportgen.spec.schema import Planning
from reportgen.spec.section import Section
from reportgen.version import VERSION


def record_provenance(spec: Planning, source: Source | None, spec_file: Path | None) -> Provenance:
    """`spec_file` is None if no command could repeat the study."""
    libraries = {module.__name__: module.__version__ for module in (numpy, scipy, pyarrow)}
    versions = {"reportgen": VERSION, "python": platform.python_version(), **libraries}
    return Provenance(
        spec=_digest(_meaning(spec)),
        data=source.digest() if source else None,
        seed=spec.seed,
        versions=versions | dict(source.versions if source else {}),
        command=_command(spec_file.name) if spec_file else None,
    )


def sealed(results: dict[str, Json]) -> dict[str, Json]:
    """With a digest of their own, by which `check` can tell that a stored file was edited."""
    provenance = results["provenance"]
    assert isinstance(provenance, dict)
    return {**results, "provenance": {"results": results_digest(results), **provenance}}


def results_digest(results: Mapping[str, Json]) -> str:
    """A formatter may sort the keys, and write 1.0 as 1."""
    found = json.dumps({key: value for key, value in results.items() if key != "provenance"}, sort_keys=True)
    return _digest(json.loads(found, parse_int=float))


def _command(name: str) -> str:
    return shlex.join(["reportgen", "run", f"./{name}" if name.startswith("-") else name])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _meaning(value: object) -> object:
    """What a spec says, without its spacing, its shorthand, or the order of keys where that has no effect."""
    match value:
        case Section():
            return {key: _meaning(getattr(value, key)) for key in sorted(value.model_fields_set)}
        case Expression(text):
            return tokens_of(text)
        case AuthorText(_, pieces):
            return [piece.split() if isinstance(piece, str) else _meaning(piece) for piece in pieces]
        case dict():
            return _meaning(tuple(value.items()))
        case tuple():
            return list(map(_meaning, value))
        case frozenset():
            return sorted(value)
        case range():
            return len(value)
    return astuple(value) if is_dataclass(value) and not isinstance(value, type) else value
