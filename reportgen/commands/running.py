"""`reportgen run`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reportgen.batch import attempt, attempt_each, is_folder
from reportgen.commands import OK, Jobs, Out, Scheduler, Specs, examples, report_failure, working_on
from reportgen.errors import Failure, suggest
from reportgen.parallel import core_count
from reportgen.text import printable

DRAWING_MODULES = ("matplotlib.figure", "matplotlib.backends.backend_svg", "reportgen.report.drawing")
EXAMPLES = examples(
    "reportgen run study.yaml",
    "reportgen run study.yaml --formats docx,csv,png  # for a manuscript",
    "reportgen run analyses --out site                # a folder, with an index",
)


def run(
    specs: Specs,
    out: Out = Path("outputs"),
    formats: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="Any of html,pdf,docx,md,csv,svg,png,json. [default: the spec's, or html,pdf]",
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit each spec, and write its reports.

    Each gets results.json, a one-page summary and a full report. A folder of specs also gets index.html.
    """
    from reportgen.processes import assisted

    chosen = None if formats is None else [name.strip().lower() for name in formats.split(",")]
    is_alone = len(specs) == 1 and not is_folder(specs[0])
    has_figures = chosen is None or not {"json", "csv"}.issuperset(chosen)
    # A small study is bound by imports, and matplotlib's can be paid for on another core.
    is_cold = "reportgen.pipeline" not in sys.modules
    is_helped = is_alone and has_figures and is_cold and (jobs or core_count()) > 1
    with assisted(*DRAWING_MODULES) if is_helped else nullcontext():
        raise typer.Exit(_run(specs, out, chosen, jobs, scheduler))


def _run(
    specs: list[Path], out: Path, chosen: list[str] | None, jobs: int | None, scheduler: str | None
) -> int:
    from reportgen import tasks
    from reportgen.commands.telling import tell
    from reportgen.index import entry_for, update_index
    from reportgen.pipeline import FORMATS
    from reportgen.report.files import replace_files

    if unknown := [name for name in chosen or () if name not in FORMATS]:
        hint = suggest(unknown[0], FORMATS, "formats")
        raise typer.BadParameter(f'no format "{unknown[0]}". {hint}', param_hint="--formats")

    def write(made: tasks.Rendered, spec: Path) -> tasks.Rendered:
        with _unwinding_if_terminated():
            replace_files(out / made.name, made.files)
        return made

    status, entries, afresh = OK, [], False
    try:
        with working_on(scheduler):
            for spec, made in attempt_each(partial(tasks.render, chosen), specs, jobs):
                made = made if isinstance(made, Failure) else attempt(partial(write, made), spec)
                if not is_folder(spec):
                    entries.append(entry_for(spec, made))
                status = max(status, tell(spec, made, out))
        afresh = any(map(is_folder, specs)) and set(chosen or ()) != {"json"}
    finally:  # Even after Ctrl-C, an index must agree with the studies that were rewritten.
        with _unwinding_if_terminated():
            index = attempt(partial(update_index, entries=entries, afresh=afresh), out)
    if isinstance(index, Failure):
        status = max(status, report_failure(index))
    elif index:
        typer.echo(printable(f"wrote {index}"))
    return status


@contextmanager
def _unwinding_if_terminated() -> Iterator[None]:
    """So that a cancelled CI job leaves no half-written outputs. A fit should just stop: Python's handlers
    wait for compiled code."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
