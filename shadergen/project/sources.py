"""Find the source that a name stands for."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from shadergen.support import limits, reads
from shadergen.support.errors import UsageError, suggestion
from shadergen.support.paths import (
    NAMES_FRAGMENT,
    PathLike,
    as_stored,
    builtin_sources,
    sibling_name,
)


def find_source(name: PathLike, folder: Path) -> Path:
    """Return the file of that name in the folder, or else the built-in of that name."""
    path = Path(os.path.normpath(folder / name))
    reads.note(path)
    if os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it never raises
        return as_stored(path)
    builtins = builtin_sources()
    if str(name) in builtins:
        return builtins[str(name)]
    if os.path.isdir(path):  # noqa: PTH112
        raise UsageError(f"'{name}' is a folder, not a source file")
    raise UsageError(f"no file or built-in named '{name}'{suggestion(str(name), builtins)}")


def fragments_of(paths: Iterable[Path]) -> set[Path]:
    """Return the fragment shaders that belong to the vertex shaders among these sources."""
    found = set()
    for path in paths:
        text = ""
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(limits.SOURCE_BYTES)
        stated = NAMES_FRAGMENT.search(text) if "@fragment" in text else None
        if name := stated[1] if stated else sibling_name(path):
            found |= {Path(os.path.normpath(path.parent / name))} - {path}
    return found
