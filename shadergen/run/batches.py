"""Run work on threads, where each item may fail on its own and Ctrl-C stops them all.

The threads mostly wait for child processes, so they overlap in spite of Python's global lock.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar
from weakref import WeakSet

from shadergen.support import children
from shadergen.support.errors import MissingToolError, RunError, ShadergenError

# For each item its error, or None if it succeeded.
Outcomes = list[ShadergenError | None]
# Starts a call on another thread, as `Executor.submit` does.
Begin = Callable[..., Future[Any]]
_Item = TypeVar("_Item")
# An event for each pool that this thread works for, set once its results are no longer wanted.
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class _Abandoned(BaseException):
    """Unwinds a thread whose results are no longer wanted."""


@contextmanager
def in_background(threads: int | None = None) -> Iterator[Begin]:
    """Yield a function that starts calls on other threads. Leaving abandons unfinished calls."""
    stop = threading.Event()
    futures: WeakSet[Future[Any]] = WeakSet()
    pool = ThreadPoolExecutor(threads, initializer=_stops.set, initargs=((*_stops.get(), stop),))

    def begin(work: Callable[..., object], *arguments: object) -> Future[Any]:
        futures.add(future := pool.submit(work, *arguments))
        return future

    try:
        yield begin
    except (KeyboardInterrupt, SystemExit):
        # Signals reach only the main thread. The others wake when their child process ends.
        stop.set()
        while wait([each for each in futures if not each.cancel()], timeout=0.02).not_done:
            children.end_all()
        raise
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def attempt_each(action: Callable[[_Item], object], items: Iterable[_Item]) -> Outcomes:
    outcomes: Outcomes = []
    for item in items:
        if any(stop.is_set() for stop in _stops.get()):
            raise _Abandoned
        try:
            action(item)
            outcomes.append(None)
        except (RunError, MissingToolError) as error:
            outcomes.append(error)
    return outcomes


def attempt_on_all_cores(action: Callable[[_Item], object], items: Sequence[_Item]) -> Outcomes:
    if len(items) == 1:
        return attempt_each(action, items)
    with in_background(os.cpu_count()) as begin:
        futures = [begin(attempt_each, action, [item]) for item in items]
        return [future.result()[0] for future in futures]


def in_parallel_groups(
    items: Sequence[_Item], names: Sequence[str], work: Callable[[str, list[_Item]], Outcomes]
) -> Outcomes:
    """Give the items of each name a thread of their own. The outcomes are in the items' order."""
    groups: dict[str, list[_Item]] = {}
    for name, item in zip(names, items, strict=True):
        groups.setdefault(name, []).append(item)
    if len(groups) == 1:
        return work(*groups.popitem())
    with in_background() as begin:
        futures = {name: begin(work, name, group) for name, group in groups.items()}
        outcomes = {name: iter(future.result()) for name, future in futures.items()}
    return [next(outcomes[name]) for name in names]
