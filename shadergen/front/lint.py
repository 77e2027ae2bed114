"""Warn about code that compiles everywhere but draws differently from one GPU to the next."""

from collections.abc import Iterable

from shadergen.front import tree
from shadergen.front.constants import constant_value
from shadergen.front.traversal import declaration_expressions

# From about here, the factor lifts the error of a GPU's sine into the digits that `fract` keeps.
_HASH_FACTOR = 100


def portability_warnings(declarations: Iterable[tree.Declaration]) -> list[str]:
    message = (
        "a sine hash gives different values on different GPUs; "
        "<shadergen/noise/hash.glsl> has integer hashes that do not"
    )
    found = (
        expression.span.describe("warning", message)
        for declaration in declarations
        for expression in declaration_expressions(declaration)
        if isinstance(expression, tree.Builtin)
        and expression.name == "fract"
        and _amplifies_sine(expression.operands[0])
    )
    return list(dict.fromkeys(found))


def _amplifies_sine(expression: tree.Expr) -> bool:
    if not isinstance(expression, tree.Binary):
        return False
    if expression.operator == "*":
        for sine, factor in (expression.operands, expression.operands[::-1]):
            if isinstance(sine, tree.Builtin) and sine.name in ("sin", "cos"):
                value = constant_value(factor)
                return value is None or max(map(abs, value)) >= _HASH_FACTOR
    return any(map(_amplifies_sine, expression.operands))
