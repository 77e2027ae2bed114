"""Load the programs that a command names, with the project's settings."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from shadergen.compiler import load_program
from shadergen.errors import UsageError
from shadergen.files import PathLike, display
from shadergen.front.loader import OptionValue
from shadergen.front.program import ENTRY_POINTS, Program, require_options
from shadergen.project import Project

Options = Mapping[str, OptionValue]


def load(
    path: Path,
    project: Project,
    options: Options,
    include: Iterable[PathLike],
    only: Sequence[str] = (),
) -> Program:
    folders = [*map(Path, include), *project.include]
    for folder in folders:
        if not folder.is_dir():
            raise UsageError(f"the include path '{display(folder)}' is not a folder")
    return load_program(path, options, folders, project.root, only)


def load_all(
    named: Iterable[PathLike],
    project: Project,
    options: Options,
    include: Sequence[PathLike],
    only: Sequence[str] = (),
) -> list[Program]:
    paths = project.choose_sources(named)
    programs = [load(path, project, options, include, only) for path in paths]
    require_options(options, programs)
    if only and not any(program.kind == "library" for program in programs):
        raise UsageError(
            "--only picks functions from a library, but this source has an entry point"
        )
    return programs


def require_entry(program: Program) -> None:
    if program.kind == "library":
        raise UsageError(
            f"{display(program.path)} is a library and cannot run; "
            f"a source that runs defines {ENTRY_POINTS}"
        )
