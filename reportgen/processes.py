"""Work in other processes. Small studies spend their time in Python, which threads cannot share."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import TypeVar

from reportgen import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_FOR_CHILDREN = {
    "PYTHONSAFEPATH": "1",  # Or a new Python would import a pickle.py that lay beside the study.
    # It frees the pool's semaphores if we are terminated, and need not say so.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}

assistant: ContextVar[Executor | None] = ContextVar("assistant", default=None)


def process_map(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """Results in the items' order, which end early if a worker dies. `function` may be stopped at any
    moment, so it must write no file."""
    with suppress(BrokenExecutor), _pool(jobs) as pool:
        waiting = deque(pool.submit(function, item) for item in items)
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def assisted(*modules: str) -> Iterator[None]:
    """Meanwhile there is an `assistant`, which starts by importing these."""
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Some sandboxes allow no process, or no semaphore.
            pool = stack.enter_context(_pool(1))
            pool.submit(_import, modules)
            stack.callback(assistant.reset, assistant.set(pool))
        yield


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)


@contextmanager
def _pool(size: int) -> Iterator[Executor]:
    # Forking is unsafe once numerical libraries have started their threads.
    context = multiprocessing.get_context("spawn")
    with _environment(), ProcessPoolExecutor(size, context, _start, gc.get_threshold()) as pool:
        try:
            yield pool
        finally:
            for worker in context.active_children():
                worker.kill()
            # The pool would wait for ever for the rest of a result that a worker had begun to send.
            pool._result_queue._writer.close()  # type: ignore[attr-defined]


@contextmanager
def _environment() -> Iterator[None]:
    usual = {name: os.environ.get(name, "") for name in _FOR_CHILDREN}
    os.environ.update(_FOR_CHILDREN)
    try:
        yield
    finally:
        os.environ.update(usual)


def _start(*threshold: int) -> None:
    gc.set_threshold(*threshold)
    progress.silence()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
