from shadergen.lower.legalize.matrices import lower_matrices
from tests.helpers.transforms import lowered


def test_a_scalar_meets_each_column():
    before = "mat2 f(mat2 m) { return 1.0 - m; }"
    after = "mat2 f(mat2 m) { return mat2(1.0 - m[0], 1.0 - m[1]); }"
    assert lowered(lower_matrices, before, non_square=True) == after


def test_a_non_square_product():
    before = "vec3 f(mat2x3 m, vec2 v) { return m * v; }"
    after = "vec3 f(mat2x3 m, vec2 v) { return m[0] * v.x + m[1] * v.y; }"
    assert lowered(lower_matrices, before, non_square=False) == after
