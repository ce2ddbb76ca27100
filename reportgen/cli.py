"""The `reportgen` command."""

import gc
import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.batch import attempt, attempt_each
from reportgen.errors import Failure, suggest
from reportgen.text import printable
from reportgen.version import VERSION

OK, FAILED, BAD_INPUT, OWN_FAULT = 0, 1, 2, 3

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help="YAML specs, or folders of them.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Holds a folder for each spec.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help="Specs to work on at once. [default: by their number and the cores]"
    ),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"reportgen {VERSION}")
        raise typer.Exit


def _file_option(suffix: str, purpose: str) -> Any:
    def refuse_other_files(file: Path | None) -> Path | None:
        """If its name is forgotten, the option takes the spec that follows it."""
        if file and file.suffix.lower() not in (suffix, "") and file.exists():
            raise typer.BadParameter(f"this would overwrite {file}. Name a {suffix} file.")
        return file

    return typer.Option(metavar="FILE", dir_okay=False, callback=refuse_other_files, help=purpose)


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
    jobs: Jobs = None,
) -> None:
    """Fit each spec, and write its results.json, one-page summary and full report."""
    from reportgen import tasks
    from reportgen.pipeline import FORMATS
    from reportgen.report.files import replace_files
    from reportgen.reproduce.printing import as_text
    from reportgen.reproduce.verdict import failures_of

    chosen = None if formats is None else [name.strip().lower() for name in formats.split(",")]
    if unknown := [name for name in chosen or () if name not in FORMATS]:
        hint = suggest(unknown[0], FORMATS, "formats")
        raise typer.BadParameter(f'no format "{unknown[0]}". {hint}', param_hint="--formats")

    def write(made: tasks.Rendered, spec: Path) -> int:
        with _unwinding_if_terminated():
            replace_files(out / made.name, made.files)
        failures = failures_of(made.claims)
        typer.echo(as_text(f"{spec}: wrote {', '.join(made.files)} in {out / made.name}", failures))
        for warning in made.warnings:
            typer.echo(printable(f"  warning: {warning}"))
        for trouble in made.troubles:
            typer.echo(printable(f"{spec}: warning: {trouble}"), err=True)
        return FAILED if failures else OK

    status = OK
    for spec, made in attempt_each(partial(tasks.render, chosen), specs, jobs):
        ending = made if isinstance(made, Failure) else attempt(partial(write, made), spec)
        status = max(status, _report(ending) if isinstance(ending, Failure) else ending)
    raise typer.Exit(status)


@app.command()
def check(
    specs: Specs,
    out: Out = Path("outputs"),
    junit: Annotated[Path | None, _file_option(".xml", "Also write JUnit XML.")] = None,
    markdown: Annotated[Path | None, _file_option(".md", "Also write a summary for a pull request.")] = None,
    jobs: Jobs = None,
) -> None:
    """Recompute each spec, and fail if a claim does or if the results differ from the stored results.json."""
    from reportgen import tasks
    from reportgen.reproduce.printing import as_junit, as_markdown, verdict_as_text

    status, checked = OK, []
    for spec, found in attempt_each(partial(tasks.check, out), specs, jobs):
        checked.append((spec.as_posix(), found))
        if isinstance(found, Failure):
            status = max(status, _report(found))
        else:
            typer.echo(verdict_as_text(str(spec), found))
            status = max(status, OK if found.passes else FAILED)
    for file, printer in ((junit, as_junit), (markdown, as_markdown)):
        if file and (failure := attempt(partial(_save, printer(checked)), file)):
            status = max(status, _report(failure))
    raise typer.Exit(status)


@app.command("export-r")
def export_r(spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML spec.")]) -> None:
    """Print an R script of the same study, so that another tool can verify it."""
    from reportgen import pipeline

    if isinstance(script := attempt(pipeline.export_r, spec), Failure):
        raise typer.Exit(_report(script))
    typer.echo(script.encode(), nl=False)  # UTF-8, whatever the console's encoding.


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


def _report(failure: Failure) -> int:
    typer.echo(failure.message, err=True)
    return OWN_FAULT if failure.is_ours else BAD_INPUT


def _save(text: str, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
