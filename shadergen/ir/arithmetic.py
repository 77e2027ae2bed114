"""GLSL's operators and built-in functions on Python numbers, for constant expressions."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from shadergen.ir.types import Scalar, Value

_FLOAT32 = struct.Struct("<f")


def narrow(number: Scalar, scalar: str) -> Scalar:
    """Convert to a 32-bit GLSL scalar: floats round, integers wrap."""
    if scalar == "float":
        try:
            return float(_FLOAT32.unpack(_FLOAT32.pack(number))[0])
        except OverflowError:
            return math.copysign(math.inf, number)
    if scalar == "bool":
        return bool(number)
    whole = int(number) if math.isfinite(number) else 0
    return whole % 2**32 if scalar == "uint" else (whole + 2**31) % 2**32 - 2**31


def float_text(number: Scalar) -> str:
    """The shortest decimal that reads back as the same 32-bit float."""
    if not math.isfinite(number):
        return repr(number)
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    wanted = narrow(number, "float")
    shortest = next(c for c in candidates if narrow(c, "float") == wanted)
    if abs(shortest) >= 1e7 and number == int(number) < 1e16:
        shortest = number  # 4294967296.0 says more than 4294967300.0
    mantissa, _, exponent = repr(shortest).partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def float_bits(number: Scalar) -> int:
    return int.from_bytes(_FLOAT32.pack(number), "little")


def _bits_float(bits: int) -> float:
    return float(_FLOAT32.unpack((bits % 2**32).to_bytes(4, "little"))[0])


def _divide(a: Scalar, b: Scalar) -> Scalar:
    if isinstance(a, float):
        return a / b if b else a * math.copysign(math.inf, b)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


_BINARY: dict[str, Callable[[Any, Any], Scalar]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda a, b: a - b * _divide(a, b),
    "<<": lambda a, b: a << (b & 31),
    ">>": lambda a, b: a >> (b & 31),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": operator.and_,
    "||": operator.or_,
    "^^": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
VECTOR_COMPARISONS = {
    "lessThan": "<",
    "lessThanEqual": "<=",
    "greaterThan": ">",
    "greaterThanEqual": ">=",
    "equal": "==",
    "notEqual": "!=",
}


def scalar_binary(symbol: str, a: Scalar, b: Scalar) -> Scalar:
    return _BINARY[symbol](a, b)


def _single(number: Scalar) -> float:
    return narrow(number, "float")


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: float(rounding(x)) if math.isfinite(x) else x


def _smoothstep(low: float, high: float, x: float) -> float:
    t = min(max(_divide(x - low, high - low), 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)


def _total(function: Callable[..., float]) -> Callable[..., float]:
    """Give NaN or infinity where Python raises."""

    def guarded(*arguments: float) -> float:
        try:
            return function(*arguments)
        except OverflowError:
            return math.inf
        except (ValueError, ZeroDivisionError):
            return math.nan

    return guarded


_floor = _whole(math.floor)
_MATH = "sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp exp2 sqrt pow radians degrees"
COMPONENTWISE: dict[str, Callable[..., Scalar]] = {
    **{name: _total(getattr(math, name)) for name in _MATH.split()},
    **{name: _BINARY[symbol] for name, symbol in VECTOR_COMPARISONS.items()},
    "atan": lambda y, x=1.0: math.atan2(y, x),
    "log": _total(lambda x: math.log(x) if x else -math.inf),
    "log2": _total(lambda x: math.log2(x) if x else -math.inf),
    "inversesqrt": _total(lambda x: _divide(1.0, math.sqrt(x))),
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": _floor,
    "ceil": _whole(math.ceil),
    "trunc": _whole(math.trunc),
    "round": _whole(round),
    "roundEven": _whole(round),
    "fract": lambda x: x - _floor(x),
    "mod": lambda x, y: x - _single(y * _floor(_single(_divide(x, y)))),
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "mix": lambda a, b, t: (b if t else a) if isinstance(t, bool) else a * (1.0 - t) + b * t,
    "step": lambda edge, x: x >= edge,
    "smoothstep": _smoothstep,
    "isnan": math.isnan,
    "isinf": math.isinf,
    "floatBitsToInt": float_bits,
    "floatBitsToUint": float_bits,
    "intBitsToFloat": _bits_float,
    "uintBitsToFloat": _bits_float,
    "not": operator.not_,
    "matrixCompMult": operator.mul,
}


def dot(a: Sequence[Scalar], b: Sequence[Scalar]) -> float:
    total = 0.0
    for x, y in zip(a, b, strict=True):
        total = _single(total + _single(x * y))
    return total


def _length(v: Sequence[Scalar]) -> float:
    return math.sqrt(dot(v, v))


def _refract(incident: Value, normal: Value, ratio: Value) -> list[Scalar]:
    cosine, eta = dot(normal, incident), ratio[0]
    k = 1.0 - eta * eta * (1.0 - cosine * cosine)
    if k < 0:
        return [0.0] * len(normal)
    bend = eta * cosine + math.sqrt(k)
    return [eta * i - bend * n for i, n in zip(incident, normal, strict=True)]


def _minor(m: Sequence[Scalar], column: int, row: int) -> list[Scalar]:
    n = math.isqrt(len(m))
    return [m[c * n + r] for c in range(n) if c != column for r in range(n) if r != row]


def _cofactor(m: Sequence[Scalar], column: int, row: int) -> float:
    return _determinant(_minor(m, column, row)) * (-1 if (column + row) % 2 else 1)


def _determinant(m: Sequence[Scalar]) -> float:
    return sum(m[r] * _cofactor(m, 0, r) for r in range(math.isqrt(len(m)))) if m else 1.0


def _inverse(m: Value) -> list[Scalar]:
    sides = range(math.isqrt(len(m)))
    return [_divide(_cofactor(m, r, c), _determinant(m)) for c in sides for r in sides]


def _pack(code: str, halves: Sequence[Scalar]) -> list[Scalar]:
    return [int.from_bytes(struct.pack(f"<2{code}", *halves), "little")]


def _unpack(code: str, word: Value) -> tuple[Scalar, ...]:
    return struct.unpack(f"<2{code}", int(word[0]).to_bytes(4, "little"))


def _quantise(v: Value, low: float, scale: int) -> list[int]:
    return [0 if math.isnan(x) else round(min(max(x, low), 1.0) * scale) for x in v]


WHOLE_VALUE: dict[str, Callable[..., Sequence[Scalar]]] = {
    "dot": lambda a, b: [dot(a, b)],
    "length": lambda v: [_length(v)],
    "distance": lambda a, b: [_length([x - y for x, y in zip(a, b, strict=True)])],
    "normalize": lambda v: [_divide(x, _length(v)) for x in v],
    "cross": lambda a, b: [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)],
    "faceforward": lambda n, i, reference: [x if dot(reference, i) < 0 else -x for x in n],
    "reflect": lambda i, n: [x - 2.0 * dot(n, i) * y for x, y in zip(i, n, strict=True)],
    "refract": _refract,
    "outerProduct": lambda column, row: [c * r for r in row for c in column],
    "determinant": lambda m: [_determinant(m)],
    "inverse": _inverse,
    "any": lambda v: [any(v)],
    "all": lambda v: [all(v)],
    "packUnorm2x16": lambda v: _pack("H", _quantise(v, 0.0, 65535)),
    "packSnorm2x16": lambda v: _pack("h", _quantise(v, -1.0, 32767)),
    "packHalf2x16": lambda v: _pack("e", [x if abs(x) < 65520 else x * math.inf for x in v]),
    "unpackUnorm2x16": lambda word: [x / 65535 for x in _unpack("H", word)],
    "unpackSnorm2x16": lambda word: [max(x / 32767, -1.0) for x in _unpack("h", word)],
    "unpackHalf2x16": lambda word: _unpack("e", word),
}
