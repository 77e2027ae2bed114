"""The conventions of the hosts that sources were written for."""

import numpy as np
import pytest

import shadergen
from tests.helpers.diagnostics import said
from tests.helpers.sources import shadertoy
from tests.helpers.targets import Trial, faults_by_name

SIZE = (8, 4)
U, V = np.meshgrid((np.arange(8) + 0.5) / 8, (np.arange(4)[::-1] + 0.5) / 4)
UV = np.stack([U, V, 0 * U, 0 * U + 1], axis=-1)
CHECKS = np.indices((64, 64)).sum(axis=0).astype("f4")[..., None] % 2
LAYERS = np.arange(6, dtype="f4").reshape(6, 1, 1, 1) / 5


def main(head, color):
    return f"{head}\nvoid main() {{ gl_FragColor = vec4({color}); }}"


def toy(body, expected, **parameters):
    source = f"void mainImage(out vec4 c, vec2 p) {{ {body} }}"
    return Trial(source, expected, SIZE, parameters=parameters, keeps_alpha=False)


@pytest.mark.draws
def test_conventions_hold_on_every_target():
    trials = {
        "opaque": toy("c = vec4(0.2, 0.4, 0.6, 0.0);", (0.2, 0.4, 0.6, 1)),
        "starts as opaque black": toy("c.r += 0.2; c.g = 0.5 * c.a;", (0.2, 0.5, 0, 1)),
        "HW_PERFORMANCE": toy("c.r = float(HW_PERFORMANCE);", (1, 0, 0, 1)),
        "mipmapped": toy(
            "c = texture(iChannel0, gl_FragCoord.xy * 0.5 + 0.004);",
            (0.5, 0.5, 0.5, 1),
            iChannel0=CHECKS,
        ),
        "cube": toy("c = texture(iChannel2, vec3(0, 1, 0));", (0.4, 0.4, 0.4, 1), iChannel2=LAYERS),
        "surfacePosition": Trial(
            main("varying vec2 surfacePosition;", "surfacePosition, 0, 1"),
            (UV - (0.5, 0.5, 0, 0)) * (2, 1, 1, 1),
            SIZE,
        ),
    }
    for name in ("r", "screenSize", "u_canvas_size"):
        source = main(f"uniform vec2 {name};", f"gl_FragCoord.xy / {name}, 0, 1")
        trials[name] = Trial(source, UV, SIZE)
    assert {name: fault for name, fault in faults_by_name(trials).items() if fault} == {}


def test_a_channel_that_could_be_either_follows_what_it_is_set_to(write):
    write("a.glsl", shadertoy("c = textureLod(iChannel0, vec3(0.0, 90.0, 0.5), 0.0);"))
    for array, red in ((LAYERS, 0.4), (LAYERS[:3], 0.2)):
        picture = shadergen.render("a.glsl", size=1, parameters={"iChannel0": array})
        assert picture[0, 0, 0] == pytest.approx(red, abs=0.01)


def test_a_shadertoy_is_black_where_it_discards(write):
    write("a.glsl", shadertoy("if (gl_FragCoord.x < 1.0) discard; c = vec4(1.0);"))
    assert shadergen.render("a.glsl", size="2x1").tolist() == [[[0, 0, 0, 1], [1, 1, 1, 1]]]


@pytest.mark.parametrize("name", ["vertexTangent", "vertexId", "exposure", "preview", "abnormal"])
def test_a_varying_is_not_recognised_by_a_part_of_a_word(name):
    (error,) = said(main(f"varying vec3 {name};", f"{name}, 1"))
    assert error.startswith(f"1: there is no vertex shader to fill '{name}'")


@pytest.mark.parametrize("name", ["vTexCoord", "v_worldPos", "fragNormal", "vViewDir", "v_color"])
def test_usual_varyings_are_recognised(name):
    assert said(main(f"varying vec3 {name};", f"{name}, 1")) == []


def test_a_vec2_varying_of_unknown_meaning_is_named():
    assert (
        "'vVelocity', so it gets the UV" in said(main("in vec2 vVelocity;", "vVelocity, 0, 1"))[0]
    )


def test_only_a_fragment_shader_with_main_has_a_depth():
    (error,) = said("vec4 effect(Inputs i) {\ngl_FragDepth = 0.5; return vec4(1.0); }")
    assert error.startswith("2: ") and "gl_FragDepth" in error


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("vec4 efect(Inputs i) { return vec4(1.0); }", "did you mean 'effect'"),
        ("vec4 feild(vec3 p) { return vec4(1.0); }", "did you mean 'field'"),
        ("void mainimage(out vec4 c, vec2 p) { c = vec4(1.0); }", "did you mean 'mainImage'"),
        ("vec3 effect(Inputs i) { return vec3(1.0); }", "write vec4 effect"),
        ("// @size 8\nvec4 field(vec2 p, float t) { return vec4(t); }", "write vec4 field"),
    ],
)
def test_an_entry_point_that_is_nearly_right_is_an_error(source, hint):
    assert hint in said(source)[0]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (shadertoy("c = texture(iChannel1, vec2(0.5));"), "iChannel1"),
        (main("uniform vec2 extent;", "gl_FragCoord.xy * extent, 0, 1"), "extent"),
    ],
)
def test_what_is_read_but_not_set_is_named(write, source, name):
    write("a.glsl", source)
    with pytest.warns(shadergen.ShaderWarning, match=f"'{name}'.* not set"):
        shadergen.render("a.glsl", size=1)


@pytest.mark.parametrize("comment", ['// #include "old.glsl"', '/*\n#include "old.glsl"\n*/'])
def test_an_include_in_a_comment_stays_a_comment(write, comment):
    write("a.glsl", f"{comment}\n{shadertoy('c = vec4(1.0);')}")
    assert shadergen.render("a.glsl", size=1).min() == 1
