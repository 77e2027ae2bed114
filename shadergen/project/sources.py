"""Find the source that a name stands for."""

import os
from pathlib import Path

from shadergen.support import reads
from shadergen.support.errors import UsageError, suggestion
from shadergen.support.paths import PathLike, as_stored, builtin_sources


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
