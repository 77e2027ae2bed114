"""Report code that is well typed, but cannot be translated or would differ between GPUs."""

from collections.abc import Sequence

from shadergen.front.log import Log
from shadergen.front.scopes import Scopes
from shadergen.ir import tree
from shadergen.ir.constants import constant_value
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.traversal import declaration_expressions

# A factor this large lifts the error of a GPU's sine into the digits that `fract` keeps.
_HASH_FACTOR = 100
_SINE_HASH = (
    "a sine hash gives different values on different GPUs; "
    "<shadergen/noise/hash.glsl> has integer hashes that do not"
)
_NO_DEPTH = "gl_FragDepth is not supported: the targets write only a colour"


def lint(used: Sequence[tree.Declaration], scopes: Scopes, log: Log) -> None:
    known = set(map(symbol_of, used))
    for node in (node for declaration in used for node in declaration_expressions(declaration)):
        match node:
            case tree.Name() if node.variable.name == "gl_FragDepth":
                log.error(node.span, _NO_DEPTH)
            case tree.Builtin(name="fract") if _amplifies_sine(node.operands[0]):
                log.warn(node.span, _SINE_HASH)
            case tree.Call(callee=callee) if callee not in known:
                known.add(callee)  # report only its first call
                if scopes.is_sound(callee.name):
                    log.error(node.span, f"'{callee.name}' is declared but never defined")


def _amplifies_sine(expression: tree.Expr) -> bool:
    if not isinstance(expression, tree.Binary):
        return False
    if expression.operator == "*":
        for sine, factor in (expression.operands, expression.operands[::-1]):
            if isinstance(sine, tree.Builtin) and sine.name in ("sin", "cos"):
                value = constant_value(factor)
                return value is None or max(map(abs, value)) >= _HASH_FACTOR
    return any(map(_amplifies_sine, expression.operands))
