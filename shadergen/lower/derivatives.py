"""Keep y pointing up in pictures, on the targets whose rows count from the top.

dFdy(h)    ->    -dFdy(h)
"""

from shadergen.front import nodes, tree
from shadergen.front.builtins import DERIVATIVES
from shadergen.front.traversal import find_everywhere, map_expressions
from shadergen.front.tree import Expr, Module


def flip_derivatives(module: Module) -> Module:
    def rule(expression: Expr) -> Expr:
        is_dy = isinstance(expression, tree.Builtin) and expression.name == "dFdy"
        return nodes.unary("-", expression) if is_dy else expression

    return map_expressions(module, rule, tree.Builtin)


def uses_derivatives(module: Module) -> bool:
    """Whether neighbouring pixels matter. Samplers must have been lowered to explicit levels."""
    return any(
        call.name in DERIVATIVES or call.name in ("texture", "textureOffset")
        for call in find_everywhere(module, tree.Builtin)
    )


def uses_discard(module: Module) -> bool:
    return any(jump.keyword == "discard" for jump in find_everywhere(module, tree.Jump))
