"""Find code that compiles everywhere, but would not do what its author expects."""

from collections.abc import Iterable

from shadergen.front.log import Log
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import declaration_expressions

# From about here, the factor lifts the error of a GPU's sine into the digits that `fract` keeps.
_HASH_FACTOR = 100


def warn_of_sine_hashes(declarations: Iterable[tree.Declaration], log: Log) -> None:
    message = (
        "a sine hash gives different values on different GPUs; "
        "<shadergen/noise/hash.glsl> has integer hashes that do not"
    )
    for declaration in declarations:
        for expression in declaration_expressions(declaration):
            is_fract = isinstance(expression, tree.Builtin) and expression.name == "fract"
            if is_fract and _amplifies_sine(expression.operands[0]):
                log.warn(expression.span, message)


def refuse_depth(declarations: Iterable[tree.Declaration], log: Log) -> None:
    for declaration in declarations:
        for node in declaration_expressions(declaration):
            if isinstance(node, tree.Name) and node.variable.name == "gl_FragDepth":
                log.error(
                    node.span, "gl_FragDepth is not supported: the targets write only a colour"
                )


def _amplifies_sine(expression: tree.Expr) -> bool:
    if not isinstance(expression, tree.Binary):
        return False
    if expression.operator == "*":
        for sine, factor in (expression.operands, expression.operands[::-1]):
            if isinstance(sine, tree.Builtin) and sine.name in ("sin", "cos"):
                value = constant_value(factor)
                return value is None or max(map(abs, value)) >= _HASH_FACTOR
    return any(map(_amplifies_sine, expression.operands))
