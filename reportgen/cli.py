"""The `reportgen` command."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reportgen.errors import InputError, Place, Problem, suggest
from reportgen.version import VERSION

OK, DRIFT, BAD_INPUT = 0, 1, 2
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
        written = study.write(out, chosen)
        typer.echo(f"{spec}: wrote {', '.join(path.name for path in written)} in {written[0].parent}")
        for warning in study.results["warnings"]:
            model = f' in model "{warning["model"]}"' if "model" in warning else ""
            typer.echo(f"  warning: {warning['code']}{model}")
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
    try:
        app()
    finally:
        gc.freeze()  # Spares the interpreter a last collection of everything on its way out.


def _for_each(given: list[Path], action: Callable[[Path], int]) -> None:
    """One bad spec does not stop the others; the exit status is the worst."""

    def reporting(work: Callable[[], int]) -> int:
        try:
            return work()
        except InputError as error:
            typer.echo(error, err=True)
            return BAD_INPUT

    raise typer.Exit(reporting(lambda: max(reporting(partial(action, spec)) for spec in _find_specs(given))))


def _find_specs(given: list[Path]) -> list[Path]:
    specs: dict[str, Path] = {}
    for path in given:
        found = sorted([*path.glob("*.yaml"), *path.glob("*.yml")]) if path.is_dir() else [path]
        if not found:
            raise InputError(Problem(Place(str(path)), "this folder holds no .yaml or .yml spec."))
        for spec in found:
            # Some file systems would give Crabs and crabs one output folder.
            if (other := specs.setdefault(spec.stem.casefold(), spec)).resolve() != spec.resolve():
                raise InputError(
                    Problem(Place(str(spec)), f"its outputs would replace those of {other}. Rename one.")
                )
    return list(specs.values())
