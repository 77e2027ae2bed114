"""Cut expressions that nest deeper than Tint's parser goes.

f(f(f(...)))    ->    float inner = f(f(...)); f(inner)
"""

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    function_statements,
    map_whole_expressions,
    own_expression,
    with_operands,
)
from shadergen.ir.tree import Expr, Function, Module

_DEEPEST = 56


def limit_depth(module: Module) -> Module:
    return map_whole_expressions(module, lambda expression: _cut(expression)[0], _may_be_deep)


def _may_be_deep(function: Function) -> bool:
    level = [own for own in map(own_expression, function_statements(function)) if own]
    for _ in range(_DEEPEST):
        if not (level := [operand for node in level for operand in node.operands]):
            return False
    return True


def _cut(expression: Expr) -> tuple[Expr, int]:
    if not expression.operands:
        return expression, 0
    operands, depths = zip(*[_cut(operand) for operand in expression.operands], strict=True)
    expression, depth = with_operands(expression, operands), max(depths) + 1
    if isinstance(expression, tree.Conditional):
        depth = max(*depths[:2], depths[2] - 1) + 1  # a long chain of these becomes `if`s
    if depth < _DEEPEST or not expression.type.size or nodes.root_variable(expression):
        return expression, depth
    return nodes.named(expression, "inner"), 0
