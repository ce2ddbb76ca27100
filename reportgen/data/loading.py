"""From a spec and its data to the sample: in memory or, if Parquet data are too large for that, streamed."""

from reportgen.data.recipe import write_recipe
from reportgen.data.sample import Sample
from reportgen.data.settling import settle
from reportgen.data.sifting import sift
from reportgen.data.source import Source
from reportgen.spec.document import Document
from reportgen.spec.schema import Spec


def load_sample(spec: Spec, document: Document, source: Source, exact_cells: bool = True) -> Sample:
    """Without `exact_cells`, which only diagnostics need, rows are merged only where that saves time."""
    recipe = write_recipe(spec, document, source)
    if source.can_stream:
        from reportgen.data.streaming import stream_sample  # Parquet's reader is slow to import.

        if sample := stream_sample(recipe, source):
            return sample
    return settle(recipe, sift(recipe, source), exact_cells)
