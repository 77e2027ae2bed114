"""Count the one round of `do { } while (false)`, of which Godot's Forward+ makes no pipeline.

do { ... } while (false);    ->    for (int i = 0; i < 1; i++) { ... }
"""

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import blocks, map_statements, own_expression
from shadergen.ir.tree import Block, Module, Stmt


def count_single_rounds(module: Module) -> Module:
    def rule(loop: Stmt) -> Block:
        is_do = isinstance(loop, tree.Loop) and loop.keyword == "do"
        if is_do and (condition := own_expression(loop)) and constant_value(condition) == (False,):
            return (nodes.counted_loop(1, lambda _: blocks(loop)[1]),)
        return (loop,)

    return map_statements(module, rule, tree.Loop)
