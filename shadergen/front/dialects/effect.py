"""A picture in linear light: `vec4 effect(Inputs i)`."""

from shadergen.front.dialects.dialect import PICTURE_FORMAT, PICTURE_SIZE, Dialect
from shadergen.front.dialects.varyings import find_varyings
from shadergen.front.log import Log
from shadergen.ir.interface import INPUTS, Argument, Entry, Interface, Output
from shadergen.ir.tree import Callee, Variable
from shadergen.ir.types import VEC4


def _fits(callee: Callee) -> bool:
    if callee.returns is not VEC4 or callee.directions != ("in",):
        return False
    return callee.types[0].kind == "struct" and callee.types[0].name == "Inputs"


def _describe(callee: Callee, used: list[Variable], log: Log) -> Interface:
    """A source may declare an Inputs of its own, with the fields that it wants."""
    fields = callee.types[0].fields
    for field in fields:
        if INPUTS.get(field.name) is not field.type:
            known = ", ".join(f"{type_} {name}" for name, type_ in INPUTS.items())
            log.error(field.span, f"nothing fills '{field.name}'; Inputs can hold {known}")
    argument = Argument(tuple(field.name for field in fields))
    entry = Entry(callee, (argument,), find_varyings(used, log, is_picture=True))
    output = Output(PICTURE_FORMAT, is_picture=True, is_linear=True, blends=True)
    return Interface("effect", PICTURE_SIZE, entry, output, has_exact_clock=True)


DIALECT = Dialect("effect", "vec4 effect(Inputs)", _fits, _describe)
