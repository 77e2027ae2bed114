"""Every built-in function, operator and constructor, in every form, against the untranslated draw.

Each form is tried with run-time operands, and again with constants, which take another path
through every compiler involved.
"""

import itertools
import random
import re

import pytest

from shadergen.ir import builtins
from shadergen.ir.types import NAMED
from tests.helpers.targets import Trial, faults_by_name

TYPES = [t for t in dict.fromkeys(NAMED.values()) if t.scalar]
# The functions of GLSL ES 3.00 (its chapter 8); textures have tests of their own.
FUNCTIONS = """radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log
exp2 log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod modf min max clamp
mix step smoothstep isnan isinf floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat
packSnorm2x16 unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 packHalf2x16 unpackHalf2x16 length
distance dot cross normalize faceforward reflect refract matrixCompMult outerProduct transpose
determinant inverse lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not
dFdx dFdy fwidth""".split()
# Those that GLSL 4 added. It also has `mix` of integers and booleans.
NEWER = """mix fma ldexp bitCount findLSB findMSB bitfieldReverse bitfieldExtract bitfieldInsert
packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8""".split()
# tests/conformance/kernels has these. Fine and coarse derivatives are translated as plain ones.
ELSEWHERE = r"""tex.*|image.*|atomic.*|.*[bB]arrier.*|frexp|uaddCarry|usubBorrow|[iu]mulExtended|\w+(Fine|Coarse)"""
WIDE = (1 - 2**31, 2**31 - 1)
# Where each argument must lie for the result to be defined.
DOMAINS = {
    **dict.fromkeys(("asin", "acos", "atanh", "tan"), ((-0.9, 0.9),)),
    **dict.fromkeys(("log", "log2", "sqrt", "inversesqrt", "acosh", "pow"), ((1.1, 3), (-2, 2))),
    **dict.fromkeys(("clamp",), ((-4, 9), (0, 2), (3, 5))),
    **dict.fromkeys(("intBitsToFloat", "uintBitsToFloat"), ((0x3E000000, 0x40000000),)),
    **dict.fromkeys(("unpackSnorm2x16", "unpackUnorm2x16"), ((0, 2**32 - 1),)),
    **dict.fromkeys(("unpackSnorm4x8", "unpackUnorm4x8"), ((0, 2**32 - 1),)),
    **dict.fromkeys(("bitCount", "findLSB", "findMSB", "bitfieldReverse"), (WIDE,)),
    "bitfieldExtract": (WIDE, (0, 16), (0, 16)),
    "bitfieldInsert": (WIDE, WIDE, (0, 16), (0, 16)),
    "unpackHalf2x16": ((0x34003000, 0x34004000),),
    "smoothstep": ((-2, 0), (1, 3), (-3, 3)),
    "refract": ((-0.5, 0.5), (-0.5, 0.5), (0.5, 1.5)),
}
PER_PROGRAM = 90


class Operands:
    def __init__(self, constant):
        self.random = random.Random(1)
        self.constant = constant

    def __call__(self, type_, low=-3, high=3):
        if type_.kind != "scalar":
            parts = [self(type_.element, low, high) for _ in range(type_.length)]
            if type_.kind == "vector" and type_.rows > 2 and self.random.random() < 0.5:
                parts[:2] = [f"{type_.name[:-1]}2({parts[0]})"]
            return f"{type_}({', '.join(parts)})"
        if type_.scalar == "bool":
            text, zero = self.random.choice(("true", "false")), "^^ (zero > 0.0)"
        elif type_.scalar == "float":
            text, zero = f"{self.random.uniform(low, high):.3f}", "+ zero"
        else:
            low = max(low, 0) if type_.scalar == "uint" else low
            text = f"{self.random.randint(int(low), int(high))}{'u' * (type_.scalar == 'uint')}"
            zero = f"+ {type_}(zero)"
        return f"({text})" if self.constant else f"({text} {zero})"


def function_forms(operand, names=FUNCTIONS):
    for name in names:
        for callee in builtins.overloads(name):
            if name == "mix" and (callee.returns.scalar == "float") == (names is NEWER):
                continue
            domains = itertools.chain(DOMAINS.get(name, ()), itertools.repeat((-3, 3)))
            arguments = [
                operand(t, *domain) for t, domain in zip(callee.types, domains, strict=False)
            ]
            if name == "modf":
                whole = f"whole{callee.returns.rows}"
                yield callee.returns, f"(modf({arguments[0]}, {whole}))"
                yield callee.returns, f"(modf({arguments[0]}, {whole}), {whole})"
            elif name in ("inverse", "determinant"):
                yield callee.returns, f"{name}({arguments[0]} + {callee.types[0]}(7.0))"
            elif name in ("dFdx", "dFdy", "fwidth") and not operand.constant:
                yield callee.returns, f"{name}({arguments[0]} * (slope.x - 2.0 * slope.y))"
            else:
                yield callee.returns, f"{name}({', '.join(arguments)})"


