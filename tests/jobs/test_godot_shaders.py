"""A user's own .gdshader files, as Godot draws them."""

import re

import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers.drops import gap

CANVAS = "shader_type canvas_item;\n"
COMPATIBLE = '[rendering]\nrenderer/rendering_method="gl_compatibility"\n'
GLOBALS = """[shader_globals]
wind={
"type": "vec2",
"value": Vector2(0.25, 0.5)
}
ground={
"type": "sampler2D",
"value": "res://photo.png"
}
"""
PHOTO = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [128, 128, 128]]], "u1")


@pytest.fixture
def draw(write):
    Image.fromarray(PHOTO).save("photo.png")

    def draw(text, size=(2, 2), name="a.gdshader", **settings):
        return shadergen.render(write(name, text), size=size, **settings)

    return draw


def test_a_canvas_item_fills_the_picture_with_straight_alpha(draw):
    picture = draw(CANVAS + "void fragment() { COLOR = vec4(UV, 1.0, 0.6); }", (5, 3))
    y, x = np.indices((3, 5)) + 0.5
    assert gap(picture, np.dstack([x / 5, y / 3, x * 0 + 1, x * 0 + 0.6])) <= 1


def test_time_is_exact_whatever_was_drawn_before(draw):
    text = """render_mode blend_disabled;
    void fragment() { COLOR = vec4((uvec4(floatBitsToUint(TIME)) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u)) / 255.0; }"""
    for time in (4e9, 0.1, 0.0, 7200.5, 0.1):
        bits = np.rint(255 * draw(CANVAS + text, time=time)[0, 0]).astype("u1")
        assert bits.view("<f4") == np.float32(time)


def test_uniforms_of_every_scope_keep_their_defaults_until_they_are_set(draw, write):
    write("project.godot", COMPATIBLE + GLOBALS)
    text = f"""{CANVAS}global uniform vec2 wind;
    instance uniform float own = 0.75;
    uniform uvec2 seed = uvec2(1u, 2u);
    uniform mat3 turn;
    uniform float steps[2];
    uniform vec3 tint : source_color = vec3(0.5);
    void fragment() {{
        COLOR.rgb = UV.x < 0.5 ? vec3(wind, own) : vec3(float(seed.y % 7u) / 8.0, turn[1].x + turn[1].y + steps[1], tint.g);
    }}"""
    assert gap(draw(text)[0, :, :3], np.array([[0.25, 0.5, 0.75], [0.25, 1, 0.5]])) <= 1
    given = {"wind": (1, 0), "own": 0.125, "seed": (0, 4_000_000_000), "steps": (0, 0.25)}
    given |= {"turn": (0, 0, 0, 0.25, 0, 0, 0, 0, 0), "tint": "#003300"}
    wanted = np.array([[1, 0, 0.125], [3 / 8, 0.5, 0.2]])
    assert gap(draw(text, parameters=given)[0, :, :3], wanted) <= 1


@pytest.mark.parametrize(
    ("declared", "read", "name"),
    [
        ("uniform sampler2D a;", "texture(a, UV)", "a"),
        ("uniform sampler2D a[2];", "texture(a[1], UV) * texture(a[0], UV)", "a[1]"),
        ("", "texture(TEXTURE, UV)", "TEXTURE"),
        ("uniform sampler2D a : hint_screen_texture;", "texture(a, SCREEN_UV)", "SCREEN"),
        ("global uniform sampler2D ground;", "texture(ground, UV)", None),
    ],
)
def test_a_picture_is_upright_in_any_sampler(draw, write, declared, read, name):
    write("project.godot", COMPATIBLE + GLOBALS)
    text = f"{CANVAS}{declared} void fragment() {{ COLOR = {read}; }}"
    picture = draw(text, (42, 42), parameters={name: "photo.png"} if name else {})
    assert gap(picture[10::21, 10::21, :3], PHOTO / 255) <= 1


def test_an_unset_sampler_is_godots_default_and_an_unset_texture_is_a_card(draw):
    hints = "uniform sampler2D a; uniform sampler2D b : hint_normal; uniform sampler2D c : hint_default_black;"
    body = "COLOR.rgb = vec3(texture(a, UV).r, texture(b, UV).g, texture(c, UV).b);"
    assert (
        gap(draw(f"{CANVAS}{hints} void fragment() {{ {body} }}")[0, 0], np.array([1, 0.5, 0, 1]))
        <= 1
    )
    sprite = draw(CANVAS + "void fragment() { COLOR = texture(TEXTURE, UV); }", (16, 16))
    assert (sprite[0, 0, 3], sprite[8, 8, 3]) == (0, 1)
    assert sprite[8, 12, 0] > sprite[8, 3, 0]


