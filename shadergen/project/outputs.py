"""Refuse to write where a user would lose something."""

import os
from pathlib import Path

from shadergen.project.model import Project
from shadergen.support.errors import UsageError
from shadergen.support.paths import display, real_path
from shadergen.support.reads import Stamps, stamp


def require_within(folder: Path, output: Path) -> None:
    """Refuse an output that seems to lie in the folder, but that a link leads out of it."""
    seems_inside = Path(os.path.abspath(output)).is_relative_to(os.path.abspath(folder))  # noqa: PTH100
    if seems_inside and not real_path(output).is_relative_to(real_path(folder)):
        raise UsageError(
            f"cannot write {display(output)}: a link leads out of the project, "
            f"to {real_path(output)}"
        )


def require_harmless(output: Path, project: Project, inputs: Stamps) -> None:
    """Refuse to overwrite an input, or to follow a link out of the project if there is one."""
    if project.root:
        require_within(project.root, output)
    if (present := stamp(output)) and present in inputs.values() and output.is_file():
        raise UsageError(f"cannot write {display(output)}: it is a source or another input")


def not_ours(output: Path) -> UsageError:
    return UsageError(
        f"cannot write {display(output)}: shadergen did not write the file that is there; "
        "move it, or use --force"
    )
