"""Leave control flow in a shape that every target accepts.

    float f() { if (a) { return 1.0; g(); } }
    ->    float f() { if (a) { return 1.0; } return 0.0; }

A variable that several cases of a switch share also moves in front of the switch.
"""

from collections.abc import Callable, Sequence

from shadergen.analysis.flow import completes, falls_through
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    block_variables,
    find,
    map_functions,
    with_blocks,
    with_body,
)
from shadergen.ir.tree import Block, Function, Module, Stmt
from shadergen.ir.types import VOID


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


def tidy_flow(module: Module) -> Module:
    def tidy(function: Function) -> Function:
        jumps: list[Stmt] = find(function, tree.Jump, tree.Switch)
        if function.body and jumps == [function.body[-1]] and not completes(jumps[0]):
            return function  # one return, at its end
        body = _tidy_block(function.body)
        if function.callee.returns is not VOID and falls_through(body):
            body = (*body, tree.Jump("return", nodes.zero(function.callee.returns)))
        return with_body(function, body)

    return map_functions(module, tidy)


def _tidy_block(block: Block) -> Block:
    result: list[Stmt] = []
    reachable = True
    for statement in block:
        if isinstance(statement, tree.Comment):
            result += [statement] if reachable or statement.trailing else []
        elif not reachable:
            break
        else:
            parts = _tidy_switch(statement) if isinstance(statement, tree.Switch) else [statement]
            result += (with_blocks(part, _tidy_block) for part in parts)
            reachable = completes(statement)
    return tuple(result)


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
