"""Bring the built-in functions of scalars down to those that every CPU language has.

fract(x)    ->    fraction(x)
clamp(n, 0, 9)    ->    min(max(n, 0), 9)
"""

import math

from shadergen.analysis.origins import is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.traversal import map_functions, rewrite_block, with_body
from shadergen.ir.tree import Expr, Function, Module
from shadergen.ir.types import FLOAT, UINT
from shadergen.lower.components import choice
from shadergen.lower.helpers import Helpers, map_with_helpers

_HELPERS = {
    "fract": "fraction",
    "mix": "blend",
    "mod": "floorMod",
    "smoothstep": "hermiteStep",
    "sign": "signOf",
    "roundEven": "nearestEven",
    "asinh": "inverseSinh",
    "acosh": "inverseCosh",
    "atanh": "inverseTanh",
}
_IGNORING_NAN = {"min": "smaller", "max": "larger", "clamp": "clamped"}
_FACTORS = {"radians": math.pi / 180, "degrees": 180 / math.pi}


def lower_scalar_builtins(module: Module) -> Module:
    for _ in range(2):  # helpers use built-ins too
        module = _ignore_nans(module)
        module = map_with_helpers(module, _rule, tree.Builtin)
    return module


def _ignore_nans(module: Module) -> Module:
    """GLSL does not promise it, but people count on `max(sqrt(x), 0.0)`."""
    helpers = Helpers()

    def rule(call: Expr) -> Expr:
        if isinstance(call, tree.Builtin) and call.name in _IGNORING_NAN and call.type is FLOAT:
            return nodes.call(helpers.callee(_IGNORING_NAN[call.name]), *call.operands)
        return call

    def visit(function: Function) -> Function:
        if is_library_noise(function):
            return function
        return with_body(function, rewrite_block(function.body, rule))

    return helpers.add_to(map_functions(module, visit))


def _rule(call: Expr, helpers: Helpers) -> Expr:
    if not isinstance(call, tree.Builtin):
        return call
    name, operands, one = call.name, call.operands, nodes.literal(FLOAT, 1)
    if name in _HELPERS:
        return helpers.call(_HELPERS[name], *operands)
    if name in _FACTORS:
        return nodes.binary("*", operands[0], nodes.literal(FLOAT, _FACTORS[name]))
    match name:
        case "clamp":
            raised = nodes.builtin("max", call.type, *operands[:2])
            return nodes.builtin("min", call.type, raised, operands[2])
        case "step":
            return choice(nodes.binary("<", operands[1], operands[0]), nodes.zero(FLOAT), one)
        case "inversesqrt":
            return nodes.binary("/", one, nodes.builtin("sqrt", FLOAT, *operands))
        case "exp2":
            return nodes.builtin("pow", FLOAT, nodes.literal(FLOAT, 2), *operands)
        case "floatBitsToInt":
            return nodes.convert(nodes.builtin("floatBitsToUint", UINT, *operands), "int")
        case "intBitsToFloat":
            return nodes.builtin("uintBitsToFloat", FLOAT, nodes.convert(operands[0], "uint"))
    return call


def lower_inverses(module: Module) -> Module:
    """Before matrices are split."""

    def rule(call: Expr, helpers: Helpers) -> Expr:
        if isinstance(call, tree.Builtin) and call.name == "inverse":
            return nodes.call(helpers.callee(f"inverse{call.type.rows}"), *call.operands)
        return call

    return map_with_helpers(module, rule, tree.Builtin)
