"""Build sums and products of derivatives, leaving out what a person would: zeros and ones."""

from collections.abc import Iterable, Iterator
from functools import reduce

from shadergen.ir import nodes, tree
from shadergen.ir.tree import Expr
from shadergen.ir.types import FLOAT, Type
from shadergen.lower.simplify.rules import is_all, negated, picked, plain_constant, simplified


def folded(expression: Expr) -> Expr:
    return simplified(expression, (plain_constant, picked))


def times(factor: Expr, rate: Expr) -> Expr:
    """Multiply component by component. A scalar result stands for all components."""
    if is_all(factor, 1) or is_all(rate, 0):
        return rate
    if is_all(rate, 1) or is_all(factor, 0):
        return factor
    if (positive := negated(factor)) is not None:
        return folded(nodes.unary("-", times(positive, rate)))
    match factor:
        case tree.Binary(operator="/", operands=(one, divisor)) if is_all(one, 1):
            if _scaled(rate)[1] is rate:
                return folded(nodes.binary("/", rate, divisor))
    if factor.type.kind == rate.type.kind == "matrix":
        return nodes.builtin("matrixCompMult", rate.type, factor, rate)
    scale, direction = _scaled(rate)
    if factor.type is FLOAT and direction is not rate:
        return times(times(factor, scale), direction)
    is_product = isinstance(rate, tree.Binary) and not isinstance(factor, tree.Binary)
    is_swapped = rate.type is FLOAT and (is_product or factor.type is not FLOAT)
    return folded(nodes.binary("*", *((rate, factor) if is_swapped else (factor, rate))))


def _scaled(rate: Expr) -> tuple[Expr, Expr]:
    """Split a rate into a number and a vector, since it is cheapest to multiply numbers first."""
    one = nodes.literal(FLOAT, 1)
    match rate:
        case tree.Unary(operator="-", operands=(inner,)) if rate.type.kind == "vector":
            scale, direction = _scaled(inner)
            return nodes.unary("-", scale), direction
        case tree.Binary(operands=(left, right)) if rate.type.kind == "vector":
            if rate.operator == "*" and left.type is FLOAT:
                return left, right
            if rate.operator == "/" and right.type is FLOAT:
                return nodes.binary("/", one, right), left
    return one, rate


def _addends(expression: Expr) -> Iterator[Expr]:
    match expression:
        case tree.Binary(operator="+" | "-", operands=(left, right)) if left.type is right.type:
            yield from _addends(left)
            yield right if expression.operator == "+" else nodes.unary("-", right)
        case _:
            yield expression


def total(terms: Iterable[Expr]) -> Expr:
    """Add the terms, gathering the multiples of one vector."""

    def plus(sum_: Expr, term: Expr) -> Expr:
        positive = negated(term)
        return folded(nodes.binary("-" if positive else "+", sum_, positive or term))

    kept = [term for term in terms if not is_all(term, 0)]
    addends = [each for term in kept for each in _addends(term)]
    groups: dict[object, list[tuple[Expr, Expr]]] = {}
    for position, (scale, direction) in enumerate(map(_scaled, addends)):
        is_named = isinstance(direction, tree.Name) and direction.type.kind == "vector"
        key = nodes.variable_of(direction) if is_named else position
        groups.setdefault(key, []).append((scale, direction))
    if len(groups) < len(addends):
        kept = [times(reduce(plus, [s for s, _ in each]), each[0][1]) for each in groups.values()]
    return reduce(plus, kept) if kept else nodes.zero(FLOAT)


def filled(expression: Expr, type_: Type) -> Expr:
    """Widen a scalar to this type, with its value in every component."""
    if expression.type is type_:
        return expression
    if is_all(expression, 0):
        return nodes.zero(type_)
    if type_.kind == "matrix":
        return nodes.binary("+", nodes.zero(type_), expression)
    return nodes.splat(expression, type_)


def component(vector: Expr, position: int) -> Expr:
    return vector if vector.type.kind == "scalar" else folded(nodes.part(vector, position))


def dot(slope: Expr, way: Expr) -> Expr:
    parts = [component(way, n) for n in range(way.type.rows)]
    moving = [n for n, part in enumerate(parts) if not is_all(part, 0)]
    if len(moving) > 1:
        return nodes.builtin("dot", FLOAT, slope, way)
    return total(times(component(slope, n), parts[n]) for n in moving)
