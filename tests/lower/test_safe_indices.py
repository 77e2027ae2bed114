from shadergen.lower.safe_indices import clamp_indices
from tests.helpers.passes import lowered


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
