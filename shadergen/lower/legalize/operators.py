"""Give operators the operand types that WGSL and Godot insist on.

a ^^ b           ->    a != b
bits & 15u       ->    bits & uvec2(15u)
bits >> 3        ->    bits >> 3u
key == other     ->    key.cell == other.cell && key.lit == other.lit
"""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_expressions, with_operands
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import BOOL, UINT
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.lower.legalize.undefined import remainder


def lower_operators(module: Module, can: Abilities) -> Module:
    """Match operand types. A shift count is unsigned, or has the type of what is shifted."""

    def rule(expression: Expr) -> Expr:
        operator, (left, right) = nodes.operator_of(expression), expression.operands
        if operator == "^^":
            return nodes.binary("!=", left, right)
        if operator in ("==", "!=") and left.type.kind not in ("scalar", "vector"):
            equal = nodes.once([left, right], _equal)
            return equal if operator == "==" else nodes.unary("!", equal)
        if operator in nodes.SHIFTS:
            right = nodes.convert(right, left.type.scalar if can.signed_shift_counts else "uint")
            if not can.signed_shift_counts:
                right = nodes.splat(right, left.type)
        elif operator in ("&", "|", "^", "%"):
            left, right = nodes.splat(left, right.type), nodes.splat(right, left.type)
        return with_operands(expression, [left, right])

    return map_expressions(module, rule, tree.Binary, tree.Assign)


def avoid_signed_remainders(module: Module) -> Module:
    """Replace a signed `%`, which naga computes through floats when it reads SPIR-V."""

    def rule(node: tree.Binary, helpers: Helpers) -> Expr:
        is_signed = (node.operator, node.type.scalar) == ("%", "int")
        return remainder(helpers, *node.operands) if is_signed else node

    return map_with_helpers(module, rule, tree.Binary)


def avoid_unsigned_negation(module: Module) -> Module:
    def rule(node: tree.Unary) -> Expr:
        is_unsigned = (node.operator, node.type.scalar) == ("-", "uint")
        return nodes.binary("-", nodes.zero(UINT), *node.operands) if is_unsigned else node

    return map_expressions(module, rule, tree.Unary)


def _equal(left: Expr, right: Expr) -> Expr:
    if left.type.kind in ("scalar", "vector"):
        return nodes.binary("==", left, right)
    return _all(list(map(_equal, nodes.parts(left), nodes.parts(right))))


def _all(tests: Sequence[Expr]) -> Expr:
    """Join tests with `&&`, by halves so that a long array does not make a deep tree."""
    if len(tests) == 1:
        return tests[0]
    middle = len(tests) - 1 if len(tests) <= 8 else len(tests) // 2
    return tree.Binary(BOOL, tests[0].span, (_all(tests[:middle]), _all(tests[middle:])), "&&")
