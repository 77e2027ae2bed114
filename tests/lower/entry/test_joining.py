import pytest

from shadergen.lower.entry.joining import add_entry, add_viewport_origin
from shadergen.support.stages import COMPUTE, FRAGMENT, SURFACE
from tests.helpers.transforms import lowered, program_of, show


def added(source, stage, **settings):
    program = program_of(source)
    return show(add_entry(program.module, program, stage, **settings), helpers=True)


@pytest.mark.parametrize(
    ("before", "stage", "after"),
    [
        (
            "void mainImage(out vec4 c, vec2 p) { c.x = p.x; }",
            FRAGMENT,
            "vec4 shade(vec2 fragCoord) { vec4 color = vec4(0.0, 0.0, 0.0, 1.0); mainImage(color, fragCoord); return vec4(color.rgb, 1.0); }",
        ),
        (
            "struct Inputs { vec2 uv; }; vec4 effect(Inputs i) { return i.uv.xyxy; }",
            COMPUTE,
            "vec4 shade(vec2 fragCoord) { vec2 uv = fragCoord / u_resolution; Inputs i = Inputs(uv); return toDisplay(effect(i)); } "
            "void bake(ivec2 id) { store(id, shade(vec2(id + u_origin) + 0.5)); }",
        ),
        (
            "in vec3 vNormal; out vec3 o; void main() { o = vNormal; }",
            SURFACE,
            "vec2 fragCoord = uv * u_resolution; vNormal = vec3(vec4(normal, 0.0)); main(); "
            "vec4 clamped = clamp(vec4(o, 1.0), 0.0, 1.0); return vec4(asLinear ? toLinear(clamped.rgb) : clamped.rgb, 1.0); }",
        ),
        (
            "float t = iTime; vec4 field(vec2 p) { return vec4(t); }",
            COMPUTE,
            "void bake(ivec2 id) { ivec2 texel = id + u_origin; t = iTime; store(id, field(vec2(texel) / vec2(u_size))); }",
        ),
    ],
)
def test_each_interface_is_joined_to_its_stage(before, stage, after):
    assert added(before, stage).endswith(after)


def test_the_loop_check_keeps_a_loop_with_no_bound_alive():
    before = "void mainImage(out vec4 c, vec2 p) { while (p.x > 0.0) p.x--; }"
    after = "while (p.x > 0.0) { rounds += 1; if (rounds < 0) { break; } p.x--; }"
    assert after in added(before, FRAGMENT, checks_loops=True)


def test_a_picture_gets_an_origin_and_a_library_does_not():
    picture = "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }"
    assert lowered(add_viewport_origin, picture) == f"{picture} uniform ivec2 u_origin;"
    assert lowered(add_viewport_origin, "int f() { return 1; }") == "int f() { return 1; }"
