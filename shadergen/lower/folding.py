"""Replace with their values the constant expressions that a target would refuse."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from shadergen.front import nodes, tree
from shadergen.front.arithmetic import float_bits
from shadergen.front.constants import Evaluator, constant_value
from shadergen.front.traversal import (
    find,
    function_expressions,
    map_declarations,
    map_expressions,
    map_statements,
    map_whole_expressions,
    remembered,
    rewrite,
    subexpressions,
    with_expression,
    with_operands,
)
from shadergen.front.tree import Block, Declaration, Expr, Function, Module, Stmt
from shadergen.front.types import FLOAT, UINT
from shadergen.lower.helpers import Helpers

_PORTABLE_FUNCTIONS = frozenset(
    "radians degrees sin cos tan asin acos sqrt pow exp exp2 log log2 abs floor ceil".split()
)
# glslang 12 cannot fold every built-in function, although GLSL says that it must.
_GLSLANG_FUNCTIONS = _PORTABLE_FUNCTIONS | frozenset(
    "atan inversesqrt fract mod min max clamp length dot cross normalize".split()
)


def fold_exceptional(module: Module) -> Module:
    """GLSL lets constants wrap around, divide by zero or leave a function's domain. WGSL does not.

    0xF0u << 28    ->    0u
    1.0 / 0.0      ->    uintBitsToFloat(atRunTime(0x7f800000u))
    """
    constants, helpers = Evaluator(), Helpers()

    def hide_non_finite(expression: Expr) -> Expr:
        if isinstance(expression, tree.Literal) and not math.isfinite(expression.value):
            bits = float_bits(expression.value)
            pattern = tree.Literal(UINT, expression.span, (), bits, hex(bits))
            return nodes.builtin("uintBitsToFloat", FLOAT, helpers.call("atRunTime", pattern))
        return expression

    def visit(expression: Expr) -> Expr:
        value = constants.value(expression)
        if value is not None and (expression in constants.exceptional or _is_misfolded(expression)):
            return rewrite(nodes.from_value(expression.type, value), hide_non_finite)
        operands = [visit(operand) for operand in expression.operands]
        last = constants.value(expression.operands[-1]) if operands else None
        if last and _has_bad_count(expression, last):
            if getattr(expression, "operator", "") in nodes.SHIFTS:
                operands[1] = nodes.from_value(operands[1].type, tuple(int(n) & 31 for n in last))
            else:
                operands[1] = helpers.call("atRunTime", operands[1])
        return with_operands(expression, operands)

    def drop_non_finite(statement: Stmt) -> Block:
        """Every use of such a constant has been replaced."""
        constant = statement.variable.constant if isinstance(statement, tree.Declare) else None
        return () if constant and not all(map(math.isfinite, constant)) else (statement,)

    module = map_whole_expressions(module, visit, _may_be_exceptional)
    return helpers.add_to(map_statements(module, drop_non_finite, tree.Declare))


@remembered
def _may_be_exceptional(function: Function) -> bool:
    """Only a node whose last operand is a constant can be, or a constant that is not finite."""
    constants = Evaluator()
    names = (name for name in find(function, tree.Name) if name.variable.constant)
    known: set[Expr] = {*find(function, tree.Literal), *names}
    if not all(math.isfinite(n) for leaf in known for n in _leaf_value(leaf)):
        return True
    for node in reversed(function_expressions(function)):  # operands first
        if node.operands and node.operands[-1] in known:
            if _has_bad_count(node, constants.value(node.operands[-1])):
                return True
            if constants.value(node) is not None:
                known.add(node)
                if node in constants.exceptional or _is_misfolded(node):
                    return True
    return bool(find(function, tree.Let))


def _leaf_value(leaf: Expr) -> tree.Value:
    if isinstance(leaf, tree.Name):
        return leaf.variable.constant or ()
    return (leaf.value,) if isinstance(leaf, tree.Literal) else ()


def _has_bad_count(node: Expr, last: tree.Value | None) -> bool:
    """Whether it shifts too far, or divides an integer by zero."""
    if not last or not isinstance(node, (tree.Binary, tree.Assign)):
        return False
    if node.operator in nodes.SHIFTS:
        return not all(0 <= count < 32 for count in last)
    return node.operator in ("/", "%") and node.type.is_integer and 0 in last


def _is_misfolded(constant: Expr) -> bool:
    """naga gets `select` and matrix arithmetic wrong; Godot takes `min(1, 2)` for floats."""
    types = (constant.type, *(operand.type for operand in constant.operands))
    if isinstance(constant, tree.Builtin):
        return any(type_.scalar != "float" for type_ in types)
    if isinstance(constant, tree.Binary):
        return any(type_.kind == "matrix" for type_ in types)
    return isinstance(constant, tree.Conditional)


def fold_non_square_constructors(module: Module) -> Module:
    """Mesa gets `mat4x2(1.0)` and `mat4(mat3x2(...))` wrong when their arguments are constant."""

    def rule(expression: Expr) -> Expr:
        if isinstance(expression, tree.Construct) and expression.type.kind == "matrix":
            types = (expression.type, expression.operands[0].type)
            resizes = len(expression.operands) == 1 and any(t.is_non_square for t in types)
            if resizes and (value := constant_value(expression)):
                return nodes.from_value(expression.type, value)
        return expression

    return map_expressions(module, rule, tree.Construct)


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


def fold_initialisers(module: Module, is_allowed: Callable[[Expr], bool]) -> Module:
    """Keep constants constant, although earlier passes may have put calls into their values.

    const float x = floorMod(-0.25, 1.0);    ->    const float x = 0.75;
    """

    def folded(value: Expr, known: tree.Value | None) -> Expr:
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
