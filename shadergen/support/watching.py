"""Do some work again whenever a file that it read has changed."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from shadergen.support import reads
from shadergen.support.errors import ShadergenError, caught

# Polling costs a few dozen calls of stat. Unlike a watch on folders, it sees exactly the files that
# matter, through links and on network drives too.
POLL_SECONDS = 0.025
_Result = TypeVar("_Result")


def attempt(work: Callable[[], _Result]) -> tuple[_Result | ShadergenError, reads.Stamps]:
    """Return the result or the error of `work`, and the files that it read."""
    with reads.recording() as stamps:
        return caught(work), stamps


def watch(work: Callable[[], _Result]) -> Iterator[_Result | ShadergenError]:
    """Yield what `work` returns or raises: now, and after each change to a source or an include.

    for outcome in watch(lambda: build(["clouds.glsl"])): ...
    """
    while True:
        outcome, stamps = attempt(work)
        yield outcome
        while not reads.changed(stamps):
            time.sleep(POLL_SECONDS)
        time.sleep(POLL_SECONDS)  # an editor may empty a file before it writes it
