from shadergen.lower.non_square_constants import fold_non_square_constructors
from tests.helpers.passes import lowered


def test_a_diagonal_is_spelt_out():
    before = "mat3x2 f() { return mat3x2(1.0); }"
    after = "mat3x2 f() { return mat3x2(vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0)); }"
    assert lowered(fold_non_square_constructors, before) == after
