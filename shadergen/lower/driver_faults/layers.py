"""Avoid what naga 29 gets wrong about textures when it reads SPIR-V.

It leaves the number of layers out of a size, rounds a layer down, and forgets that a function's
sampler compares depths.
It also crashes on a layer's texel unless the shader has an `ivec2`, so each texel gets one added.

imageSize(slices)    ->    slicesSize
"""

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, has_trait
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import find_everywhere, with_operands
from shadergen.ir.tree import Expr, Module, Uniform, Variable
from shadergen.ir.types import VOID, Type, vector
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.lower.legalize.images import size_uniform
from shadergen.lower.legalize.opaque_parameters import bind_parameters

_IVEC2 = vector("int", 2)
_ZERO = Uniform(
    Variable("u_zero", _IVEC2, "uniform", synthetic=True), Parameter("<zero>", _IVEC2, (0, 0))
)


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
        texture = nodes.variable_of(call.operands[0]) if call.operands else None
        if texture in sizes and call.name in ("imageLoad", "imageStore", "texelFetch"):
            formula = helpers.formula("ivec3(x.xy + y, x.z)", (call.operands[1].type, _IVEC2), VOID)
            operands = call.operands[1], nodes.name(_ZERO.variable)
            moved = nodes.once(operands, lambda *given: formula.applied(given))
            return with_operands(call, [call.operands[0], moved, *call.operands[2:]])
        if texture not in sizes:
            return call
        size = nodes.name(sizes[texture].variable)
        if not call.name.endswith("Size"):
            rounded = helpers.call(
                "inWholeLayer", call.operands[1], nodes.convert(nodes.part(size, 2), "float")
            )
            return with_operands(call, [call.operands[0], rounded, *call.operands[2:]])
        return helpers.call("levelSize", size, call.operands[1]) if call.operands[1:] else size

    return map_with_helpers(module.adding(*sizes.values(), _ZERO), rule, tree.Builtin)
