from shadergen.lower.legalize.exceptional_constants import fold_exceptional
from tests.helpers.transforms import lowered


def test_a_wrapping_shift_and_infinity():
    before = "float f(float x) { return x * float(0xF0u << 28) + 1.0 / 0.0; }"
    after = "float f(float x) { return x * 0.0 + uintBitsToFloat(atRunTime(0x7f800000u)); }"
    assert lowered(fold_exceptional, before) == after


def test_a_shift_that_is_too_far():
    before = "uint f(uint x) { return x << 33u; }"
    after = "uint f(uint x) { return x << 1u; }"
    assert lowered(fold_exceptional, before) == after
