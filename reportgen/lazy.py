"""Values and sequences that are made only when they are read."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, cast, overload

Item = TypeVar("Item")
Key = TypeVar("Key")

MOST_REMEMBERED = 4  # Enough for a view of a view to find its source, and few enough to stay in the cache.
_thread = threading.local()


class cached(Generic[Item]):
    """`cached_property` without Python 3.11's lock, which a task would hold while it waits for a pass."""

    def __init__(self, compute: Callable[[Any], Item]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Item:
        if instance is None:  # Pickling looks a method up on its class.
            return cast(Item, self)
        value: Item = vars(instance).setdefault(self.compute.__name__, self.compute(instance))
        return value


class Memo(dict[Key, Item]):
    """Saved work, which is left behind when its owner is sent to another machine."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Memo, ()


class Lazy(Sequence[Item]):
    @abstractmethod
    def make(self, index: int) -> Item: ...

    @property
    @abstractmethod
    def parts(self) -> Sequence[range] | None:
        """Of items that come from files: the runs of them that are read together."""

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return list(map(self.make, chosen))
        recent: dict[tuple[Lazy[Item], int], Item] | None = getattr(_thread, "recent", None)
        if recent is None:
            return self.make(chosen)
        key = self, chosen
        item = recent[key] = recent.pop(key) if key in recent else self.make(chosen)
        if len(recent) > MOST_REMEMBERED:
            del recent[next(iter(recent))]
        return item


class _View(Lazy[Item]):
    def __init__(self, change: Callable[..., Item], sources: Sequence[Sequence[Any]]) -> None:
        self.change, self.sources = change, sources

    def __len__(self) -> int:
        return len(self.sources[0])

    def make(self, index: int) -> Item:
        return self.change(*(source[index] for source in self.sources))

    @property
    def parts(self) -> Sequence[range] | None:
        return parts_of(self.sources[0])


def view(change: Callable[..., Item], *sources: Sequence[Any]) -> Sequence[Item]:
    """As `map`, but it can be read again. Items are made as they are read, so data are not held twice."""
    found = _View(change, sources)
    return [found.make(0)] if len(found) == 1 else found


def parts_of(items: Sequence[object]) -> Sequence[range] | None:
    return items.parts if isinstance(items, Lazy) else None


@contextmanager
def remembering() -> Iterator[None]:
    """Meanwhile, in this thread, readers of the same item share it."""
    before, _thread.recent = getattr(_thread, "recent", None), {}
    try:
        yield
    finally:
        _thread.recent = before
