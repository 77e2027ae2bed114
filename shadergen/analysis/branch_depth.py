"""Estimate how deeply branches nest once Mesa has inlined the calls and removed the jumps.

Its software driver ignores every condition below 80 levels.
"""

from collections.abc import Mapping

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import blocks, own_expression
from shadergen.ir.tree import Block, Callee, Expr, Module, Stmt

# Leaves room for what wrappers and translators add.
SAFE_DEPTH = 72
# The loop's test, its step, and the guard that wgpu adds.
_PER_LOOP = 3


def branch_depth(module: Module) -> int:
    """Return the deepest nesting in any function of a pruned module."""
    depths: dict[Callee, int] = {}
    for function in module.functions:
        depths[function.callee] = _block(function.body, depths)[0]
    return max(depths.values(), default=0)


def _block(block: Block, calls: Mapping[Callee, int]) -> tuple[int, set[str]]:
    """Return its depth and the jumps that leave it. What follows a jump lies a level deeper."""
    level, deepest, jumps = 0, 0, set[str]()
    for statement in block:
        depth, leaving = _statement(statement, calls)
        deepest = max(deepest, level + depth)
        level += bool(leaving)
        jumps |= leaving
    return deepest, jumps


def _statement(statement: Stmt, calls: Mapping[Callee, int]) -> tuple[int, set[str]]:
    inner = [_block(block, calls) for block in blocks(statement)]
    value = own_expression(statement)
    depth = max([_expression(value, calls) if value else 0, *(depth for depth, _ in inner)])
    jumps = set[str]().union(*(leaving for _, leaving in inner))
    match statement:
        case tree.Jump():
            return depth, {statement.keyword} - {"discard"}
        case tree.If():
            return depth + 1, jumps
        case tree.Loop():
            return depth + _PER_LOOP, jumps & {"return"}
        case tree.Switch():
            return depth + _PER_LOOP + len(inner), jumps - {"break"}
    return depth, jumps


def _expression(expression: Expr, calls: Mapping[Callee, int]) -> int:
    """Return the depth of its branches. A choice between plain values needs none."""
    depth = max((_expression(operand, calls) for operand in expression.operands), default=0)
    if isinstance(expression, tree.Call):
        return max(depth, calls.get(expression.callee, 0))
    is_lazy = nodes.is_lazy(expression)
    is_chain = is_lazy and isinstance(expression.operands[-1], tree.Conditional)
    return depth + bool(is_chain or (is_lazy and depth))