def newer_forms(operand):
    return function_forms(operand, NEWER)


def operator_forms(operand):
    for left, right in itertools.product(TYPES, repeat=2):
        wider = right if left.kind == "scalar" else left
        if left.is_integer and right.is_integer and right.rows in (1, left.rows):
            for symbol in ("<<", ">>"):
                yield left, f"({operand(left, -90, 90)} {symbol} {operand(right, 0, 31)})"
        if left is right:
            yield NAMED["bool"], f"({operand(left, 0, 1)} == {operand(left, 0, 1)})"
            yield NAMED["bool"], f"({operand(left)} != {operand(left)})"
            for symbol in ("-" * (left.scalar != "bool")) + "~" * left.is_integer:
                yield left, f"({symbol}{operand(left)})"
        if left.scalar != right.scalar or left.scalar == "bool":
            continue
        if left is right or "scalar" in (left.kind, right.kind):
            symbols = "+-/" + "*" * (left.kind != "matrix" or right.kind == "scalar")
            for symbol in symbols + "%&|^" * left.is_integer:
                yield wider, f"({operand(left, 0, 40)} {symbol} {operand(right, 1, 5)})"
        if "matrix" in (left.kind, right.kind) and left.length == right.rows > 1:
            rows = left.rows if left.kind == "matrix" else right.columns
            both = left.kind == right.kind
            product = NAMED[f"mat{right.columns}x{rows}" if both else f"vec{rows}"]
            yield product, f"({operand(left)} * {operand(right)})"


def constructor_forms(operand):
    for wanted, given in itertools.product(TYPES, repeat=2):
        resizes = wanted.kind == "matrix" and given.kind in ("matrix", "scalar")
        # The reference driver gets constant non-square matrices wrong; a test below covers them.
        if resizes and operand.constant and any(t.rows != t.columns for t in (wanted, given)):
            continue
        copies = 1 if resizes else -(-wanted.size // given.size)
        if copies <= 4:
            yield wanted, f"{wanted}({', '.join(operand(given, 0, 3) for _ in range(copies))})"


def program(forms, constant):
    """Each form gets two columns; the rows show its components."""
    lines = [
        "void mainImage(out vec4 fragColor, in vec2 fragCoord) {",
        "float zero = floor(iResolution.z * 0.5), whole1; vec2 whole2; vec3 whole3; vec4 whole4;",
        "vec2 slope = fragCoord / 8.0; int column = int(fragCoord.x) / 2, row = int(fragCoord.y);",
        "vec4 shown = vec4(0.0);",
    ]
    for number, (type_, text) in enumerate(forms):
        qualifier = (
            "const"
            if constant and number % 2 and not text.startswith(("(modf", "dF", "fw"))
            else ""
        )
        value = f"v{number}" + (f"[row % {type_.columns}]" if type_.kind == "matrix" else "")
        if type_.is_integer:
            value = f"{type_.with_scalar('uint')}({value}) >> uint(8 * row) & 255u"
        lines.append(f"{qualifier} {type_} v{number} = {text};")
        lines.append(f"if (column == {number}) shown = vec4({value}{', 0' * (4 - type_.rows)});")
    return "\n".join([*lines, "fragColor = 0.5 + 0.5 * sin(shown * 3.0);", "}"])


def trials():
    found = {}
    for constant, make in itertools.product(
        (False, True), (function_forms, newer_forms, operator_forms, constructor_forms)
    ):
        forms = list(make(Operands(constant)))
        for start in range(0, len(forms), PER_PROGRAM):
            name = f"{make.__name__}-{'constant' if constant else 'run-time'}-{start}"
            source = program(forms[start : start + PER_PROGRAM], constant)
            version = "450" if make is newer_forms else "300 es"
            found[name] = Trial(source, size=(2 * PER_PROGRAM, 4), version=version)
    return found


TRIALS = trials()


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(TRIALS)


@pytest.mark.parametrize("name", TRIALS)
def test_matches_the_untranslated_draw(faults, name):
    assert faults[name] == {}


def test_the_table_has_the_specifications_functions_and_no_others():
    others = {name for name in builtins.NAMES if not re.fullmatch(ELSEWHERE, name)}
    assert others == {*FUNCTIONS, *NEWER}
    assert all(builtins.overloads(name) for name in others)


def test_constant_non_square_matrices_follow_the_specification():
    source = """void mainImage(out vec4 c, vec2 p) {
        c = vec4(mat4x2(1.0)[3] + 0.25, mat3x4(mat3x2(0.5))[2].zw + mat4x2(0.5)[1] * 0.5);
    }"""
    assert faults_by_name({"it": Trial(source, (0.25, 0.25, 1, 0.25), (2, 2))}) == {"it": {}}
