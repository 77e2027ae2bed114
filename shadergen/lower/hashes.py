"""Fix the order of the additions in a `dot` that feeds `fract`.

A float hash turns the last bit of such a sum into a wholly different result, and Mesa adds the
terms in one order for OpenGL and in another for Vulkan. This is OpenGL's.

    fract(p + dot(p, q))    ->    fract(p + orderedDot3(p, q))
"""

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    expressions,
    find,
    map_functions,
    rewrite_block,
    statements,
    subexpressions,
    with_body,
)
from shadergen.ir.tree import Expr, Function, Module, Variable
from shadergen.lower.helpers import Helpers
from shadergen.support.spans import Span


def order_hash_sums(module: Module) -> Module:
    helpers = Helpers()

    def order(function: Function) -> Function:
        if not (sums := _sums_that_feed_fract(function)):
            return function

        def rule(expression: Expr) -> Expr:
            # By place, since a node is rebuilt when a sum inside it changes.
            if _is_long_dot(expression) and expression.span in sums:
                callee = helpers.callee(f"orderedDot{expression.operands[0].type.rows}")
                return nodes.call(callee, *expression.operands)
            return expression

        return with_body(function, rewrite_block(function.body, rule))

    return helpers.add_to(map_functions(module, order))


def _is_long_dot(node: Expr) -> bool:
    return isinstance(node, tree.Builtin) and node.name == "dot" and node.operands[0].type.rows > 2


def _sums_that_feed_fract(function: Function) -> set[Span]:
    if not any(map(_is_long_dot, find(function, tree.Builtin))):
        return set()
    every = expressions(function.body)
    stored: dict[Variable | None, list[Expr]] = {}
    for statement in statements(function.body):
        if isinstance(statement, tree.Declare) and statement.value:
            stored.setdefault(statement.variable, []).append(statement.value)
    for node in every:
        if isinstance(node, tree.Assign):
            stored.setdefault(nodes.root_variable(node.operands[0]), []).append(node.operands[1])
    feeding: list[Expr] = [
        node for node in every if isinstance(node, tree.Builtin) and node.name == "fract"
    ]
    sums: set[Span] = set()
    while feeding:
        for node in subexpressions(feeding.pop()):
            feeding += stored.pop(node.variable, []) if isinstance(node, tree.Name) else []
            sums |= {node.span} if _is_long_dot(node) else set()
    return sums
