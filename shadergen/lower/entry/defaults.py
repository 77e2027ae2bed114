"""Give uniforms the defaults that the user has chosen, and those that follow from the size.

uniform float gain = 0.5;    ->    uniform float gain = 0.8;        with --set gain=0.8
"""

from collections.abc import Mapping
from dataclasses import replace

from shadergen.ir import camera, tree
from shadergen.ir.arithmetic import narrow
from shadergen.ir.traversal import map_declarations
from shadergen.ir.tree import Declaration, Module
from shadergen.ir.types import Value
from shadergen.support.sizes import Size, atlas_tiles


def set_defaults(module: Module, values: Mapping[str, Value], size: Size) -> Module:
    known: dict[str, Value] = {"size": (*size, 1)}
    known |= {"tiles": atlas_tiles(size)} if len(size) == 3 else {}

    def change(item: Declaration) -> Declaration:
        if not isinstance(item, tree.Uniform):
            return item
        parameter, type_ = item.parameter, item.parameter.type
        formula = parameter.supplied and parameter.supplied.formula
        default = known.get(formula.quantity if formula else "", parameter.default)
        if parameter.follows in camera.FOLLOWED:
            default = camera.camera_value(parameter.follows, type_, size, {})
        if parameter.name in values and not parameter.role:
            default = values[parameter.name]
        default = tuple(narrow(number, type_.base.scalar) for number in default[: type_.size])
        is_same = list(map(repr, default)) == list(map(repr, parameter.default))
        return item if is_same else replace(item, parameter=replace(parameter, default=default))

    return map_declarations(module, change)
