"""Keep y pointing up in pictures, on the targets whose rows count from the top.

dFdy(h)    ->    -dFdy(h)
"""

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_expressions
from shadergen.ir.tree import Expr, Module


def flip_derivatives(module: Module) -> Module:
    def rule(expression: Expr) -> Expr:
        is_dy = isinstance(expression, tree.Builtin) and expression.name == "dFdy"
        return nodes.unary("-", expression) if is_dy else expression

    return map_expressions(module, rule, tree.Builtin)
