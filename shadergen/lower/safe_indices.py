"""Keep indices within their arrays. A GPU reads some value past the end; a CPU would crash.

table[i]    ->    table[min(max(i, 0), 7)]
"""

from shadergen.analysis.bounds import Bounds, lies_within
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import find, map_functions, rewrite_block, with_body
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import INT


def clamp_indices(module: Module) -> Module:
    return map_functions(module, lambda f: _clamp(f) if find(f, tree.Index) else f)


def _clamp(function: Function) -> Function:
    bounds = Bounds(function)

    def rule(element: Expr) -> Expr:
        if not (isinstance(element, tree.Index) and element.operands[0].type.kind == "array"):
            return element
        whole, index = element.operands[0], nodes.convert(element.operands[1], "int")
        last = whole.type.length - 1
        if not lies_within(bounds.of(index), (0, last)):
            index = nodes.builtin("max", INT, index, nodes.zero(INT))
            index = nodes.builtin("min", INT, index, nodes.literal(INT, last))
        return nodes.index(whole, index)

    return with_body(function, rewrite_block(function.body, rule))
