from shadergen.lower.legalize.operators import avoid_unsigned_negation, lower_operators
from tests.helpers.transforms import lowered


def test_operands_get_matching_types():
    before = "bool f(uvec2 v, bool a) { return (v >> 3 & 15u).x > 0u ^^ a; }"
    after = "bool f(uvec2 v, bool a) { return (v >> uvec2(3u) & uvec2(15u)).x > 0u != a; }"
    assert lowered(lower_operators, before, unsigned_shift_counts=True) == after


def test_structs_are_compared_by_field():
    before = "struct K { int a; vec2 b; }; bool f(K x, K y) { return x != y; }"
    after = "struct K { int a; vec2 b; }; bool f(K x, K y) { return !(x.a == y.a && x.b == y.b); }"
    assert lowered(lower_operators, before, unsigned_shift_counts=False) == after


def test_an_unsigned_number_is_subtracted_from_zero():
    after = lowered(avoid_unsigned_negation, "uint f(uint a, int b) { return -a + uint(-b); }")
    assert after == "uint f(uint a, int b) { return 0u - a + uint(-b); }"
