"""Remove the stores whose values nothing reads.

float idle = x; float y = 0.0; y = 2.0 * x; return y;    ->    float y = 2.0 * x; return y;
"""

from collections import defaultdict
from functools import partial

from shadergen.analysis.effects import Effects
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    block_variables,
    own_expression,
    rewrite_statements,
    statements,
    stored_whole,
    variables_in,
    with_blocks,
)
from shadergen.ir.tree import Block, Expr, Stmt, Variable


def without_dead_stores(body: Block, effects: Effects) -> Block:
    """Remove the dead stores, but keep the side effects of their values."""
    read: set[Variable] = set()
    feeds: dict[Variable, set[Variable]] = defaultdict(set)
    for variable, values in map(_stored, statements(body)):
        is_needed = variable is None or any(effects.of(value).writes for value in values)
        (read if is_needed or not variable else feeds[variable]).update(variables_in(*values))
    for variable in (pending := list(read)):
        pending += (fresh := feeds[variable] - read)
        read |= fresh

    def rule(statement: Stmt) -> Block:
        variable, values = _stored(statement)
        if variable is None or variable in read:
            return (statement,)
        return tuple(tree.Evaluate(value) for value in values if effects.of(value).writes)

    return _declared_late(rewrite_statements(body, rule), effects)


def _stored(statement: Stmt) -> tuple[Variable | None, list[Expr]]:
    """The function's own variable that a statement sets, and what it reads for that."""
    match statement:
        case tree.Declare(variable=variable, value=value):
            return variable, [value] if value else []
        case tree.Evaluate(tree.Assign() | tree.Increment() as store):
            place, *values = store.operands
            if (root := nodes.root_variable(place)) and root.storage in ("local", "in"):
                while place.operands:
                    place, *subscripts = place.operands
                    values[:0] = subscripts
                return root, values
    return None, list(filter(None, [own_expression(statement)]))


def _declared_late(block: Block, effects: Effects) -> Block:
    """Move each declaration to the assignment that replaces its value before anything reads it."""
    lines: list[Stmt | None] = []
    waiting: dict[Variable, int] = {}
    for statement in block:
        variable, value = stored_whole(statement)
        if variable and value and variable in waiting and variable not in variables_in(value):
            lines[waiting.pop(variable)], statement = None, tree.Declare(variable, value)
        for mentioned in block_variables([statement]) if waiting else ():
            waiting.pop(mentioned, None)
        if isinstance(statement, tree.Declare) and not (value and effects.of(value).writes):
            waiting[statement.variable] = len(lines)
        lines.append(with_blocks(statement, partial(_declared_late, effects=effects)))
    return tuple(filter(None, lines))
