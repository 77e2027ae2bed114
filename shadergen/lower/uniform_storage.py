"""Keep a uniform in another type than the one that the source reads."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import needs
from shadergen.ir.traversal import (
    map_declarations,
    map_whole_expressions,
    with_operands,
)
from shadergen.ir.tree import Declaration, Expr, Module, Uniform, Variable
from shadergen.ir.types import Type, array, matrix, vector


def store_as_std140(module: Module) -> Module:
    """WGSL's uniform buffers hold no bools, and want array elements 16 bytes apart.

    uniform bool on; uniform float weights[3];    ->    on: u32, weights: array<vec4f, 3>
    """
    return store_as(module, lambda variable: replace(variable, type=_stored_type(variable.type)))


def store_as(module: Module, change: Callable[[Variable], Variable]) -> Module:
    """Give uniforms another name, a wider type or other scalars, and convert them where read."""
    stored = {
        old: new
        for old in (uniform.variable for uniform in module.uniforms)
        if ((new := change(old)).name, new.type) != (old.name, old.type)
    }

    def redeclare(item: Declaration) -> Declaration:
        if isinstance(item, Uniform) and item.variable in stored:
            return replace(item, variable=stored[item.variable])
        return item

    def load(value: Expr, wanted: Type) -> Expr:
        if value.type is wanted:
            return value
        if wanted.kind == "matrix":
            return nodes.construct(wanted, value)
        if value.type.rows > wanted.rows:
            value = nodes.swizzle(value, range(wanted.rows))
        return nodes.convert(value, wanted.scalar)

    roots = tuple(stored.get(r, r) if isinstance(r, Variable) else r for r in module.roots)
    return load_through(map_declarations(replace(module, roots=roots), redeclare), stored, load)


def _stored_type(type_: Type) -> Type:
    base = type_.base
    if base.kind == "matrix" and base.rows == 2:
        base = matrix(base.columns, 4)
    elif base.kind in ("scalar", "vector"):
        rows = 4 if type_.kind == "array" and base.rows < 3 else base.rows
        base = vector("uint" if base.scalar == "bool" else base.scalar, rows)
    return array(base, type_.length) if type_.kind == "array" else base


def load_through(
    module: Module, stored: Mapping[Variable, Variable], load: Callable[[Expr, Type], Expr]
) -> Module:
    """Read the stored variable in place of each key, passing each value or element to `load`."""

    def visit(expression: Expr) -> Expr:
        match expression:
            case tree.Index(operands=(tree.Name(variable=whole), subscript)) if (
                whole in stored and whole.type.kind == "array"
            ):
                element = nodes.index(nodes.name(stored[whole]), visit(subscript))
                return load(element, expression.type)
            case tree.Name(variable=whole) if whole in stored:
                value = nodes.name(stored[whole], expression.span)
                if whole.type.kind != "array":
                    return load(value, whole.type)
                elements = (load(part, whole.type.element) for part in nodes.parts(value))
                return nodes.construct(whole.type, *elements)
        return with_operands(expression, [visit(operand) for operand in expression.operands])

    def reads_one(function: tree.Function) -> bool:
        return not stored.keys().isdisjoint(needs(function))

    return map_whole_expressions(module, visit, reads_one) if stored else module
