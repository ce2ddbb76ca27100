"""Reading a stored results.json, which may have been damaged or edited in any way."""

import json
import math
from pathlib import Path

from reportgen.analysis.results import FORMAT, Json
from reportgen.errors import InputError, Place, Problem

Fields = dict[str, Json]


def read_stored(file: Path) -> Fields:
    content = file.read_bytes()
    try:
        stored = json.loads(content, parse_int=_whole, parse_constant=str)
    except json.JSONDecodeError as error:
        is_conflict = b"\n<<<<<<< " in b"\n" + content
        why = "it holds a merge conflict" if is_conflict else "it is cut short, or is not JSON"
        raise _damaged(file, why, error.lineno) from None
    except (ValueError, RecursionError):
        raise _damaged(file, "it is not JSON") from None
    version = at(stored, "format")
    if type(version) is not int or version < 1:
        raise _damaged(file, 'it has no "format"')
    if version > FORMAT:
        message = (
            f"this is in format {version}, but this reportgen reads up to {FORMAT}. Upgrade to a newer one."
        )
        raise InputError(Problem(Place(str(file)), message))
    is_planning = at(stored, "power") and not stored.keys() & {"sample", "final", "models"}
    if lacking := [key for key in ("sample", "final", "models") if not (is_planning or at(stored, key))]:
        raise _damaged(file, f'it has no "{lacking[0]}"')
    return dict(stored)


def at(value: Json, *path: str) -> Json:
    """None where there is no such field."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def fields_at(value: Json, *path: str) -> Fields:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def number(value: Json) -> float:
    """NaN for all but a number or an infinity."""
    if value in ("inf", "-inf") or (isinstance(value, int | float) and not isinstance(value, bool)):
        return float(value)
    return math.nan


def warnings_of(results: Fields) -> Fields:
    """By name, so that one more does not shift the others."""
    listed = results.get("warnings")
    return {
        " in ".join(str(warning[key]) for key in ("code", "model") if key in warning): warning
        for warning in (listed if isinstance(listed, list) else [])
        if isinstance(warning, dict)
    }


def _whole(digits: str) -> int | float:
    return int(digits) if len(digits) < 300 else float(digits)


def _damaged(file: Path, why: str, line: int | None = None) -> InputError:
    message = (
        f'the stored results are damaged: {why}. Restore the file, or write it anew with "reportgen run".'
    )
    return InputError(Problem(Place(str(file), line), message))
