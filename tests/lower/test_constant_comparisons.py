from shadergen.lower.constant_comparisons import fold_comparisons
from tests.helpers.passes import lowered


def test_only_constant_vectors_are_compared():
    before = (
        "bvec2 f(vec2 v) { return equal(lessThan(vec2(1.0, 3.0), vec2(2.0)), lessThan(v, v)); }"
    )
    after = "bvec2 f(vec2 v) { return equal(bvec2(true, false), lessThan(v, v)); }"
    assert lowered(fold_comparisons, before) == after
