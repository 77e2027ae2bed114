from shadergen.lower.legalize.undefined import define_the_undefined
from tests.helpers.transforms import lowered


def test_reversed_edges_and_halves():
    before = "float f(float x) { return smoothstep(1.0, 0.0, x) + smoothstep(0.0, 1.0, round(x)); }"
    after = (
        "float f(float x) { return hermiteStep(1.0, 0.0, x) + smoothstep(0.0, 1.0, roundEven(x)); }"
    )
    assert lowered(define_the_undefined, before) == after


def test_a_remainder_is_guarded_only_if_it_can_be_negative():
    before = "int f(int n) { return n % 8 + (n & 255) % 8; }"
    after = "int f(int n) { return remainder(n, 8) + (n & 255) % 8; }"
    assert lowered(define_the_undefined, before) == after
