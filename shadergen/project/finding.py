"""Find the project that a command runs in."""

import os
from collections.abc import Sequence
from pathlib import Path

from shadergen.project.model import FILE_NAME, Project
from shadergen.support import reads
from shadergen.support.paths import PathLike


def project_folder(start: Path | None = None) -> Path | None:
    """That of the nearest shadergen.toml, from `start` or the current folder upward."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        reads.note(folder / FILE_NAME)
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            return folder
    return None


def find_project(start: Path | None = None, granted: Sequence[PathLike] = ()) -> Project:
    if (folder := project_folder(start)) is None:
        return Project()
    from shadergen.project.file import read_project

    return read_project(folder / FILE_NAME, granted)
