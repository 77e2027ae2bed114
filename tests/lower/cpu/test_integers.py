from shadergen.lower.cpu.integers import clamp_indices, wrap_integers
from tests.helpers.transforms import lowered


def test_nothing_overflows_or_divides_by_zero():
    before = (
        "int f(int a, int b) { return (a * b) ^ ((a & 7) + 1) ^ (a >> b) ^ (a / b) ^ (a / 2); }"
    )
    after = (
        "int f(int a, int b) { return int(uint(a) * uint(b)) ^ (a & 7) + 1 ^ a >> (b & "
        "31) ^ signedQuotient(a, b) ^ a / 2; }"
    )
    assert lowered(wrap_integers, before, signed_wraps=False) == after


def test_only_an_index_that_may_stray_is_clamped():
    before = (
        "float f(float a[4], int n) { float s = a[n] + a[n & 3]; for (int i = 0; i < 4; "
        "i++) s += a[i]; return s; }"
    )
    after = (
        "float f(float[4] a, int n) { float s = a[min(max(n, 0), 3)] + a[n & 3]; for (int"
        " i = 0; i < 4; i++) { s += a[i]; } return s; }"
    )
    assert lowered(clamp_indices, before) == after
