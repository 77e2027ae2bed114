"""Read the size of an array texture from a uniform.

When naga 29 reads SPIR-V, it leaves the number of layers out of a texture's size.

imageSize(slices)    ->    slicesSize
"""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, has_trait
from shadergen.ir.signatures import replace_functions, with_signature
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Callee, Expr, Module, Variable
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.lower.legalize.images import size_uniform


def is_beyond_naga(module: Module) -> bool:
    """True if it has an array texture, or an atomic on an image, which naga refuses."""
    calls = find_everywhere(module, tree.Builtin)
    textures = [(call, call.operands[0].type.shape) for call in calls if call.operands]
    return any(
        shape == "2DArray" or (shape and has_trait(call, ATOMIC)) for call, shape in textures
    )


def tell_layers(module: Module) -> Module:
    layered = [(u.variable, u.parameter.name) for u in module.textures]
    layered += [(memory.variable, memory.name) for memory in module.memories]
    added = {v: size_uniform(v, name) for v, name in layered if v.type.shape == "2DArray"}
    sizes = {texture: uniform.variable for texture, uniform in added.items()}
    changed = {}
    for function in module.functions:
        own = {
            each: Variable("size", each.type.size_type, "in", synthetic=True)
            for each in function.parameters
            if each.type.shape == "2DArray"
        }
        if own:
            parameters = (*function.parameters, *own.values())
            changed[function.callee] = with_signature(function, parameters, function.body)
        sizes |= own

    def told(operands: Sequence[Expr]) -> list[Expr]:
        textures = map(nodes.variable_of, operands)
        return [nodes.name(sizes[each]) for each in textures if each and each in sizes]

    def with_sizes(call: tree.Call, callee: Callee) -> Expr:
        return nodes.call(callee, *call.operands, *told(call.operands))

    def rule(call: tree.Builtin, helpers: Helpers) -> Expr:
        if call.name not in ("textureSize", "imageSize") or not (size := told(call.operands)):
            return call
        return helpers.call("levelSize", *size, call.operands[1]) if call.operands[1:] else size[0]

    module = replace_functions(module, changed, with_sizes).adding(*added.values())
    return map_with_helpers(module, rule, tree.Builtin)
