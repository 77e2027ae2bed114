"""The table of GLSL's built-in functions, with all that the compiler knows of each.

To add a function, add its row. Overloads that behave differently have rows of their own.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Flag, auto
from functools import cache
from typing import Any, NamedTuple

from shadergen.ir import arithmetic, tree
from shadergen.ir.tree import Callee
from shadergen.ir.types import IMAGES, NAMED, SAMPLERS, Type, matrix, vector


class Language(Flag):
    GLSL_ES = auto()
    GLSL_450 = auto()
    GODOT = auto()
    WGSL = auto()
    HLSL = auto()
    SPIRV = auto()
    CPP = auto()
    CSHARP = auto()
    GDSCRIPT = auto()
    JS = auto()
    # A CPU twin in any language, before its vectors are split into scalars.
    CPU_VECTORS = auto()


GLSL_ES, GLSL_450, GODOT, WGSL, HLSL, SPIRV, CPP, CSHARP, GDSCRIPT, JS, CPU_VECTORS = Language
GLSL = GLSL_ES | GLSL_450
CPU = CPP | CSHARP | GDSCRIPT | JS
# SPIR-V is read by naga and spirv-cross, and so has to do without what WGSL and HLSL lack.
_MODERN = WGSL | HLSL | SPIRV
# Those that lack what GLSL 4 added. Godot has it only in its Vulkan renderers.
_OLDER = GLSL_ES | GODOT | CPU_VECTORS


class Trait(Flag):
    # It works on whole vectors and matrices, and not on each component alone.
    WHOLE = auto()
    # It is constant between its jumps, so its derivative is 0.
    STEPWISE = auto()
    PERIODIC = auto()
    # It may overflow for a modest operand; or it levels off as an operand overflows.
    EXPONENTIAL = auto()
    FLATTENING = auto()
    # It is linear in each operand.
    BILINEAR = auto()
    # It compares neighbouring pixels.
    DERIVATIVE = auto()
    # Its result never needs rounding.
    EXACT = auto()
    # It takes a scalar in place of a vector, which WGSL's does not.
    WIDENS = auto()
    # glslang 12 can work it out in a constant; or naga, Tint and Godot can too.
    GLSLANG_FOLDS = auto()
    ALL_FOLD = auto()
    # It changes memory that other invocations see, or it waits for them or orders their stores.
    ATOMIC = auto()
    STORE = auto()
    BARRIER = auto()


WHOLE, STEPWISE, PERIODIC, EXPONENTIAL, FLATTENING, BILINEAR, DERIVATIVE, EXACT, *_OTHERS = Trait
WIDENS, GLSLANG_FOLDS, ALL_FOLD, ATOMIC, STORE, BARRIER = _OTHERS


class Row(NamedTuple):
    """One function. Formulas are GLSL in the operands x, y, z and w, and the result v.

    {n} is x's rows, and F, I, U and B are the types of x's size. They may call the functions of
    templates/support/helpers.glsl.
    """

    name: str
    # The result comes first. F, I, U and B stand for the float, int, uint and bool type of one
    # size, from 1 to 4; with a leading v, from 2 to 4.
    signatures: str
    value: Callable[..., Any] | None = None
    # The derivative by each operand, with semicolons between. An infinite slope is kept finite,
    # since it is often multiplied by 0, as in sqrt(max(x, 0.0)).
    partials: str = ""
    traits: Trait = Trait(0)
    # The formula that replaces it in the languages that lack it.
    fallback: str = ""
    lacked_by: Language = Language(0)
    # Its name where that differs. With {} for the arguments, it is printed exactly so.
    spellings: Mapping[Language, str] = {}
    # The operator that does the same in a language whose operators take vectors.
    operator: str = ""
    # The helper function to differentiate in its place.
    differentiated_as: str = ""
    # The positions of the operands that it stores to.
    writes: tuple[int, ...] = ()

    def spelling(self, language: Language) -> str:
        return next((text for key, text in self.spellings.items() if language in key), self.name)


def _simple(name: str, partial: str, traits: Trait = Trait(0), **rest: Any) -> Row:  # noqa: B008
    """The row of a function of one float that Python has too."""
    return Row(name, "F F", vars(math)[name], partial, traits, **rest)


def _hyperbolic_inverse(name: str, partial: str) -> Row:
    fallback = f"inverse{name[1:].title()}(x)"
    return _simple(name, partial, fallback=fallback, lacked_by=HLSL | SPIRV | CPU)


def _rounding(name: str, how: Callable[[float], int], traits: Trait, **rest: Any) -> Row:
    return Row(name, "F F", arithmetic.rounding(how), "", STEPWISE | EXACT | traits, **rest)


def _geometry(row: Row, fallback: str, on_scalars: str = "") -> Iterator[Row]:
    """Yield a geometric function's rows for scalars, which only GLSL has, and for vectors."""
    row = row._replace(traits=row.traits | WHOLE)
    scalars = row.signatures.replace("vF", "float")
    yield row._replace(signatures=scalars, fallback=on_scalars or fallback, lacked_by=~GLSL)
    yield row._replace(fallback=fallback, lacked_by=CPU_VECTORS if fallback else Language(0))


