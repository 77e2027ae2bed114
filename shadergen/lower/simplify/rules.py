"""Work out what is known of a scalar expression while compiling.

    cell - laps * 0.0    ->    cell

That holds only for finite numbers, so it is for the noise library alone.
"""

import math

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits, narrow
from shadergen.ir.constants import Evaluator
from shadergen.ir.traversal import map_expressions
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import BOOL, FLOAT, INT, UINT, Scalar

_MANTISSA = 0x7FFFFF
_NEUTRAL: dict[str, Scalar] = {"+": 0, "-": 0, "^": 0, "|": 0, "<<": 0, ">>": 0, "*": 1, "/": 1}


def known_number(expression: Expr) -> Scalar | None:
    if isinstance(expression, tree.Name) and expression.type.kind == "scalar":
        return expression.variable.constant[0] if expression.variable.constant else None
    return expression.value if isinstance(expression, tree.Literal) else None


def _is_same(a: Expr, b: Expr) -> bool:
    if known_number(a) is not None:
        return repr(known_number(a)) == repr(known_number(b))
    return (
        (type(a), a.type, len(a.operands)) == (type(b), b.type, len(b.operands))
        and nodes.detail(a) == nodes.detail(b)
        and all(map(_is_same, a.operands, b.operands))
    )


def _foregone(test: Expr) -> bool | None:
    """The outcome of `n == n` or `u >= 0u`, which compilers warn of."""
    if not (isinstance(test, tree.Binary) and test.operator in nodes.COMPARISONS):
        return None
    operator, (left, right) = test.operator, test.operands
    if left.type is not FLOAT and _is_same(left, right):
        return operator in ("==", "<=", ">=")
    for side, always, never in ((right, ">=", "<"), (left, "<=", ">")):
        if side.type is UINT and known_number(side) == 0 and operator in (always, never):
            return operator == always
    return None


def _literal(like: Expr, number: Scalar) -> Expr:
    spelling = hex(int(number)) if like.type is UINT and number > 0xFFFF else ""
    return tree.Literal(like.type, like.span, (), narrow(number, like.type.scalar), spelling)


def fold_plainly(node: Expr) -> Expr:
    """Only what a compiler might refuse or warn of: constant integers, overflows, tautologies."""
    if not node.operands or node.type.kind != "scalar" or isinstance(node, tree.Call):
        return node
    if (outcome := _foregone(node)) is not None:
        return _literal(node, outcome)
    constants = Evaluator()
    value = constants.value(node)
    if value is None or (node.type is FLOAT and node not in constants.exceptional):
        return node
    return _literal(node, value[0])


def fold(node: Expr) -> Expr:
    """For a node whose operands have been folded."""
    numbers = list(map(known_number, node.operands))
    if node.type.kind != "scalar" or isinstance(node, (tree.Call, tree.Literal)):
        return node
    if None not in numbers and (value := Evaluator().value(node)):
        return _literal(node, value[0])
    match node:
        case tree.Conditional(operands=(_, yes, no)):
            if numbers[0] is not None or _is_same(yes, no):
                return no if numbers[0] is False else yes
        case tree.Binary(operator=operator, operands=(left, right)):
            if operator in ("*", "&") and 0 in numbers:
                return nodes.zero(node.type)
            if operator in _NEUTRAL and numbers[1] == _NEUTRAL[operator]:
                return left
            if operator in "+^|*" and numbers[0] == _NEUTRAL[operator]:
                return right
            return _count_of(node) or (fold_plainly(node) if node.type is BOOL else node)
        case tree.Builtin(name="min", operands=(tree.Builtin(name="max") as raised, _)):
            low, high = known_number(raised.operands[1]), numbers[1]
            if (
                low is not None
                and high is not None
                and max(low, _ceiling(raised.operands[0])) <= high
            ):
                return raised
    return node


def _count_of(node: Expr) -> Expr | None:
    """The library reads a whole number off a float's bits; a CPU does better to convert it."""
    match node:
        case tree.Binary(
            operator="&",
            operands=(
                tree.Builtin(
                    name="floatBitsToUint", operands=(tree.Binary(operator="+") as total,)
                ),
                mask,
            ),
        ) if (
            known_number(mask) == _MANTISSA
            and 2**23 <= (known_number(total.operands[1]) or 0) < 2**24
        ):
            start = _literal(node, float_bits(known_number(total.operands[1]) or 0) & _MANTISSA)
            cell = nodes.convert(nodes.convert(total.operands[0], "int"), "uint")
            return nodes.binary("&", nodes.binary("+", cell, start), mask)
    return None


def _ceiling(value: Expr) -> float:
    """Of a number less some squares, such as a corner's fade."""
    match value:
        case tree.Binary(operator="-", operands=(rest, tree.Binary(operator="*") as product)):
            return _ceiling(rest) if _is_same(*product.operands) else math.inf
    return value.value if isinstance(value, tree.Literal) else math.inf


def convert_fractions(module: Module) -> Module:
    """Compute the floats whose bits the library sets, where a cast of bits is slow."""

    def rule(call: tree.Builtin) -> Expr:
        is_cast = isinstance(call, tree.Builtin) and call.name == "uintBitsToFloat"
        return (_fraction_of(call.operands[0]) if is_cast else None) or call

    return map_expressions(module, rule, tree.Builtin)


def _fraction_of(bits: Expr) -> Expr | None:
    match bits:
        case tree.Binary(
            operator="|",
            operands=(tree.Literal(value=high), tree.Binary(operator="&") as low),
        ) if known_number(low.operands[1]) == _MANTISSA and not int(high) & (_MANTISSA | 2**31):
            base = 2.0 ** ((int(high) >> 23) - 127)
            steps = nodes.convert(nodes.construct(INT, low), "float")
            part = nodes.binary("*", steps, nodes.literal(FLOAT, base / 2**23))
            return nodes.binary("+", nodes.literal(FLOAT, base), part)
    return None
