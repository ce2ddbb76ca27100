"""Bootstrap samples. The draws depend on the subjects alone, not on their order or how they were entered."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.analysis.models import Errors
from reportgen.data.patterns import collapse
from reportgen.data.sample import CLUSTER, Cells, Sample
from reportgen.language.values import Column

Unit = Literal["subjects", "rows", "clusters"]
Draw = Callable[[np.random.Generator], Sample]


def generator(seed: int, task: str, *draw: int) -> np.random.Generator:
    """A stream of its own for each draw, so that neither threads nor other random tasks change it."""
    return np.random.default_rng([seed, zlib.crc32(task.encode()), *draw])


def resampler(sample: Sample, errors: Errors) -> tuple[Unit, Draw]:
    """What is drawn is what the study takes to be independent."""
    if errors == "cluster":
        return "clusters", _by_cluster(sample)
    if sample.outcome.is_amount:
        entries = sample.entries
        cells = distinct_subjects(sample, Column(entries.response[0] / entries.sizes))
        return "subjects", _by_row(sample, replace(cells, copies=cells.sizes))
    if errors == "quasi":
        return "rows", _by_row(sample, _sorted(sample.entries, sample))
    return "subjects", _by_subject(sample)


def distinct_subjects(sample: Sample, *more: Column) -> Cells:
    """A cell for each pattern, in an order that the data's own does not affect."""
    keys = [sample.entries.columns[name] for name in sample.keys]
    return _sorted(collapse(replace(sample.entries, copies=None), [*keys, *more]), sample)


def _by_subject(sample: Sample) -> Draw:
    cells = distinct_subjects(sample)
    totals = cells.response[:-1]
    # Of a binary response, the others are an outcome too.
    outcomes = np.append(totals, cells.sizes - totals.sum(axis=0))
    present = np.flatnonzero(outcomes)
    shares = outcomes[present] / sample.counts.n

    def draw(random: np.random.Generator) -> Sample:
        counts = np.zeros(cells.response.shape)
        counts.flat[present] = random.multinomial(sample.counts.n, shares)
        counts[-1] = counts.sum(axis=0)
        return sample.of(replace(cells, response=counts)[np.flatnonzero(counts[-1])])

    return draw


def _by_row(sample: Sample, cells: Cells) -> Draw:
    copies = cells.multiplicity

    def draw(random: np.random.Generator) -> Sample:
        drawn = random.multinomial(sample.entered, copies / sample.entered).astype(float)
        return sample.of(replace(cells, response=cells.response / copies * drawn, copies=drawn)[drawn > 0])

    return draw


def _by_cluster(sample: Sample) -> Draw:
    cluster = sample.entries.columns[CLUSTER].values.astype(np.intp)
    order, sizes = np.argsort(cluster, kind="stable"), np.bincount(cluster)
    ends = np.cumsum(sizes)

    def draw(random: np.random.Generator) -> Sample:
        chosen = random.integers(len(sizes), size=len(sizes))
        # A cluster that is drawn twice is two clusters.
        number = np.repeat(np.arange(len(sizes)), sizes[chosen])
        cells = sample.entries[
            order[(ends[chosen] - np.cumsum(sizes[chosen]))[number] + np.arange(len(number))]
        ]
        return sample.of(replace(cells, columns={**cells.columns, CLUSTER: Column(number.astype(float))}))

    return draw


def _sorted(cells: Cells, sample: Sample) -> Cells:
    return cells[np.lexsort([*cells.response, *(cells.columns[name].values for name in sample.keys)])]
