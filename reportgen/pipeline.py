"""Spec to sample to fits to results, and from there to files."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from reportgen.analysis.fitting import fit_models
from reportgen.analysis.questions import answer_plans, answer_questions
from reportgen.analysis.results import PlanResults, Results, to_json
from reportgen.data.loading import load_sample
from reportgen.data.opening import open_source
from reportgen.data.source import Source
from reportgen.errors import Mistake, Problems, located
from reportgen.language.terms import Terms
from reportgen.parallel import single_threaded_blas
from reportgen.report.authored import Authored, Claim
from reportgen.report.files import replace_files
from reportgen.report.subject import PlanSubject, Subject
from reportgen.reproduce.claims import apply_results
from reportgen.reproduce.provenance import record_provenance, sealed
from reportgen.spec.document import Document, document_from_mapping, read_document
from reportgen.spec.schema import Format, Planning
from reportgen.spec.validation import is_planning, validate, validate_planning

if TYPE_CHECKING:
    import pandas as pd

FORMATS: tuple[str, ...] = get_args(Format)

Found = TypeVar("Found", Results, PlanResults)


@dataclass(frozen=True)
class _Folders:
    fonts: Path | None = None
    templates: Path | None = None

    def templates_in_use(self) -> AbstractContextManager[None]:
        from reportgen.report.overrides import templates_from  # `check` has no need of Jinja.

        return templates_from(self.templates)


@dataclass(frozen=True, repr=False)
class Study:
    """An analysed spec. In a notebook it shows as its summary page."""

    name: str
    _subject: Subject | PlanSubject
    _folders: _Folders

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return self._as_json()

    @property
    def title(self) -> str:
        return self._lead[0]

    @property
    def finding(self) -> str:
        """The summary's first paragraph."""
        return self._lead[1]

    @cached_property
    def _lead(self) -> tuple[str, str]:
        from reportgen.report.lead import lead

        with self._folders.templates_in_use():
            return lead(self._subject)

    @cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """The full report's tables by name, as their CSV files have them: rounded, and with labels."""
        from reportgen.frames import table_frame
        from reportgen.report.rendering import report_tables

        with self._folders.templates_in_use():
            return {table.name: table_frame(table) for table in report_tables(self._subject)}

    def frame(self, path: str) -> "pd.DataFrame":
        """A part of the results at full precision, such as `"models.main.coefficients"`."""
        from reportgen.frames import results_frame

        return results_frame(self.results, path)

    @property
    def claims(self) -> tuple[Claim, ...]:
        return self._subject.authored.claims

    def write(
        self, out: str | os.PathLike[str] = "outputs", formats: Iterable[str] | None = None
    ) -> list[Path]:
        """Write results.json, the summary and the report into `out/<name>/`, and return their paths."""
        return replace_files(Path(out) / self.name, self.render(formats))

    def render(self, formats: Iterable[str] | None = None) -> dict[str, bytes]:
        """The files that `write` writes, by name."""
        wanted = self._subject.spec.report.formats if formats is None else formats
        chosen = set(wanted.split(",") if isinstance(wanted, str) else wanted)
        if unknown := chosen.difference(FORMATS):
            raise ValueError(f"unknown format {min(unknown)!r}: the formats are {', '.join(FORMATS)}")
        text = json.dumps(self._as_json(), indent=2, ensure_ascii=False, allow_nan=False)
        files = {"results.json": f"{text}\n".encode()}
        if chosen - {"json"}:
            from reportgen.report.rendering import render  # Drawing is slow to import.

            with self._folders.templates_in_use():
                files |= render(self._subject, chosen, self._folders.fonts)
        return files

    def _as_json(self) -> dict[str, Any]:
        results = to_json(self._subject.results)
        assert isinstance(results, dict)
        return sealed(results)

    def _repr_html_(self) -> str:
        from reportgen.report.rendering import notebook_view

        with self._folders.templates_in_use():
            return notebook_view(self._subject)

    def __repr__(self) -> str:
        results = self._subject.results
        if isinstance(results, PlanResults):
            return f"<Study {self.name!r}: plans {', '.join(map(repr, results.power))}>"
        return f"<Study {self.name!r}: {results.sample.n:,} subjects, final model {results.final!r}>"


def analyze(spec: str | os.PathLike[str] | Mapping[str, object], data: "pd.DataFrame | None" = None) -> Study:
    """Run a spec, given as a path or a dict. A DataFrame replaces its data file.

    Raises InputError, which lists every problem found, for a bad spec or bad data.
    """
    path = None if isinstance(spec, Mapping) else Path(spec)
    document = document_from_mapping(spec) if isinstance(spec, Mapping) else read_document(Path(spec))
    name, spec_file = path.stem if path and path.stem.strip(".") else "study", path.name if path else None
    if is_planning(document):
        planning = validate_planning(document)
        plans, curves = answer_plans(planning, document, record_provenance(planning, None, path))
        subject = PlanSubject(planning, *_with_claims(planning, document, plans, {}), curves, spec_file)
        return Study(name, subject, _folders(planning, document))

    draft = validate(document)
    typed, source = open_source(draft, _frame_source(data))
    folders = _folders(typed, document)
    with single_threaded_blas(), located(document.place("models")):
        sample = load_sample(typed, document, source)
        fitted = fit_models(typed, document, sample)
        # Of the spec as it was written, before the data's labels joined it.
        provenance = record_provenance(draft.spec or typed, source, path if data is None else None)
        results, exhibits = answer_questions(typed, document, fitted, provenance, source)
    results, authored = _with_claims(typed, document, results, exhibits.candidates)
    data_file = Path(source.name).name if data is None else None
    return Study(name, Subject(typed, results, authored, exhibits, spec_file, data_file), folders)


def check_folders(spec: Planning, document: Document) -> None:
    """Raise InputError for a missing folder of fonts or templates, or a template that cannot be used."""
    with _folders(spec, document).templates_in_use():
        pass


def export_r(spec: Path) -> str:
    """The models are fitted first, since the script takes their selected terms and errors as given."""
    from reportgen.reproduce.r.script import plan_script, study_script

    document = read_document(spec)
    if is_planning(document):
        return plan_script(validate_planning(document))
    typed, source = open_source(validate(document), None)
    with single_threaded_blas(), located(document.place("models")):
        fitted = fit_models(typed, document, load_sample(typed, document, source))
        return study_script(typed, document, source, fitted)


def _with_claims(
    spec: Planning, document: Document, results: Found, candidates: Mapping[str, Terms]
) -> tuple[Found, Authored]:
    authored = apply_results(spec, document, results, candidates)
    return replace(results, claims={claim.written: claim.holds for claim in authored.claims}), authored


def _folders(spec: Planning, document: Document) -> _Folders:
    def found(name: str) -> Path:
        if not (folder := document.folder / name).is_dir():
            raise Mistake(f'no folder "{name}" (paths start from the folder of the spec).')
        return folder.absolute()

    named = {key: name for key in ("fonts", "templates") if (name := getattr(spec.report, key))}
    problems = Problems()
    folders = problems.each(named, found, document.within("report"))
    problems.raise_if_any()
    return _Folders(**folders)


def _frame_source(data: "pd.DataFrame | None") -> Source | None:
    if data is None:
        return None
    from reportgen.data.readers.frame import Frame  # Only a DataFrame's user has paid for pandas.

    return Frame(data)
