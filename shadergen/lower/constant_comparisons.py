"""Work out comparisons of constant vectors, which glslang's HLSL compiler would fold to one bool.

lessThan(vec2(1.0, 3.0), vec2(2.0))    ->    bvec2(true, false)
"""

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import VECTOR_COMPARISONS
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import map_expressions
from shadergen.ir.tree import Expr, Module


def fold_comparisons(module: Module) -> Module:
    def rule(call: Expr) -> Expr:
        is_comparison = isinstance(call, tree.Builtin) and call.name in VECTOR_COMPARISONS
        known = constant_value(call) if is_comparison else None
        return nodes.from_value(call.type, known) if known else call

    return map_expressions(module, rule, tree.Builtin)
