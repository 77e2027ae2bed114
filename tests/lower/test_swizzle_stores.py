from shadergen.lower.swizzle_stores import split_swizzle_stores
from tests.helpers.passes import lowered


def test_each_component_is_stored_alone():
    before = "void f(inout vec3 p) { p.zx += p.xy; p.y = 1.0; }"
    after = "void f(inout vec3 p) { vec2 zx = p.zx + p.xy; p.z = zx.x; p.x = zx.y; p.y = 1.0; }"
    assert lowered(split_swizzle_stores, before) == after
