"""Report code that is well typed, but cannot be translated or would differ between GPUs."""

from collections.abc import Sequence

from shadergen.front.log import Log
from shadergen.front.scopes import ONLY_IN, Scopes
from shadergen.ir import nodes, tree
from shadergen.ir.builtins import ATOMIC, DERIVATIVE, has_trait
from shadergen.ir.constants import constant_value
from shadergen.ir.dependencies import symbol_of
from shadergen.ir.traversal import declaration_expressions, find
from shadergen.ir.tree import MEMORY_STORAGE, Function
from shadergen.support.stages import COMPUTE, FRAGMENT, Stage

# A factor this large lifts the error of a GPU's sine into the digits that `fract` keeps.
_HASH_FACTOR = 100
_SINE_HASH = (
    "a sine hash gives different values on different GPUs; "
    "<shadergen/noise/hash.glsl> has integer hashes that do not"
)
_COPIED = (
    "each invocation copies this whole array in and out, over what the others store, so the result "
    "differs between GPUs; let the function use the array by its own name"
)
_NO_DEPTH = "gl_FragDepth is for a fragment shader with main()"


def lint(used: Sequence[tree.Declaration], scopes: Scopes, log: Log) -> None:
    known = set(map(symbol_of, used))
    for node in (node for declaration in used for node in declaration_expressions(declaration)):
        match node:
            case tree.Name() if (node.variable.name, node.variable.storage) == (
                "gl_FragDepth",
                "global",
            ):
                log.error(node.span, _NO_DEPTH)
            case tree.Builtin(name="fract") if _amplifies_sine(node.operands[0]):
                log.warn(node.span, _SINE_HASH)
            case tree.Call(callee=callee) if callee not in known:
                known.add(callee)  # report only its first call
                if scopes.is_sound(callee.name):
                    log.error(node.span, f"'{callee.name}' is declared but never defined")
            case tree.Call(callee=callee):
                for argument, direction in zip(node.operands, callee.directions, strict=True):
                    if direction != "in" and _is_common_array(argument):
                        log.warn(argument.span, _COPIED)


def _is_common_array(place: tree.Expr) -> bool:
    """True for a whole array in a buffer or in shared memory, which no index makes its own."""
    is_array = place.type.kind == "array"
    while isinstance(place, tree.Member):
        place = place.operands[0]
    return is_array and isinstance(place, tree.Name) and place.variable.storage in MEMORY_STORAGE


def _amplifies_sine(expression: tree.Expr) -> bool:
    if not isinstance(expression, tree.Binary):
        return False
    if expression.operator == "*":
        for sine, factor in (expression.operands, expression.operands[::-1]):
            if isinstance(sine, tree.Builtin) and sine.name in ("sin", "cos"):
                value = constant_value(factor)
                return value is None or max(map(abs, value)) >= _HASH_FACTOR
    return any(map(_amplifies_sine, expression.operands))


def refuse_other_stages(used: Sequence[tree.Declaration], stage: Stage | None, log: Log) -> None:
    """Report what only a fragment shader or a kernel can do, in code of another stage."""
    has_pixels = stage in (None, FRAGMENT)
    for function in (each for each in used if isinstance(each, Function)):
        for jump in find(function, tree.Jump):
            if jump.keyword == "discard" and not has_pixels:
                log.error(jump.span, f"'discard' {ONLY_IN[FRAGMENT]}")
        for call in find(function, tree.Builtin):
            if has_trait(call, DERIVATIVE) and not has_pixels:
                log.error(call.span, f"{call.name}() {ONLY_IN[FRAGMENT]}")
            elif nodes.has_effect(call) and stage is not COMPUTE:
                log.error(call.span, f"{call.name}() {ONLY_IN[COMPUTE]}")
            elif has_trait(call, ATOMIC):
                root = nodes.root_variable(call.operands[0])
                if not root or root.storage not in MEMORY_STORAGE:
                    log.error(call.span, f"{call.name}() needs a buffer or a shared variable")
