"""Rewrite the noise library's tricks for GPUs into what a CPU does faster.

floatBitsToUint(cell + 12734501.0) & 0x7fffffu    ->    uint(int(cell)) + 0x425025u & 0x7fffffu
isHigh ? 1.0 : -1.0                               ->    -1.0 + float(isHigh) * 2.0
"""

from functools import partial

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_bits
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import map_functions, rewrite_block, with_body
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import FLOAT, INT, UINT
from shadergen.lower.abilities import Abilities
from shadergen.lower.helpers import Helpers
from shadergen.lower.simplify.rules import FOR_CPU_NOISE, Rule, is_all, is_same, simplified

_MANTISSA = 0x7FFFFF


def tune_noise(module: Module, can: Abilities) -> Module:
    helpers = Helpers()
    rules: list[Rule] = [_counted_cell, _needless_ceiling]
    rules += [] if can.casts_bits else [_fraction]
    rules += [_computed_choice, partial(_magnitude, helpers=helpers)] if can.mispredicts else []

    def visit(function: Function) -> Function:
        if not is_library_noise(function):
            return function
        return with_body(function, rewrite_block(function.body, lambda e: simplified(e, rules)))

    return helpers.add_to(map_functions(module, visit))


def _folded(operator: str, left: Expr, right: Expr) -> Expr:
    return simplified(nodes.binary(operator, left, right), FOR_CPU_NOISE)


def _counted_cell(node: Expr) -> Expr | None:
    """Convert a cell to an integer, where the library reads it off a float's bits."""
    match node:
        case tree.Binary(
            operator="&", operands=(tree.Builtin(name="floatBitsToUint") as bits, mask)
        ):
            (total,) = bits.operands
            (offset,) = (nodes.operator_of(total) == "+" and constant_value(total.operands[1])) or (
                0,
            )
            if is_all(mask, _MANTISSA) and 2**23 <= offset < 2**24:
                start = _folded("&", nodes.literal(UINT, float_bits(offset)), mask)
                cell = nodes.convert(nodes.convert(total.operands[0], "int"), "uint")
                return nodes.binary("&", nodes.binary("+", cell, start), mask)
    return None


def _needless_ceiling(node: Expr) -> Expr | None:
    """Drop the clamp to 1, free on a GPU, from a smaller number less some squares."""
    match node:
        case tree.Builtin(
            name="min", operands=(tree.Builtin(name="max", operands=(rest, low)) as raised, high)
        ) if is_all(low, 0) and is_all(high, 1):
            while (
                nodes.operator_of(rest) == "-"
                and nodes.operator_of(rest.operands[1]) == "*"
                and is_same(*rest.operands[1].operands)
            ):
                rest = rest.operands[0]
            return raised if isinstance(rest, tree.Literal) and rest.value <= 1 else None
    return None


def _fraction(node: Expr) -> Expr | None:
    """Compute a float whose bits the library sets, where a cast of bits is slow."""
    match node.operands[0] if nodes.detail(node) == "uintBitsToFloat" else None:
        case tree.Binary(
            operator="|", operands=(tree.Literal(value=high), tree.Binary(operator="&") as low)
        ) if is_all(low.operands[1], _MANTISSA) and not int(high) & (_MANTISSA | 2**31):
            base = 2.0 ** ((int(high) >> 23) - 127)
            steps = nodes.convert(nodes.construct(INT, low), "float")
            part = nodes.binary("*", steps, nodes.literal(FLOAT, base / 2**23))
            return nodes.binary("+", nodes.literal(FLOAT, base), part)
    return None


def _magnitude(node: Expr, helpers: Helpers) -> Expr | None:
    match node:
        case tree.Builtin(
            name="abs", operands=(tree.Construct(operands=(tree.Construct() as whole,)),)
        ):
            if (node.type, whole.type, whole.operands[0].type) == (FLOAT, INT, UINT):
                return helpers.call("magnitudeOf", *whole.operands)
    return None


def _is_exact(value: Expr) -> bool:
    """True if sums of such floats need no rounding."""
    return isinstance(value, tree.Literal) and abs(value.value) < 256 and value.value * 256 % 1 == 0


def _computed_choice(choice: Expr) -> Expr | None:
    """Replace `?:` with arithmetic, since a branch on random bits would be mispredicted."""
    if not isinstance(choice, tree.Conditional):
        return None
    test, yes, no = choice.operands
    if choice.type is FLOAT and _is_exact(yes) and _is_exact(no):
        return _folded("+", no, _folded("*", nodes.construct(FLOAT, test), _folded("-", yes, no)))
    if choice.type is UINT and nodes.is_trivial(yes) and nodes.is_trivial(no):
        mask = nodes.binary("-", nodes.zero(UINT), nodes.construct(UINT, test))
        return _folded("+", no, _folded("&", mask, _folded("-", yes, no)))
    return None
