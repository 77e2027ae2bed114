"""Let the server's threads take turns in the compiler, which is not safe for two at once.

Work that draws may take minutes. It gives up its turn while it waits for a runtime, and it is
cancelled as soon as nobody waits for its result.
"""

import asyncio
import threading
import warnings
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from shadergen.run.runtimes import while_drawing
from shadergen.support.errors import ShaderWarning
from shadergen.support.watching import POLL_SECONDS
from shadergen.support.worker import Worker

_Result = TypeVar("_Result")


class CancelledError(Exception):
    """No ShadergenError, so that nothing on the way takes it for a fault of the source."""


class Turns:
    """Both methods return the work's result, and the warnings that it gave."""

    def __init__(self) -> None:
        self._compiler, self._runtimes = threading.Lock(), asyncio.Lock()

    async def compile(self, work: Callable[[], _Result]) -> tuple[_Result, list[str]]:
        def in_turn() -> tuple[_Result, list[str]]:
            with self._compiler, warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ShaderWarning)
                result = work()
            notes = (str(each.message) for each in caught if each.category is ShaderWarning)
            return result, list(dict.fromkeys(notes))

        return await run_in_threadpool(in_turn)

    async def draw(
        self, work: Callable[[], _Result], is_unwanted: Callable[[], Awaitable[bool]]
    ) -> tuple[_Result, list[str]]:
        async with self._runtimes:
            if await is_unwanted():
                raise CancelledError
            drawing = _Drawing(self._compiler)
            task = asyncio.create_task(self.compile(lambda: drawing.do(work)))
            while not task.done():
                if await is_unwanted():
                    drawing.cancel()
                await asyncio.wait([task], timeout=POLL_SECONDS)
            return task.result()


class _Drawing:
    def __init__(self, compiler: threading.Lock) -> None:
        self._compiler = compiler
        self._worker: Worker | None = None
        self._is_cancelled = False

    def do(self, work: Callable[[], _Result]) -> _Result:
        while_drawing.set(self._waiting_for)  # in this task's own copy of the context
        return work()

    def cancel(self) -> None:
        self._is_cancelled = True
        if worker := self._worker:
            worker.interrupt()

    @contextmanager
    def _waiting_for(self, worker: Worker) -> Iterator[None]:
        self._worker = worker
        self._compiler.release()
        try:
            yield
        finally:
            self._worker = None
            self._compiler.acquire()
            if self._is_cancelled:
                worker.stop()  # It may have been interrupted just after it answered.
                raise CancelledError
