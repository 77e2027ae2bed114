"""Operators and built-in functions of vectors and matrices, worked out scalar by scalar.

dot(a, b)    ->    aX * bX + aY * bY
"""

from collections.abc import Callable, Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.constants import is_linear_product
from shadergen.ir.naming import joined, noun_for
from shadergen.ir.tree import Expr
from shadergen.ir.types import Type, vector

Scalars = list[Expr]
# Gives an expression that can be written many times; the word names its temporary, if it needs one.
Share = Callable[[Expr, str], Expr]


def converted(value: Expr, type_: Type) -> Expr:
    if value.type is type_:
        return value
    if value.type.scalar == "bool":
        return nodes.choice(value, nodes.literal(type_, 1), nodes.zero(type_))
    if type_.scalar == "bool":
        return nodes.binary("!=", value, nodes.zero(value.type))
    return nodes.convert(value, type_.scalar)


def _dot(a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    return nodes.chained("+", [nodes.binary("*", x, y) for x, y in zip(a, b, strict=True)])


def _determinant(columns: Sequence[Sequence[Expr]]) -> Expr:
    if len(columns) == 1:
        return columns[0][0]
    total: Expr | None = None
    for row, factor in enumerate(columns[0]):
        minor = _determinant([[*column[:row], *column[row + 1 :]] for column in columns[1:]])
        term = nodes.binary("*", factor, minor)
        total = nodes.binary("+-"[row % 2], total, term) if total else term
    assert total
    return total


class Components:
    def __init__(self, share: Share) -> None:
        self._share = share

    def shared(self, values: Sequence[Expr]) -> Scalars:
        """Hold each value that is not trivial, in a temporary that is named after its position."""
        count = len(values)
        places = "xyzw" if count <= 4 else [f"{n // 4}{'XYZW'[n % 4]}" for n in range(count)]
        return [
            self._share(value, joined(hint := noun_for(value), place * (count > 1), like=hint))
            for value, place in zip(values, places, strict=False)
        ]

    def broadcast(self, operands: Sequence[Scalars]) -> list[tuple[Expr, ...]]:
        size = max(map(len, operands))
        widened = (self.shared(each) * size if len(each) < size else each for each in operands)
        return list(zip(*widened, strict=True))

    def construct(self, type_: Type, operands: Sequence[Scalars]) -> Scalars:
        """Return the scalars of a constructor, which must have been simplified."""
        given = [each for operand in operands for each in operand]
        if type_.is_aggregate:
            return given
        given = [converted(each, vector(type_.scalar, 1)) for each in given]
        return self.shared(given) * type_.size if len(given) < type_.size else given

    def binary(self, operator: str, left: Type, right: Type, a: Scalars, b: Scalars) -> Scalars:
        if operator == "*" and is_linear_product(left, right):
            a, b, rows = self.shared(a), self.shared(b), len(a) // right.rows
            columns = [b[start : start + right.rows] for start in range(0, len(b), right.rows)]
            return [_dot(a[row::rows], column) for column in columns for row in range(rows)]
        results = [nodes.binary(operator, *pair) for pair in self.broadcast([a, b])]
        if operator in ("==", "!="):
            return [nodes.chained("&&" if operator == "==" else "||", results)]
        return results

    def builtin(self, call: tree.Builtin, operands: list[Scalars]) -> Scalars:
        name, first = call.name, operands[0]
        if (operator := row_of(call).operator) and len(operands) == 2:
            return [nodes.binary(operator, *pair) for pair in zip(*operands, strict=True)]
        if name == "mix" and call.operands[2].type.scalar == "bool":
            return [nodes.choice(test, b, a) for a, b, test in zip(*operands, strict=True)]
        match name:
            case "not":
                return [nodes.unary("!", each) for each in first]
            case "any" | "all":
                return [nodes.chained("||" if name == "any" else "&&", first)]
            case "transpose":
                return [
                    x for row in range(call.type.columns) for x in first[row :: call.type.columns]
                ]
            case "dot" if call.operands[0].type.kind == "vector":
                return [_dot(*operands)]
            case "outerProduct":
                column, row = map(self.shared, operands)
                return [nodes.binary("*", c, r) for r in row for c in column]
            case "determinant":
                cells, n = self.shared(first), call.operands[0].type.rows
                return [_determinant([cells[start : start + n] for start in range(0, n * n, n)])]
        scalar = call.type.item or call.type
        return [nodes.builtin(name, scalar, *each) for each in self.broadcast(operands)]