def test_a_spatial_shader_lies_where_a_program_does(draw, write):
    write(
        "b.frag",
        "varying vec2 at; void main() { gl_FragColor = vec4(0.3 + 0.6 * vec2(at.x, 1.0 - at.y), 0.5, 1.0); }",
    )
    vertex = "varying vec2 at; void main() { at = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }"
    wanted = draw(vertex, (48, 32), "b.vert", mesh="cube")
    text = "shader_type spatial; render_mode unshaded; void fragment() { ALBEDO = vec3(0.3 + 0.6 * UV, 0.5); }"
    assert gap(draw(text, (48, 32), mesh="cube"), wanted) <= 2
    assert 0.05 < wanted[..., 3].mean() < 0.5


def test_the_sun_lights_a_spatial_shader(draw):
    text = "shader_type spatial; void fragment() { ALBEDO = vec3(0.8); }"
    picture = draw(text, (32, 32), parameters={"sun": (0, 1, 0), "sunLight": (1, 0, 0)})
    top, bottom = picture[8, 16], picture[24, 16]
    assert top[0] > bottom[0] + 0.3
    assert top[1] == pytest.approx(bottom[1], abs=0.01)


def test_a_sky_has_the_sun_as_its_first_light(draw):
    text = (
        "shader_type sky; void sky() { COLOR = LIGHT0_DIRECTION * LIGHT0_COLOR * LIGHT0_ENERGY; }"
    )
    picture = draw(text, parameters={"sun": (0.6, 0.8, 0), "sunLight": (1.5, 0.75, 1)})
    # The colour is (1, 0.5, 0.67) in linear light, which this renderer gives as sRGB.
    assert gap(picture[0, 0, :3], 1.5 * np.array([0.6, 0.8 * 0.735, 0])) <= 2


def test_a_sky_has_the_further_lights_that_it_does_not_ask_about(draw):
    color = "vec3(-LIGHT1_DIRECTION.y, LIGHT1_ENERGY, LIGHT2_ENABLED ? LIGHT2_COLOR.r : 0.5)"
    picture = draw(f"shader_type sky; void sky() {{ COLOR = {color}; }}")
    assert gap(picture[0, 0, :3], np.array([1, 0, 0.5])) <= 1


@pytest.mark.parametrize(("mode", "left"), [("blend_mul", 0.25), ("blend_sub", 0.875)])
def test_darkening_leaves_the_screen_opaque(draw, mode, left):
    text = f"{CANVAS}render_mode {mode}; void fragment() {{ COLOR = vec4(vec3(0.25), 0.5); }}"
    picture = draw(text, parameters={"SCREEN": "photo.png"})
    assert gap(picture[0, 0], np.array([left, 0, 0, 1])) <= 1


def test_scattering_gets_the_opaque_viewport_that_it_needs(draw):
    picture = draw("shader_type spatial; void fragment() { SSS_STRENGTH = 1.0; }", (8, 8))
    assert picture[0, 0].tolist() == [0, 0, 0, 1]


def test_a_shader_that_cuts_a_hole_has_a_card_to_cut(draw):
    text = "shader_type spatial; render_mode shadow_to_opacity, unshaded; void fragment() { ALBEDO = vec3(0.0); }"
    alpha = draw(text, (8, 8))[..., 3]
    assert (alpha[0, 0], alpha[4, 4]) == (1, 0)


def test_a_sky_is_a_panorama_and_the_project_chooses_the_renderer(draw, write):
    """Mobile displays linear light, and so has to decode what is marked `source_color`."""
    write("project.godot", '[rendering]\nrenderer/rendering_method="mobile"')
    text = "shader_type sky; void sky() { COLOR = pow((0.555 + 0.4 * EYEDIR) / 1.055, vec3(2.4)); }"
    down, around = np.pi / 16 * (np.indices((16, 32)) + 0.5)
    rays = np.dstack([np.sin(around) * np.sin(down), np.cos(down), -np.cos(around) * np.sin(down)])
    assert gap(draw(text, (32, 16))[..., :3], 0.5 + 0.4 * rays) <= 4
    text = """shader_type spatial; render_mode unshaded;
    uniform sampler2D photo : source_color, filter_nearest;
    uniform vec3 tint : source_color;
    void fragment() { ALBEDO = texture(photo, vec2(0.75)).rgb * tint; ALPHA = 0.5; }"""
    picture = draw(text, (8, 8), parameters={"photo": "photo.png", "tint": "#ffff80"})
    assert gap(picture[4, 4], np.array([0.502, 0.502, 0.24, 0.5])) <= 4