def _packing(kind: str, code: str) -> Iterator[Row]:
    """Yield the rows that pack and unpack. Godot, Qt and wgpu each lack some of them."""
    pack, unpack = arithmetic.packing(code)
    packed = f"to{kind}(x.x) | to{kind}(x.y) << 16u"
    yield Row(f"pack{kind}2x16", "uint vec2", pack, "", WHOLE, packed, ~GLSL)
    unpacked = f"vec2(from{kind}(x), from{kind}(x >> 16u))"
    yield Row(f"unpack{kind}2x16", "vec2 uint", unpack, "", WHOLE, unpacked, ~GLSL)


def _classifying(name: str, symbol: str, comparison: str, **rest: Any) -> Iterator[Row]:
    """Yield the rows of `isnan` or `isinf`. They read bits, as WGSL may assume finite numbers."""
    bits, limit = "floatBitsToUint(x) & 0x7fffffffu", "0x7f800000u"
    row = Row(name, "bool float", vars(math)[name], lacked_by=_MODERN, **rest)
    yield row._replace(fallback=f"({bits}) {symbol} {limit}")
    yield row._replace(signatures="vB vF", fallback=f"{comparison}({bits}, uvec{{n}}({limit}))")


def _bit_cast(name: str, signature: str, hlsl: str, fallback: str = "") -> Row:
    value = arithmetic.bits_float if signature[0] == "F" else arithmetic.float_bits
    spellings = {HLSL: hlsl, GDSCRIPT: f"_{name}", CPU: f"{name}({{}})"}
    return Row(
        name, signature, value, "", EXACT, fallback, CPU if fallback else Language(0), spellings
    )


def _comparison(name: str, symbol: str, more: str = "") -> Row:
    signatures = f"vB vF vF; vB vI vI; vB vU vU{more}"
    return Row(name, signatures, arithmetic.BINARY[symbol], operator=symbol)


def _limiting(name: str, signatures: str, value: Callable[..., Any], **rest: Any) -> Row:
    kinds = (("F", "float"), ("I", "int"), ("U", "uint"))
    every = "; ".join(signatures.replace("T", kind).replace("S", one) for kind, one in kinds)
    return Row(name, every, value, "", EXACT | WIDENS | GLSLANG_FOLDS, **rest)


def _for_matrices(signature: Callable[[int, int], tuple[Type, ...]]) -> str:
    shapes = ((columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4))
    return "; ".join(" ".join(type_.name for type_ in signature(*shape)) for shape in shapes)


def _lookups(sampler: Type) -> Iterator[tuple[str, str]]:
    """Yield the name and a signature of each function that takes this sampler."""
    result = "float" if sampler.is_shadow else vector(sampler.texel, 4).name
    start, size = f"{result} {sampler}", sampler.axes + sampler.is_shadow
    slope = f"vec{2 if sampler.shape.startswith('2D') else 3}"
    offsets = [("", ""), *[("Offset", f"i{slope}")] * (sampler.shape != "Cube")]
    projections = [("", f"vec{size}")]
    if sampler.shape in ("2D", "3D"):
        projections += [("Proj", f"vec{n}") for n in range(size + 1, 5)]
    yield "textureSize", f"{sampler.size_type} {sampler} int"
    for suffix, offset in offsets:
        if sampler.shape != "Cube" and not sampler.is_shadow:
            yield f"texelFetch{suffix}", f"{start} ivec{size} int {offset}"
        for projection, point in projections:
            yield f"texture{projection}{suffix}", f"{start} {point} {offset}"
            yield f"texture{projection}{suffix}", f"{start} {point} {offset} float"  # with a bias
            yield f"texture{projection}Lod{suffix}", f"{start} {point} float {offset}"
            yield f"texture{projection}Grad{suffix}", f"{start} {point} {slope} {slope} {offset}"


