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


def bits_float(bits: int) -> float:
    return float(_FLOAT32.unpack((bits % 2**32).to_bytes(4, "little"))[0])


def divide(a: Scalar, b: Scalar) -> Scalar:
    if isinstance(a, float):
        return a / b if b else a * math.copysign(math.inf, b)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


BINARY: dict[str, Callable[[Any, Any], Scalar]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "%": lambda a, b: a - b * divide(a, b),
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


def _single(number: Scalar) -> float:
    return narrow(number, "float")


def rounding(to_whole: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: float(to_whole(x)) if math.isfinite(x) else x


_floor = rounding(math.floor)


def fract(x: float) -> float:
    return x - _floor(x)


def mod(x: float, y: float) -> float:
    return x - _single(y * _floor(_single(divide(x, y))))


def select(a: float, b: float, takes_b: bool) -> float:
    return b if takes_b else a


def smoothstep(low: float, high: float, x: float) -> float:
    t = min(max(divide(x - low, high - low), 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)


def dot(a: Sequence[Scalar], b: Sequence[Scalar]) -> float:
    total = 0.0
    for x, y in zip(a, b, strict=True):
        total = _single(total + _single(x * y))
    return total


def length(v: Sequence[Scalar]) -> float:
    return math.sqrt(dot(v, v))


def distance(a: Value, b: Value) -> float:
    return length([x - y for x, y in zip(a, b, strict=True)])


def normalize(v: Value) -> list[Scalar]:
    return [divide(x, length(v)) for x in v]


def cross(a: Value, b: Value) -> list[Scalar]:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def face_forward(normal: Value, incident: Value, reference: Value) -> list[Scalar]:
    return [x if dot(reference, incident) < 0 else -x for x in normal]


def reflect(incident: Value, normal: Value) -> list[Scalar]:
    return [i - 2.0 * dot(normal, incident) * n for i, n in zip(incident, normal, strict=True)]


def refract(incident: Value, normal: Value, ratio: Value) -> list[Scalar]:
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
    return determinant(_minor(m, column, row)) * (-1 if (column + row) % 2 else 1)


def determinant(m: Sequence[Scalar]) -> float:
    return sum(m[r] * _cofactor(m, 0, r) for r in range(math.isqrt(len(m)))) if m else 1.0


def inverse(m: Value) -> list[Scalar]:
    sides = range(math.isqrt(len(m)))
    return [divide(_cofactor(m, r, c), determinant(m)) for c in sides for r in sides]


def packing(code: str) -> tuple[Callable[[Value], int], Callable[[Value], Sequence[Scalar]]]:
    """Return functions that pack two floats into a word and unpack them. `code` is `struct`'s."""
    low, scale = {"H": (0.0, 65535), "h": (-1.0, 32767)}.get(code, (-math.inf, 1))

    def stored(x: float) -> float:
        if code == "e":
            return x if abs(x) < 65520 else x * math.inf
        return 0 if math.isnan(x) else round(min(max(x, low), 1.0) * scale)

    def pack(pair: Value) -> int:
        return int.from_bytes(struct.pack(f"<2{code}", *map(stored, pair)), "little")

    def unpack(word: Value) -> Sequence[Scalar]:
        halves = struct.unpack(f"<2{code}", int(word[0]).to_bytes(4, "little"))
        return [max(x / scale, low) for x in halves]

    return pack, unpack


def byte_packing(low: float, scale: int) -> tuple[Callable[[Value], int], Callable[[Value], Value]]:
    """Return functions that pack four floats from `low` to 1 into a word, and unpack them."""

    def pack(four: Value) -> int:
        bytes_ = (0 if math.isnan(x) else round(min(max(x, low), 1.0) * scale) for x in four)
        return int.from_bytes(bytes(each % 256 for each in bytes_), "little")

    def unpack(word: Value) -> Value:
        numbers = struct.unpack("4b" if low else "4B", int(word[0]).to_bytes(4, "little"))
        return tuple(max(each / scale, low) for each in numbers)

    return pack, unpack
