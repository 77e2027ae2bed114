"""Reshape loops: above all, move out of a `for` header what the target does not allow there.

for (int lo = 0, hi = n; lo < hi; lo++, hi--) { ... }
->    int lo = 0; int hi = n; while (lo < hi) { ...; lo++; hi--; }
"""

from collections.abc import Callable
from dataclasses import replace

from shadergen.front import nodes, tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import blocks, clone, map_statements, own_expression
from shadergen.front.tree import Block, Expr, Module, Stmt
from shadergen.front.types import INT
from shadergen.lower.flow import end_each_round_with


def simplify_headers(module: Module, *, lists: bool, assigning_start: bool = True) -> Module:
    """`lists`: whether the header can hold several declarations and several steps."""

    def fits_start(start: Block) -> bool:
        if len(start) > 1 and not lists:
            return False
        if all(isinstance(statement, tree.Evaluate) for statement in start):
            return assigning_start or not start
        kinds = {
            (s.variable.type, s.variable.storage)
            if isinstance(s, tree.Declare) and s.value
            else None
            for s in start
        }
        kind = kinds.pop()
        return not kinds and kind is not None and bool(kind[0].scalar) and kind[1] == "local"

    def rule(loop: Stmt) -> Block:
        if not isinstance(loop, tree.Loop):
            return (loop,)
        before: Block = ()
        step = loop.step
        if not all(isinstance(s, tree.Evaluate) for s in step) or (len(step) > 1 and not lists):
            loop = replace(loop, step=(), body=end_each_round_with(loop.body, lambda: clone(step)))
        if not fits_start(loop.start) or (step and not loop.step):
            before, loop = loop.start, replace(loop, start=())
        return (*before, loop)

    return map_statements(module, rule, tree.Loop)


def counted_loop(count: int, body: Callable[[Expr], Block]) -> tree.Loop:
    counter = nodes.temporary("i", INT)
    i = nodes.name(counter)
    return tree.Loop(
        "for",
        (tree.Declare(counter, nodes.zero(INT)),),
        nodes.binary("<", i, nodes.literal(INT, count)),
        (tree.Evaluate(tree.Increment(INT, i.span, (i,), "+", True)),),
        body(i),
    )


def count_single_rounds(module: Module) -> Module:
    """Godot's Forward+ renderer makes no pipeline from `do { } while (false)`."""

    def rule(loop: Stmt) -> Block:
        is_do = isinstance(loop, tree.Loop) and loop.keyword == "do"
        if is_do and (condition := own_expression(loop)) and constant_value(condition) == (False,):
            return (counted_loop(1, lambda _: blocks(loop)[1]),)
        return (loop,)

    return map_statements(module, rule, tree.Loop)