def _textures() -> Iterator[Row]:
    signatures: dict[str, list[str]] = {}
    for name, signature in (each for sampler in SAMPLERS for each in _lookups(sampler)):
        signatures.setdefault(name, []).append(signature)
    for name, each in signatures.items():
        method = "Level" if "Lod" in name else "Grad" if "Grad" in name else ""
        spellings = {WGSL: f"textureSample{method}", HLSL: f"Sample{method}"}
        if name.startswith(("texelFetch", "textureSize")):
            spellings = {WGSL: "textureLoad"} if name != "textureSize" else {}
        traits = STEPWISE if name in ("texelFetch", "textureSize") else Trait(0)
        yield Row(name, "; ".join(each), traits=traits, spellings=spellings)


def _desktop_derivatives() -> Iterator[Row]:
    for name in ("dFdx", "dFdy", "fwidth"):
        for ending in ("Fine", "Coarse"):
            yield Row(name + ending, "F F", None, "", DERIVATIVE, f"{name}(x)")


def _bits(name: str, signatures: str, value: Any, fallback: str, **spelt: str) -> Row:
    """The row of a function of GLSL 4. WGSL and HLSL lack it unless it is `spelt` for them."""
    spellings = {Language[key.upper()]: text for key, text in spelt.items()}
    lacking = _OLDER | (WGSL | HLSL) & ~Language(sum(key.value for key in spellings))
    return Row(name, signatures, value, "", Trait(0), fallback, lacking, spellings)


def _byte_packing(kind: str, low: float, scale: int) -> Iterator[Row]:
    pack, unpack = arithmetic.byte_packing(low, scale)
    for name, signature, helper, value in (
        ("pack", "uint vec4", "to", pack),
        ("unpack", "vec4 uint", "from", unpack),
    ):
        fallback, spelling = f"{helper}{kind}Bytes(x)", {WGSL: f"{name}4x8{kind.lower()}"}
        yield Row(
            f"{name}{kind}4x8", signature, value, "", WHOLE, fallback, _OLDER | HLSL, spelling
        )


def _counting(row: Row) -> Iterator[Row]:
    """Yield a function's rows for ints and for uints. naga reads only the first from SPIR-V."""
    yield row._replace(signatures="I I")
    yield row._replace(signatures="I U", lacked_by=~GLSL_450, fallback=f"{row.name}(I(x))")


def _kernel_functions() -> Iterator[Row]:
    def on_images(signature: str, images: Iterable[Type] = IMAGES) -> str:
        return "; ".join(
            signature.format(
                image=each,
                at=vector("int", each.axes),
                size=each.size_type,
                V=vector(each.texel, 4),
                S=each.texel,
            )
            for each in images
        )

    yield Row(
        "imageLoad", on_images("{V} {image} {at}"), traits=STEPWISE, spellings={WGSL: "textureLoad"}
    )
    storing = Row("imageStore", on_images("void {image} {at} {V}"), traits=STORE, writes=(0,))
    yield storing._replace(spellings={WGSL: "textureStore"})
    yield Row("imageSize", on_images("{size} {image}"), traits=STEPWISE)
    whole = [image for image in IMAGES if image.texel != "float"]
    for name in "Add Min Max And Or Xor Exchange CompSwap".split():
        values, is_swap = " {S}" * (1 + (name == "CompSwap")), name == "CompSwap"
        hlsl = {HLSL: f"Interlocked{'CompareExchange' if is_swap else name}"}
        wgsl = {WGSL: "atomicCompareExchangeWeak"} if is_swap else {}
        row = Row(f"atomic{name}", "", traits=ATOMIC, spellings=hlsl | wgsl, writes=(0,))
        both = (("{S} {S}" + values).format(S=scalar) for scalar in ("int", "uint"))
        yield row._replace(signatures="; ".join(both))
        signatures = on_images("{S} {image} {at}" + values, whole)
        yield row._replace(name=f"imageAtomic{name}", signatures=signatures)
    for name, fallback in (
        ("atomicCounter", "atomicAdd(x, 0u)"),
        ("atomicCounterIncrement", "atomicAdd(x, 1u)"),
        ("atomicCounterDecrement", "atomicAdd(x, 0xffffffffu) - 1u"),
    ):
        yield Row(name, "uint uint", traits=ATOMIC, fallback=fallback, writes=(0,))
    waiting = {WGSL: "workgroupBarrier", HLSL: "GroupMemoryBarrierWithGroupSync"}
    yield Row("barrier", "void", traits=BARRIER, spellings=waiting)
    for name, wgsl_name, hlsl_name in (
        ("memoryBarrier", "storageBarrier", "AllMemoryBarrier"),
        ("groupMemoryBarrier", "storageBarrier", "AllMemoryBarrier"),
        ("memoryBarrierBuffer", "storageBarrier", "DeviceMemoryBarrier"),
        ("memoryBarrierImage", "textureBarrier", "DeviceMemoryBarrier"),
        ("memoryBarrierShared", "workgroupBarrier", "GroupMemoryBarrier"),
    ):
        yield Row(name, "void", traits=STORE, spellings={WGSL: wgsl_name, HLSL: hlsl_name})


