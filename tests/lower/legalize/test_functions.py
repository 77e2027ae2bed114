import shadergen
from shadergen.ir.builtins import Language
from shadergen.lower.legalize.functions import flip_derivatives, use_fallbacks, widen_arguments
from shadergen.lower.legalize.operators import avoid_signed_remainders
from tests.helpers.transforms import lowered


def test_geometry_on_scalars():
    before = "float f(float x) { return normalize(x) + distance(x, 2.0); }"
    after = "float f(float x) { return sign(x) + abs(x - 2.0); }"
    assert lowered(use_fallbacks, before, language=Language.GODOT) == after


def test_what_wgsl_lacks():
    before = "vec2 f(vec2 v) { return max(mod(v, 2.0), 0.5); }"
    after = "vec2 f(vec2 v) { return max(floorMod(v, 2.0), vec2(0.5)); }"
    assert (
        lowered(lambda module: widen_arguments(use_fallbacks(module, Language.WGSL)), before)
        == after
    )


def test_what_hlsl_and_naga_lack():
    before = "float f(float x, int n) { return asinh(x) + float(n % 3); }"
    after = "float f(float x, int n) { return inverseSinh(x) + float(remainder(n, 3)); }"
    assert (
        lowered(lambda m: avoid_signed_remainders(use_fallbacks(m, Language.SPIRV)), before)
        == after
    )


def test_hlsl_chooses_components_in_a_helper():
    before = "vec2 f(vec2 a, vec2 b, bvec2 t) { return mix(a, b, t); }"
    after = "vec2 f(vec2 a, vec2 b, bvec2 t) { return choose2(a, b, t); }"
    assert lowered(use_fallbacks, before, language=Language.HLSL) == after


def test_y_alone_is_flipped():
    before = "float f(float h) { return dFdx(h) * dFdy(h); }"
    after = "float f(float h) { return dFdx(h) * -dFdy(h); }"
    assert lowered(flip_derivatives, before) == after


def test_a_kernel_for_opengl_keeps_the_functions_with_out_parameters(write):
    source = """layout(local_size_x = 1) in; buffer B { uint a, b; };
    void main() { umulExtended(a, b, a, b); }"""
    code = shadergen.generate(write("a.comp", source), "glsl450").code
    assert "umulExtended(" in code and "multiplyWide" not in code
