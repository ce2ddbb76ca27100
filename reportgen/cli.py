"""The `reportgen` command."""

import gc
import io
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from reportgen.errors import InputError, MissingGlyphs, Place, Problem, Problems, suggest
from reportgen.version import VERSION

OK, DRIFT, BAD_INPUT, OWN_FAULT = 0, 1, 2, 3
MOST_CHANGES_SHOWN = 20

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help="YAML specs, or folders of them.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Holds a folder for each spec.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def reportgen(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """From a short YAML spec to a logistic regression report."""


@app.command()
def run(
    specs: Specs,
    out: Out = Path("outputs"),
    formats: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Any of html,pdf,json. [default: the spec's, or html,pdf]"),
    ] = None,
) -> None:
    """Fit each spec, and write its results.json, one-page summary and full report."""
    from reportgen.pipeline import FORMATS, analyze

    chosen = None if formats is None else [name.strip().lower() for name in formats.split(",")]
    if unknown := [name for name in chosen or () if name not in FORMATS]:
        hint = suggest(unknown[0], FORMATS, "formats")
        raise typer.BadParameter(f'no format "{unknown[0]}". {hint}', param_hint="--formats")

    def run_one(spec: Path) -> int:
        study = analyze(spec)
        with _unwinding_if_terminated(), warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always", MissingGlyphs)
            written = study.write(out, chosen)
        typer.echo(f"{spec}: wrote {', '.join(path.name for path in written)} in {written[0].parent}")
        for warning in study.results["warnings"]:
            model = f' in model "{warning["model"]}"' if "model" in warning else ""
            typer.echo(f"  warning: {warning['code']}{model}")
        for one in raised:
            typer.echo(f"{spec}: warning: {one.message}", err=True)
        return OK

    _for_each(specs, run_one)


@app.command()
def check(specs: Specs, out: Out = Path("outputs")) -> None:
    """Recompute each spec, and fail if its results differ from the stored results.json."""
    from reportgen.pipeline import analyze
    from reportgen.reproduce.drift import find_drift, read_stored

    def check_one(spec: Path) -> int:
        study = analyze(spec)
        stored = out / study.name / "results.json"
        if not stored.exists():
            typer.echo(
                f'{spec}: no stored results at {stored}. Write them with "reportgen run", and commit them.'
            )
            return DRIFT
        drift = find_drift(read_stored(stored), study.results)
        typer.echo(f"{spec}: {'differs from' if drift.changes else 'agrees with'} {stored}")
        for line in (*(f"note: {note}" for note in drift.notes), *drift.changes[:MOST_CHANGES_SHOWN]):
            typer.echo(f"  {line}")
        if len(drift.changes) > MOST_CHANGES_SHOWN:
            typer.echo(f"  and {len(drift.changes) - MOST_CHANGES_SHOWN} more")
        return DRIFT if drift.changes else OK

    _for_each(specs, check_one)


def main() -> None:
    # Imports allocate much and free nothing, so collecting during them only costs time.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a label's letters.
    try:
        app()
    finally:
        gc.freeze()  # Spares the interpreter a last collection of everything on its way out.


@contextmanager
def _unwinding_if_terminated() -> Iterator[None]:
    """So that a cancelled CI job leaves no half-written outputs. A fit should just stop: Python's handlers
    wait for compiled code."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _for_each(given: list[Path], action: Callable[[Path], int]) -> None:
    """One bad spec does not stop the others; the exit status is the worst."""
    specs, problems = _find_specs(given)
    if problems:
        typer.echo(Problems(problems).error(), err=True)
    statuses = [_reporting(action, spec) for spec in specs]
    raise typer.Exit(max([BAD_INPUT if problems else OK, *statuses]))


def _reporting(action: Callable[[Path], int], spec: Path) -> int:
    try:
        return action(spec)
    except InputError as error:
        typer.echo(error, err=True)
    except MemoryError:
        typer.echo(f"{spec}: there is not enough memory for this study. Use fewer rows or terms.", err=True)
    except OSError as error:
        typer.echo(f"{spec}: {error}", err=True)
    except Exception:
        typer.echo(
            f"{traceback.format_exc()}{spec}: this is a fault in reportgen. Please report it.", err=True
        )
        return OWN_FAULT
    return BAD_INPUT


def _find_specs(given: list[Path]) -> tuple[list[Path], list[Problem]]:
    problems = []
    by_stem: dict[str, dict[str, Path]] = {}
    for path in given:
        found = sorted(filter(_is_spec, path.glob("*"))) if path.is_dir() else [path]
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


def _is_spec(path: Path) -> bool:
    """Hidden files are other tools' settings, or what macOS and editors leave beside a file."""
    return path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
