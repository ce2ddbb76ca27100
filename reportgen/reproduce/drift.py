"""How fresh results differ from stored ones, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.report.document import Rich
from reportgen.reproduce.changes import Change, find_changes, largest, respell
from reportgen.reproduce.conclusions import changed_conclusions
from reportgen.reproduce.lines import line
from reportgen.reproduce.provenance import results_digest
from reportgen.reproduce.stored import Fields, at, fields_at

MOST_CHANGES = 12


@dataclass(frozen=True)
class Drift:
    """With no changes there is no drift, and the causes are only notes."""

    conclusions: list[Rich]
    causes: list[Rich]
    changes: list[Change]  # The largest.
    count: int  # Of all the changes.


def find_drift(stored: Fields, fresh: Fields) -> Drift:
    inputs, versions = list(_inputs(stored, fresh)), _versions(stored, fresh)
    respell(stored, fresh)
    found = find_changes(stored, fresh)
    if not (changes := [change for change in found if change.is_drift]):
        added = [line("The results have new fields, such as {}.", change.name) for change in found[:1]]
        return Drift([], [*inputs, *_libraries("Library", versions), *added], [], 0)
    causes = [*inputs, *_libraries("Library" if inputs else "Only library", versions)]
    shown = largest(changes, MOST_CHANGES, fresh.get("final"))
    return Drift(changed_conclusions(stored, fresh), causes or [_unexplained(stored)], shown, len(changes))


def _inputs(stored: Fields, fresh: Fields) -> Iterator[Rich]:
    def differs(*path: str) -> bool:
        return at(stored, *path) not in (None, at(fresh, *path))

    if differs("provenance", "data"):
        old, new = at(stored, "sample", "rows_read"), at(fresh, "sample", "rows_read")
        is_resized = isinstance(old, int) and isinstance(new, int) and old != new
        yield line(f"The data changed{f', from {old:,} rows to {new:,}' if is_resized else ''}.")
    if differs("provenance", "spec"):
        yield line("The spec changed.")
    if at(stored, "provenance", "results") not in (None, results_digest(stored)):
        yield line("The stored results were edited after they were written.")


def _versions(stored: Fields, fresh: Fields) -> list[tuple[object, ...]]:
    old, new = (fields_at(results, "provenance", "versions") for results in (stored, fresh))
    return [(name, old[name], version) for name, version in new.items() if old.get(name, version) != version]


def _libraries(opening: str, versions: list[tuple[object, ...]]) -> Iterator[Rich]:
    if versions:
        listed = ", ".join(f"{name} from {{}} to {{}}" for name, _, _ in versions)
        numbers = (one for _, *pair in versions for one in pair)
        yield line(f"{opening} versions changed: {listed}.", *numbers, quoted=False)


def _unexplained(stored: Fields) -> Rich:
    if not all(at(stored, "provenance", key) for key in ("spec", "results", "versions")):
        return line("The stored results do not say what they were made from.")
    return line(
        "No input changed. Either this is another build of reportgen, or these numbers are so "
        "ill-determined that they depend on the processor."
    )
