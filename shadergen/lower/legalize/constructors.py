"""Spell out the constructors that only GLSL has: those that convert, truncate or resize.

vec3(v4)           ->    v4.xyz
vec2(i, 0.5)       ->    vec2(float(i), 0.5)
mat2(v4)           ->    mat2(v4.xy, v4.zw)
"""

from collections.abc import Sequence

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_expressions, with_operands
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import FLOAT, Type, vector


def simplify_constructors(module: Module, *, matrix_from_scalars: bool) -> Module:
    def rule(expression: tree.Construct) -> Expr:
        type_, arguments = expression.type, expression.operands
        if type_.is_aggregate:
            return expression
        if type_.kind != "matrix":
            return _vector(expression)
        given = {argument.type for argument in arguments}
        if given == {type_.element} and len(arguments) == type_.columns:
            return expression
        if all(t.kind == "scalar" for t in given) and len(arguments) > 1:
            # Each is used once and in order, so none needs a temporary.
            floats = [nodes.convert(argument, "float") for argument in arguments]
            return (
                with_operands(expression, floats)
                if matrix_from_scalars
                else _columns(type_, floats)
            )
        return nodes.once(arguments, lambda *values: _matrix(type_, values))

    return map_expressions(module, rule, tree.Construct)


def _vector(expression: Expr) -> Expr:
    type_, arguments = expression.type, list(expression.operands)
    if len(arguments) in (1, type_.size) and {a.type for a in arguments} == {type_.item}:
        return expression
    if any(argument.type.kind == "matrix" for argument in arguments):
        return nodes.once(arguments, lambda *values: _join(type_, _components(values)))
    surplus = sum(argument.type.size for argument in arguments) - type_.size
    if surplus > 0:
        arguments[-1] = nodes.swizzle(arguments[-1], range(arguments[-1].type.size - surplus))
    arguments = [nodes.convert(argument, type_.scalar) for argument in arguments]
    if arguments[0].type is type_:
        return arguments[0]
    return with_operands(expression, arguments)


def _components(values: Sequence[Expr]) -> list[Expr]:
    columns = (c for v in values for c in (nodes.parts(v) if v.type.kind == "matrix" else [v]))
    return [nodes.part(column, row) for column in columns for row in range(column.type.rows)]


def _join(type_: Type, components: Sequence[Expr]) -> Expr:
    """A vector from its first components, with neighbours from one vector in one swizzle."""
    pieces: list[Expr] = []
    for component in components[: type_.size]:
        last = pieces[-1] if pieces else None
        if (
            isinstance(last, tree.Swizzle)
            and isinstance(component, tree.Swizzle)
            and last.operands[0] is component.operands[0]
        ):
            pieces[-1] = nodes.swizzle(last.operands[0], last.components + component.components)
        else:
            pieces.append(component)
    pieces = [nodes.convert(_whole(piece), type_.scalar) for piece in pieces]
    return pieces[0] if pieces[0].type is type_ else nodes.construct(type_, *pieces)


def _whole(piece: Expr) -> Expr:
    if isinstance(piece, tree.Swizzle):
        base = piece.operands[0]
        if piece.components == tuple(range(base.type.rows)):
            return base
    return piece


def _columns(type_: Type, components: Sequence[Expr]) -> Expr:
    column = vector("float", type_.rows)
    starts = range(0, type_.size, type_.rows)
    return nodes.construct(type_, *(_join(column, components[start:]) for start in starts))


def _matrix(type_: Type, values: Sequence[Expr]) -> Expr:
    source = values[0].type
    if source.kind != "matrix" and (len(values) > 1 or source.size > 1):
        return _columns(type_, _components(values))
    columns = nodes.parts(values[0]) if source.kind == "matrix" else []
    diagonal = nodes.literal(FLOAT, 1) if columns else values[0]

    def cell(column: int, row: int) -> Expr:
        if column < len(columns) and row < source.rows:
            return nodes.part(columns[column], row)
        return diagonal if column == row else nodes.zero(FLOAT)

    return _columns(type_, [cell(c, r) for c in range(type_.columns) for r in range(type_.rows)])
