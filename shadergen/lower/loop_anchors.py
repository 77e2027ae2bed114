"""Hide from an optimiser when a loop ends, and give it one more exit that is never taken.

Mesa 22.3 miscounts some loops, and loses values after some that have a single exit. Users never get
this code.

do { ... } while (a);    ->    do { if (never) break; ... } while (a != never);
"""

from dataclasses import replace
from itertools import count

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find_everywhere,
    map_statements,
    rewrite_statements,
    statements,
    subexpressions,
    with_expression,
    written_variables,
)
from shadergen.ir.tree import Block, Expr, Module, Stmt
from shadergen.ir.types import FLOAT
from shadergen.lower.probe import output_width


def has_fragile_loops(module: Module) -> bool:
    return any(map(_is_fragile, find_everywhere(module, tree.Loop)))


def _is_fragile(loop: Stmt) -> bool:
    """Any but one whose only exit is a plain test at its top."""
    if not isinstance(loop, tree.Loop):
        return False
    if _leaves(loop.body) or loop.keyword == "do" or not loop.value:
        return True
    tests = subexpressions(loop.value)
    return bool(written_variables(tests)) or any(
        isinstance(test, tree.Call) or getattr(test, "operator", "") in ("==", "!=", "&&")
        for test in tests
    )


def _leaves(block: Block) -> bool:
    return any(
        isinstance(s, tree.Jump) and s.keyword in ("break", "return") for s in statements(block)
    )


def anchor_loops(module: Module) -> Module:
    numbers = count(1)

    def never() -> Expr:
        """Each is different, since past an exit an optimiser knows that its test was false."""
        return nodes.binary("==", output_width(module), nodes.literal(FLOAT, -next(numbers)))

    def hide(statement: Stmt) -> Stmt:
        return with_expression(statement, lambda test: nodes.binary("!=", test, never()))

    def hide_exit(statement: Stmt) -> Block:
        is_exit = isinstance(statement, tree.If) and _leaves((statement,))
        return (hide(statement) if is_exit else statement,)

    def rule(loop: Stmt) -> Block:
        if not (isinstance(loop, tree.Loop) and _is_fragile(loop)):
            return (loop,)
        body = tree.If(never(), (tree.Jump("break"),)), *rewrite_statements(loop.body, hide_exit)
        return (hide(replace(loop, body=body)),)

    return map_statements(module, rule, tree.Loop)
