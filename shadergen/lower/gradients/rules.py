"""The derivatives of GLSL's operators and built-in functions."""

from functools import cache

from shadergen.front import snippets
from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.traversal import function_expressions
from shadergen.ir.tree import Expr, Function, Variable
from shadergen.ir.types import Type
from shadergen.lower.helpers import Helpers

# For what works on each component alone: the derivative by each operand. The operands are x, y and
# z, and the result is v. Where a slope is infinite it is kept finite, since it is often multiplied
# by 0, as in sqrt(max(x, 0.0)).
PARTIALS: dict[str, tuple[str, ...]] = {
    "+": ("1.0", "1.0"),
    "-": ("1.0", "-1.0"),
    "*": ("y", "x"),
    "/": ("1.0 / y", "-(v / y)"),
    "matrixCompMult": ("y", "x"),
    "radians": ("radians(1.0)",),
    "degrees": ("degrees(1.0)",),
    "sin": ("cos(x)",),
    "cos": ("-sin(x)",),
    "tan": ("1.0 + v * v",),
    "asin": ("inversesqrt(max(1.0 - x * x, 1e-14))",),
    "acos": ("-inversesqrt(max(1.0 - x * x, 1e-14))",),
    "atan": ("1.0 / (1.0 + x * x)",),
    "atan2": ("y / max(x * x + y * y, 1e-14)", "-(x / max(x * x + y * y, 1e-14))"),
    "sinh": ("cosh(x)",),
    "cosh": ("sinh(x)",),
    "tanh": ("1.0 - v * v",),
    "asinh": ("inversesqrt(x * x + 1.0)",),
    "acosh": ("inversesqrt(max(x * x - 1.0, 1e-14))",),
    "atanh": ("1.0 / (1.0 - x * x)",),
    "exp": ("v",),
    "exp2": ("0.6931472 * v",),
    "log": ("1.0 / x",),
    "log2": ("1.442695 / x",),
    "sqrt": ("0.5 / max(v, 1e-14)",),
    "inversesqrt": ("-(0.5 * v * v * v)",),
    "pow": ("y * v / max(x, 1e-14)", "v * log(max(x, 1e-14))"),
    "square": ("2.0 * x", "0.0"),
    "abs": ("sign(x)",),
    "fract": ("1.0",),
    "modf": ("1.0", "0.0"),
    "mod": ("1.0", "-floor(x / y)"),
    "mix": ("1.0 - z", "z", "y - x"),
    "smoothstep": (
        "smoothstepSlope(x, y, z) * (z - y) / (y - x)",
        "smoothstepSlope(x, y, z) * (x - z) / (y - x)",
        "smoothstepSlope(x, y, z)",
    ),
}
# Constant between their jumps, so their derivative is 0.
STEPWISE = frozenset("floor ceil trunc round roundEven sign step texelFetch textureSize".split())
# These stay finite, or level off, as an operand overflows.
_FLATTENING = frozenset("tanh atan smoothstep inversesqrt exp exp2 log log2 pow".split())
LINEAR_IN_EACH = frozenset({"cross", "outerProduct"})
# These are differentiated by way of a function in helpers.glsl.
SPELT_OUT = {
    "normalize": "normalized",
    "reflect": "reflected",
    "refract": "refracted",
    "faceforward": "facingForward",
}


@cache
def parse_partial(
    text: str, types: tuple[Type, ...], result: Type
) -> tuple[Expr, dict[Variable, int]]:
    """Also returns the variables that stand for the operands, and for the result after them."""
    names = [*"xyz"[: len(types)], "v"]
    variables = [nodes.temporary(n, t) for n, t in zip(names, (*types, result), strict=True)]
    visible: dict[str, tree.Symbol] = {variable.name: variable for variable in variables}
    if "smoothstepSlope" in text:
        visible["smoothstepSlope"] = Helpers().callee("smoothstepSlope", *types)
    unit = snippets.parse_snippet("helpers.glsl", f"void partial() {{ {text}; }}")
    (function,) = snippets.check_snippet(unit, visible)
    assert isinstance(function, Function)
    return function_expressions(function)[0], {
        variable: position for position, variable in enumerate(variables)
    }


def flattened_operands(node: Expr) -> range:
    """The positions of the operands whose infinite slopes would give NaN here."""
    is_division = isinstance(node, tree.Binary) and node.operator == "/"
    if is_division and node.type.kind != "matrix" and constant_value(node.operands[1]) is None:
        return range(2)
    is_flattening = isinstance(node, tree.Builtin) and node.name in _FLATTENING
    return range(len(node.operands) * is_flattening)


def why_not(name: str) -> str:
    if name.startswith("texture"):
        return "a texture has none; sample it at a place that does not move, or compute the value"
    if name in ("dFdx", "dFdy", "fwidth"):
        return "it compares neighbouring pixels"
    return "the bits of a number have none; take those of floor(p), for a hash"