# Only CPU twins call these: take a scalar from the host, give it one, and round to 32 bits.
FROM_HOST, TO_HOST, SINGLE = "fromHost", "toHost", "single"
# Only transforms call these: the length of a buffer's array, and a barrier that also reads a shared
# variable, so that compilers see that all invocations get one value.
ARRAY_LENGTH, UNIFORM_LOAD = "arrayLength", "workgroupUniformLoad"
_PAIR = "T T T; vT vT S"
_STEP_SLOPE = "smoothstepSlope(x, y, z)"

# fmt: off
TABLE = (
    _simple("radians", "radians(1.0)", ALL_FOLD, fallback="x * 0.017453292", lacked_by=CPU),
    _simple("degrees", "degrees(1.0)", ALL_FOLD, fallback="x * 57.29578", lacked_by=CPU),
    _simple("sin", "cos(x)", PERIODIC | ALL_FOLD),
    _simple("cos", "-sin(x)", PERIODIC | ALL_FOLD),
    _simple("tan", "1.0 + v * v", PERIODIC | ALL_FOLD),
    _simple("asin", "inversesqrt(max(1.0 - x * x, 1e-14))", ALL_FOLD),
    _simple("acos", "-inversesqrt(max(1.0 - x * x, 1e-14))", ALL_FOLD),
    _simple("atan", "1.0 / (1.0 + x * x)", FLATTENING | GLSLANG_FOLDS),
    Row("atan", "F F F", math.atan2,
        "y / max(x * x + y * y, 1e-14); -(x / max(x * x + y * y, 1e-14))",
        FLATTENING | GLSLANG_FOLDS, spellings={WGSL | HLSL | CPU: "atan2"}),
    _simple("sinh", "cosh(x)", EXPONENTIAL),
    _simple("cosh", "sinh(x)", EXPONENTIAL),
    _simple("tanh", "1.0 - v * v", FLATTENING),
    _hyperbolic_inverse("asinh", "inversesqrt(x * x + 1.0)"),
    _hyperbolic_inverse("acosh", "inversesqrt(max(x * x - 1.0, 1e-14))"),
    _hyperbolic_inverse("atanh", "1.0 / (1.0 - x * x)"),
    _simple("exp", "v", EXPONENTIAL | FLATTENING | ALL_FOLD),
    _simple("exp2", "0.6931472 * v", EXPONENTIAL | FLATTENING | ALL_FOLD, fallback="pow(2.0, x)",
        lacked_by=CPU),
    Row("log", "F F", lambda x: math.log(x) if x else -math.inf, "1.0 / x", FLATTENING | ALL_FOLD),
    Row("log2", "F F", lambda x: math.log2(x) if x else -math.inf, "1.442695 / x",
        FLATTENING | ALL_FOLD, spellings={CSHARP: "(float)Math.Log({}, 2.0)", GDSCRIPT: "_log2"}),
    Row("pow", "F F F", math.pow, "y * v / max(x, 1e-14); v * log(max(x, 1e-14))",
        EXPONENTIAL | FLATTENING | ALL_FOLD),
    _simple("sqrt", "0.5 / max(v, 1e-14)", ALL_FOLD),
    Row("inversesqrt", "F F", lambda x: arithmetic.divide(1.0, math.sqrt(x)), "-(0.5 * v * v * v)",
        FLATTENING | GLSLANG_FOLDS, "1.0 / sqrt(x)", CPU, {WGSL: "inverseSqrt", HLSL: "rsqrt"}),
    Row("abs", "F F; I I", abs, "sign(x)", EXACT | ALL_FOLD,
        spellings={CSHARP: "Math.Abs({})", GDSCRIPT: "absf"}),
    Row("sign", "F F; I I", lambda x: (x > 0) - (x < 0), "", STEPWISE, "signOf(x)", CPU),
    _rounding("floor", math.floor, ALL_FOLD, spellings={GDSCRIPT: "floorf"}),
    _rounding("ceil", math.ceil, ALL_FOLD, spellings={CSHARP: "ceiling", GDSCRIPT: "ceilf"}),
    _rounding("trunc", math.trunc, EXACT, spellings={CSHARP: "truncate", GDSCRIPT: "_trunc"}),
    _rounding("round", round, EXACT, fallback="roundEven(x)"),
    _rounding("roundEven", round, EXACT, fallback="nearestEven(x)", lacked_by=CPU,
        spellings={WGSL | HLSL: "round"}),
    Row("fract", "F F", arithmetic.fract, "1.0", GLSLANG_FOLDS, "fraction(x)", CPU, {HLSL: "frac"}),
    Row("mod", "F F F; vF vF float", arithmetic.mod, "1.0; -floor(x / y)", GLSLANG_FOLDS,
        "floorMod(x, y)", _MODERN | CPU),
    Row("modf", "F F F", None, "1.0; 0.0", fallback="splitFraction(x, y)", writes=(1,)),
    _limiting("min", _PAIR, min, spellings={CSHARP: "Math.Min({})", GDSCRIPT: "minf"}),
    _limiting("max", _PAIR, max, spellings={CSHARP: "Math.Max({})", GDSCRIPT: "maxf"}),
    _limiting("clamp", "T T T T; vT vT S S", lambda x, low, high: min(max(x, low), high),
        fallback="min(max(x, y), z)", lacked_by=CPU),
    Row("mix", "F F F F; vF vF vF float", lambda a, b, t: a * (1.0 - t) + b * t,
        "1.0 - z; z; y - x", fallback="blend(x, y, z)", lacked_by=CPU, spellings={HLSL: "lerp"}),
    Row("mix", "float float float bool", arithmetic.select, fallback="z ? y : x", lacked_by=~GLSL),
    # HLSL 2021 took `?:` on vectors away, and earlier versions have no `select`.
    Row("mix", "vF vF vF vB", arithmetic.select, fallback="choose{n}(x, y, z)", lacked_by=HLSL,
        spellings={WGSL: "select"}),
    Row("step", "F F F; vF float vF", operator.le, "", STEPWISE | WIDENS, "y < x ? 0.0 : 1.0", CPU),
    Row("smoothstep", "F F F F; vF float float vF", arithmetic.smoothstep,
        f"{_STEP_SLOPE} * (z - y) / (y - x); {_STEP_SLOPE} * (x - z) / (y - x); {_STEP_SLOPE}",
        FLATTENING | WIDENS, "hermiteStep(x, y, z)", CPU),
    *_classifying("isnan", ">", "greaterThan",
        spellings={CSHARP: "float.IsNaN({})", GDSCRIPT: "is_nan", JS: "Number.isNaN({})"}),
    *_classifying("isinf", "==", "equal",
        spellings={CSHARP: "float.IsInfinity({})", GDSCRIPT: "is_inf"}),
    _bit_cast("floatBitsToInt", "I F", "asint", "int(floatBitsToUint(x))"),
    _bit_cast("floatBitsToUint", "U F", "asuint"),
    _bit_cast("intBitsToFloat", "F I", "asfloat", "uintBitsToFloat(uint(x))"),
    _bit_cast("uintBitsToFloat", "F U", "asfloat"),
    *_packing("Snorm", "h"),
    *_packing("Unorm", "H"),
    *_packing("Half", "e"),
    *_geometry(Row("length", "float vF", arithmetic.length, "", GLSLANG_FOLDS), "sqrt(dot(x, x))",
        "abs(x)"),
    *_geometry(Row("distance", "float vF vF", arithmetic.distance), "length(x - y)"),
    *_geometry(Row("dot", "float vF vF", arithmetic.dot, "", GLSLANG_FOLDS), "", "x * y"),
    *_geometry(Row("normalize", "vF vF", arithmetic.normalize, "", GLSLANG_FOLDS,
        differentiated_as="normalized"), "x / length(x)", "sign(x)"),
    *_geometry(Row("reflect", "vF vF vF", arithmetic.reflect, differentiated_as="reflected"),
        "x - 2.0 * dot(y, x) * y"),
    *_geometry(Row("refract", "vF vF vF float", arithmetic.refract, differentiated_as="refracted"),
        "refracted(x, y, z)"),
    *_geometry(Row("faceforward", "vF vF vF vF", arithmetic.face_forward,
        spellings={WGSL: "faceForward"}, differentiated_as="facingForward"),
        "dot(z, y) < 0.0 ? x : -x"),
    Row("cross", "vec3 vec3 vec3", arithmetic.cross, "", WHOLE | BILINEAR | GLSLANG_FOLDS,
        "x.yzx * y.zxy - x.zxy * y.yzx", CPU_VECTORS),
    Row("matrixCompMult", _for_matrices(lambda *shape: (matrix(*shape),) * 3), operator.mul, "y; x",
        operator="*"),
    Row("outerProduct",
        _for_matrices(lambda c, r: (matrix(c, r), vector("float", r), vector("float", c))),
        lambda column, row: [c * r for r in row for c in column], "", WHOLE | BILINEAR),
    Row("transpose", _for_matrices(lambda c, r: (matrix(r, c), matrix(c, r)))),
    Row("determinant", "float mat2; float mat3; float mat4", arithmetic.determinant, "", WHOLE),
    Row("inverse", "mat2 mat2; mat3 mat3; mat4 mat4", arithmetic.inverse, "", WHOLE,
        "inverse{n}(x)", _MODERN | CPU_VECTORS),
    _comparison("lessThan", "<"),
    _comparison("lessThanEqual", "<="),
    _comparison("greaterThan", ">"),
    _comparison("greaterThanEqual", ">="),
    _comparison("equal", "==", "; vB vB vB"),
    _comparison("notEqual", "!=", "; vB vB vB"),
    Row("not", "vB vB", operator.not_, operator="!"),
    Row("any", "bool vB", any, "", WHOLE),
    Row("all", "bool vB", all, "", WHOLE),
    # The coarse forms would take the other row of a quad where rows count from the top.
    Row("dFdx", "F F", traits=DERIVATIVE, spellings={WGSL: "dpdxFine", HLSL: "ddx_fine"}),
    Row("dFdy", "F F", traits=DERIVATIVE, spellings={WGSL: "dpdyFine", HLSL: "ddy_fine"}),
    Row("fwidth", "F F", None, "", DERIVATIVE, "slopeWidth(x)", HLSL, {WGSL: "fwidthFine"}),
    *_textures(),
    # What GLSL 4 added.
    Row("textureGather", "vec4 sampler2D vec2; vec4 sampler2D vec2 int"),
    Row("textureGatherOffset", "vec4 sampler2D vec2 ivec2; vec4 sampler2D vec2 ivec2 int"),
    *_desktop_derivatives(),
    Row("fma", "F F F F", lambda a, b, c: a * b + c, "y; x; 1.0", fallback="x * y + z",
        lacked_by=_OLDER, spellings={HLSL: "mad"}),
    Row("mix", "I I I B; U U U B; B B B B", arithmetic.select, fallback="pick{n}(x, y, z)",
        lacked_by=~GLSL_450),
    *_counting(_bits("bitCount", "", lambda x: (x % 2**32).bit_count(), "I(countBits(U(x)))",
        wgsl="countOneBits", hlsl="countbits")),
    *_counting(_bits("findLSB", "", lambda x: (x & -x).bit_length() - 1, "lowestBit(U(x))",
        wgsl="firstTrailingBit", hlsl="firstbitlow")),
    _bits("findMSB", "I U", lambda x: x.bit_length() - 1, "highestBit(x)", wgsl="firstLeadingBit",
        hlsl="firstbithigh")._replace(lacked_by=_OLDER | SPIRV),
    _bits("findMSB", "I I", lambda x: max(x, ~x).bit_length() - 1, "highestBit(U(max(x, ~x)))",
        wgsl="firstLeadingBit"),
    _bits("bitfieldReverse", "I I; U U", lambda x: int(f"{x % 2**32:032b}"[::-1], 2),
        "reversed(x)", wgsl="reverseBits"),
    _bits("bitfieldExtract", "I I int int; U U int int", None, "extractField(x, y, z)"),
    _bits("bitfieldInsert", "I I I int int; U U U int int", None, "insertField(x, y, z, w)"),
    _bits("ldexp", "F F I", None, "x * exp2(F(y))")._replace(partials="exp2(F(y)); 0.0"),
    Row("frexp", "F F I", fallback="splitExponent(x, y)", writes=(1,)),
    Row("uaddCarry", "U U U U", fallback="addWithCarry(x, y, z)", writes=(2,)),
    Row("usubBorrow", "U U U U", fallback="subtractWithBorrow(x, y, z)", writes=(2,)),
    Row("umulExtended", "void U U U U", fallback="multiplyWide(x, y, z, w)", writes=(2, 3)),
    Row("imulExtended", "void I I I I", fallback="multiplySigned(x, y, z, w)", writes=(2, 3)),
    *_byte_packing("Unorm", 0.0, 255),
    *_byte_packing("Snorm", -1.0, 127),
    *_kernel_functions(),
    Row(ARRAY_LENGTH, "", traits=STEPWISE),
    Row(UNIFORM_LOAD, "", traits=BARRIER),
    Row(FROM_HOST, ""),
    Row(TO_HOST, "", traits=EXACT),
    Row(SINGLE, "", spellings={GDSCRIPT: "_f32", JS: "fround"}),
)
# fmt: on

