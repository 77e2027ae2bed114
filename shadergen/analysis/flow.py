"""Questions about control flow."""

from shadergen.ir import tree
from shadergen.ir.traversal import blocks
from shadergen.ir.tree import Block, Stmt


def without_final_break(body: Block) -> Block:
    """A case's body, less the `break` that ends it."""
    last = next((s for s in reversed(body) if not isinstance(s, tree.Comment)), None)
    if isinstance(last, tree.Jump) and last.keyword == "break":
        position = len(body) - 1 - body[::-1].index(last)
        return body[:position] + body[position + 1 :]
    return body


def falls_through(block: Block) -> bool:
    """Whether the end can be reached. `discard` counts as going on, as it does in WGSL."""
    return all(map(completes, block))


def completes(statement: Stmt) -> bool:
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
