from shadergen.lower.indexed_stores import spell_out_indexed_stores
from tests.helpers.passes import lowered


def test_a_vector_is_stored_to_at_constant_indices():
    before = "void f(inout vec2 v, inout float a[2], int i) { v[i] = 1.0; a[i] = 2.0; }"
    after = (
        "void f(inout vec2 v, inout float[2] a, int i) { if (i == 0) { v[0] = 1.0; } else"
        " { if (i == 1) { v[1] = 1.0; } } a[i] = 2.0; }"
    )
    assert lowered(spell_out_indexed_stores, before) == after
