"""Do column by column what a target cannot do on whole matrices.

    1.0 - m    ->    mat2(1.0 - m[0], 1.0 - m[1])

Godot has no non-square matrices. For it, everything on them is reduced to making one from columns
and taking a column, which its printer does with a padded square matrix.
"""

from collections.abc import Callable
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.constants import is_linear_product
from shadergen.ir.traversal import map_expressions
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import FLOAT, Type
from shadergen.lower.abilities import Abilities

_OPERATIONS = (tree.Binary, tree.Assign, tree.Unary, tree.Increment, tree.Builtin)


def lower_matrices(module: Module, can: Abilities) -> Module:
    def lacks(*types: Type) -> bool:
        return not can.non_square_matrices and any(type_.is_non_square for type_ in types)

    def is_native(operator: str, left: Type, right: Type) -> bool:
        if "matrix" not in (left.kind, right.kind) or operator in ("", "==", "!="):
            return True
        return not lacks(left, right) and (operator == "*" or (operator != "/" and left is right))

    def binary(operator: str, left: Expr, right: Expr) -> Expr:
        if is_native(operator, left.type, right.type):
            return nodes.binary(operator, left, right)
        if operator == "*" and is_linear_product(left.type, right.type):
            return nodes.once([left, right], _product)
        return _by_column(operator, left, right)

    def rule(expression: Expr) -> Expr:
        operands, type_ = expression.operands, expression.type
        types = [operand.type for operand in operands]
        if not types or "matrix" not in (type_.kind, types[0].kind, types[-1].kind):
            return expression
        match expression:
            case tree.Binary(operator=operator) if not is_native(operator, *types):
                return binary(operator, *operands)
            case tree.Assign(operator=operator) if not is_native(operator, *types):
                return nodes.update(operands[0], operands[1], partial(binary, operator))
            case tree.Unary() if type_.kind == "matrix":
                return binary("*", nodes.literal(FLOAT, -1), operands[0])
            case tree.Increment(operator=operator) if type_.kind == "matrix":
                return _increment(expression, lambda a, b: binary(operator, a, b))
            case tree.Builtin(name="matrixCompMult") if lacks(type_) or can.non_square_matrices:
                return _by_column("*", *operands)
            case tree.Builtin(name="outerProduct") if lacks(type_) or can.non_square_matrices:
                return nodes.once(operands, partial(_outer, type_), "column", "row")
            case tree.Builtin(name="transpose") if lacks(type_):
                return nodes.once(operands, lambda m: _transpose(type_, m))
        return expression

    return map_expressions(module, rule, *_OPERATIONS)


def _by_column(operator: str, left: Expr, right: Expr) -> Expr:
    type_ = left.type if left.type.kind == "matrix" else right.type

    def build(*values: Expr) -> Expr:
        sides = [nodes.parts(v) if v.type is type_ else [v] * type_.columns for v in values]
        return nodes.construct(type_, *map(partial(nodes.binary, operator), *sides))

    return nodes.once([left, right], build)


def _increment(increment: tree.Increment, combine: Callable[[Expr, Expr], Expr]) -> Expr:
    step = nodes.update(increment.operands[0], nodes.literal(FLOAT, 1), combine)
    if not increment.postfix:
        return step
    variables = step.variables if isinstance(step, tree.Let) else ()
    *values, store = step.operands if variables else (step,)
    old = nodes.temporary("old", increment.type)
    result = tree.Comma(old.type, step.span, (store, nodes.name(old)))
    return tree.Let(old.type, step.span, (*values, store.operands[0], result), (*variables, old))


def _product(left: Expr, right: Expr) -> Expr:
    type_ = nodes.binary_type("*", left.type, right.type)
    if left.type.kind == "vector":
        dots = (nodes.builtin("dot", FLOAT, left, column) for column in nodes.parts(right))
        return nodes.construct(type_, *dots)
    if right.type.kind == "matrix":
        return nodes.construct(type_, *(_product(left, column) for column in nodes.parts(right)))
    pairs = zip(nodes.parts(left), nodes.parts(right), strict=True)
    return nodes.chained("+", (nodes.binary("*", column, weight) for column, weight in pairs))


def _outer(type_: Type, column: Expr, row: Expr) -> Expr:
    return nodes.construct(type_, *(nodes.binary("*", column, part) for part in nodes.parts(row)))


def _transpose(type_: Type, source: Expr) -> Expr:
    def row(position: int) -> Expr:
        return nodes.construct(
            type_.element, *(nodes.part(c, position) for c in nodes.parts(source))
        )

    return nodes.construct(type_, *map(row, range(type_.columns)))
