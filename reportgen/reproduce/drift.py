"""How fresh results differ from stored ones."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.results import FORMAT, Json
from reportgen.errors import InputError, Place, Problem
from reportgen.language.syntax import quote_name

RELATIVE = 1e-6
ABSOLUTE = 1e-9
_INPUTS = {"spec": "the spec has", "data": "the data have", "versions": "library versions have"}


@dataclass(frozen=True)
class Drift:
    changes: list[str]
    notes: list[str]  # Differences that are no drift on their own.


def read_stored(file: Path) -> dict[str, Json]:
    try:
        stored = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise _damaged(file)
    if stored["format"] > FORMAT:
        raise InputError(Problem(Place(str(file)), "a newer reportgen wrote this. Upgrade to read it."))
    is_planning = stored.get("power") and "models" not in stored
    if not (is_planning or all(stored.get(key) for key in ("sample", "final", "models"))):
        raise _damaged(file)
    return stored


def find_drift(stored: dict[str, Json], fresh: dict[str, Json]) -> Drift:
    old, new = dict(_leaves(_comparable(stored))), dict(_leaves(_comparable(fresh)))
    changes = [
        f"{path}: was {_show(value)}, is {_show(new[path]) if path in new else 'gone'}"
        for path, value in old.items()
        if path not in new or not _agree(value, new[path])
    ]
    raised = [name for name in _warnings(fresh) if name not in _warnings(stored)]
    changes += [f"new warning: {name}" for name in raised]

    before, after = stored.get("provenance"), fresh["provenance"]
    notes = [
        f"{subject} changed"
        for key, subject in _INPUTS.items()
        if isinstance(before, dict) and isinstance(after, dict) and before.get(key) != after[key]
    ]
    if added := [path for path in new if path not in old and not path.startswith("warnings.")]:
        notes.append(f"the results have new fields, such as {added[0]}")
    return Drift(changes, notes)


def _damaged(file: Path) -> InputError:
    message = 'this is damaged, or is not a results file. Restore it, or write it anew with "reportgen run".'
    return InputError(Problem(Place(str(file)), message))


def _comparable(results: dict[str, Json]) -> dict[str, Json]:
    """Without the provenance, and without terms as they were typed: their coefficients speak for them."""
    kept = {key: value for key, value in results.items() if key != "provenance"}
    if isinstance(models := kept.get("models"), dict):
        kept["models"] = {
            name: {**model, "terms": None} for name, model in models.items() if isinstance(model, dict)
        }
    return {**kept, "warnings": _warnings(results)}


def _warnings(results: dict[str, Json]) -> dict[str, Json]:
    listed = results.get("warnings")
    return {
        " in ".join(str(warning[key]) for key in ("code", "model") if key in warning): warning
        for warning in (listed if isinstance(listed, list) else [])
        if isinstance(warning, dict)
    }


def _leaves(value: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{quote_name(key)}".lstrip("."))
    elif isinstance(value, list):
        yield f"{path} (length)", len(value)
        for position, item in enumerate(value, start=1):
            yield from _leaves(item, f"{path}[{position}]")
    else:
        yield path, value


def _agree(old: Json, new: Json) -> bool:
    # Counts must match exactly: one row in two million is less than the relative tolerance.
    if isinstance(old, int | float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return old == new


def _show(value: Json) -> str:
    return f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
