"""Keep constants constant, although earlier passes may have put calls into their values.

const float x = floorMod(-0.25, 1.0);    ->    const float x = 0.75;
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shadergen.ir import nodes, tree
from shadergen.ir.traversal import (
    map_declarations,
    map_statements,
    subexpressions,
    with_expression,
)
from shadergen.ir.tree import Block, Declaration, Expr, Module, Stmt
from shadergen.ir.types import Value

_PORTABLE_FUNCTIONS = frozenset(
    "radians degrees sin cos tan asin acos sqrt pow exp exp2 log log2 abs floor ceil".split()
)
# glslang 12 cannot fold every built-in function, although GLSL says that it must.
_GLSLANG_FUNCTIONS = _PORTABLE_FUNCTIONS | frozenset(
    "atan inversesqrt fract mod min max clamp length dot cross normalize".split()
)


def is_glsl_constant(expression: Expr) -> bool:
    if isinstance(expression, tree.Builtin):
        return expression.name in _GLSLANG_FUNCTIONS
    if isinstance(expression, tree.Conditional):
        return bool(expression.type.scalar)
    return not isinstance(expression, (tree.Call, tree.Let))


def is_portable_constant(expression: Expr) -> bool:
    """What naga, Tint and Godot can all work out while compiling."""
    match expression:
        case tree.Builtin():
            return expression.name in _PORTABLE_FUNCTIONS
        case tree.Binary():
            is_arithmetic = expression.operator in ("+", "-", "*", "/")
            return is_arithmetic and all(o.type.kind != "matrix" for o in expression.operands)
    return isinstance(expression, (tree.Literal, tree.Name, tree.Unary, tree.Construct))


def is_godot_constant(expression: Expr) -> bool:
    """Godot takes no built-in function in an array, nor one of a vector or conversion of a name."""
    fits = True
    if isinstance(expression, tree.Builtin):
        made = (e for e in subexpressions(expression) if isinstance(e, tree.Construct))
        fits = all(isinstance(part, tree.Literal) for each in made for part in each.operands)
    elif expression.type.kind == "array":
        fits = not any(isinstance(part, tree.Builtin) for part in subexpressions(expression))
    return fits and is_portable_constant(expression)


def fold_initialisers(module: Module, is_allowed: Callable[[Expr], bool]) -> Module:
    def folded(value: Expr, known: Value | None) -> Expr:
        if known is None or all(map(is_allowed, subexpressions(value))):
            return value
        return nodes.from_value(value.type, known)

    def fold_global(item: Declaration) -> Declaration:
        if isinstance(item, tree.Global) and item.value:
            return replace(item, value=folded(item.value, item.known))
        return item

    def fold_local(statement: Stmt) -> Block:
        if isinstance(statement, tree.Declare) and statement.variable.constant and statement.value:
            return (with_expression(statement, partial(folded, known=statement.variable.constant)),)
        return (statement,)

    return map_statements(map_declarations(module, fold_global), fold_local, tree.Declare)
