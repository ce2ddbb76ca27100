"""Drafting a spec, and trying it on the data before anyone sees it."""

import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from reportgen.data.columns import match_column
from reportgen.data.readers.choice import open_file
from reportgen.data.readers.file import DataFile
from reportgen.drafting.header import AnyColumns
from reportgen.drafting.predictors import choose_predictors
from reportgen.drafting.response import guess_response
from reportgen.drafting.survey import survey_file
from reportgen.drafting.text import write_draft
from reportgen.errors import InputError, Mistake, Place, Problem, listing, located, suggest
from reportgen.language.values import as_number
from reportgen.parallel import single_threaded_blas
from reportgen.preflight.study import check_study
from reportgen.spec.document import document_from_mapping, parse_document
from reportgen.spec.validation import validate_file

MOST_ATTEMPTS = 12
_NAMES_A_KEY = re.compile(r"under data|data\.(encoding|skip_rows)")


@dataclass
class _Settings:
    """The keys that say how to read the file."""

    given: dict[str, object]
    guesses: dict[str, str] = field(default_factory=dict)  # By key, the doubt that it settles.
    skipped: list[int] = field(default_factory=list)

    def settle(self, problem: Problem) -> bool:
        """Take the remedy that a message offers, if that is a decimal mark or a line to skip."""
        line, message = problem.place.line, problem.message
        mark = re.search(r'Add "decimal: (\w+)" or', message)
        if mark and "decimal" not in self.given:
            self.given["decimal"], self.guesses["decimal"] = mark[1], message.partition(' Add "decimal')[0]
            return True
        if line and "skip_rows" in message and self.given.get("skip_rows", self.skipped) is self.skipped:
            listed = re.search(r'Add "skip_rows: (\[[\d, ]+\])" under', message)
            self.skipped += json.loads(listed[1]) if listed else [line]
            self.given["skip_rows"] = self.skipped
            self.guesses["skip_rows"] = "these lines look like totals, notes or more headers, and not data."
            return True
        return False


def draft_spec(data: Path, response: str | None, settings: Sequence[str], saved_as: Path | None) -> str:
    """Its path to the data starts from the working folder, unless it is to be `saved_as` a file elsewhere."""
    path = data
    if saved_as and not data.is_absolute():
        path = Path(os.path.relpath(data.parent.resolve(), saved_as.parent.resolve()), data.name)
    reading = _Settings(_parse_settings(settings))
    for _ in range(MOST_ATTEMPTS):
        try:
            with single_threaded_blas(), located(Place(str(data))):
                return _draft(data, path.as_posix(), response, reading)
        except InputError as error:
            problem = error.problems[0]
            if not reading.settle(problem):
                break
    hint = ' Here, give such a key as --set "KEY: VALUE".' if _NAMES_A_KEY.search(problem.message) else ""
    raise InputError(Problem(problem.place, problem.message + hint))


def _parse_settings(settings: Sequence[str]) -> dict[str, object]:
    document = parse_document("\n".join(settings).encode(errors="replace"), "--set", Path())
    if not isinstance(document.tree, dict) or "file" in document.tree:
        raise InputError(
            Problem(Place("--set"), 'expected a key that says how to read the file, as in "sheet: 2".')
        )
    validate_file(document)
    return {key: getattr(value, "typed", value) for key, value in document.tree.items()}


def _draft(data: Path, written: str, named: str | None, reading: _Settings) -> str:
    options = validate_file(document_from_mapping({"file": data, **reading.given}))
    source = open_file(Path(), options, AnyColumns())
    column = _column_named(named, source) if named else None
    survey = survey_file(source, [column] if column else [])
    if not survey.rows:
        raise Mistake("the file has a header but no rows.")
    if column in survey.unusable:
        raise Mistake(f'"{column}" cannot be the response. {survey.unusable[column]}')
    if not (response := guess_response(survey, column)):
        reasons = " ".join(f'"{name}": {why}' for name, why in list(survey.unusable.items())[:3])
        raise Mistake(
            f"no column can be a response, which takes numbers or a few categories. {reasons}".strip()
        )

    keys, guesses = dict(reading.given), dict(reading.guesses)
    if source.notation.decimal == ",":  # Fewer columns might not prove it.
        keys.setdefault("decimal", "comma")
    if numbers := [name for name in source.header if not math.isnan(as_number(name))]:
        guesses["file"] = (
            f"the header is the row that holds {listing(numbers, 3)}. If that is data, add a header."
        )
    if source.other_sheets:
        keys["sheet"] = source.sheet
        guesses["sheet"] = f"the workbook also has {listing(source.other_sheets)}."
    while True:
        choice = choose_predictors(response, survey.usable(besides=response.names))
        write = partial(write_draft, guesses=guesses, survey=survey, choice=choice, is_guess=not named)
        # A run screens the columns together, and on the complete rows, so may yet refuse one.
        if not (refusal := _refusal(write({"file": data.as_posix(), **keys}))):
            return write({"file": written, **keys})
        if not choice.chosen or "skip_rows" in refusal.message:
            raise InputError(refusal)
        blamed = next((one for one in choice.chosen if f'"{one.name}"' in refusal.message), choice.chosen[-1])
        survey.unusable[blamed.name] = f"With it, a run would stop: {refusal.message}"


def _column_named(name: str, source: DataFile) -> str:
    if not (column := match_column(name, source.header)):
        raise Mistake(f'no column "{name}". {suggest(name, source.header, "columns")}')
    return column


def _refusal(text: str) -> Problem | None:
    try:
        check_study(parse_document(text.encode(), "draft", Path()))
    except InputError as error:
        return error.problems[0]
    return None
