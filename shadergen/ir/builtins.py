"""The signatures of GLSL ES 3.00's built-in functions."""

from functools import cache

from shadergen.ir.tree import Callee
from shadergen.ir.types import NAMED, matrix, vector

# F, I, U and B stand for the float, int, uint and bool type of one size, from 1 to 4;
# with a leading v, from 2 to 4. The result comes first.
_FLOAT_UNARY = """radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp log
    exp2 log2 sqrt inversesqrt floor trunc round roundEven ceil fract normalize dFdx dFdy fwidth"""
_NUMERIC = {
    _FLOAT_UNARY: "F F",
    "atan": "F F; F F F",
    "pow reflect": "F F F",
    "abs sign": "F F; I I",
    "mod": "F F F; vF vF float",
    "modf": "F F F",
    "min max": "F F F; vF vF float; I I I; vI vI int; U U U; vU vU uint",
    "clamp": "F F F F; vF vF float float; I I I I; vI vI int int; U U U U; vU vU uint uint",
    "mix": "F F F F; vF vF vF float; F F F B",
    "step": "F F F; vF float vF",
    "smoothstep": "F F F F; vF float float vF",
    "isnan isinf": "B F",
    "floatBitsToInt": "I F",
    "floatBitsToUint": "U F",
    "intBitsToFloat": "F I",
    "uintBitsToFloat": "F U",
    "packSnorm2x16 packUnorm2x16 packHalf2x16": "uint vec2",
    "unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16": "vec2 uint",
    "length": "float F",
    "distance dot": "float F F",
    "cross": "vec3 vec3 vec3",
    "faceforward": "F F F F",
    "refract": "F F F float",
    "determinant": "float mat2; float mat3; float mat4",
    "inverse": "mat2 mat2; mat3 mat3; mat4 mat4",
    "lessThan lessThanEqual greaterThan greaterThanEqual": "vB vF vF; vB vI vI; vB vU vU",
    "equal notEqual": "vB vF vF; vB vI vI; vB vU vU; vB vB vB",
    "any all": "bool vB",
    "not": "vB vB",
}
_SCALARS = {"F": "float", "I": "int", "U": "uint", "B": "bool"}

# The names that WebGL 1 and old desktop GLSL have for the texture functions.
ALIASES = {
    f"texture{shape}{variant}{suffix}": f"texture{variant}"
    for shape in ("2D", "3D", "Cube")
    for variant in ("", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad")
    for suffix in ("", "EXT")
}
# Only passes call these, for CPU twins: take a scalar from the host, give it one, round to 32 bits.
FROM_HOST, TO_HOST, SINGLE = "fromHost", "toHost", "single"
DERIVATIVES = frozenset({"dFdx", "dFdy", "fwidth"})


def _texture_signatures() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for sampler, size in (("sampler2D", 2), ("sampler3D", 3), ("samplerCube", 3)):
        is_cube = sampler == "samplerCube"
        point, texel = f"vec{size}", f"ivec{size}"
        offsets = [("", "")] if is_cube else [("", ""), ("Offset", texel)]
        projections = [("", point)]
        if not is_cube:
            projections += [("Proj", f"vec{n}") for n in range(size + 1, 5)]
            for suffix, offset in offsets:
                signature = f"vec4 {sampler} {texel} int {offset}"
                table.setdefault(f"texelFetch{suffix}", []).append(signature)
        table.setdefault("textureSize", []).append(f"{'ivec2' if is_cube else texel} {sampler} int")
        for projection, coordinate in projections:
            for level, extra in (("", ""), ("Lod", "float"), ("Grad", f"{point} {point}")):
                for suffix, offset in offsets:
                    signature = f"vec4 {sampler} {coordinate} {extra} {offset}"
                    with_bias = [] if level else [f"{signature} float"]
                    name = f"texture{projection}{level}{suffix}"
                    table.setdefault(name, []).extend([signature, *with_bias])
    return table


def _matrix_signatures() -> dict[str, list[str]]:
    shapes = [(c, r) for c in (2, 3, 4) for r in (2, 3, 4)]
    return {
        "matrixCompMult": [f"{matrix(c, r)} {matrix(c, r)} {matrix(c, r)}" for c, r in shapes],
        "outerProduct": [f"{matrix(c, r)} vec{r} vec{c}" for c, r in shapes],
        "transpose": [f"{matrix(r, c)} {matrix(c, r)}" for c, r in shapes],
    }


_SIGNATURES = {
    **{name: text.split(";") for names, text in _NUMERIC.items() for name in names.split()},
    **_texture_signatures(),
    **_matrix_signatures(),
}
NAMES = frozenset(_SIGNATURES) | frozenset(ALIASES)


@cache
def overloads(name: str) -> tuple[Callee, ...]:
    name = ALIASES.get(name, name)
    found = []
    for signature in _SIGNATURES.get(name, ()):
        words = signature.split()
        generic = [word for word in words if word not in NAMED]
        sizes = (1,) if not generic else (2, 3, 4) if generic[0][0] == "v" else (1, 2, 3, 4)
        for size in sizes:
            returns, *types = (NAMED.get(w) or vector(_SCALARS[w[-1]], size) for w in words)
            directions = ("in", "out") if name == "modf" else ("in",) * len(types)
            found.append(Callee(name, returns, tuple(types), directions))
    return tuple(found)
