"""Remove assignments whose results nothing reads."""

from collections.abc import Mapping

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    own_expression,
    rewrite_statements,
    statements,
    variables_in,
)
from shadergen.ir.tree import Block, Stmt, Variable


def without_dead_stores(body: Block) -> tuple[Block, set[Variable]]:
    """Return the trimmed body, and the variables that it still uses."""
    live: set[Variable] = set()
    feeds: dict[Variable, set[Variable]] = {}
    for statement in statements(body):
        if expression := own_expression(statement):
            stored = _plain_store(statement)
            (feeds.setdefault(stored, set()) if stored else live).update(variables_in(expression))
            if isinstance(statement, tree.Declare) and not stored:
                live.add(statement.variable)
    live = with_what_feeds_them(live, feeds)

    def rule(statement: Stmt) -> Block:
        stored = _plain_store(statement)
        return () if stored and stored not in live else (statement,)

    return rewrite_statements(body, rule), live


def with_what_feeds_them(
    live: set[Variable], feeds: Mapping[Variable, set[Variable]]
) -> set[Variable]:
    """`feeds` has, for each variable, those that its stores read."""
    found, pending = set(live), list(live)
    while pending:
        fresh = feeds.get(pending.pop(), set()) - found
        found |= fresh
        pending += fresh
    return found


def _plain_store(statement: Stmt) -> Variable | None:
    """The function's own variable that a statement sets, if it does nothing else."""
    match statement:
        case tree.Declare(value=value) if value is None or not nodes.may_write(value):
            return statement.variable
        case tree.Evaluate(tree.Assign() | tree.Increment() as store):
            target = store.operands[0]
            if isinstance(target, tree.Name) and target.variable.storage in ("local", "in"):
                return None if nodes.may_write(store.operands[-1]) else target.variable
    return None
