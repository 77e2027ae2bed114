"""A picture in linear light: `vec4 effect(Inputs i)`."""

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE, Dialect, globals_used
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import INPUTS, Argument, Entry, Interface, Output
from shadergen.ir.tree import Callee, Module
from shadergen.ir.types import VEC4, Type
from shadergen.support.contents import PICTURE
from shadergen.support.stages import FRAGMENT


def _fits(callee: Callee) -> bool:
    if callee.returns is not VEC4 or callee.directions != ("in",):
        return False
    return callee.types[0].kind == "struct" and callee.types[0].name == "Inputs"


def inputs_argument(type_: Type, log: Log) -> Argument:
    """A source may declare an Inputs of its own, with the fields that it wants."""
    for field in type_.fields:
        if INPUTS.get(field.name) is not field.type:
            known = ", ".join(f"{each} {name}" for name, each in INPUTS.items())
            log.error(field.span, f"nothing fills '{field.name}'; Inputs can hold {known}")
    return Argument(tuple(field.name for field in type_.fields))


def _describe(callee: Callee, module: Module, log: Log) -> Interface:
    argument = inputs_argument(callee.types[0], log)
    entry = Entry(
        FRAGMENT, callee, (argument,), find_varyings(globals_used(module), log, has_mesh=True)
    )
    output = Output(PICTURE_FORMAT, PICTURE, is_linear=True, blends=True)
    return Interface("effect", PICTURE_SIZE, (entry,), output, has_exact_clock=True)


DIALECT = Dialect("effect", "vec4 effect(Inputs)", _fits, _describe)
