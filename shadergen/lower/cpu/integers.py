"""Give integers a GPU's behaviour: they wrap around, and nothing about them stops the program.

a * b       ->    int(uint(a) * uint(b))        unless it cannot overflow
a << n      ->    a << (n & 31)
a / b       ->    signedQuotient(a, b)
table[i]    ->    table[min(max(i, 0), 7)]
"""

from shadergen.analysis.bounds import WHOLE_RANGE, Bounds, lies_within
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    map_functions,
    rewrite_block,
    rewrite_function,
    with_body,
    with_operands,
)
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import INT, UINT
from shadergen.lower.helpers import Helpers


def wrap_integers(module: Module, *, signed_wraps: bool) -> Module:
    """`signed_wraps`: the language's own `int` does."""
    helpers = Helpers()

    def visit(function: Function) -> Function:
        rule = _Wrapping(Bounds(function), helpers, signed_wraps).rule
        return with_body(function, rewrite_block(function.body, rule))

    return helpers.add_to(map_functions(module, visit))


def _unsigned(value: Expr) -> Expr:
    if isinstance(value, tree.Literal):
        return nodes.literal(UINT, value.value) if value.value < 0 else nodes.convert(value, "uint")
    is_round_trip = isinstance(value, tree.Construct) and value.operands[0].type is UINT
    return value.operands[0] if is_round_trip else nodes.convert(value, "uint")


class _Wrapping:
    def __init__(self, bounds: Bounds, helpers: Helpers, signed_wraps: bool) -> None:
        self._bounds, self._helpers, self._signed_wraps = bounds, helpers, signed_wraps

    def rule(self, node: Expr) -> Expr:
        if node.type not in (INT, UINT):
            return node
        match node:
            case tree.Increment(operands=(target,)):
                if self._signed_wraps or nodes.variable_of(target) in self._bounds.variables:
                    return node
                stepped = nodes.binary(node.operator, target, nodes.literal(node.type, 1))
                return nodes.assign(target, self.rule(stepped)).value
            case tree.Assign(operands=(target, value)) if node.operator:
                whole = nodes.binary(node.operator, target, value)
                return (
                    node
                    if (safe := self.rule(whole)) is whole
                    else nodes.assign(target, safe).value
                )
            case tree.Unary(operator="-") if node.type is UINT or self._may_overflow(node):
                return self.rule(nodes.binary("-", nodes.zero(node.type), *node.operands))
            case tree.Binary():
                return self._binary(node)
        return node

    def _may_overflow(self, node: Expr) -> bool:
        is_safe = self._signed_wraps or lies_within(
            self._bounds.unwrapped(node), WHOLE_RANGE["int"]
        )
        return node.type is INT and not is_safe

    def _binary(self, node: tree.Binary) -> Expr:
        operator, (left, right) = node.operator, node.operands
        low, high = self._bounds.of(right)
        if operator in nodes.SHIFTS:
            right = nodes.convert(right, "int")
            if isinstance(right, tree.Literal):
                right = nodes.literal(INT, int(right.value) & 31)
            elif not lies_within((low, high), (0, 31)):
                right = nodes.binary("&", right, nodes.literal(INT, 31))
        elif operator in "/%" and low <= 0 and high >= -1:
            if (operator, node.type) == ("/", INT):
                return self._helpers.call("signedQuotient", left, right)
            right = nodes.builtin("max", right.type, right, nodes.literal(right.type, 1))
        if operator in ("+", "-", "*", "<<") and self._may_overflow(node):
            second = right if operator == "<<" else _unsigned(right)
            return nodes.construct(INT, nodes.binary(operator, _unsigned(left), second))
        return node if right is node.operands[1] else nodes.binary(operator, left, right)


def clamp_indices(module: Module) -> Module:
    return map_functions(module, _clamp)


def _clamp(function: Function) -> Function:
    bounds = Bounds(function)

    def rule(element: tree.Index) -> Expr:
        if element.operands[0].type.kind != "array":
            return element
        whole, index = element.operands[0], nodes.convert(element.operands[1], "int")
        last = whole.type.length - 1
        if not lies_within(bounds.of(index), (0, last)):
            index = nodes.builtin("max", INT, index, nodes.zero(INT))
            index = nodes.builtin("min", INT, index, nodes.literal(INT, last))
        return with_operands(element, [whole, index])

    return rewrite_function(function, rule, tree.Index)
