"""Check the functions that `@grid` marks, and find how many coordinates each takes."""

from collections.abc import Sequence
from dataclasses import replace

from shadergen.front.checker import Checker
from shadergen.front.directives import Directive
from shadergen.ir.grids import grid_name
from shadergen.ir.tree import Declaration, Function, Module
from shadergen.ir.types import FLOAT, vector
from shadergen.support.spans import SourceFile


def with_grids(declarations: Sequence[Declaration], checker: Checker) -> tuple[Declaration, ...]:
    functions = [item for item in declarations if isinstance(item, Function)]
    names, marked = [function.callee.name for function in functions], {}
    for function in functions:
        for mark in (d for d in checker.marks.get(function.callee, ()) if d.name == "grid"):
            with checker.log.attempt():
                if (name := grid_name(function.callee)) in names:
                    raise mark.span.error(f"this grid would be called '{name}', which is taken")
                marked[function.callee] = replace(function, grid_axes=_axes(function, mark))
                names.append(name)
    return tuple(marked.get(d.callee, d) if isinstance(d, Function) else d for d in declarations)


def warn_of_grids(module: Module, checker: Checker, file: SourceFile) -> None:
    """Say that a source with an entry point gets none of the grids that it asks for."""
    for function in module.functions:
        if function.grid_axes and function.callee.span.file is file:
            why = "only a library has grids; move this function to one, and include that here"
            checker.log.warn(function.callee.span, why)


def _axes(function: Function, mark: Directive) -> int:
    callee = function.callee
    if callee.returns is not FLOAT:
        raise mark.span.error(f"a grid holds floats, but '{callee.name}' returns {callee.returns}")
    if set(callee.directions) - {"in"}:
        raise mark.span.error("a grid's function cannot have an out or inout parameter")
    # A third float may as well be a setting, so only its name or the directive makes it a z.
    letters = {parameter.name[-1].lower() for parameter in function.parameters[:3]}
    is_solid = letters in ({*"xyz"}, {*"uvw"}) and callee.types[:3] == (FLOAT,) * 3
    axes = int(mark.value or (3 if is_solid or callee.types[:1] == (vector("float", 3),) else 2))
    if callee.types[:axes] != (FLOAT,) * axes and callee.types[:1] != (vector("float", axes),):
        raise mark.span.error(
            f"a grid's function starts with its coordinates: {axes} floats, or a vec{axes}"
        )
    return axes
