"""The commands that help to write a spec, or print something of one."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from reportgen.batch import attempt, attempt_each
from reportgen.commands import OK, Jobs, OneSpec, Specs, report_failure
from reportgen.errors import Failure
from reportgen.text import printable


def init(
    data: Annotated[Path, typer.Argument(metavar="DATA", exists=True, help="A data file.")],
    response: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column to model. [default: a guess]")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar='"KEY: VALUE"', help="How to read the file, as under data in a spec."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the draft as a new file, and do not print it.")
    ] = None,
) -> None:
    """Draft a commented spec for a data file. It runs as it is.

    \b
    Examples:
      reportgen init patients.csv > study.yaml
      reportgen init trial.xlsx --response died --set "sheet: 2" --out study.yaml
    """
    from reportgen.drafting.draft import draft_spec

    drafting = partial(draft_spec, response=response, settings=settings or [], saved_as=out)
    if isinstance(draft := attempt(drafting, data), Failure):
        raise typer.Exit(report_failure(draft))
    if not out:
        _print(draft)
    elif failure := attempt(partial(_save_new, draft), out):
        raise typer.Exit(report_failure(failure))
    else:
        typer.echo(printable(f"{out}: drafted. Read its comments, and then give it to reportgen run."))


def validate(specs: Specs, jobs: Jobs = None) -> None:
    """Check each spec and its data, without fitting.

    \b
    Examples:
      reportgen validate study.yaml
      reportgen validate analyses
    """
    from reportgen.preflight.study import check_spec

    status = OK
    for spec, found in attempt_each(check_spec, specs, jobs):
        if isinstance(found, Failure):
            status = max(status, report_failure(found))
        else:
            typer.echo(printable(f"{spec}: valid: {found}"))
    raise typer.Exit(status)


def schema() -> None:
    """Print the JSON Schema of a spec, for completion in an editor.

    \b
    Example:
      reportgen schema > reportgen.schema.json
    Then, for VS Code's YAML extension, start a spec with the line
      # yaml-language-server: $schema=reportgen.schema.json
    """
    from reportgen.spec.json_schema import json_schema

    _print(json.dumps(json_schema(), indent=2) + "\n")


def export_r(spec: OneSpec) -> None:
    """Print an R script of the same study, to verify it.

    \b
    Example:
      reportgen export-r study.yaml > study.R
    """
    from reportgen import pipeline

    if isinstance(script := attempt(pipeline.export_r, spec), Failure):
        raise typer.Exit(report_failure(script))
    _print(script)


def _print(text: str) -> None:
    typer.echo(text.encode(), nl=False)  # UTF-8, whatever the console's encoding.


def _save_new(text: str, file: Path) -> Failure | None:
    if file.exists():
        return Failure(f"{file}: this file exists, and a draft replaces nothing. Name another.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return None


COMMANDS = (init, validate, schema, export_r)
