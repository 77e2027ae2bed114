"""Evaluate constant expressions as a GPU would, in 32 bits."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from shadergen.ir import tree
from shadergen.ir.arithmetic import BINARY, dot, narrow
from shadergen.ir.builtins import WHOLE, Row, row_of
from shadergen.ir.tree import Expr, Variable
from shadergen.ir.types import Scalar, Type, Value


def constant_value(expression: Expr, known: Mapping[Variable, Value] | None = None) -> Value | None:
    first = expression
    while first.operands:
        first = first.operands[0]
    if isinstance(first, tree.Name) and not (known or first.variable.constant):
        return None  # the usual case, which needs no evaluator
    return Evaluator(known).value(expression)


class Evaluator:
    def __init__(self, known: Mapping[Variable, Value] | None = None) -> None:
        self._known = dict(known or {})
        self._values: dict[Expr, Value | None] = {}
        # Expressions that overflow or leave their domain on the way. GLSL lets them, but
        # stricter languages refuse to compile them.
        self.exceptional: set[Expr] = set()

    def value(self, expression: Expr) -> Value | None:
        if expression not in self._values:
            self._values[expression] = self._evaluate(expression)
        return self._values[expression]

    def _evaluate(self, expression: Expr) -> Value | None:
        if type(expression) is tree.Literal and abs(expression.value) < 2**31:
            return (expression.value,)
        operands: list[Value] = []
        bound = expression.variables if isinstance(expression, tree.Let) else ()
        for position, operand in enumerate(expression.operands):
            value = self.value(operand)
            if value is None:
                return None
            if position < len(bound):
                self._known[bound[position]] = value
            operands.append(value)
        exact = self._apply(expression, operands)
        if exact is None:
            return None
        scalar = expression.type.scalar
        result = tuple(narrow(number, scalar) for number in exact) if scalar else tuple(exact)
        if (
            not self.exceptional.isdisjoint(expression.operands)
            or not all(map(math.isfinite, result))
            or (expression.type.is_integer and _wrapped(exact, result))
            or _outside_domain(expression, operands)
        ):
            self.exceptional.add(expression)
        return result

    def _apply(self, expression: Expr, operands: list[Value]) -> Sequence[Scalar] | None:
        type_ = expression.type
        match expression:
            case tree.Literal():
                return (expression.value,)
            case tree.Name(variable=variable):
                return self._known.get(variable, variable.constant)
            case tree.Unary(operator="-"):
                return [-number for number in operands[0]]
            case tree.Unary(operator="~"):
                ones = -1 if type_.scalar == "int" else 2**32 - 1
                return [int(number) ^ ones for number in operands[0]]
            case tree.Unary():
                return [not operands[0][0]]
            case tree.Binary():
                return _binary(expression, *operands)
            case tree.Conditional():
                return operands[1] if operands[0][0] else operands[2]
            case tree.Let():
                return operands[-1]
            case tree.Construct():
                return _construct(type_, expression.operands[0].type, operands)
            case tree.Swizzle():
                return [operands[0][component] for component in expression.components]
            case tree.Member():
                start = sum(
                    p.size for p in expression.operands[0].type.parts[: expression.position]
                )
                return operands[0][start : start + type_.size]
            case tree.Index():
                position = int(operands[1][0])
                start = min(max(position, 0), expression.operands[0].type.length - 1) * type_.size
                return operands[0][start : start + type_.size]
            case tree.Builtin(name="transpose"):
                return [
                    x for row in range(type_.columns) for x in operands[0][row :: type_.columns]
                ]
            case tree.Builtin():
                return _builtin(row_of(expression), operands)
        return None


def _builtin(row: Row, operands: list[Value]) -> Sequence[Scalar] | None:
    if (function := row.value) is None:
        return None
    if WHOLE in row.traits:
        result: Sequence[Scalar] | Scalar = function(*operands)
        return result if isinstance(result, Sequence) else [result]

    def component(arguments: Value) -> Any:
        try:
            return function(*arguments)
        except OverflowError:
            return math.inf
        except (ValueError, ZeroDivisionError):
            return math.nan

    return list(map(component, _broadcast(operands)))


def _wrapped(exact: Sequence[Scalar], result: Value) -> bool:
    return any(abs(a - b) >= 1 or a < 0 <= b or a != a for a, b in zip(exact, result, strict=True))


def _outside_domain(expression: Expr, operands: list[Value]) -> bool:
    match expression:
        case tree.Binary(operator="/" | "%"):
            return 0 in operands[1] or (-(2**31) in operands[0] and -1 in operands[1])
        case tree.Binary(operator="<<" | ">>"):
            return any(not 0 <= count < 32 for count in operands[1])
        case tree.Builtin(name="pow"):
            return min(operands[0]) <= 0
        case tree.Builtin(name="clamp"):
            return any(low > high for _, low, high in _broadcast(operands))
        case tree.Builtin(name="smoothstep"):
            return any(low >= high for low, high, _ in _broadcast(operands))
        case tree.Builtin(name="packSnorm4x8"):  # naga folds a negative number wrongly
            return min(operands[0]) < 0
        case tree.Builtin(name="packHalf2x16"):
            return any(abs(number) > 65504 for number in operands[0])
    return False


def _broadcast(operands: Sequence[Value]) -> list[Value]:
    size = max(map(len, operands))
    return list(zip(*(v * size if len(v) == 1 else v for v in operands), strict=True))


def _binary(expression: tree.Binary, a: Value, b: Value) -> Sequence[Scalar]:
    left, right = (operand.type for operand in expression.operands)
    symbol = expression.operator
    if symbol in ("==", "!="):
        return [all(x == y for x, y in zip(a, b, strict=True)) == (symbol == "==")]
    if symbol == "*" and is_linear_product(left, right):
        rows = len(a) // right.rows
        columns = [b[start : start + right.rows] for start in range(0, len(b), right.rows)]
        return [dot(a[row::rows], column) for column in columns for row in range(rows)]
    return [BINARY[symbol](x, y) for x, y in _broadcast((a, b))]


def is_linear_product(left: Type, right: Type) -> bool:
    """Whether `*` on these types is the product of linear algebra, not one per component."""
    kinds = (left.kind, right.kind)
    return "matrix" in kinds and "scalar" not in kinds


def _construct(type_: Type, first: Type, operands: list[Value]) -> Sequence[Scalar]:
    flat = [number for operand in operands for number in operand]
    if type_.is_aggregate:
        return flat
    cells = [(c, r) for c in range(type_.columns) for r in range(type_.rows)]
    if type_.kind == "matrix" and len(flat) == 1:
        return [flat[0] if c == r else 0.0 for c, r in cells]
    if type_.kind == first.kind == "matrix":
        return [
            flat[c * first.rows + r] if c < first.columns and r < first.rows else float(c == r)
            for c, r in cells
        ]
    return flat * type_.size if len(flat) == 1 else flat[: type_.size]
