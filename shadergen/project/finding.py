"""Find the project that a command runs in."""

import os
from pathlib import Path

from shadergen.project.model import FILE_NAME, Project
from shadergen.support import reads


def find_project(start: Path | None = None) -> Project:
    """The nearest shadergen.toml, from `start` or the current folder upward."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        reads.note(folder / FILE_NAME)
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            from shadergen.project.file import read_project

            return read_project(folder / FILE_NAME)
    return Project()
