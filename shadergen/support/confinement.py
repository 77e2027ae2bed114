"""Decide whether a path that a downloaded file names may be read, without touching it first.

On Windows, merely asking for a file on another machine sends that machine the user's credentials.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from shadergen.support.paths import PathLike, real_path

_MOST_LINKS = 40


def is_within(path: PathLike, roots: Sequence[Path]) -> bool:
    """True if the path lies in one of the roots, both as written and with its links followed."""
    real_roots = list(map(real_path, roots))
    known = [*real_roots, *map(_normalised, roots)]
    return (
        any(map(_normalised(path).is_relative_to, known))
        and _stays_on(Path(path).absolute(), {root.drive.casefold() for root in known})
        and any(map(real_path(path).is_relative_to, real_roots))
    )


def _normalised(path: PathLike) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would touch it


def _stays_on(path: Path, drives: set[str]) -> bool:
    """True if no link on the path leads to another drive or machine. It follows no link."""
    for _ in range(_MOST_LINKS):
        if path.drive.removeprefix("\\\\?\\").casefold() not in drives:
            return False
        steps = (*reversed(path.parents), path) if path.drive else ()
        if (link := next(filter(os.path.islink, steps), None)) is None:
            return True
        path = link.parent / link.readlink() / path.relative_to(link)
    return False
