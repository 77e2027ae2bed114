"""Avoid the deep nesting that Mesa 22.3 makes of long switches and of many early returns.

It nests each case inside the one before, and whatever follows a `return` or `break` one level
deeper. Below 80 levels its software driver silently computes nonsense.

    if (a) return x;  if (b) ...
    ->    if (a) { result = x; pending = false; }  if (pending) { if (b) ... }  ...
"""

from dataclasses import replace

from shadergen.analysis.flow import jumps_out
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    find_everywhere,
    jumps,
    map_functions,
    map_statements,
    with_blocks,
    with_body,
)
from shadergen.ir.tree import Block, Function, Module, Stmt, Variable
from shadergen.ir.types import BOOL, VOID
from shadergen.lower.legalize.switches import as_ifs, separate_cases

MOST_EXITS = 24


def _is_fragile(switch: tree.Switch) -> bool:
    """llvmpipe also loops forever on a `continue` inside nested switches."""
    return len(switch.cases) > MOST_EXITS or jumps_out((switch,), "continue")


def has_fragile_switch(module: Module) -> bool:
    return any(map(_is_fragile, find_everywhere(module, tree.Switch)))


def avoid_deep_switches(module: Module) -> Module:
    def rule(switch: tree.Switch) -> Block:
        return as_ifs(separate_cases(switch)) if _is_fragile(switch) else (switch,)

    return map_statements(module, rule, tree.Switch)


def merge_many_returns(module: Module) -> Module:
    def merge(function: Function) -> Function:
        has_many = len(jumps(function.body, "return")) > MOST_EXITS
        return _Merger(function).run() if has_many else function

    return map_functions(module, merge)


def with_one_return(function: Function, result: Variable, body: Block) -> Function:
    """Give the function a body that leaves its value in `result`."""
    if result.type is not VOID:
        body = (tree.Declare(result, None), *body, tree.Jump("return", nodes.name(result)))
    return with_body(function, body)


class _Merger:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._result = nodes.temporary("result", function.callee.returns)
        self._pending = nodes.temporary("pending", BOOL)

    def run(self) -> Function:
        start = tree.Declare(self._pending, nodes.literal(BOOL, True))
        return with_one_return(
            self._function, self._result, (start, *self._block(self._function.body))
        )

    def _block(self, block: Block) -> Block:
        """Each stretch after a possible return gets a guard of its own, side by side."""
        result: list[Stmt] = []
        stretch: list[Stmt] | None = None
        for statement in block:
            if stretch is not None and isinstance(statement, tree.Declare):
                # Later stretches need to see the variable.
                variable, value = statement.variable, statement.value
                result.append(statement if variable.constant else tree.Declare(variable, None))
                stretch += (
                    [nodes.assign(nodes.name(variable), value)]
                    if value and not variable.constant
                    else []
                )
                continue
            (result if stretch is None else stretch).extend(self._statement(statement))
            if jumps([statement], "return"):
                result += self._guarded(stretch)
                stretch = []
        return (*result, *self._guarded(stretch))

    def _guarded(self, stretch: list[Stmt] | None) -> Block:
        return (tree.If(nodes.name(self._pending), tuple(stretch)),) if stretch else ()

    def _statement(self, statement: Stmt) -> Block:
        if not jumps([statement], "return"):
            return (statement,)
        if isinstance(statement, tree.Jump):
            store = (
                [nodes.assign(nodes.name(self._result), statement.value)] if statement.value else []
            )
            return (*store, nodes.assign(nodes.name(self._pending), nodes.zero(BOOL)))
        leave = tree.If(nodes.unary("!", nodes.name(self._pending)), (tree.Jump("break"),))
        if isinstance(statement, tree.Loop):
            return (replace(statement, body=(*self._block(statement.body), leave)),)
        if isinstance(statement, tree.Switch):
            return (
                with_blocks(
                    statement, lambda b: (*self._block(b), leave) if jumps(b, "return") else b
                ),
            )
        return (with_blocks(statement, self._block),)
