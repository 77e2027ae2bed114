import re

import pytest

from shadergen.lower.simplify.specialising import specialise_library
from tests.helpers.transforms import lowered


def test_the_users_functions_keep_their_shape_but_lose_tautologies():
    before = (
        "float g(int n) { return float(n); } float f(uint u) { if (u >= 0u) return g(2 + "
        "3); return 0.0; }"
    )
    after = "float g(int n) { return float(n); } float f(uint u) { return g(5); return 0.0; }"
    assert lowered(specialise_library, before, for_cpu=True) == after


def shader(body):
    return lowered(
        specialise_library,
        f"#include <shadergen/noise.glsl>\nfloat f(vec2 p, ivec2 n) {{ return {body}; }}",
    )


@pytest.mark.parametrize("period", ["", "ivec2(0), "])
def test_a_fractal_carries_only_the_code_that_its_constants_reach(period):
    rest = "2, 0.5" if period else "2.0, 0.5, 0.0"
    code = shader(f"perlinFbm(p, {period}1u, 4, {rest})")
    assert not re.findall(
        "wrapCell|lapsBefore|chooseKeys|shapeOctave|OCTAVE|turnOctave|Octaves", code
    )
    assert code.endswith(f"return perlinFbm(p, 1u, 4, {rest.removesuffix(', 0.0')}); }}")


def test_a_period_that_is_not_constant_keeps_its_code():
    code = shader("perlinRidged(p, n, 1u, 4, 2, 0.5)")
    assert "wrapCell" in code and "-(2.0 * abs(" in code and "pingPong" not in code
