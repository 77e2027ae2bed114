from shadergen.lower.abilities import Abilities
from shadergen.lower.legalize.constants import (
    fold_comparisons,
    fold_initialisers,
    fold_non_square_constructors,
    is_portable_constant,
)
from tests.helpers.transforms import lowered


def test_a_call_that_the_target_cannot_fold_is_replaced():
    before = (
        "const float A = mod(-0.25, 1.0); const float B = sqrt(4.0); float f() { return A + B; }"
    )
    after = "const float A = 0.75; const float B = sqrt(4.0); float f() { return A + B; }"
    assert (
        lowered(fold_initialisers, before, can=Abilities(is_constant=is_portable_constant)) == after
    )


def test_only_constant_vectors_are_compared():
    before = (
        "bvec2 f(vec2 v) { return equal(lessThan(vec2(1.0, 3.0), vec2(2.0)), lessThan(v, v)); }"
    )
    after = "bvec2 f(vec2 v) { return equal(bvec2(true, false), lessThan(v, v)); }"
    assert lowered(fold_comparisons, before) == after


def test_a_diagonal_is_spelt_out():
    before = "mat3x2 f() { return mat3x2(1.0); }"
    after = "mat3x2 f() { return mat3x2(vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(0.0)); }"
    assert lowered(fold_non_square_constructors, before) == after
