"""Fold the matrix constructors that Mesa gets wrong when their arguments are constant.

mat3x2(1.0)    ->    mat3x2(vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0))
"""

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    map_expressions,
)
from shadergen.ir.tree import Expr, Module


def fold_non_square_constructors(module: Module) -> Module:
    def rule(expression: Expr) -> Expr:
        if isinstance(expression, tree.Construct) and expression.type.kind == "matrix":
            types = (expression.type, expression.operands[0].type)
            resizes = len(expression.operands) == 1 and any(t.is_non_square for t in types)
            if resizes and (value := constant_value(expression)):
                return nodes.from_value(expression.type, value)
        return expression

    return map_expressions(module, rule, tree.Construct)
