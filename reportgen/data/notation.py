"""How a file writes its numbers: the decimal mark, and any between thousands."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from reportgen.data.source import BadCell
from reportgen.errors import Mistake
from reportgen.spec.files import FileSpec

_NAMES = {".": "point", ",": "comma", " ": "space", "'": "apostrophe", "’": "apostrophe"}
_FRACTION = re.compile(r"[-+]?(?:[0-9]*|[0-9]{1,3}(?:[., '][0-9]{3})+)([.,])[0-9]+(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([., '’])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_WHOLE = re.compile(r"[-+]?[0-9]+")


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    thousands: str = ""

    @classmethod
    def given(cls, options: FileSpec) -> "Notation":
        return cls(options.decimal or ("," if options.thousands == "." else "."), options.thousands or "")

    def plain(self, text: str) -> str:
        """A number as Python writes it. Any other text stays as it is."""
        if not self._number.fullmatch(text):
            return text
        return re.sub(self._between, "", text).replace(self.decimal, ".")

    def refuse_points(self, texts: Sequence[str]) -> None:
        """Where a point is not the decimal mark, 1.250 must not pass for one and a quarter."""
        for position, text in enumerate(texts if self.decimal != "." else ()):
            if _decimal_mark(text) == "." and not self._number.fullmatch(text):
                remedy = advice(text, self.decimal) or "Correct it, or set data.decimal."
                raise BadCell(position, f'"{text}" has a point, but the decimal mark is a comma. {remedy}')

    @cached_property
    def _between(self) -> str:
        return "['’]" if self.thousands == "'" else re.escape(self.thousands)

    @cached_property
    def _number(self) -> re.Pattern[str]:
        grouped = f"[1-9][0-9]{{0,2}}(?:{self._between}[0-9]{{3}})+|" if self.thousands else ""
        fraction = rf"(?:{re.escape(self.decimal)}[0-9]+)?(?:[eE][-+]?[0-9]+)?"
        return re.compile(rf"[-+]?(?:{grouped}[0-9]*){fraction}")


def settle_decimal(used: Mapping[str, Sequence[str]], every: Sequence[Sequence[str]], usual: str) -> str:
    """From some rows of each column; those in use speak first. Where a point is usual, "1,2" may be a list of
    answers, so a comma is never chosen."""
    if usual == "." and "." in _proofs(used.values()):
        return usual
    if usual == "," and (marks := list(_proofs(used.values()))):
        return max(",.", key=marks.count)
    for name, column in used.items():
        doubtful = next((text.strip() for text in column if _decimal_mark(text) in (".", usual)), "")
        if not doubtful:
            continue
        proved, mark = set(_proofs(every)), _decimal_mark(doubtful)
        # A format with three decimals would give them to every number.
        is_mixed = mark == "," and any(map(_WHOLE.fullmatch, column))
        if (
            proved == {mark}
            or (not proved and mark == usual and not is_mixed)
            or (usual == "." and "." in proved)
        ):
            return mark
        raise Mistake(
            f'"{doubtful}" in the column "{name}" could be a decimal or have a mark between thousands. '
            f'Add "decimal: {_NAMES[mark]}" or "thousands: {_NAMES[mark]}" under data.'
        )
    return "." if usual == "," and set(_proofs(every)) == {"."} else usual


def advice(text: str, decimal: str = "") -> str:
    """The keys that would make a number of this text, if any would."""
    grouped, mark = _GROUPED.fullmatch(text), _decimal_mark(text)
    keys = [f"thousands: {_NAMES[grouped[1]]}"] if grouped else []
    if mark == "," != decimal:
        keys.append("decimal: comma")
    joint = " or " if grouped and grouped[1] == mark else " and "
    quoted = joint.join(f'"{key}"' for key in keys)
    return f"If the file writes numbers so, add {quoted} under data." if keys else ""


def _decimal_mark(text: str) -> str:
    """The mark that could be the decimal one, if the text is such a number."""
    found = _FRACTION.fullmatch(text.strip()) if "." in text or "," in text else None
    return found[1] if found and text.count(found[1]) == 1 else ""


def _proofs(columns: Iterable[Sequence[str]]) -> Iterator[str]:
    """The marks that cannot stand between thousands, as those of 27,8 and 0,777 cannot."""
    for text in chain.from_iterable(columns):
        if (mark := _decimal_mark(text)) and not (
            (grouped := _GROUPED.fullmatch(text.strip())) and grouped[1] == mark
        ):
            yield mark
