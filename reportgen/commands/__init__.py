"""The commands, and what they share. Each imports what it needs late, so that `--help` is quick."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from reportgen.errors import Failure

OK, FAILED, BAD_INPUT, OWN_FAULT = 0, 1, 2, 3

OneSpec = Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML spec.")]
Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help="YAML specs, or folders of them.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Holds a folder for each spec.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, help="Specs to work on at once. [default: by their number and the cores]"
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Share the work with the workers of this Dask scheduler."),
]


@contextmanager
def working_on(scheduler: str | None) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            if scheduler is not None:
                from reportgen.cluster import joined

                stack.enter_context(joined(scheduler))
        except ImportError:
            message = 'this needs Dask. In the folder of reportgen, run: pip install ".[dask]"'
            raise typer.Exit(report_failure(Failure(f"--scheduler: {message}"))) from None
        except ConnectionError as error:
            raise typer.Exit(report_failure(Failure(f"--scheduler: {error}"))) from None
        yield


def examples(*lines: str) -> str:
    """The end of a command's help. The backspace keeps its lines from being joined."""
    return "\n  ".join(["\b\nExamples:", *lines])


def report_failure(failure: Failure) -> int:
    typer.echo(failure.message, err=True)
    return OWN_FAULT if failure.is_ours else BAD_INPUT
