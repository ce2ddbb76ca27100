"""Dask's `map` in place of ours. It repeats the tasks of a lost worker, so none may have a side effect."""

import logging
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import distributions
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker

from reportgen.parallel import Item, Result, as_worker, cluster, single_threaded_blas
from reportgen.version import VERSION

PATIENCE_SECONDS = 10
MOST_TASKS = 512  # Beyond this, items go in runs.
TASKS_PER_THREAD = 4  # Under way at once: finished ones wait in the workers' memory.


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Raises ConnectionError if the cluster cannot be used."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise ConnectionError(f"no Dask scheduler answers at {address}.") from None
    with client:
        _check_workers(client, address)
        token = cluster.set(partial(_map, client))
        try:
            yield
        finally:
            cluster.reset(token)


def _check_workers(client: Client, address: str) -> None:
    def installed() -> list[str]:
        return [one.version for one in distributions(name="reportgen-stats")]

    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError:
        raise ConnectionError(f"the scheduler at {address} has no workers.") from None
    for worker, versions in client.run(installed).items():
        if VERSION not in versions:
            raise ConnectionError(f"the worker at {worker} lacks reportgen {VERSION}. Install it there.")


def _map(client: Client, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    size, waiting = len(items) // MOST_TASKS + 1, deque[Any]()
    try:
        with warnings.catch_warnings(action="ignore"):  # Of its size.
            # A task, not scattered data, so that the scheduler can make it again; and sent only once.
            sent = client.submit(cloudpickle.loads, cloudpickle.dumps(function), pure=False)
        most = TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)
        for start in range(0, len(items), size):
            waiting.append(client.submit(_work, sent, _Run(items[start : start + size]), pure=False))
            if len(waiting) > most:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except KilledWorker:
        raise ConnectionError("several workers died on one task. Give them more memory.") from None
    except CancelledError:
        raise ConnectionError("the connection to the Dask scheduler was lost.") from None


class _Run:
    """Dask would search a list for tasks and keys of its own."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = items


def _work(function: Callable[[Any], Result], run: _Run) -> list[Result]:
    with single_threaded_blas():
        return [as_worker(threading.Event(), function, item) for item in run.items]
