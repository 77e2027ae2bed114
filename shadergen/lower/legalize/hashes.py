"""Fix the order of the additions in a `dot` that feeds `fract`.

A float hash turns the last bit of such a sum into a wholly different result, and Mesa adds the
terms in one order for OpenGL and in another for Vulkan. This is OpenGL's.

    fract(p + dot(p, q))    ->    fract(p + orderedDot3(p, q))
"""

from collections import defaultdict

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find,
    map_functions,
    rewrite_function,
    subexpressions,
)
from shadergen.ir.tree import Expr, Function, Module, Variable
from shadergen.lower.helpers import Helpers
from shadergen.support.spans import Span


def order_hash_sums(module: Module) -> Module:
    helpers = Helpers()

    def order(function: Function) -> Function:
        if not (sums := _sums_that_feed_fract(function)):
            return function

        def rule(call: tree.Builtin) -> Expr:
            # Sums are known by their place, since a node is rebuilt when a sum inside it changes.
            if _is_long_dot(call) and call.span in sums:
                return helpers.call(f"orderedDot{call.operands[0].type.rows}", *call.operands)
            return call

        return rewrite_function(function, rule, tree.Builtin)

    return helpers.add_to(map_functions(module, order))


def _is_long_dot(node: Expr) -> bool:
    return isinstance(node, tree.Builtin) and node.name == "dot" and node.operands[0].type.rows > 2


def _sums_that_feed_fract(function: Function) -> set[Span]:
    if not any(map(_is_long_dot, find(function, tree.Builtin))):
        return set()
    stored: dict[Variable | None, list[Expr]] = defaultdict(list)
    for declared in find(function, tree.Declare):
        stored[declared.variable] += filter(None, [declared.value])
    for store in find(function, tree.Assign):
        stored[nodes.root_variable(store.operands[0])].append(store.operands[1])
    feeding: list[Expr] = [call for call in find(function, tree.Builtin) if call.name == "fract"]
    sums: set[Span] = set()
    while feeding:
        for node in subexpressions(feeding.pop()):
            feeding += stored.pop(node.variable, []) if isinstance(node, tree.Name) else []
            sums |= {node.span} if _is_long_dot(node) else set()
    return sums
