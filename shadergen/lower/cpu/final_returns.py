"""End with a `return` each function whose end a strict compiler believes it can reach.

float f() { for (int i = 0; i < 4; i++) { return 1.0; } }    ->    ... return 0.0; }
"""

from shadergen.analysis.flow import falls_through, jumps_out
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import blocks, map_functions, with_blocks, with_body
from shadergen.ir.tree import Block, Function, Module, Stmt
from shadergen.ir.types import VOID


def add_final_returns(module: Module, *, follows_loops: bool) -> Module:
    """`follows_loops`: the compiler sees when nothing leaves a loop or a switch, and then warns of
    all that follows it.
    """

    def goes_on(block: Block) -> bool:
        return all(map(completes, block)) if follows_loops else falls_through(block)

    def completes(statement: Stmt) -> bool:
        inner = blocks(statement)
        match statement:
            case tree.Loop():
                is_endless = statement.value is None or constant_value(statement.value) == (True,)
                tests = (
                    statement.keyword != "do"
                    or goes_on(statement.body)
                    or jumps_out(statement.body, "continue")
                )
                return jumps_out(statement.body, "break") or (tests and not is_endless)
            case tree.Switch():
                return any(jumps_out(body, "break") or goes_on(body) for body in inner)
            case tree.If():
                return any(map(goes_on, inner))
        return not isinstance(statement, tree.Jump)

    def reachable(block: Block) -> Block:
        end = next((n + 1 for n, each in enumerate(block) if not goes_on((each,))), len(block))
        return tuple(with_blocks(statement, reachable) for statement in block[:end])

    def visit(function: Function) -> Function:
        body, returns = reachable(function.body), function.callee.returns
        if returns is not VOID and goes_on(body):
            body += (tree.Jump("return", nodes.zero(returns)),)
        return with_body(function, body)

    return map_functions(module, visit)
