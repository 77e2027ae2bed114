"""Write out the values of the constant expressions that a compiler would refuse or get wrong.

const float x = floorMod(-0.25, 1.0);    ->    const float x = 0.75;
lessThan(vec2(1.0, 3.0), vec2(2.0))      ->    bvec2(true, false)
mat3x2(1.0)                              ->    mat3x2(vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0))
"""

from dataclasses import replace
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ALL_FOLD, GLSLANG_FOLDS, has_trait, row_of
from shadergen.ir.traversal import (
    map_declarations,
    map_expressions,
    map_statements,
    subexpressions,
    with_expression,
)
from shadergen.ir.tree import Block, Declaration, Expr, Module
from shadergen.ir.types import Value
from shadergen.lower.abilities import Abilities


def is_glsl_constant(expression: Expr) -> bool:
    """True if glslang 12 can work out this node; it lacks some built-in functions."""
    if isinstance(expression, tree.Builtin):
        return has_trait(expression, ALL_FOLD | GLSLANG_FOLDS)
    if isinstance(expression, tree.Conditional):
        return bool(expression.type.scalar)
    return not isinstance(expression, (tree.Call, tree.Let))


def is_portable_constant(expression: Expr) -> bool:
    """True if naga, Tint and Godot can all work out this node while compiling."""
    match expression:
        case tree.Builtin():
            return has_trait(expression, ALL_FOLD)
        case tree.Binary():
            is_arithmetic = expression.operator in ("+", "-", "*", "/")
            return is_arithmetic and all(o.type.kind != "matrix" for o in expression.operands)
    return isinstance(expression, (tree.Literal, tree.Name, tree.Unary, tree.Construct))


def is_godot_constant(expression: Expr) -> bool:
    """True if Godot 4 can work out this node. It refuses built-in calls in arrays or on names."""
    fits = True
    if isinstance(expression, tree.Builtin):
        made = (e for e in subexpressions(expression) if isinstance(e, tree.Construct))
        fits = all(isinstance(part, tree.Literal) for each in made for part in each.operands)
    elif expression.type.kind == "array":
        fits = not any(isinstance(part, tree.Builtin) for part in subexpressions(expression))
    return fits and is_portable_constant(expression)


def fold_initialisers(module: Module, can: Abilities) -> Module:
    def folded(value: Expr, known: Value | None) -> Expr:
        if known is None or all(map(can.is_constant or bool, subexpressions(value))):
            return value
        return nodes.from_value(value.type, known)

    def fold_global(item: Declaration) -> Declaration:
        if isinstance(item, tree.Global) and item.value:
            return replace(item, value=folded(item.value, item.known))
        return item

    def fold_local(local: tree.Declare) -> Block:
        return (with_expression(local, partial(folded, known=local.variable.constant)),)

    return map_statements(map_declarations(module, fold_global), fold_local, tree.Declare)


def fold_comparisons(module: Module) -> Module:
    """Fold comparisons of constant vectors, which glslang 12's HLSL would fold to one bool."""

    def rule(call: tree.Builtin) -> Expr:
        return nodes.as_value(call) if row_of(call).operator in nodes.COMPARISONS else call

    return map_expressions(module, rule, tree.Builtin)


def fold_non_square_constructors(module: Module) -> Module:
    """Fold non-square matrices made of one constant, which Mesa 22.3 gets wrong."""

    def rule(made: tree.Construct) -> Expr:
        if made.type.kind != "matrix" or len(made.operands) > 1:
            return made
        is_non_square = made.type.is_non_square or made.operands[0].type.is_non_square
        return nodes.as_value(made) if is_non_square else made

    return map_expressions(module, rule, tree.Construct)
