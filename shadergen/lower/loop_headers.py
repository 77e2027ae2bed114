"""Move out of a `for` header what the target does not allow there.

for (int lo = 0, hi = n; lo < hi; lo++, hi--) { ... }
->    int lo = 0; int hi = n; while (lo < hi) { ...; lo++; hi--; }
"""

from dataclasses import replace

from shadergen.ir import tree
from shadergen.ir.traversal import clone, map_statements
from shadergen.ir.tree import Block, Module, Stmt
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
