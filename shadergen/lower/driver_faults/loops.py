"""Keep Mesa's optimiser from changing what loops do, and from hiding where they were cut short.

Mesa 22.3 miscounts some loops, and loses values after some that have a single exit. So their tests
are hidden from it, and they get one more exit that is never taken:

    do { ... } while (a);    ->    do { if (never) break; ... } while (a != never);
"""

import math
from dataclasses import replace
from itertools import count

from shadergen.analysis.iterations import rounds_of
from shadergen.ir import nodes, tree
from shadergen.ir.host_inputs import RESOLUTION, SIZE
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import (
    find_everywhere,
    jumps,
    map_statements,
    rewrite_statements,
    subexpressions,
    with_expression,
)
from shadergen.ir.tree import Block, Expr, Module, Stmt, Variable
from shadergen.ir.types import FLOAT, INT
from shadergen.lower.helpers import Helpers

_WIDTH = tree.Uniform(
    Variable("u_width", FLOAT, "uniform", synthetic=True), Parameter("<width>", FLOAT, (1.0,))
)


def has_fragile_loops(module: Module) -> bool:
    return any(map(_is_fragile, find_everywhere(module, tree.Loop)))


def _is_fragile(loop: tree.Loop) -> bool:
    """True unless its only exit is a plain test at its top."""
    if jumps(loop.body, "break", "return") or loop.keyword == "do" or not loop.value:
        return True
    tests = subexpressions(loop.value)
    is_plain = {"==", "!=", "&&"}.isdisjoint(map(nodes.operator_of, tests))
    return nodes.may_write(loop.value) or not is_plain


def anchor_loops(module: Module) -> Module:
    module, numbers = with_width(module), count(1)

    def never() -> Expr:
        """Return a false test. Each differs, or an optimiser would learn from the one before."""
        return nodes.binary("==", output_width(module), nodes.literal(FLOAT, -next(numbers)))

    def hide(statement: Stmt) -> Stmt:
        return with_expression(statement, lambda test: nodes.binary("!=", test, never()))

    def hide_exit(statement: Stmt) -> Block:
        is_exit = isinstance(statement, tree.If) and jumps([statement], "break", "return")
        return (hide(statement) if is_exit else statement,)

    def rule(loop: tree.Loop) -> Block:
        if not _is_fragile(loop):
            return (loop,)
        body = tree.If(never(), (tree.Jump("break"),)), *rewrite_statements(loop.body, hide_exit)
        return (hide(replace(loop, body=body)),)

    return map_statements(module, rule, tree.Loop)


def _width(module: Module) -> Variable | None:
    sizes = (
        u for u in module.uniforms if u.parameter.supplied in (RESOLUTION, SIZE) or u is _WIDTH
    )
    return next((u.variable for u in sizes if u.variable in module.roots), None)


def with_width(module: Module) -> Module:
    """Give a program or a kernel, which may not know its size, a uniform to stand for that."""
    if _width(module):
        return module
    return replace(module.adding(_WIDTH), roots=(*module.roots, _WIDTH.variable))


def output_width(module: Module) -> Expr:
    """Return the output's width, as a positive float that no optimiser can know."""
    size = _width(module)
    assert size
    return nodes.convert(nodes.part(nodes.name(size), 0), "float")


def instrument(module: Module, counter: Variable, helpers: Helpers) -> Module:
    """Make sure that the loop check, which the entry's template adds, sees every long loop."""
    intact = nodes.call(helpers.callee("loopsStillRun"), output_width(module))
    count = nodes.name(counter)
    # An optimiser deletes a loop that has no effect, and all that follows one that has no exit.
    keep_alive = (
        nodes.assign(count, nodes.literal(INT, 1), "+"),
        tree.If(nodes.binary("<", count, nodes.zero(INT)), (tree.Jump("break"),)),
    )

    def rule(statement: Stmt) -> Block:
        if isinstance(statement, tree.Loop) and rounds_of(statement, {}) == math.inf:
            return (replace(statement, body=(*keep_alive, *statement.body)),)
        if isinstance(statement, tree.Jump) and statement.keyword == "discard":
            return (tree.If(intact, (statement,)),)  # a pixel whose loops were cut must report it
        return (statement,)

    return map_statements(module, rule, tree.Loop, tree.Jump)
