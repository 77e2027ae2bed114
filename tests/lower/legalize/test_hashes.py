from shadergen.lower.legalize.hashes import order_hash_sums
from tests.helpers.transforms import lowered


def test_only_a_sum_that_feeds_fract_is_ordered():
    before = "float f(vec3 p) { return fract(dot(p, p.yzx)) + dot(p, p); }"
    after = "float f(vec3 p) { return fract(orderedDot3(p, p.yzx)) + dot(p, p); }"
    assert lowered(order_hash_sums, before) == after
