from shadergen.lower.legalize.constructors import simplify_constructors
from tests.helpers.transforms import lowered


def test_truncating_and_converting():
    before = "vec3 f(vec4 v, int n) { return vec3(v) + vec3(n, v.xy); }"
    after = "vec3 f(vec4 v, int n) { return v.xyz + vec3(float(n), v.xy); }"
    assert lowered(simplify_constructors, before, matrix_from_scalars=True) == after


def test_a_matrix_is_made_of_columns():
    before = "mat2 f(vec4 v) { return mat2(v) + mat2(v.x, 0, 0, 1); }"
    after = "mat2 f(vec4 v) { return mat2(v.xy, v.zw) + mat2(vec2(v.x, 0.0), vec2(0.0, 1.0)); }"
    assert lowered(simplify_constructors, before, matrix_from_scalars=False) == after
