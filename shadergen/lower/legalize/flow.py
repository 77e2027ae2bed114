"""Leave control flow in a shape that every target accepts.

    float f() { if (a) { return 1.0; g(); } }
    ->    float f() { if (a) { return 1.0; } return 0.0; }

A variable that several cases of a switch share also moves in front of the switch.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from shadergen.analysis.flow import completes, falls_through, may_go_on
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    block_variables,
    clone,
    find,
    map_functions,
    rewrite_statements,
    with_blocks,
    with_body,
)
from shadergen.ir.tree import Block, Expr, Function, Module, Stmt
from shadergen.ir.types import BOOL, VOID
from shadergen.support.stages import Stage


def replace_continues(block: Block, replacement: Callable[[], Sequence[Stmt]]) -> Block:
    """Replace each `continue` that is meant for the loop around this block."""
    result: list[Stmt] = []
    for statement in block:
        if isinstance(statement, tree.Jump) and statement.keyword == "continue":
            result += replacement()
        elif isinstance(statement, tree.Loop):
            result.append(statement)
        else:
            result.append(with_blocks(statement, lambda b: replace_continues(b, replacement)))
    return tuple(result)


def end_each_round_with(body: Block, make: Callable[[], Sequence[Stmt]]) -> Block:
    """Run statements at the end of a loop's body, also when `continue` gets there."""
    body = replace_continues(body, lambda: (*make(), tree.Jump("continue")))
    return (*body, *make()) if falls_through(body) else body


def with_test_after(loop: tree.Loop, lines: Sequence[Stmt], test: Expr | None) -> list[Stmt]:
    """Give the loop this test, and run `lines` each time before it is evaluated."""
    if not (lines and test):
        return [replace(loop, value=test)]
    if loop.keyword != "do":
        leave = tree.If(nodes.unary("!", test), (tree.Jump("break"),))
        return [replace(loop, value=None, body=(*lines, leave, *loop.body))]
    again = nodes.temporary("again", BOOL)
    decide = (*lines, nodes.assign(nodes.name(again), test))
    body = end_each_round_with(loop.body, lambda: clone(decide))
    return [tree.Declare(again, None), replace(loop, value=nodes.name(again), body=body)]


def tidy_flow(module: Module, *, follows_loops: bool = False) -> Module:
    """Tidy each function. With `follows_loops`, nothing is left after a loop with no exit."""
    goes_on = may_go_on if follows_loops else falls_through

    def tidy_block(block: Block) -> Block:
        result: list[Stmt] = []
        reachable = True
        for statement in block:
            if isinstance(statement, tree.Comment):
                result += [statement] if reachable or statement.trailing else []
            elif not reachable:
                break
            else:
                parts = (
                    _tidy_switch(statement) if isinstance(statement, tree.Switch) else [statement]
                )
                result += (with_blocks(part, tidy_block) for part in parts)
                reachable = goes_on((statement,))
        return tuple(result)

    def tidy(function: Function) -> Function:
        exits: list[Stmt] = find(function, tree.Jump, tree.Switch, *[tree.Loop] * follows_loops)
        if function.body and exits == [function.body[-1]] and not completes(exits[0]):
            return function  # it has one return, at its end
        body = tidy_block(function.body)
        if function.callee.returns is not VOID and goes_on(body):
            body = (*body, tree.Jump("return", nodes.zero(function.callee.returns)))
        return with_body(function, body)

    return map_functions(module, tidy)


def _tidy_switch(switch: tree.Switch) -> list[Stmt]:
    if not switch.cases:
        return [tree.Evaluate(switch.value)]
    shared: list[Stmt] = []
    cases: list[tree.Case] = []
    used_later: set[tree.Variable] = set()
    for case in reversed(switch.cases):
        body: list[Stmt] = []
        for statement in case.body:
            if not isinstance(statement, tree.Declare) or statement.variable not in used_later:
                body.append(statement)
            elif constant := statement.variable.constant:
                value = nodes.from_value(statement.variable.type, constant)
                shared.append(tree.Declare(statement.variable, value))
            else:
                shared.append(tree.Declare(statement.variable, None))
                if statement.value:
                    body.append(nodes.assign(nodes.name(statement.variable), statement.value))
        if not cases and falls_through(tuple(body)):
            body.append(tree.Jump("break"))  # GLSL ES wants a statement after the last label
        used_later |= block_variables(body)
        cases.append(case._replace(body=tuple(body)))
    return [*shared, tree.Switch(switch.value, tuple(reversed(cases)))]


def around_entries(
    module: Module, before: Mapping[Stage, Sequence[Stmt]], after: Mapping[Stage, Sequence[Stmt]]
) -> Module:
    """Run statements at the start of each stage's entry point, and wherever that returns."""

    def change(function: Function) -> Function:
        if not function.stage:
            return function
        ending = tuple(after.get(function.stage, ()))

        def rule(statement: Stmt) -> Block:
            returns = isinstance(statement, tree.Jump) and statement.keyword == "return"
            return (*clone(ending), statement) if returns else (statement,)

        body = rewrite_statements(function.body, rule)
        last = ending if falls_through(body) else ()
        return with_body(function, (*before.get(function.stage, ()), *body, *last))

    return map_functions(module, change)