def test_frames_of_an_animation_have_their_times(write):
    source = write(
        "a.gdshader", CANVAS + "void fragment() { COLOR.rgb = TIME * texture(TEXTURE, UV).aaa; }"
    )
    shadergen.render_to_file(source, "a.npy", size=(3, 3), time=0.25, frames=3, fps=4)
    assert np.load("a.npy")[:, 1, 1, 0] == pytest.approx([0.25, 0.5, 0.75], abs=0.003)


def test_errors_have_their_file_and_line_and_stop_no_other_case(write, command):
    """Both projects have an include of one name, which Godot must not keep for the other."""
    head = f'{CANVAS}/* Two\nlines. */\n#if 0\n#endif\n#include "res://lib/x.gdshaderinc"\n#define TWO \\\n 2.0\n'
    for project, value in (("good", "0.5"), ("bad", "true")):
        write(f"{project}/project.godot", COMPATIBLE)
        write(f"{project}/lib/x.gdshaderinc", f"#define A\n\nfloat x() {{\n\treturn {value};\n}}\n")
    write("bad/inner.gdshader", head + "void fragment() { COLOR.r = x(); }")
    write("good/outer.gdshader", head + "void fragment() {\n\tCOLOR.r = missing;\n}")
    write("good/works.gdshader", head + "void fragment() { COLOR.r = x(); }")
    write("good/typo.gdshader", "shader_type canvas;")
    write("shadergen.toml", 'sources = ["*/*.gdshader"]')
    result = command("test", "--update")
    assert result.returncode == 1
    assert "bad/lib/x.gdshaderinc:4:2: error: " in result.stdout
    assert (
        "good/outer.gdshader:10:2: error: Unknown identifier in expression: 'missing'"
        in result.stdout
    )
    assert "good/typo.gdshader:1:13: error: " in result.stdout
    assert np.asarray(Image.open("golden/works.png"))[9, 9].tolist() == [128, 255, 255, 255]


def test_a_message_of_several_lines_keeps_its_advice_and_its_place(draw):
    with pytest.raises(
        shadergen.RunError, match=r"a.gdshader:3:1: .* removed .* add 'uniform sampler2D"
    ):
        draw(CANVAS + "void fragment() {\nCOLOR = texture(SCREEN_TEXTURE, UV);\n}")


def test_one_pattern_lists_a_whole_game(write, command):
    """Names repeat, some shaders draw nothing by themselves, and editors leave their marks."""
    text = CANVAS + '#include "ton é.gdshaderinc"\nvoid fragment() { COLOR.rg = TONE * UV; }\n'
    for place, mark, ending in (("sea", "", "\n"), ("río alto", "\ufeff", "\r\n")):
        write(f"{place}/water.gdshader", mark + text.replace("\n", ending))
        write(f"{place}/ton é.gdshaderinc", f"{mark}// é{ending}#define TONE \\{ending}0.5{ending}")
    write("dust.gdshader", "shader_type particles;")
    write("idle.gdshader", CANVAS)
    write("shadergen.toml", 'sources = ["**/*.gdshader"]')
    result = command("test", "--update")
    assert result.returncode == 0
    assert "not run, since it has no entry point: dust.gdshader" in result.stdout
    assert re.findall("the golden of '(.*)' is blank", result.stderr) == ["idle"]
    sea, river = (np.asarray(Image.open(f"golden/{n}-water.png")) for n in ("sea", "río alto"))
    assert np.array_equal(sea, river)
    assert sea[-1, -1].tolist() == [127, 127, 255, 255]
    assert command("test", "sea/water.gdshader").returncode == 0


def test_what_does_not_apply_is_refused(draw):
    with pytest.raises(shadergen.UsageError, match="only a spatial shader lies on a mesh"):
        draw(CANVAS, mesh="cube")
    with pytest.raises(shadergen.UsageError, match="wgsl"):
        draw(CANVAS, target="wgsl")
    with pytest.raises(shadergen.UsageError, match="at least 41x41"):
        draw(CANVAS + "uniform sampler2D a : hint_screen_texture;")
    with pytest.raises(shadergen.RunError, match="-D renderer=forward_plus"):
        draw(CANVAS + "void fragment() { COLOR.r = fma(UV.x, 0.5, 0.5); }")
