"""Replace with their values the constant expressions that a target would refuse.

GLSL lets constants wrap around, divide by zero or leave a function's domain. WGSL does not.

    0xF0u << 28    ->    0u
    1.0 / 0.0      ->    uintBitsToFloat(atRunTime(0x7f800000u))
"""

import math

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits
from shadergen.ir.constants import Evaluator
from shadergen.ir.traversal import (
    find,
    function_expressions,
    map_statements,
    map_whole_expressions,
    remembered,
    rewrite,
    with_operands,
)
from shadergen.ir.tree import Block, Expr, Function, Module
from shadergen.ir.types import FLOAT, UINT, Value
from shadergen.lower.helpers import Helpers


def fold_exceptional(module: Module) -> Module:
    constants, helpers = Evaluator(), Helpers()

    def hide_non_finite(expression: Expr) -> Expr:
        if isinstance(expression, tree.Literal) and not math.isfinite(expression.value):
            bits = float_bits(expression.value)
            pattern = tree.Literal(UINT, expression.span, (), bits, hex(bits))
            return nodes.builtin("uintBitsToFloat", FLOAT, helpers.call("atRunTime", pattern))
        return expression

    def visit(expression: Expr) -> Expr:
        value = constants.value(expression)
        if value is not None and (expression in constants.exceptional or _is_misfolded(expression)):
            return rewrite(nodes.from_value(expression.type, value), hide_non_finite)
        operands = [visit(operand) for operand in expression.operands]
        last = constants.value(expression.operands[-1]) if operands else None
        if last and _has_bad_count(expression, last):
            if nodes.operator_of(expression) in nodes.SHIFTS:
                operands[1] = nodes.from_value(operands[1].type, tuple(int(n) & 31 for n in last))
            else:
                operands[1] = helpers.call("atRunTime", operands[1])
        return with_operands(expression, operands)

    def drop_non_finite(local: tree.Declare) -> Block:
        """Remove a constant that is not finite; every use of it has been replaced."""
        return (local,) if all(map(math.isfinite, local.variable.constant or ())) else ()

    module = map_whole_expressions(module, visit, _may_be_exceptional)
    return helpers.add_to(map_statements(module, drop_non_finite, tree.Declare))


@remembered
def _may_be_exceptional(function: Function) -> bool:
    """A quick test that looks only at constants, and at nodes whose last operand is one."""
    constants = Evaluator()
    names = (name for name in find(function, tree.Name) if name.variable.constant)
    known: set[Expr] = {*find(function, tree.Literal), *names}
    if not all(math.isfinite(n) for leaf in known for n in _leaf_value(leaf)):
        return True
    for node in reversed(function_expressions(function)):  # operands first
        if node.operands and node.operands[-1] in known:
            if _has_bad_count(node, constants.value(node.operands[-1])):
                return True
            if constants.value(node) is not None:
                known.add(node)
                if node in constants.exceptional or _is_misfolded(node):
                    return True
    return bool(find(function, tree.Let))


def _leaf_value(leaf: Expr) -> Value:
    if isinstance(leaf, tree.Name):
        return leaf.variable.constant or ()
    return (leaf.value,) if isinstance(leaf, tree.Literal) else ()


def _has_bad_count(node: Expr, last: Value | None) -> bool:
    """Whether it shifts too far, or divides an integer by zero."""
    if not last or not isinstance(node, (tree.Binary, tree.Assign)):
        return False
    if node.operator in nodes.SHIFTS:
        return not all(0 <= count < 32 for count in last)
    return node.operator in ("/", "%") and node.type.is_integer and 0 in last


def _is_misfolded(constant: Expr) -> bool:
    """True if naga would fold it wrongly (`select`, matrices), or Godot would (`min(1, 2)`)."""
    types = (constant.type, *(operand.type for operand in constant.operands))
    if isinstance(constant, tree.Builtin):
        return any(type_.scalar != "float" for type_ in types)
    if isinstance(constant, tree.Binary):
        return any(type_.kind == "matrix" for type_ in types)
    return isinstance(constant, tree.Conditional)
