"""Work through many items, side by side, where each may fail on its own."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from shadergen.support import children
from shadergen.support.errors import MissingToolError, RunError, ShadergenError

Outcomes = list[ShadergenError | None]
_Item = TypeVar("_Item")
_thread = threading.local()


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the main thread, which then tells its helpers to stop here."""
    if hasattr(_thread, "abandoned") and _thread.abandoned.is_set():
        raise KeyboardInterrupt


def attempt_each(action: Callable[[_Item], object], items: Iterable[_Item]) -> Outcomes:
    outcomes: Outcomes = []
    for item in items:
        stop_if_abandoned()
        try:
            action(item)
            outcomes.append(None)
        except (RunError, MissingToolError) as error:
            outcomes.append(error)
    return outcomes


def in_parallel_groups(
    items: Sequence[_Item],
    group_of: Callable[[_Item], str],
    work: Callable[[str, list[_Item]], Outcomes],
) -> Outcomes:
    """Give each group to a thread of its own, and return the outcomes in the items' order."""
    groups: dict[str, list[_Item]] = {}
    names = list(map(group_of, items))
    for name, item in zip(names, items, strict=True):
        groups.setdefault(name, []).append(item)
    if len(groups) == 1:
        return work(*groups.popitem())  # in this thread, where Ctrl-C arrives
    from concurrent.futures import ThreadPoolExecutor, wait

    abandoned = threading.Event()
    with ThreadPoolExecutor(
        initializer=setattr, initargs=(_thread, "abandoned", abandoned)
    ) as pool:
        futures = []
        try:
            for group in groups.items():
                futures.append(pool.submit(work, *group))
            outcomes = [future.result() for future in futures]
        except (KeyboardInterrupt, SystemExit):
            abandoned.set()
            while wait(futures, timeout=0.02).not_done:
                children.end_all()
            raise
        finally:
            abandoned.set()
    results = dict(zip(groups, map(iter, outcomes), strict=True))
    return [next(results[name]) for name in names]
