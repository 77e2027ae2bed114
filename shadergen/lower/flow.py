"""Questions about control flow, and a pass that leaves it in a shape that every target accepts.

It drops unreachable statements, makes a function that runs off its end return zero, and moves a
variable that several cases of a switch share in front of the switch.
"""

from collections.abc import Callable, Sequence

from shadergen.front import nodes, tree
from shadergen.front.traversal import (
    blocks,
    expressions,
    find,
    map_functions,
    with_blocks,
    with_body,
)
from shadergen.front.tree import Block, Function, Module, Stmt
from shadergen.front.types import VOID


def without_final_break(body: Block) -> Block:
    """A case's body, less the `break` that ends it."""
    last = next((s for s in reversed(body) if not isinstance(s, tree.Comment)), None)
    if isinstance(last, tree.Jump) and last.keyword == "break":
        position = len(body) - 1 - body[::-1].index(last)
        return body[:position] + body[position + 1 :]
    return body


def falls_through(block: Block) -> bool:
    """Whether the end can be reached. `discard` counts as going on, as it does in WGSL."""
    return all(map(_completes, block))


def _completes(statement: Stmt) -> bool:
    match statement:
        case tree.Jump():
            return statement.keyword == "discard"
        case tree.If() | tree.Scope():
            return any(map(falls_through, blocks(statement)))
    return True


def _captures(statement: Stmt, keyword: str) -> bool:
    return isinstance(statement, tree.Loop if keyword == "continue" else tree.Loop | tree.Switch)


def jumps_out(block: Block, keyword: str) -> bool:
    """Whether the block has a `break` or `continue` that is meant for what encloses it."""
    return any(
        statement.keyword == keyword
        if isinstance(statement, tree.Jump)
        else not _captures(statement, keyword)
        and any(jumps_out(inner, keyword) for inner in blocks(statement))
        for statement in block
    )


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
        if function.body and jumps == [function.body[-1]] and not _completes(jumps[0]):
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
        elif reachable:
            parts = _tidy_switch(statement) if isinstance(statement, tree.Switch) else [statement]
            result += (with_blocks(part, _tidy_block) for part in parts)
            reachable = _completes(statement)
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
        used_later |= {e.variable for e in expressions(body) if isinstance(e, tree.Name)}
        cases.append(case._replace(body=tuple(body)))
    return [*shared, tree.Switch(switch.value, tuple(reversed(cases)))]
