"""Which shaders can be shown to stay under llvmpipe's loop cap, and so need no second draw."""

import pytest

import shadergen
from tests.helpers.sources import shadertoy

SUM = "float sum(int n) { float s = 0.0; for (int i = 0; i < n; i++) s += iTime; return s; }"


@pytest.mark.parametrize(
    ("body", "may_exceed"),
    [
        ("for (int i = 0; i < 200; i++) for (float x = 1.0; x > 0.0; x -= 0.01) c.x += x;", False),
        ("for (int i = 0; i < 300; i++) for (int j = 0; j < 300; j++) c.x += p.x;", True),
        ("for (int i = 0; i < 99 && c.x < 1.0; i++) c.x += p.x;", False),
        ("for (int i = 0; i < 99; i++) i -= int(p.x);", True),
        ("for (int i = 0; i < 99; i--) c.x += p.x;", True),
        ("for (uint i = 9u; i >= 0u; i--) c.x += p.x;", True),
        ("for (float x = 1e8; x < 1.00001e8; x++) c.x += p.x;", True),
        ("c.x = sum(50000);", False),
        ("c.x = sum(50000) + sum(20000);", True),
        ("c.x = sum(int(p.x));", True),
    ],
)
def test_bounds(write, body, may_exceed):
    shader = shadergen.generate(write("a.glsl", shadertoy(body, SUM)), "gles300")
    assert shader.may_exceed_loop_cap == may_exceed
