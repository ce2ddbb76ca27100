"""The one `map` that all parallel work goes through."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item. Results keep the items' order, so sums of them never vary."""
    workers = min(len(items), core_count())
    if workers <= 1:
        return [function(item) for item in items]

    def work(worker: int) -> list[Result]:
        # One task per worker: a future per item would cost as much as a block's arithmetic.
        share = range(worker * len(items) // workers, (worker + 1) * len(items) // workers)
        return [function(items[index]) for index in share]

    with ThreadPoolExecutor(workers) as pool:
        return [result for share in pool.map(work, range(workers)) for result in share]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would fight ours, and their number would change the rounding."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
