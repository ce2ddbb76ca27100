"""`reportgen check`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.batch import attempt, attempt_each
from reportgen.commands import FAILED, OK, Jobs, Out, Scheduler, Specs, examples, report_failure, working_on
from reportgen.errors import Failure

EXAMPLES = examples(
    "reportgen check study.yaml",
    "reportgen check analyses --junit results.xml --markdown summary.md",
)


def _file_option(suffix: str, purpose: str) -> Any:
    def refuse_other_files(file: Path | None) -> Path | None:
        """If its name is forgotten, the option takes the spec that follows it."""
        if file and file.suffix.lower() not in (suffix, "") and file.exists():
            raise typer.BadParameter(f"this would overwrite {file}. Name a {suffix} file.")
        return file

    return typer.Option(metavar="FILE", dir_okay=False, callback=refuse_other_files, help=purpose)


def check(
    specs: Specs,
    out: Out = Path("outputs"),
    junit: Annotated[Path | None, _file_option(".xml", "Also write JUnit XML.")] = None,
    markdown: Annotated[Path | None, _file_option(".md", "Also write a summary for a pull request.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Recompute each spec, and compare with its stored results.

    It fails if a claim does, or if the results differ from the stored results.json.
    """
    from reportgen import tasks
    from reportgen.reproduce.printing import as_junit, as_markdown, verdict_as_text

    status, checked = OK, []
    with working_on(scheduler):
        for spec, found in attempt_each(
            partial(tasks.check, out.absolute() if scheduler else out), specs, jobs
        ):
            checked.append((spec.as_posix(), found))
            if isinstance(found, Failure):
                status = max(status, report_failure(found))
            else:
                typer.echo(verdict_as_text(str(spec), found))
                status = max(status, OK if found.passes else FAILED)
    for file, printer in ((junit, as_junit), (markdown, as_markdown)):
        if file and (failure := attempt(partial(_save, printer(checked)), file)):
            status = max(status, report_failure(failure))
    raise typer.Exit(status)


def _save(text: str, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
