"""The one `map` that all parallel work goes through: threads here or, once one is joined, a cluster's."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from reportgen.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

MOST_AT_ONCE = 8  # Long tasks, each of which holds a batch of rows or a resample.

cluster: ContextVar[Map | None] = ContextVar("cluster", default=None)
# Set inside a worker, whose fellows have taken every core; the event tells it to give up.
_stopped: ContextVar[threading.Event | None] = ContextVar("stopped", default=None)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], least_share: int = 4
) -> list[Result]:
    """Apply `function` to each item, on this machine. Results keep the items' order, so sums never vary.

    A thread costs more than it gains unless it has `least_share` items; the default suits blocks of rows.
    """

    def work(share: range) -> list[Result]:
        return [function(items[index]) for index in stoppable(share)]

    size = len(items)
    workers = min(size // least_share, core_count()) if size > least_share else 1
    if workers <= 1 or _stopped.get():
        return work(range(size))
    # One task per worker: a future per item would cost as much as a block's arithmetic.
    shares = [range(worker * size // workers, (worker + 1) * size // workers) for worker in range(workers)]
    return [result for share in _in_threads(work, shares, workers) for result in share]


def far_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Likewise for long tasks that any machine could do. Results come singly, so need not all be held."""
    distribute = cluster.get()
    return distribute(function, items) if distribute else _near_map(function, items)


def tracked_map(
    label: str,
    function: Callable[[Item], Result],
    items: Sequence[Item],
    threads: bool,
    portable: bool = True,
) -> list[Result]:
    """With a progress bar. Tiny tasks are quicker without `threads`; `portable` ones may go to a cluster."""
    with progress(label, len(items)) as advance:
        results, mapped = [], far_map if portable and cluster.get() else _near_map if threads else map
        for result in mapped(function, items):
            results.append(result)
            advance()
        return results


def stoppable(items: Iterable[Item]) -> Iterator[Item]:
    """After an error or Ctrl-C, workers do not finish what they have begun."""
    stopped = _stopped.get()
    for item in items:
        if stopped and stopped.is_set():
            raise CancelledError
        yield item


def as_worker(stopped: threading.Event, function: Callable[[Item], Result], item: Item) -> Result:
    token = _stopped.set(stopped)
    try:
        return function(item)
    finally:
        _stopped.reset(token)


def _near_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    if _stopped.get() or len(items) < 2:
        return map(function, stoppable(items))
    return _in_threads(function, items, min(core_count(), MOST_AT_ONCE))


def _in_threads(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    stopped, waiting = threading.Event(), deque[Future[Result]]()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for item in items:
                # A new thread would not see the caller's context, such as a study's own templates.
                waiting.append(pool.submit(copy_context().run, as_worker, stopped, function, item))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would fight ours, and their number would change the rounding."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # It brings a BLAS of its own, which a cluster's worker may not yet have.
    return ThreadpoolController()
