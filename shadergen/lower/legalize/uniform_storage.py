"""Keep a uniform in another type than the one that the source reads.

uniform bool on; uniform float weights[3];    ->    uniform uint on; uniform vec4 weights[3];
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.dependencies import needs
from shadergen.ir.traversal import (
    map_declarations,
    map_roots,
    map_whole_expressions,
    with_operands,
)
from shadergen.ir.tree import Declaration, Expr, Module, Uniform, Variable
from shadergen.ir.types import Type, array, matrix, vector
from shadergen.lower.abilities import Abilities


def store_as(module: Module, can: Abilities) -> Module:
    """Give uniforms another name, a wider type or other scalars, and convert them where read."""
    stored = {
        old: new
        for old in (uniform.variable for uniform in module.uniforms)
        if can.stores_uniform
        and ((new := can.stores_uniform(old)).name, new.type) != (old.name, old.type)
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

    return load_through(map_declarations(map_roots(module, stored), redeclare), stored, load)


def as_std140(variable: Variable) -> Variable:
    """Return the variable as a uniform buffer holds it: no bools, and elements 16 bytes apart."""
    type_, base = variable.type, variable.type.base
    if base.kind == "matrix" and base.rows == 2:
        base = matrix(base.columns, 4)
    elif base.kind in ("scalar", "vector"):
        rows = 4 if type_.kind == "array" and base.rows < 3 else base.rows
        base = vector("uint" if base.scalar == "bool" else base.scalar, rows)
    return replace(variable, type=array(base, type_.length) if type_.kind == "array" else base)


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
