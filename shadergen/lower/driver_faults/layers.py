"""Avoid what naga 29 gets wrong about textures when it reads SPIR-V.

It leaves the number of layers out of a size, and forgets that a function's sampler compares depths.

imageSize(slices)    ->    slicesSize
"""

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, has_trait
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import Type
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.lower.legalize.images import size_uniform
from shadergen.lower.legalize.opaque_parameters import bind_parameters


def _is_awkward(type_: Type) -> bool:
    return type_.is_shadow or type_.shape == "2DArray"


def is_beyond_naga(module: Module) -> bool:
    """True if it has such a texture, or an atomic on an image, which naga refuses."""
    calls = (call for call in find_everywhere(module, tree.Builtin) if call.operands)
    textures = [(call, call.operands[0].type) for call in calls if call.operands[0].type.shape]
    return any(_is_awkward(type_) or has_trait(call, ATOMIC) for call, type_ in textures)


def tell_layers(module: Module) -> Module:
    module = bind_parameters(module, _is_awkward)
    layered = [(u.variable, u.parameter.name) for u in module.textures]
    layered += [(memory.variable, memory.name) for memory in module.memories]
    sizes = {v: size_uniform(v, name) for v, name in layered if v.type.shape == "2DArray"}

    def rule(call: tree.Builtin, helpers: Helpers) -> Expr:
        is_size = call.name in ("textureSize", "imageSize")
        if not (is_size and (texture := nodes.variable_of(call.operands[0])) in sizes):
            return call
        size = nodes.name(sizes[texture].variable)
        return helpers.call("levelSize", size, call.operands[1]) if call.operands[1:] else size

    return map_with_helpers(module.adding(*sizes.values()), rule, tree.Builtin)
