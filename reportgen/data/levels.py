"""Matching the levels that a spec names to those that its data hold."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen.data.table import Table
from reportgen.errors import Mistake, listing, suggest
from reportgen.language.values import Column, find_level


def match_levels(table: Table, name: str, column: Column, listed: Iterable[str], key: str) -> dict[str, str]:
    """The spec's spelling of each level that the data hold, in the spec's order."""
    levels = column.levels or ()
    positions = {wanted: find_level(wanted, levels) for wanted in listed}
    # A level that is listed as spelled is not also claimed by one of equal value.
    matched = {
        levels[position]: wanted
        for wanted, position in positions.items()
        if position is not None and (levels[position] == wanted or levels[position] not in positions)
    }
    table.refuse(
        column.look_up([level not in matched for level in levels]) == 1,
        name,
        lambda row: (
            f'"{column.shown(row)}" is not among the {key} in the spec ({listing(list(positions))}). '
            "Add it there, or list it under data.missing."
        ),
    )
    return matched


def find_reference(
    wanted: str | None, labels: Mapping[str, str], levels: Sequence[str], role: str = "reference level"
) -> int:
    position = 0 if wanted is None else find_level(wanted, levels)
    if position is None:
        labelled = [level for level, label in labels.items() if label == wanted]
        hint = suggest(str(wanted), levels, "levels")
        if labelled and labelled[0] != wanted:
            hint = f'A level goes by its value in the data: write "{labelled[0]}".'
        raise Mistake(f'no row in the sample has the {role} "{wanted}". {hint}')
    return position
