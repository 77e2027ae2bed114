"""Record which files some work read or looked for, to tell later whether it must be done again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from shadergen.support.paths import PathLike

# A file's times, size and inode, which change when it does; empty if there is no such file.
Stamp = tuple[int, ...]
Stamps = dict[str, Stamp]

_recording: ContextVar[Stamps | None] = ContextVar("recording", default=None)


def stamp(path: PathLike) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@contextmanager
def recording() -> Iterator[Stamps]:
    stamps: Stamps = {}
    token = _recording.set(stamps)
    try:
        yield stamps
    finally:
        _recording.reset(token)
        merge(stamps)


def note(path: PathLike) -> None:
    """Record a file. Call this before reading it, so that a change in between is noticed."""
    if (stamps := _recording.get()) is not None:
        stamps.setdefault(str(Path(path).absolute()), stamp(path))


def merge(others: Stamps) -> None:
    if (stamps := _recording.get()) is not None:
        stamps.update(others | stamps)


def changed(stamps: Stamps) -> bool:
    return any(stamp(path) != tuple(old) for path, old in stamps.items())
