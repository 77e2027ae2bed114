from math import inf

import pytest

from shadergen.analysis.bounds import WHOLE_RANGE, Bounds, FloatBounds
from tests.helpers.transforms import program_of


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("n & 7", (0, 7)),
        ("(n & 3) * -2 + 1", (-5, 1)),
        ("n >> 30", (-2, 1)),
        ("n + 1", WHOLE_RANGE["int"]),
    ],
)
def test_bounds(expression, wanted):
    (function,) = program_of(f"int f(int n) {{ return {expression}; }}").module.functions
    assert Bounds(function).of(function.body[0].value) == wanted


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("2.0 * (sin(p.x) - 1.0)", (-4, 0)),
        ("1.0 - dot(p, p)", (-inf, 1)),
        ("dot(sin(p), sin(p))", (0, 2)),
        ("-p.x * 4.0 * p.x", (-inf, 0)),
        ("p.x * p.x * p.x", (-inf, inf)),
        ("p.x * p.y", (-inf, inf)),
        ("1.0 / (2.0 + abs(p.x))", (0, 0.5)),
        ("1.0 / sin(p.x)", (-inf, inf)),
        ("mix(2.0, 3.0, fract(p.x))", (2, 3)),
        ("mix(2.0, 3.0, p.x)", (-inf, inf)),
        ("exp2(clamp(p.x, -1.0, 3.0))", (0.5, 8)),
        ("pow(fract(p.x), -1.0)", (1, inf)),
        ("sqrt(p.x)", (0, inf)),
        ("(mat2(1.0, 1.0, 1.0, 1.0) * sin(p)).x", (-inf, inf)),
    ],
)
def test_float_bounds(expression, wanted):
    (function,) = program_of(f"float f(vec2 p) {{ return {expression}; }}").module.functions
    assert FloatBounds(lambda _: function).of_result(function.callee) == pytest.approx(wanted)
