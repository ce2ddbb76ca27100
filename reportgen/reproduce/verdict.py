"""What `check` found of one spec, and the outline of it that every format prints."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.results import Json
from reportgen.report import numbers
from reportgen.report.authored import Claim
from reportgen.report.document import Rich
from reportgen.reproduce.changes import Change
from reportgen.reproduce.drift import Drift, find_drift
from reportgen.reproduce.lines import line
from reportgen.reproduce.stored import Fields, number, read_stored
from reportgen.text import shortened

MOST_CONCLUSIONS = 30
LONGEST_PATH, LONGEST_VALUE = 100, 30


@dataclass(frozen=True)
class Part:
    heading: str
    lines: Sequence[Rich] = ()
    table: Sequence[tuple[str, str, str, str]] = ()  # With its header.


@dataclass(frozen=True)
class Verdict:
    stored: Path
    claims: Sequence[Claim]
    drift: Drift | None  # None if nothing is stored.

    @property
    def agrees(self) -> bool:
        return self.drift is not None and not self.drift.changes

    @property
    def passes(self) -> bool:
        return self.agrees and all(claim.holds for claim in self.claims)

    @property
    def comparison(self) -> str:
        """To be followed by the stored file's name."""
        return (
            "no stored results at" if self.drift is None else "agrees with" if self.agrees else "differs from"
        )

    def outline(self) -> list[Part]:
        """What matters most comes first."""
        return [*failures_of(self.claims), *self.explanation()]

    def explanation(self) -> list[Part]:
        drift = self.drift
        if drift is None:
            return [Part('Write them with "reportgen run", and commit them.')]
        if not drift.changes:
            return [Part("Notes:", drift.causes)] if drift.causes else []
        conclusions = drift.conclusions[:MOST_CONCLUSIONS]
        if more := len(drift.conclusions[MOST_CONCLUSIONS:]):
            conclusions.append(line(f"And {more:,} more."))
        shown, total = drift.changes, drift.count
        share = f" ({len(shown)} of {total:,} values)" if len(shown) < total else ""
        return [
            Part("Conclusions that changed:", conclusions) if conclusions else Part("No conclusion changed."),
            Part("Cause:", drift.causes),
            Part(
                f"What moved, largest first{share}:", table=[("", "old", "new", "change"), *map(_row, shown)]
            ),
            Part('If this is meant, store the new results with "reportgen run", and commit them.'),
        ]


def judge(fresh: Fields, claims: Sequence[Claim], stored: Path) -> Verdict:
    return Verdict(stored, claims, find_drift(read_stored(stored), fresh) if stored.is_file() else None)


def failures_of(claims: Sequence[Claim]) -> list[Part]:
    return [
        Part(
            "Failed claim:",
            [
                line("{}", claim.sentence),
                line("needs {}", claim.condition, quoted=False),
                *(
                    line(f"{'and' if index else 'but'} {{}}", value, quoted=False)
                    for index, value in enumerate(claim.values)
                ),
            ],
        )
        for claim in claims
        if not claim.holds
    ]


def _row(change: Change) -> tuple[str, str, str, str]:
    old, new = map(_shown, (change.old, change.new), numbers.apart(number(change.old), number(change.new)))
    name = shortened(change.name, LONGEST_PATH)
    if change.kind != "moved":
        return (name, old, "", "gone") if change.kind == "gone" else (name, "", new, "new")
    percent = 100 * change.share
    size = f"{'+' if percent > 0 else ''}{numbers.significant(percent, 2)}%" if math.isfinite(percent) else ""
    return name, old, new, size.replace(numbers.MINUS, "-")


def _shown(value: Json, as_number: str) -> str:
    if isinstance(value, dict):
        return "{...}"
    if isinstance(value, list) and not all(isinstance(item, str | int | float) for item in value):
        return f"[{len(value)} items]"
    is_number = not math.isnan(number(value))
    return as_number if is_number else shortened(json.dumps(value, ensure_ascii=False), LONGEST_VALUE)
