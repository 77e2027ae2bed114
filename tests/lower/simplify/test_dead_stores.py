from shadergen.analysis.effects import Effects
from shadergen.ir.traversal import map_functions, with_body
from shadergen.lower.simplify.dead_stores import without_dead_stores
from tests.helpers.transforms import lowered


def trim(module):
    effects = Effects(module)
    return map_functions(module, lambda f: with_body(f, without_dead_stores(f.body, effects)))


def test_stores_that_only_feed_each_other_go():
    before = "float f(float x) { float a = x; float b = a; a += b; x *= 2.0; return x; }"
    assert lowered(trim, before) == "float f(float x) { x *= 2.0; return x; }"


def test_a_value_that_is_replaced_unread_goes():
    before = "float f(float x) { float a = 0.0; float b = 1.0; a = x; b = b + a; return b; }"
    after = "float f(float x) { float b = 1.0; float a = x; b = b + a; return b; }"
    assert lowered(trim, before) == after


def test_what_a_dead_store_writes_elsewhere_stays():
    before = "int f(int n) { vec2 a[2]; a[n++].x = 1.0; int b = n++; return n; }"
    assert lowered(trim, before) == "int f(int n) { n++; n++; return n; }"
