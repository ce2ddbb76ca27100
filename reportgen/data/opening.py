"""Opening a spec's data, and checking the spec against its columns."""

from reportgen.data.columns import check_mentions, with_spellings
from reportgen.data.delimited import CsvFile
from reportgen.data.source import Source
from reportgen.errors import Problems
from reportgen.spec.schema import Spec
from reportgen.spec.validation import Draft


def open_source(draft: Draft, given: Source | None) -> tuple[Spec, Source]:
    """The spec and its data, or one error that lists the faults of the schema and the unknown columns."""
    problems, document = Problems(draft.problems), draft.document
    source = given
    file = document.get("data", "file") or document.get("data")
    if source is None and isinstance(file, str):
        with problems.at(document.place("data", "file")):
            source = CsvFile(document.folder, str(file))
    elif source is None:
        problems.add(document.place("data"), 'the data file is required. Add it, as in "data: study.csv".')
    if source:
        check_mentions(draft, source, problems)
    if problems.found or not (draft.spec and source):
        raise problems.error()
    return with_spellings(draft.spec, draft, source.header), source
