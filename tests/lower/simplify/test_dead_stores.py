from shadergen.ir.traversal import map_functions, with_body
from shadergen.lower.simplify.dead_stores import without_dead_stores
from tests.helpers.transforms import lowered


def trim(module):
    return map_functions(module, lambda f: with_body(f, without_dead_stores(f.body)[0]))


def test_stores_that_only_feed_each_other_go():
    before = "float f(float x) { float a = x; float b = a; a += b; x *= 2.0; return x; }"
    assert lowered(trim, before) == "float f(float x) { x *= 2.0; return x; }"