_ROWS: dict[str, list[Row]] = {}
for _row in TABLE:
    _ROWS.setdefault(_row.name, []).append(_row)

# The names that WebGL 1 and old desktop GLSL have for the texture functions.
ALIASES = {
    f"texture{shape}{variant}{suffix}": f"texture{variant}"
    for shape in ("2D", "3D", "Cube")
    for variant in ("", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad")
    for suffix in ("", "EXT")
}
# Those that store to an operand, and those that a statement may consist of.
WRITES = {row.name: row.writes for row in TABLE if row.writes}
EFFECTS = frozenset(row.name for row in TABLE if row.traits & (ATOMIC | STORE | BARRIER))
NAMES = frozenset(row.name for row in TABLE if row.signatures) | frozenset(ALIASES)
_SCALARS = {"F": "float", "I": "int", "U": "uint", "B": "bool"}


@cache
def _overloads(name: str) -> dict[tuple[Type, ...], tuple[Callee, Row]]:
    found = {}
    for row in _ROWS.get(name, ()):
        for words in filter(None, map(str.split, row.signatures.split(";"))):
            generic = [word for word in words if word not in NAMED]
            sizes = (1,) if not generic else (2, 3, 4) if generic[0][0] == "v" else (1, 2, 3, 4)
            for size in sizes:
                returns, *types = (NAMED.get(w) or vector(_SCALARS[w[-1]], size) for w in words)
                directions = tuple("out" if n in row.writes else "in" for n in range(len(types)))
                found[tuple(types)] = Callee(name, returns, tuple(types), directions), row
    return found


@cache
def overloads(name: str) -> tuple[Callee, ...]:
    return tuple(callee for callee, _ in _overloads(ALIASES.get(name, name)).values())


def row_of(call: tree.Builtin) -> Row:
    if len(rows := _ROWS[call.name]) == 1:
        return rows[0]
    return _overloads(call.name)[tuple(operand.type for operand in call.operands)][1]


def has_trait(node: tree.Expr, traits: Trait) -> bool:
    """True if the node calls a built-in function that has any of these traits."""
    return isinstance(node, tree.Builtin) and bool(row_of(node).traits & traits)


def spellings(language: Language) -> frozenset[str]:
    """Return what the language calls the functions, except those that are a texture's methods."""
    return frozenset(row.spelling(language) for row in TABLE if "sampler" not in row.signatures)
