"""Cut uniforms into pieces that the targets can hold.

uniform Light sun;    ->    uniform vec3 sun_color; uniform float sun_power;
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.host_inputs import TIME
from shadergen.ir.parameters import Parameter
from shadergen.ir.traversal import (
    map_expressions,
    subexpressions,
    substitution,
)
from shadergen.ir.tree import Declaration, Expr, Module, Symbol, Uniform, Variable
from shadergen.ir.types import Type
from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.gathered_arrays import gather_once


def split_structs(module: Module) -> Module:
    """Split struct uniforms on every target: Godot has none, and hosts get one set of names."""
    return _split(module, lambda whole: list(whole.fields))


def split_arrays_with_defaults(module: Module) -> Module:
    """Split the arrays that have a default, which Godot can give only to their elements."""

    def elements(whole: Parameter) -> list[Parameter]:
        needed = whole.type.kind == "array" and (any(whole.default) or whole.supplied is TIME)
        return _elements(whole, whole.type.element) if needed else []

    return _split(module, elements)


def split_until(module: Module, can: Abilities) -> Module:
    """Cut arrays, matrices and vectors into the largest pieces that an engine can set."""

    def elements(whole: Parameter) -> list[Parameter]:
        piece = whole.type
        while (
            piece.kind not in ("scalar", "sampler")
            and can.holds_uniform
            and not can.holds_uniform(piece)
        ):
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
    names = {root: whole.name for whole, root in rebuilt.items()}
    arrays = {each: names[root] for root in names for each in subexpressions(root) if each.operands}
    made = set(arrays)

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

    # A wrapper that read the whole now reads its pieces.
    roots = (root for old in module.roots for root in pieces_by_whole.get(old, (old,)))
    module = replace(module, declarations=tuple(declarations), roots=tuple(roots))
    arrays = {each: name for each, name in arrays.items() if each.type.kind == "array"}
    return gather_once(map_expressions(module, rule, tree.Name, tree.Member, tree.Index), arrays)


def _identifier(piece: Parameter) -> str:
    name = re.sub(r"\W+", "_", piece.name)
    return name if piece.element is None else f"{name}_{piece.element}"


def _assemble(type_: Type, stack: list[Variable]) -> Expr:
    return nodes.assembled(
        type_, lambda t: nodes.name(stack.pop()) if t is stack[-1].type else None
    )
