"""Replace the built-in functions, and forms of them, that WGSL or Godot lacks.

mod(x, 2.0)       ->    floorMod(x, 2.0)
max(v, 0.0)       ->    max(v, vec3(0.0))
normalize(1.5)    ->    sign(1.5)
"""

from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import VECTOR_COMPARISONS
from shadergen.ir.traversal import map_expressions, with_operands
from shadergen.ir.tree import Expr, Module
from shadergen.ir.types import FLOAT, UINT, VEC2
from shadergen.lower.helpers import Helpers, map_with_helpers
from shadergen.lower.undefined import remainder

_PACKING = {
    "packHalf2x16": "toHalf",
    "unpackHalf2x16": "fromHalf",
    "packSnorm2x16": "toSnorm",
    "unpackSnorm2x16": "fromSnorm",
    "packUnorm2x16": "toUnorm",
    "unpackUnorm2x16": "fromUnorm",
}
_EXPONENT_BITS = tree.Literal(UINT, nodes.zero(UINT).span, (), 0x7F800000, "0x7f800000")
_MAGNITUDE_BITS = tree.Literal(UINT, _EXPONENT_BITS.span, (), 0x7FFFFFFF, "0x7fffffff")


def lower_rare_builtins(module: Module) -> Module:
    """Geometry on scalars, which both lack, and packing, which Godot, Qt and wgpu lack in part."""
    return map_with_helpers(module, _rare, tree.Builtin)


def _rare(expression: Expr, helpers: Helpers) -> Expr:
    if not isinstance(expression, tree.Builtin):
        return expression
    name, operands = expression.name, expression.operands
    if name in _PACKING:
        return _pack(helpers.callee(_PACKING[name]), operands[0])
    if operands[0].type is not FLOAT:
        return expression
    match name:
        case "normalize":
            return nodes.builtin("sign", FLOAT, *operands)
        case "length":
            return nodes.builtin("abs", FLOAT, *operands)
        case "distance":
            return nodes.builtin("abs", FLOAT, nodes.binary("-", *operands))
        case "dot":
            return nodes.binary("*", *operands)
        case "reflect" | "refract" | "faceforward":
            return nodes.call(helpers.callee(f"{name}Scalar"), *operands)
        case "mix" if operands[2].type.scalar == "bool":
            return nodes.once(operands, lambda a, b, t: tree.Conditional(FLOAT, t.span, (t, b, a)))
    return expression


def _pack(convert: tree.Callee, operand: Expr) -> Expr:
    """Pack or unpack, by converting each half."""
    sixteen = nodes.literal(UINT, 16)

    def pack(pair: Expr) -> Expr:
        low, high = (nodes.call(convert, part) for part in nodes.parts(pair))
        return nodes.binary("|", low, nodes.binary("<<", high, sixteen))

    def unpack(bits: Expr) -> Expr:
        halves = (bits, nodes.binary(">>", bits, sixteen))
        return nodes.construct(VEC2, *(nodes.call(convert, half) for half in halves))

    return nodes.once([operand], pack if operand.type is VEC2 else unpack)


def lower_for_wgsl(module: Module) -> Module:
    module = map_with_helpers(module, _stand_in, tree.Builtin)
    return map_expressions(module, _match_types, tree.Builtin, tree.Unary)


def lower_for_spirv(module: Module) -> Module:
    """What naga cannot read, HLSL lacks, or spirv-cross would define again in every file."""

    def rule(expression: Expr, helpers: Helpers) -> Expr:
        if isinstance(expression, tree.Builtin) and expression.name in ("asinh", "acosh", "atanh"):
            return helpers.call(f"inverse{expression.name[1:].title()}", *expression.operands)
        if isinstance(expression, tree.Binary):  # naga takes a signed % through floats
            is_signed = (expression.operator, expression.type.scalar) == ("%", "int")
            return remainder(helpers, *expression.operands) if is_signed else expression
        lowered = _stand_in(expression, helpers)
        return _match_types(lowered) if isinstance(lowered, tree.Unary) else lowered

    return map_with_helpers(module, rule, tree.Builtin, tree.Unary, tree.Binary)


def lower_for_hlsl(module: Module) -> Module:
    """HLSL 2021 took `?:` on vectors away, and earlier versions have no `select`."""

    def rule(call: Expr, helpers: Helpers) -> Expr:
        if isinstance(call, tree.Builtin) and call.name == "mix":
            if call.operands[2].type.scalar == "bool":
                return nodes.call(helpers.callee(f"choose{call.type.rows}"), *call.operands)
        elif isinstance(call, tree.Builtin) and call.name == "fwidth":
            return helpers.call("slopeWidth", *call.operands)
        return call

    return map_with_helpers(lower_for_spirv(module), rule, tree.Builtin)


def _stand_in(expression: Expr, helpers: Helpers) -> Expr:
    match expression:
        case tree.Builtin(name="mod"):
            return helpers.call("floorMod", *expression.operands)
        case tree.Builtin(name="inverse"):
            return nodes.call(
                helpers.callee(f"inverse{expression.type.rows}"), *expression.operands
            )
        case tree.Builtin(name="isnan" | "isinf" as name, operands=(x,)):
            # By the bits, since WGSL may assume that arithmetic never meets either.
            bits = nodes.builtin("floatBitsToUint", x.type.with_scalar("uint"), x)
            magnitude = nodes.binary("&", bits, _MAGNITUDE_BITS)
            test = "greaterThan" if name == "isnan" else "equal"
            if x.type.kind == "scalar":
                return nodes.binary(VECTOR_COMPARISONS[test], magnitude, _EXPONENT_BITS)
            return nodes.builtin(
                test, expression.type, magnitude, nodes.splat(_EXPONENT_BITS, x.type)
            )
    return expression


def _match_types(expression: Expr) -> Expr:
    match expression:
        case tree.Builtin(name="min" | "max" | "clamp" | "step" | "smoothstep"):
            widened = [nodes.splat(operand, expression.type) for operand in expression.operands]
            return with_operands(expression, widened)
        case tree.Unary(operator="-") if expression.type.scalar == "uint":
            return nodes.binary("-", nodes.zero(UINT), *expression.operands)
    return expression
