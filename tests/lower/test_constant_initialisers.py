from shadergen.lower.constant_initialisers import fold_initialisers, is_portable_constant
from tests.helpers.passes import lowered


def test_a_call_that_the_target_cannot_fold_is_replaced():
    before = (
        "const float A = mod(-0.25, 1.0); const float B = sqrt(4.0); float f() { return A + B; }"
    )
    after = "const float A = 0.75; const float B = sqrt(4.0); float f() { return A + B; }"
    assert lowered(fold_initialisers, before, is_allowed=is_portable_constant) == after
