"""Refuse what only a GPU has: neighbouring pixels, `discard` and textures.

uniform sampler2D unused;    ->    (nothing)
"""

from dataclasses import replace

from shadergen.ir import tree
from shadergen.ir.builtins import DERIVATIVES
from shadergen.ir.traversal import find_everywhere
from shadergen.ir.tree import Module


def refuse_gpu_features(module: Module) -> Module:
    for call in find_everywhere(module, tree.Builtin):
        if call.name in DERIVATIVES:
            raise call.span.error(f"a CPU twin has no derivatives, so it cannot call {call.name}")
    for name in find_everywhere(module, tree.Name):
        if name.type.kind == "sampler":
            raise name.span.error(
                f"a CPU twin has no samplers, so it cannot read '{name.variable.name}'"
            )
    for function in module.functions:
        if any(type_.kind == "sampler" for type_ in function.callee.types):
            raise function.callee.span.error(
                "a CPU twin has no samplers, so no function can take one"
            )
    for jump in find_everywhere(module, tree.Jump):
        if jump.keyword == "discard":
            raise jump.span.error("a CPU twin has no pixel to discard")
    kept = (
        item
        for item in module.declarations
        if not (isinstance(item, tree.Uniform) and item.parameter.sampling)
    )
    return replace(module, declarations=tuple(kept))
