"""Operators and built-in functions of vectors and matrices, worked out scalar by scalar.

dot(a, b)    ->    aX * bX + aY * bY
"""

from collections.abc import Callable, Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import row_of
from shadergen.ir.constants import is_linear_product
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT, Type, vector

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


def _minus(a: Expr, b: Expr) -> Expr:
    return nodes.binary("-", a, b)


def _times(a: Expr, b: Expr) -> Expr:
    return nodes.binary("*", a, b)


def _determinant(columns: Sequence[Sequence[Expr]]) -> Expr:
    if len(columns) == 1:
        return columns[0][0]
    total: Expr | None = None
    for row, factor in enumerate(columns[0]):
        minor = _determinant([[*column[:row], *column[row + 1 :]] for column in columns[1:]])
        term = _times(factor, minor)
        total = nodes.binary("+-"[row % 2], total, term) if total else term
    assert total
    return total


class Components:
    def __init__(self, share: Share) -> None:
        self._share = share

    def shared(self, values: Sequence[Expr], hint: str = "value") -> Scalars:
        return [self._share(value, hint) for value in values]

    def broadcast(self, operands: Sequence[Scalars]) -> list[tuple[Expr, ...]]:
        size = max(map(len, operands))
        widened = (self.shared(each) * size if len(each) < size else each for each in operands)
        return list(zip(*widened, strict=True))

    def construct(self, type_: Type, operands: Sequence[Scalars]) -> Scalars:
        """Constructors must have been simplified."""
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
            case "distance":
                return [self._length(self.shared(list(map(_minus, *operands)), "gap"))]
            case "length" | "normalize" | "cross" | "reflect" | "refract" | "faceforward":
                return self._geometry(name, *map(self.shared, operands))
            case "outerProduct":
                column, row = map(self.shared, operands)
                return [_times(c, r) for r in row for c in column]
            case "determinant":
                cells, n = self.shared(first), call.operands[0].type.rows
                return [_determinant([cells[start : start + n] for start in range(0, n * n, n)])]
        scalar = call.type.item or call.type
        return [nodes.builtin(name, scalar, *each) for each in self.broadcast(operands)]

    @staticmethod
    def _length(parts: Scalars) -> Expr:
        return nodes.builtin("sqrt", FLOAT, _dot(parts, parts))

    def _geometry(self, name: str, a: Scalars, *rest: Scalars) -> Scalars:
        zero, one = nodes.zero(FLOAT), nodes.literal(FLOAT, 1)
        if name == "length":
            return [self._length(a)]
        if name == "normalize":
            length = self._share(self._length(a), "length")
            return [nodes.binary("/", each, length) for each in a]
        b = rest[0]
        if name == "cross":
            return [
                _minus(_times(a[i - 2], b[i - 1]), _times(a[i - 1], b[i - 2])) for i in range(3)
            ]
        if name == "faceforward":
            faces = self._share(nodes.binary("<", _dot(rest[1], b), zero), "faces")
            return [nodes.choice(faces, each, nodes.unary("-", each)) for each in a]
        cosine = self._share(_dot(b, a), "cosine")
        if name == "reflect":
            twice = _times(nodes.literal(FLOAT, 2), cosine)
            return [_minus(x, _times(twice, y)) for x, y in zip(a, b, strict=True)]
        (eta,) = rest[1]
        sine = _times(_times(eta, eta), _minus(one, _times(cosine, cosine)))
        left = self._share(_minus(one, sine), "k")
        root = nodes.builtin("sqrt", FLOAT, nodes.builtin("max", FLOAT, left, zero))
        bend = self._share(nodes.binary("+", _times(eta, cosine), root), "bend")
        is_trapped = nodes.binary("<", left, zero)
        bent = (_minus(_times(eta, x), _times(bend, y)) for x, y in zip(a, b, strict=True))
        return [nodes.choice(is_trapped, zero, each) for each in bent]
