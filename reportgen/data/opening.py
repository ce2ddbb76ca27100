"""Opening a spec's data, and checking the spec against its columns."""

from reportgen.data.columns import check_mentions, with_spellings
from reportgen.data.labels import with_labels
from reportgen.data.readers.choice import open_file
from reportgen.data.readers.file import Wanted
from reportgen.data.source import Source
from reportgen.errors import Problems
from reportgen.spec.schema import Spec
from reportgen.spec.validation import Draft
from reportgen.text import folded


def open_source(draft: Draft, given: Source | None) -> tuple[Spec, Source]:
    """The spec and its data, or one error that lists the faults of the schema and the unknown columns."""
    problems, document = Problems(draft.problems), draft.document
    source = given
    if source is None and draft.file and draft.file.file:
        wanted = Wanted({folded(name) for mention in draft.mentions for name in mention.expression.names})
        with problems.at(document.place("data", "file")):
            source = open_file(document.folder, draft.file, wanted)
    elif source is None and draft.file:
        problems.add(document.place("data"), 'the data file is required. Add it, as in "data: study.csv".')
    if source:
        check_mentions(draft, source, problems)
    if problems.found or not (draft.spec and source):
        raise problems.error()
    return with_labels(with_spellings(draft.spec, draft, source.header), draft, source), source
