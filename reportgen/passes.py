"""Passes over blocks of rows. Each block gives a summary, and summaries merge.

Tasks that run `together` share their passes: a block is read once, and serves them all in turn. So sixty
profile limits cost a few readings of the data, and no solver need know of the others.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from reportgen.lazy import parts_of, remembering
from reportgen.parallel import Item, Result, as_worker, far_map, parallel_map, stoppable
from reportgen.progress import progress

SHARED_FROM_BLOCKS = 12
MOST_TOGETHER = 32
MERGED_AT_ONCE = 8
PATIENCE_SECONDS = 0.2  # Between looks at whether the work has been stopped.

Summable = TypeVar("Summable")


@dataclass(frozen=True)
class _Request:
    summarize: Callable[[Any], Any]
    blocks: Sequence[Any]
    merge: Callable[[list[Any]], Any]


_Waiting = tuple[_Request, Future[Any]]
_meeting: ContextVar[SimpleQueue[_Waiting | Future[Any]] | None] = ContextVar("meeting", default=None)


def fold(
    summarize: Callable[[Item], Result], blocks: Sequence[Item], merge: Callable[[list[Result]], Result]
) -> Result:
    """`merge` makes one summary of several, and may be given its own results. Their order is fixed."""
    if not are_many(blocks):
        return merge(parallel_map(summarize, blocks))
    request, answer = _Request(summarize, blocks, merge), Future[Result]()
    if meeting := _meeting.get():
        meeting.put((request, answer))
        for _ in stoppable(iter(answer.done, True)):
            wait([answer], PATIENCE_SECONDS)
    else:
        _serve([(request, answer)])
    return answer.result()


def total(summarize: Callable[[Item], Summable], blocks: Sequence[Item]) -> Summable:
    """Of whatever can be added, or tuples of that."""
    merge: Callable[[list[Summable]], Summable] = _add
    return fold(summarize, blocks, merge)


def each(summarize: Callable[[Item], Result], blocks: Sequence[Item]) -> list[Result]:
    """For summaries so small that all can be kept."""
    return fold(lambda block: [summarize(block)], blocks, lambda lists: [one for own in lists for one in own])


def are_many(blocks: Sequence[object]) -> bool:
    return len(blocks) >= SHARED_FROM_BLOCKS or parts_of(blocks) is not None


def together(label: str, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Each task has a thread in which to wait. When all are waiting, one pass answers them."""
    if _meeting.get():
        return list(map(task, items))
    meeting, stopped = SimpleQueue[_Waiting | Future[Any]](), threading.Event()

    def attend(item: Item) -> Result:
        _meeting.set(meeting)
        return as_worker(stopped, task, item)

    started, running, waiting = list[Future[Result]](), 0, list[_Waiting]()
    with progress(label, len(items)) as advance, ThreadPoolExecutor(MOST_TOGETHER) as pool:
        try:
            while running or len(started) < len(items):
                if running < MOST_TOGETHER and len(started) < len(items):
                    started.append(pool.submit(copy_context().run, attend, items[len(started)]))
                    started[-1].add_done_callback(meeting.put)
                    running += 1
                elif len(waiting) == running:
                    _serve(waiting)
                    waiting = []
                elif isinstance(news := meeting.get(), tuple):
                    waiting.append(news)
                else:
                    running -= 1
                    news.result()
                    advance()
        finally:
            stopped.set()
    return [one.result() for one in started]


def _serve(waiting: Sequence[_Waiting]) -> None:
    alike = defaultdict(list)
    for request, answer in waiting:
        alike[len(request.blocks), id(parts_of(request.blocks))].append((request, answer))
    for group in alike.values():
        requests, answers = zip(*group, strict=True)
        for answer, found in zip(answers, _pass(requests), strict=True):
            answer.set_result(found)


def _pass(requests: Sequence[_Request]) -> list[Any]:
    blocks = requests[0].blocks
    if (parts := parts_of(blocks)) is None:
        return _merged(requests, parallel_map(partial(_visit, requests), range(len(blocks))))
    found: list[list[Any]] = []
    with progress("Reading the data", len(parts)) as advance:
        for summaries in far_map(partial(_visit_part, requests), parts):
            found = [_merged(requests, [*found, summaries])]
            advance()
    return found[0]


def _visit_part(requests: Sequence[_Request], part: range) -> list[Any]:
    found = []
    for index in stoppable(part):
        found.append(_visit(requests, index))
        if len(found) > MERGED_AT_ONCE:
            found = [_merged(requests, found)]
    return _merged(requests, found)


def _visit(requests: Sequence[_Request], index: int) -> list[Any]:
    with remembering():
        return [request.summarize(request.blocks[index]) for request in requests]


def _merged(requests: Sequence[_Request], found: Sequence[Sequence[Any]]) -> list[Any]:
    """From a row of summaries for each block, to one row."""
    by_request = list(zip(requests, zip(*found, strict=True), strict=True))
    return parallel_map(lambda pair: pair[0].merge(list(pair[1])), by_request)


def _add(summaries: list[Any]) -> Any:
    first, *rest = summaries
    if rest and isinstance(first, tuple):
        return tuple(sum(others, one) for one, *others in zip(*summaries, strict=True))
    return sum(rest, first)
