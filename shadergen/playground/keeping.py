"""Write what the user copies from the playground: code, flags, and cases for shadergen.toml."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TypeGuard

from shadergen.compile.driver import compile_program
from shadergen.ir.naming import identifier
from shadergen.jobs.generating import as_built
from shadergen.jobs.shapes import SHAPES
from shadergen.jobs.spelling import case_table, setting_flags
from shadergen.playground.sources import Opened, defaults_from, file_parameters
from shadergen.support.paths import PathLike, builtin_sources, relative
from shadergen.support.shells import shell_line


def code(opened: Opened, target: str, *, is_tuned: bool) -> dict[str, str]:
    """Return the text that `build` writes, or that with the values in use as its defaults."""
    program, request = opened.source, opened.request
    defaults = defaults_from(request, program) if is_tuned else {}
    shader = compile_program(program, as_built(target, request.project), defaults=defaults)
    others = "".join(f"\n// {each.file_name}\n\n{each.code}" for each in shader.parts[1:])
    return {"file": shader.file_name, "code": shader.code + others}


def flags(opened: Opened) -> str:
    return shell_line(setting_flags(opened.request))


def case(opened: Opened, copied: set[str]) -> str:
    """Return a case with a name that neither the project nor `copied` has, and add it to those."""
    program, request = opened.source, opened.request
    stem = f"{identifier(program.name).replace('_', '-')}-tuned"
    taken = copied | {each.name.casefold() for each in request.project.cases}
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    copied.add(name.casefold())
    folder = request.project.folder
    files = {
        parameter: relative(value, folder)
        for parameter, value in request.parameters.items()
        if parameter in file_parameters(program) and _is_a_file(value)
    }
    mesh = relative(request.mesh, folder) if _is_a_file(request.mesh) else request.mesh
    saved = replace(request, parameters={**request.parameters, **files}, mesh=mesh)
    return case_table(name, program.path, saved)


def _is_a_file(setting: object) -> TypeGuard[PathLike]:
    """False for a built-in field or mesh, and for numbers."""
    is_named = isinstance(setting, str) and setting in (*builtin_sources(), *SHAPES)
    return isinstance(setting, str | os.PathLike) and not is_named and Path(setting).is_file()
