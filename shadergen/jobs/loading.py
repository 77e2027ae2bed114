"""Load the programs that a request names, and read its settings for them."""

from pathlib import Path

from shadergen.compile.driver import load_program
from shadergen.front.dialects.choice import ENTRY_POINTS
from shadergen.ir.program import Program
from shadergen.jobs.request import Request
from shadergen.project.settings import Bound, bind, require_options, require_parameters
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import SourceError, UsageError
from shadergen.support.paths import display


def load(path: Path, request: Request) -> Program:
    folders = [*map(Path, request.include), *request.project.include]
    for folder in folders:
        if not folder.is_dir():
            raise UsageError(f"the include path '{display(folder)}' is not a folder")
    return load_program(path, request.options, folders, request.project.root, request.only)


def load_all(request: Request) -> list[Program]:
    """The errors of all the sources are raised as one."""
    programs = []
    errors: dict[Diagnostic, None] = {}
    for path in request.project.choose_sources(request.sources):
        try:
            programs.append(load(path, request))
        except SourceError as error:
            errors |= dict.fromkeys(error.diagnostics)
    if errors:
        raise SourceError(*errors)
    require_options(request.options, programs)
    require_parameters([*request.parameters, *request.saved], programs)
    if request.only and all(program.can_run for program in programs):
        raise UsageError(
            "--only picks functions from a library, but this source has an entry point"
        )
    return programs


def bind_settings(program: Program, request: Request) -> Bound:
    kept = {name: value for name, value in request.saved.items() if name not in request.parameters}
    saved, given = bind(program, kept, request.project.folder), bind(program, request.parameters)
    return Bound(
        saved.values | given.values, saved.textures | given.textures, saved.fields | given.fields
    )


def require_entry(program: Program) -> None:
    if not program.can_run:
        raise UsageError(
            f"{display(program.path)} is a library and cannot run; "
            f"a source that runs defines {ENTRY_POINTS}"
        )
