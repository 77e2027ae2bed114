from shadergen.lower.missing_builtins import (
    lower_for_hlsl,
    lower_for_spirv,
    lower_for_wgsl,
    lower_rare_builtins,
)
from tests.helpers.passes import lowered


def test_geometry_on_scalars():
    before = "float f(float x) { return normalize(x) + distance(x, 2.0); }"
    after = "float f(float x) { return sign(x) + abs(x - 2.0); }"
    assert lowered(lower_rare_builtins, before) == after


def test_what_wgsl_lacks():
    before = "vec2 f(vec2 v) { return max(mod(v, 2.0), 0.5); }"
    after = "vec2 f(vec2 v) { return max(floorMod(v, 2.0), vec2(0.5)); }"
    assert lowered(lower_for_wgsl, before) == after


def test_what_hlsl_and_naga_lack():
    before = "float f(float x, int n) { return asinh(x) + float(n % 3); }"
    after = "float f(float x, int n) { return inverseSinh(x) + float(remainder(n, 3)); }"
    assert lowered(lower_for_spirv, before) == after


def test_hlsl_chooses_components_in_a_helper():
    before = "vec2 f(vec2 a, vec2 b, bvec2 t) { return mix(a, b, t); }"
    after = "vec2 f(vec2 a, vec2 b, bvec2 t) { return choose2(a, b, t); }"
    assert lowered(lower_for_hlsl, before) == after
