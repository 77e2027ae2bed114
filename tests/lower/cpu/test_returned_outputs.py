from shadergen.lower.cpu.returned_outputs import return_outputs
from tests.helpers.transforms import lowered


def test_outputs_come_back_in_a_vector():
    before = (
        "// @internal\nfloat g(inout float a, out float b) { b = a; a += 1.0; return 2.0; "
        "}\nfloat f(float x) { float y; float z = g(x, y); return x + y + z; }"
    )
    after = (
        "vec3 g(float a) { float b; b = a; a += 1.0; return vec3(2.0, a, b); } float "
        "f(float x) { float y; vec3 gResults = g(x); float z = gResults.x; x = "
        "gResults.y; y = gResults.z; return x + y + z; }"
    )
    assert lowered(return_outputs, before) == after
