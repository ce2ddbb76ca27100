"""Working through many specs. One that fails does not stop the others."""

import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from reportgen.errors import Failure, InputError, Place, Problem, Problems
from reportgen.parallel import cluster, core_count, far_map

# A process takes as long to start as a few small studies do to fit, and each holds a study in memory.
SPECS_PER_JOB, MOST_JOBS = 4, 8

Result = TypeVar("Result")


def attempt_each(
    work: Callable[[Path], Result], given: Sequence[Path], jobs: int | None
) -> Iterator[tuple[Path, Result | Failure]]:
    """In the specs' order, each as soon as it is ready."""
    specs, problems = _find_specs(given)
    if problems:
        yield Path(problems[0].place.file), Failure(str(Problems(problems).error()))
    jobs = jobs or min(len(specs) // SPECS_PER_JOB, core_count(), MOST_JOBS)
    done = 0
    with suppress(ConnectionError):
        for found in _side_by_side(partial(attempt, work), specs, min(jobs, len(specs))):
            yield specs[done], found
            done += 1
    # If the system ended a worker for want of memory, one study at a time may still fit.
    yield from ((spec, attempt(work, spec)) for spec in specs[done:])


def _side_by_side(work: Callable[[Path], Result], specs: Sequence[Path], jobs: int) -> Iterator[Result]:
    """Nothing, if they are better done here and in turn: a lone spec shares out its own passes."""
    if cluster.get() and len(specs) > 1:
        yield from far_map(work, [spec.absolute() for spec in specs])
    elif jobs > 1:
        from reportgen.processes import process_map  # One spec need not pay for it.

        yield from process_map(work, specs, jobs)


def attempt(work: Callable[[Path], Result], spec: Path) -> Result | Failure:
    try:
        return work(spec)
    except InputError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure(f"{spec}: there is not enough memory for this study. Use fewer rows or terms.")
    except OSError as error:
        return Failure(f"{spec}: {error}")
    except Exception:
        message = f"{traceback.format_exc()}{spec}: this is a fault in reportgen. Please report it."
        return Failure(message, is_ours=True)


def _find_specs(given: Sequence[Path]) -> tuple[list[Path], list[Problem]]:
    problems = []
    by_stem: dict[str, dict[str, Path]] = {}
    for path in given:
        found = sorted(filter(_is_spec, path.glob("*"))) if is_folder(path) else [path]
        if not found:
            problems.append(Problem(Place(str(path)), "this folder holds no .yaml or .yml spec."))
        for spec in found:
            # Some file systems would give Crabs and crabs one output folder.
            by_stem.setdefault(spec.stem.casefold(), {}).setdefault(os.path.realpath(spec), spec)
    groups = [list(specs.values()) for specs in by_stem.values()]
    for first, *others in groups:
        for other in others:
            message = f"its outputs would replace those of {first}. Rename one."
            problems.append(Problem(Place(str(other)), message))
    return [first for first, *others in groups if not others], problems


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112  Path.is_dir raises for a name that is too long.


def _is_spec(path: Path) -> bool:
    """Hidden files are other tools' settings, or what macOS and editors leave beside a file."""
    return path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
