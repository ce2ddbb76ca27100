"""A progress bar, for work that turns out to be long and has someone watching."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

QUIET_SECONDS = 1.0
_in_use = Lock()  # Work inside other work, such as a search in a resample, shows no bar of its own.


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yields a function to call, from any thread, after each step. With no total, the bar only counts."""
    if not (sys.stderr and sys.stderr.isatty() and _in_use.acquire(blocking=False)):
        yield lambda: None
        return
    started, counting, done = time.monotonic(), Lock(), 0
    show: Callable[[int], None] | None = None

    def advance() -> None:
        nonlocal done, show
        with counting:
            done += 1
            if not show and time.monotonic() - started >= QUIET_SECONDS:
                show = stack.enter_context(_bar(label, total))
            if show:
                show(done)

    with ExitStack() as stack:
        stack.callback(_in_use.release)
        yield advance


def silence() -> None:
    """For a worker process, whose bars would overwrite the others'."""
    _in_use.acquire()


@contextmanager
def _bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich import progress as bars  # Short runs never pay for it.
    from rich.console import Console

    columns = bars.TextColumn(label), bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
