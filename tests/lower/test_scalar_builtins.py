from shadergen.lower.scalar_builtins import lower_inverses, lower_scalar_builtins
from tests.helpers.passes import lowered


def test_only_common_functions_remain():
    before = (
        "float f(float x, int n) { return fract(x) + step(0.5, x) + max(x, 0.0) + "
        "float(clamp(n, 0, 9)); }"
    )
    after = (
        "float f(float x, int n) { return fraction(x) + (x < 0.5 ? 0.0 : 1.0) + larger(x,"
        " 0.0) + float(min(max(n, 0), 9)); }"
    )
    assert lowered(lower_scalar_builtins, before) == after


def test_an_inverse_is_a_helper():
    before = "mat2 f(mat2 m) { return inverse(m); }"
    after = "mat2 f(mat2 m) { return inverse2(m); }"
    assert lowered(lower_inverses, before) == after
