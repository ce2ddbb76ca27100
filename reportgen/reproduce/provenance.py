"""What went into a set of results."""

import platform

import numpy
import pyarrow
import scipy

from reportgen.analysis.results import Provenance
from reportgen.data.source import Source
from reportgen.spec.document import Document
from reportgen.version import VERSION


def record_provenance(document: Document, source: Source | None) -> Provenance:
    libraries = {module.__name__: module.__version__ for module in (numpy, scipy, pyarrow)}
    versions = {"reportgen": VERSION, "python": platform.python_version(), **libraries}
    return Provenance(document.digest, source.digest() if source else None, versions)
