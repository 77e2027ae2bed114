"""Reshape the loops that a target lacks or gets wrong.

for (int lo = 0, hi = n; lo < hi; lo++, hi--) { ... }
->    int lo = 0; int hi = n; while (lo < hi) { ...; lo++; hi--; }

do { ... } while (false);    ->    for (int i = 0; i < 1; i++) { ... }
do { ... } while (a);        ->    while (true) { ...; if (!a) break; }
"""

from dataclasses import replace

from shadergen.analysis.bounds import Bounds
from shadergen.analysis.flow import counted
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import (
    block_writes,
    clone,
    expressions,
    map_statements,
    variables_in,
)
from shadergen.ir.tree import Block, Module
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.flow import end_each_round_with


def simplify_headers(module: Module, can: Abilities) -> Module:
    def is_too_long(part: Block) -> bool:
        """An atomic may have to be printed as several statements."""
        has_atomic = not can.side_effects and any(map(nodes.has_effect, expressions(part)))
        return has_atomic or (len(part) > 1 and not can.header_lists)

    def fits_start(start: Block) -> bool:
        if is_too_long(start):
            return False
        if all(isinstance(statement, tree.Evaluate) for statement in start):
            return can.assigning_start or not start
        kinds = {
            (s.variable.type, s.variable.storage)
            if isinstance(s, tree.Declare) and s.value
            else None
            for s in start
        }
        kind = kinds.pop()
        return not kinds and kind is not None and bool(kind[0].scalar) and kind[1] == "local"

    def rule(loop: tree.Loop) -> Block:
        before: Block = ()
        step = loop.step
        if not all(isinstance(s, tree.Evaluate) for s in step) or is_too_long(step):
            loop = replace(loop, step=(), body=end_each_round_with(loop.body, lambda: clone(step)))
        if not fits_start(loop.start) or (step and not loop.step):
            before, loop = loop.start, replace(loop, start=())
        return (*before, loop)

    return map_statements(module, rule, tree.Loop)


def count_single_rounds(module: Module) -> Module:
    """Replace `do { } while (false)`, of which Godot 4's Forward+ makes no pipeline."""

    def rule(loop: tree.Loop) -> Block:
        is_single = loop.keyword == "do" and loop.value and constant_value(loop.value) == (False,)
        return (nodes.counted_loop(1, lambda _: loop.body) if is_single else loop,)

    return map_statements(module, rule, tree.Loop)


def use_while_loops(module: Module) -> Module:
    """Leave only `while` loops, and `for` loops that count up to a fixed end, as in GDScript."""
    counters = {v for function in module.functions for v in Bounds(function).variables}

    def rule(loop: tree.Loop) -> Block:
        if (parts := counted(loop)) and parts.counter in counters and not parts.end.operands:
            ends = variables_in(parts.end)
            is_shared = isinstance(parts.end, tree.Call) or any(v.storage == "global" for v in ends)
            if not is_shared and ends.isdisjoint(block_writes(loop.body)):
                return (loop,)
        ending, test = loop.step, loop.value
        if loop.keyword == "do" and test:
            leave: Block = (tree.Jump("break"),)
            is_once = isinstance(test, tree.Literal) and not test.value
            ending, test = leave if is_once else (tree.If(nodes.unary("!", test), leave),), None
        body = end_each_round_with(loop.body, lambda: clone(ending))
        return (*loop.start, tree.Loop("while", (), test, (), body, loop.span))

    return map_statements(module, rule, tree.Loop)
