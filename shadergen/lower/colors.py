"""Decode colours: hosts pass them as sRGB, and some sources work in linear light.

tint   (@color)    ->    toLinear(tint)
"""

from dataclasses import replace

from shadergen.ir.traversal import (
    map_declarations,
)
from shadergen.ir.tree import Declaration, Module, Uniform
from shadergen.lower.helpers import Helpers
from shadergen.lower.uniform_storage import load_through


def decode_colors(module: Module) -> Module:
    helpers = Helpers()
    colors = [u.variable for u in module.uniforms if u.parameter.color and not u.parameter.sampling]
    module = load_through(
        module, {v: v for v in colors}, lambda e, _: helpers.on_rgb("toLinear", e)
    )

    def mark_textures(item: Declaration) -> Declaration:
        if isinstance(item, Uniform) and item.parameter.color and item.parameter.sampling:
            sampling = item.parameter.sampling._replace(srgb=True)
            return replace(item, parameter=replace(item.parameter, sampling=sampling))
        return item

    return helpers.add_to(map_declarations(module, mark_textures))
