"""Faults in what the user supplied, each with its place and its remedy."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeVar

from reportgen.text import printable

MOST_LISTED = 100
LONGEST_MESSAGE = 2000

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None = None
    key: str = ""

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{where}: {self.key}" if self.key else where


@dataclass(frozen=True)
class Problem:
    place: Place
    message: str

    def __str__(self) -> str:
        text = printable(f"{self.place}: {self.message}")
        half = LONGEST_MESSAGE // 2
        return text if len(text) <= LONGEST_MESSAGE else f"{text[:half]} … {text[-half:]}"


class Mistake(ValueError):
    """A fault found by code that cannot know where in the user's files it stands."""


class InputError(ValueError):
    """A bad spec or bad data. The message lists every problem found, one to a line."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(dict.fromkeys(problems))

    def __str__(self) -> str:
        more = ["and more"] if len(self.problems) > MOST_LISTED else []
        return "\n".join([*map(str, self.problems[:MOST_LISTED]), *more])


@dataclass(frozen=True)
class Failure:
    """Why a command could not finish one of its specs."""

    message: str
    is_ours: bool = False


class MissingGlyphs(UserWarning):
    """A PDF shows boxes in place of some characters."""


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Give a place to any Mistake raised in the body."""
    try:
        yield
    except Mistake as mistake:
        raise InputError(Problem(place, str(mistake))) from None


class Problems:
    """Gathers problems, so that the user learns of them all in one run."""

    def __init__(self, found: Iterable[Problem] = ()) -> None:
        self.found = list(found)

    def add(self, place: Place, message: str) -> None:
        self._record(Problem(place, message))

    def _record(self, *problems: Problem) -> None:
        self.found.extend(problems)
        if len(self.found) > MOST_LISTED:  # Each suggestion is a search.
            raise self.error()

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Record a fault raised in the body, and carry on after it."""
        try:
            with located(place):
                yield
        except InputError as error:
            self._record(*error.problems)

    def each(
        self, named: Mapping[str, Item], work: Callable[[Item], Result], place: Callable[[str], Place]
    ) -> dict[str, Result]:
        """The results for those items that have no fault."""
        results = {}
        for name, item in named.items():
            with self.at(place(name)):
                results[name] = work(item)
        return results

    def error(self) -> InputError:
        return InputError(*sorted(self.found, key=lambda found: (found.place.file, found.place.line or 0)))

    def raise_if_any(self) -> None:
        if self.found:
            raise self.error()


def listing(values: Sequence[str], most: int = 15) -> str:
    shown = ", ".join(f'"{value}"' for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most} more"


def suggest(given: str, choices: Iterable[str], kind: str) -> str:
    """Name the closest choice or, when none is close, the choices there are."""
    names = list(choices)
    by_folded = {name[:100].casefold(): name for name in names[:5000]}
    if close := get_close_matches(given[:100].casefold(), by_folded, n=1, cutoff=0.7):
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"The {kind} are {listing(names)}." if names else f"There are no {kind}."
