"""The rewrite rules for one expression, whose operands have been simplified already.

    cell - laps * 0.0    ->    cell

A rule returns None where it does not apply. Like a GPU's compiler, they take numbers to be finite.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shadergen.ir import nodes, tree
from shadergen.ir.constants import Evaluator, constant_value
from shadergen.ir.traversal import subexpressions, written_variables
from shadergen.ir.tree import Expr
from shadergen.ir.types import BOOL, UINT

Rule = Callable[[Expr], Expr | None]
# For each operator, the right operand that changes nothing.
_NEUTRAL = {"+": 0, "-": 0, "^": 0, "|": 0, "<<": 0, ">>": 0, "*": 1, "/": 1}


def simplified(node: Expr, rules: Sequence[Rule]) -> Expr:
    for rule in rules:
        if (simpler := rule(node)) is not None:
            return (
                simplified(simpler, rules) if simpler.operands and rule not in _FINAL else simpler
            )
    return node


def is_all(expression: Expr, number: float) -> bool:
    """True if it is a constant whose every component is this number."""
    return set(constant_value(expression) or ()) == {number}


def is_number(expression: Expr) -> bool:
    """True if it is made of literals alone."""
    return not any(isinstance(e, (tree.Name, tree.Call)) for e in subexpressions(expression))


def is_same(a: Expr, b: Expr) -> bool:
    if a.type is b.type and (value := constant_value(a)) is not None:
        return repr(value) == repr(constant_value(b))
    return nodes.fingerprint(a) == nodes.fingerprint(b)


def negated(expression: Expr) -> Expr | None:
    """Return `x` if the expression is `-x` or a negative literal."""
    is_negative = isinstance(expression, tree.Literal) and expression.value < 0
    if is_negative or (isinstance(expression, tree.Unary) and expression.operator == "-"):
        return nodes.unary("-", expression)
    return None


def any_constant(node: Expr) -> Expr | None:
    """`2 * SIZE` is `16`. Large unsigned numbers are bit patterns, and read best in hexadecimal."""
    value = nodes.as_value(node) if node.type.scalar else node
    if isinstance(value, tree.Literal) and value.type is UINT and value.value > 0xFFFF:
        return None if value is node else replace(value, spelling=hex(int(value.value)))
    return None if value is node else value


def plain_constant(node: Expr) -> Expr | None:
    """`2.0 * 0.5` is `1.0`, but `2.0 * PI` keeps its name."""
    return any_constant(node) if node.type is BOOL or is_number(node) else None


def awkward_constant(node: Expr) -> Expr | None:
    """Fold what a CPU's compiler might refuse or warn of: constant integers, and overflows."""
    constants = Evaluator()
    if not node.operands or constants.value(node) is None:
        return None
    return (
        any_constant(node) if node.type.scalar != "float" or node in constants.exceptional else None
    )


def foregone_comparison(node: Expr) -> Expr | None:
    """`n == n` and `u >= 0u` are true, and compilers warn of them."""
    if (operator := nodes.operator_of(node)) not in nodes.COMPARISONS:
        return None
    left, right = node.operands
    if left.type.is_integer or left.type is BOOL:
        if is_same(left, right):
            return nodes.literal(BOOL, operator in ("==", "<=", ">="))
        for side, always, never in ((right, ">=", "<"), (left, "<=", ">")):
            if side.type is UINT and is_all(side, 0) and operator in (always, never):
                return nodes.literal(BOOL, operator == always)
    return None


def _is_arithmetic(node: Expr) -> bool:
    """True if it is an operator that works on each component, and whose operands store nothing."""
    is_binary = isinstance(node, tree.Binary) and node.type is not BOOL
    has_matrix = any(operand.type.kind == "matrix" for operand in node.operands)
    return is_binary and not has_matrix and not written_variables(subexpressions(node))


def identity(node: Expr) -> Expr | None:
    """`x * 0` is `0`, and `x * 1` and `x + 0` are `x`."""
    if not _is_arithmetic(node):
        return None
    operator, (left, right) = nodes.operator_of(node), node.operands
    if operator in ("*", "&") and (is_all(left, 0) or is_all(right, 0)):
        return nodes.zero(node.type)
    if operator in _NEUTRAL and is_all(right, _NEUTRAL[operator]):
        return nodes.splat(left, node.type)
    if operator in ("+", "^", "|", "*") and is_all(left, _NEUTRAL[operator]):
        return nodes.splat(right, node.type)
    if operator == "-" and left.type.kind == right.type.kind == "vector" and is_all(left, 0):
        return nodes.binary("-", nodes.zero(left.type.element), right)
    return None


def signs(node: Expr) -> Expr | None:
    """`x * -1.0` is `-x`, `0.0 - x` is `-x`, and `x + -y` is `x - y`."""
    if node.type.scalar != "float" or not _is_arithmetic(node):
        return None
    operator, (left, right) = nodes.operator_of(node), node.operands
    for one, other in ((left, right), (right, left)):
        if operator == "*" and is_all(one, -1) and other.type is node.type:
            return nodes.unary("-", other)
    if operator == "-" and is_all(left, 0) and right.type is node.type:
        return nodes.unary("-", right)
    if operator in ("+", "-") and (positive := negated(right)):
        return nodes.binary("-" if operator == "+" else "+", left, positive)
    return None


def known_choice(node: Expr) -> Expr | None:
    """`true ? a : b`, `t ? a : a` and `mix(a, b, 0.0)` are `a`."""
    match node:
        case tree.Conditional(operands=(test, yes, no)):
            return (
                no
                if is_all(test, False) or is_same(yes, no)
                else yes
                if is_all(test, True)
                else None
            )
        case tree.Builtin(name="mix", operands=(start, end, share)):
            return start if is_all(share, 0) else end if is_all(share, 1) else None
    return None


def picked(node: Expr) -> Expr | None:
    """`vec2(a, 0.0).x` is `a`, and `vec2(v.x, v.y)` is `v`."""
    match node:
        case tree.Swizzle(operands=(tree.Construct(operands=parts) as whole,)):
            if all(part.type is whole.type.item for part in parts):
                chosen = [parts[min(position, len(parts) - 1)] for position in node.components]
                return chosen[0] if len(chosen) == 1 else nodes.construct(node.type, *chosen)
        case tree.Construct(operands=(tree.Swizzle(operands=(whole,)), *_)) if (
            whole.type is node.type
        ):
            parts = tuple(nodes.parts(whole))
            if len(parts) == len(node.operands) and all(map(is_same, parts, node.operands)):
                return whole
    return None


# What these give cannot be simplified further.
_FINAL = (any_constant, plain_constant, awkward_constant)
_ALGEBRA = (foregone_comparison, identity, signs, known_choice, picked)
# For the noise library in a shader, for the same in a CPU twin, and for a user's code in a twin.
FOR_SHADERS = (plain_constant, *_ALGEBRA)
FOR_CPU_NOISE = (any_constant, *_ALGEBRA)
FOR_CPU = (awkward_constant, *_ALGEBRA)
