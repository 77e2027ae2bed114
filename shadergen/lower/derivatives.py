"""Keep y pointing up in pictures, on the targets whose rows count from the top.

dFdy(h)    ->    -dFdy(h)
"""

from shadergen.front import nodes, tree
from shadergen.front.builtins import DERIVATIVES
from shadergen.front.traversal import map_expressions, module_expressions, statements
from shadergen.front.tree import Expr, Module


def flip_derivatives(module: Module) -> Module:
    def rule(expression: Expr) -> Expr:
        is_dy = isinstance(expression, tree.Builtin) and expression.name == "dFdy"
        return nodes.unary("-", expression) if is_dy else expression

    return map_expressions(module, rule)


def uses_derivatives(module: Module) -> bool:
    """Whether neighbouring pixels matter. Samplers must have been lowered to explicit levels."""
    return any(
        isinstance(expression, tree.Builtin)
        and (expression.name in DERIVATIVES or expression.name in ("texture", "textureOffset"))
        for expression in module_expressions(module)
    )


def uses_discard(module: Module) -> bool:
    return any(
        isinstance(statement, tree.Jump) and statement.keyword == "discard"
        for function in module.functions
        for statement in statements(function.body)
    )
