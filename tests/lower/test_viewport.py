from shadergen.lower.viewport import add_viewport_origin
from tests.helpers.passes import lowered


def test_a_picture_gets_an_origin_and_a_library_does_not():
    picture = "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }"
    assert lowered(add_viewport_origin, picture) == f"{picture} uniform ivec2 u_origin;"
    assert lowered(add_viewport_origin, "int f() { return 1; }") == "int f() { return 1; }"
