"""Reshape uniforms into what the targets can hold, and decode colours.

uniform Light sun;    ->    uniform vec3 sun_color; uniform float sun_power;
tint   (@color)       ->    toLinear(tint)
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from shadergen.front import nodes, tree
from shadergen.front.annotations import leaves
from shadergen.front.constants import constant_value
from shadergen.front.dependencies import needs
from shadergen.front.traversal import (
    map_declarations,
    map_expressions,
    map_whole_expressions,
    substitution,
    with_operands,
)
from shadergen.front.tree import Declaration, Expr, Module, Parameter, Symbol, Uniform, Variable
from shadergen.front.types import Type, array, matrix, vector
from shadergen.lower.helpers import Helpers


def split_structs(module: Module) -> Module:
    """Godot has no struct uniforms, and one set of names for all targets is easier on hosts."""
    return _split(module, lambda p: list(leaves(p)) if p.type.base.kind == "struct" else [])


def split_arrays_with_defaults(module: Module) -> Module:
    """Godot cannot give an array a default."""

    def elements(whole: Parameter) -> list[Parameter]:
        needed = whole.type.kind == "array" and (any(whole.default) or whole.role == "time")
        return _elements(whole, whole.type.element) if needed else []

    return _split(module, elements)


def split_until(module: Module, can_hold: Callable[[Type], bool]) -> Module:
    """Cut arrays, matrices and vectors into the largest pieces that an engine can set."""

    def elements(whole: Parameter) -> list[Parameter]:
        piece = whole.type
        while piece.kind not in ("scalar", "sampler") and not can_hold(piece):
            piece = piece.element
        return [] if piece is whole.type else _elements(whole, piece)

    return _split(module, elements)


def _elements(whole: Parameter, type_: Type) -> list[Parameter]:
    starts = range(0, whole.type.size, type_.size)
    return [
        replace(whole, type=type_, default=whole.default[start : start + type_.size], element=n)
        for n, start in enumerate(starts)
    ]


def _split(module: Module, pieces_of: Callable[[Parameter], list[Parameter]]) -> Module:
    declarations: list[Declaration] = []
    rebuilt: dict[Variable, Expr] = {}
    pieces_by_whole: dict[Symbol, Sequence[Symbol]] = {}
    for declaration in module.declarations:
        pieces = pieces_of(declaration.parameter) if isinstance(declaration, Uniform) else []
        if not pieces:
            declarations.append(declaration)
            continue
        assert isinstance(declaration, Uniform)
        whole, above = declaration.variable, declaration.above
        variables = [replace(whole, name=_identifier(p), type=p.type) for p in pieces]
        for variable, piece in zip(variables, pieces, strict=True):
            declarations.append(Uniform(variable, piece, above))
            above = ()
        pieces_by_whole[whole] = variables
        rebuilt[whole] = _assemble(whole.type, variables[::-1])
    if not rebuilt:
        return module
    substitute = substitution(rebuilt)
    made = {node for root in rebuilt.values() for node in _constructors(root)}

    def rule(expression: Expr) -> Expr:
        if expression.operands and expression.operands[0] in made:
            parts = expression.operands[0].operands
            if isinstance(expression, tree.Member):
                return parts[expression.position]
            if isinstance(expression, tree.Index) and (
                at := constant_value(expression.operands[1])
            ):
                return parts[int(at[0])]
        return substitute(expression)

    # A frame that read the whole now reads its pieces.
    roots = (root for old in module.roots for root in pieces_by_whole.get(old, (old,)))
    module = replace(module, declarations=tuple(declarations), roots=tuple(roots))
    return map_expressions(module, rule)


def _identifier(piece: Parameter) -> str:
    name = re.sub(r"\W+", "_", piece.name)
    return name if piece.element is None else f"{name}_{piece.element}"


def _assemble(type_: Type, stack: list[Variable]) -> Expr:
    if type_ is stack[-1].type:
        return nodes.name(stack.pop())
    return nodes.construct(type_, *(_assemble(part, stack) for part in type_.parts))


def _constructors(expression: Expr) -> Iterator[Expr]:
    if isinstance(expression, tree.Construct):
        yield expression
        for operand in expression.operands:
            yield from _constructors(operand)


def decode_colors(module: Module) -> Module:
    """Hosts pass colours as sRGB, and `effect` works in linear light."""
    helpers = Helpers()
    colors = [u.variable for u in module.uniforms if u.parameter.color and not u.parameter.sampling]
    module = load_through(
        module, {v: v for v in colors}, lambda e, _: helpers.on_rgb("toLinear", e)
    )

    def mark_textures(item: Declaration) -> Declaration:
        if isinstance(item, Uniform) and item.parameter.color and item.parameter.sampling:
            sampling = item.parameter.sampling._replace(srgb=True)
            return replace(item, parameter=replace(item.parameter, sampling=sampling))
        return item

    return helpers.add_to(map_declarations(module, mark_textures))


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
