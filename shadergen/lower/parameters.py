"""Copy the value parameters that a function writes to, since WGSL's are read-only.

float f(vec2 p) { p *= 2.0; ... }    ->    float f(vec2 p_in) { vec2 p = p_in; p *= 2.0; ... }
"""

from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    function_writes,
    map_functions,
    renaming,
    rewrite_block,
)
from shadergen.ir.tree import Function, Module


def copy_written_parameters(module: Module) -> Module:
    return map_functions(module, _copy)


def _copy(function: Function) -> Function:
    written = function_writes(function)
    copied = [p for p in function.parameters if p.storage == "in" and p in written]
    if not copied:
        return function
    incoming = {p: replace(p, name=f"{p.name}_in", synthetic=True) for p in copied}
    copies = {p: replace(p, storage="local") for p in copied}
    prologue = (tree.Declare(copies[p], nodes.name(incoming[p])) for p in copied)
    return replace(
        function,
        parameters=tuple(incoming.get(p, p) for p in function.parameters),
        body=(*prologue, *rewrite_block(function.body, renaming(copies))),
    )
