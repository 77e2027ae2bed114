from shadergen.lower.legalize.stores import (
    copy_written_parameters,
    spell_out_indexed_stores,
    split_swizzle_stores,
)
from tests.helpers.transforms import lowered


def test_a_vector_is_stored_to_at_constant_indices():
    before = "void f(inout vec2 v, inout float a[2], int i) { v[i] = 1.0; a[i] = 2.0; }"
    after = (
        "void f(inout vec2 v, inout float[2] a, int i) { if (i == 0) { v[0] = 1.0; } else"
        " { if (i == 1) { v[1] = 1.0; } } a[i] = 2.0; }"
    )
    assert lowered(spell_out_indexed_stores, before) == after


def test_each_component_is_stored_alone():
    before = "void f(inout vec3 p) { p.zx += p.xy; p.y = 1.0; }"
    after = "void f(inout vec3 p) { vec2 zx = p.zx + p.xy; p.z = zx.x; p.x = zx.y; p.y = 1.0; }"
    assert lowered(split_swizzle_stores, before) == after


def test_only_a_written_parameter_is_copied():
    before = "float f(float a, float b) { a *= b; return a; }"
    after = "float f(float a_in, float b) { float a = a_in; a *= b; return a; }"
    assert lowered(copy_written_parameters, before) == after
