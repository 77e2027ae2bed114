"""Answer questions about control flow: what can be reached, and how a loop counts."""

from typing import NamedTuple

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import block_writes, blocks, variables_in
from shadergen.ir.tree import Block, Expr, Stmt, Variable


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


class Counted(NamedTuple):
    """The parts of `for (T counter = first; counter < end; step)`, with any test in place of <."""

    counter: Variable
    first: Expr
    test: str
    end: Expr
    step: tree.Increment | tree.Assign

    @property
    def counts_up_by_one(self) -> bool:
        is_increment = isinstance(self.step, tree.Increment) and self.step.operator == "+"
        return is_increment and self.test in ("<", "<=")


def counted(loop: Stmt) -> Counted | None:
    """Return the loop's parts, if it has that form and only its step changes the counter."""
    match loop:
        case tree.Loop(
            start=(tree.Declare(variable=counter, value=Expr() as first),),
            value=tree.Binary(operator=test, operands=(tested, end)),
            step=(tree.Evaluate(tree.Increment() | tree.Assign() as step),),
        ) if nodes.variable_of(tested) is nodes.variable_of(step.operands[0]) is counter:
            if counter not in block_writes(loop.body) | variables_in(end):
                return Counted(counter, first, test, end, step)
    return None


def may_go_on(block: Block) -> bool:
    """Like `falls_through`, but it also sees when nothing leaves a loop or a switch."""

    def goes_on(statement: Stmt) -> bool:
        match statement:
            case tree.Loop(value=test, body=body):
                is_endless = test is None or constant_value(test) == (True,)
                is_tested = (
                    statement.keyword != "do" or may_go_on(body) or jumps_out(body, "continue")
                )
                return jumps_out(body, "break") or (is_tested and not is_endless)
            case tree.Switch():
                return any(
                    jumps_out(body, "break") or may_go_on(body) for body in blocks(statement)
                )
            case tree.If():
                return any(map(may_go_on, blocks(statement)))
        return not isinstance(statement, tree.Jump)

    return all(map(goes_on, block))
