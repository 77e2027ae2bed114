"""The five kinds of source, and what the frames add to them."""

import numpy as np
import pytest

import shadergen
from tests.helpers import recipes
from tests.helpers.reference import render_untranslated
from tests.helpers.sources import shadertoy
from tests.helpers.targets import TARGETS, Trial, draw_everywhere, faults_by_name
from tests.helpers.tint import tint_errors

WIDTH, HEIGHT = SIZE = (21, 13)
X, Y = np.meshgrid(np.arange(WIDTH) + 0.5, np.arange(HEIGHT)[::-1] + 0.5)
U, V = X / WIDTH, Y / HEIGHT


def picture(*channels):
    return np.stack(np.broadcast_arrays(*channels, U)[:4], axis=-1)


def encoded(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


TEXELS = recipes.coordinates((5, 3, 7))
PLANE = recipes.coordinates((*SIZE, 1))[0]
TRIALS = {
    "effect is clamped and encoded, but not its alpha": Trial(
        "vec4 effect(Inputs i) { return vec4(i.uv * 2.0 - 0.5, i.fragCoord.y / i.resolution.x, i.uv.x); }",
        picture(
            encoded((U * 2 - 0.5).clip(0, 1)),
            encoded((V * 2 - 0.5).clip(0, 1)),
            encoded(Y / WIDTH),
            U,
        ),
        SIZE,
    ),
    "effect has an exact clock": Trial(
        "vec4 effect(Inputs i) { return vec4(i.seconds == 31536001u, i.time > 3e7, i.normal.z * i.view.z, i.subsecond); }",
        (1, 1, 1, 0.375),
        SIZE,
        time=31536001.375,
    ),
    "effect decodes colours once": Trial(
        "uniform vec4 tint = vec4(0.1); // @color\nvec4 effect(Inputs i) { return tint; }",
        (0.2, 0.4, 0.8, 0.6),
        SIZE,
        parameters={"tint": "#3366cc99"},
    ),
    "mainImage leaves colours alone": Trial(
        shadertoy("c = vec4(tint, 0.0);", "uniform vec3 tint = vec3(0.2, 0.4, 0.8); // @color"),
        (0.2, 0.4, 0.8, 0),
        SIZE,
    ),
    "an Inputs of the source's own": Trial(
        "struct Inputs { float time; vec3 position; };\n"
        "vec4 effect(Inputs i) { return vec4(step(0.0, i.position.xy), 0.0, i.time / 3.0); }",
        picture(U >= 0.5, V >= 0.5, 0, 0.5),
        (WIDTH, HEIGHT),
    ),
    "Shadertoy's uniforms": Trial(
        shadertoy(
            "c = vec4(float(iFrame) / 100.0, iTimeDelta * iFrameRate, iMouse.y, iChannelTime[int(p.x) % 4] / 3.0);"
        ),
        (0.9, 1, 0.25, 0.5),
        SIZE,
        parameters={"iMouse": "0,0.25,0,0"},
    ),
    "predeclared names yield": Trial(
        shadertoy(
            "c = vec4(iTime(), iMouse, Inputs, gl_FrontFacing);",
            "float iTime() { return 0.5; } float iMouse = 0.25, Inputs = 0.75;",
        ),
        (0.5, 0.25, 0.75, 1),
        SIZE,
    ),
    "WebGL 1": Trial(
        """#extension GL_OES_standard_derivatives : enable
        #ifdef GL_ES
        precision mediump float;
        #endif
        varying vec2 vUv; uniform float time; uniform vec2 resolution;
        void main(void) {
            float smooth = gl_FragCoord.x / resolution.x;
            gl_FragColor = vec4(smooth, vUv.y, time / 3.0, 1.0);
            if (vUv.x < 0.5) return;
            gl_FragColor.b = dFdy(vUv.y);
        }""",
        picture(U, V, np.where(U < 0.5, 0.5, 1 / HEIGHT), 1),
        SIZE,
    ),
    "a whole ES 3.00 shader, where main wins": Trial(
        """#version 300 es
        precision highp float;
        in vec2 v_uv; in vec3 v_normal; flat in int unused;
        uniform float u_time; uniform vec2 u_resolution;
        layout(location = 0) out vec3 result;
        vec4 field(vec2 p) { return vec4(p, 0.0, 0.0); }
        void main() { result = field(v_uv).xyz + v_normal * u_time / u_resolution.y; }""",
        picture(U, V, 1.5 / HEIGHT, 1),
        SIZE,
    ),
    "built-in functions overloaded and replaced, as WebGL 1 code does": Trial(
        shadertoy(
            "c = vec4(inverse(0.75), inverse(mat2(2.0))[0].x, round(0.3), mix(vec2(0.0), vec2(0.5)));",
            "float inverse(float x) { return 1.0 - x; } float round(float x) { return ceil(x); }\n"
            "float mix(vec2 a, vec2 b) { return mix(a, b, 0.5).x; }",
        ),
        (0.25, 0.5, 1, 0.25),
        SIZE,
    ),
    "gl_FragData": Trial("void main() { gl_FragData[0] = vec4(0.25); }", 0.25, SIZE),
    "discard": Trial(
        shadertoy(
            "c = vec4(0.5); cut(p); c.g = 1.0;", "void cut(vec2 p) { if (p.x < p.y) discard; }"
        ),
        size=SIZE,
    ),
    "derivatives at an odd size": Trial(
        shadertoy(
            "float h = sin(p.x * p.y); c = vec4(0.5 + 0.25 * vec2(dFdx(h), dFdy(h)), fwidth(h) / 4.0, 1);"
        ),
        size=SIZE,
    ),
    "a 2D field keeps its range and precision": Trial(
        "vec4 field(vec2 uv) { return vec4(uv, uv.x * 1000.0 - 500.123, -1e-6); }",
        np.stack([PLANE[..., 0], PLANE[..., 1], PLANE[..., 0] * 1000 - 500.123, 0 * U - 1e-6], -1),
        SIZE,
        format="rgba32f",
        tolerance=1e-4,
    ),
    "a 3D field": Trial(
        "float offset = float(gl_FragCoord.y > 1.0);\nvec4 field(vec3 uvw) { return vec4(uvw, offset); }",
        np.concatenate([TEXELS, TEXELS[..., 1:2] > 0], axis=-1),
        (5, 3, 7),
    ),
    "a field's derivatives follow its texels": Trial(
        "vec4 field(vec2 uv) { return vec4(dFdx(uv.x), dFdy(uv.y), 0.0, 1.0); }",
        (0.25, 0.125, 0, 1),
        (4, 8),
    ),
    "one pixel": Trial(shadertoy("c = vec4(p, 1.0 / iResolution.xy);"), size=(1, 1)),
}


@pytest.fixture(scope="module")
def faults():
    return faults_by_name(TRIALS)


@pytest.mark.parametrize("name", TRIALS)
def test_draws_what_it_should(faults, name):
    assert faults[name] == {}


def test_nan_gets_through_every_frame():
    source = "vec4 effect(Inputs i) { return vec4(sqrt(i.uv.x - 0.5), 2.0, -1.0, 1.0); }"
    (row,) = draw_everywhere([Trial(source, size=(2, 1))])
    for target in TARGETS:
        assert np.isnan(row[target][0, :, 0]).tolist() == [True, False], target


def test_glsl450_falls_back_on_a_fragment_shader(write):
    plain = write("plain.glsl", shadertoy("c = vec4(p, p);"))
    sloped = write("sloped.glsl", shadertoy("c = vec4(fwidth(p), p);"))
    assert shadergen.generate(plain, "glsl450").file_name == "plain.comp"
    assert shadergen.generate(sloped, "glsl450").file_name == "sloped.frag"


LIBRARY = """uniform float gain = 0.5;
const float HALF = 0.5;
float wave(float x) { return HALF + gain * sin(x); }
float wave(vec2 p) { return wave(p.x) * wave(mod(p.y, 3.0)); }
vec4 look(sampler2D image, vec2 uv) { return texture(image, uv); }
"""


def test_a_library_names_its_later_overloads_by_signature(write):
    built = shadergen.build([write("waves.glsl", LIBRARY)], strict=True)
    assert [each.path.name for each in built] == [
        "waves.glsl",
        "waves.glsl",
        "waves.gdshaderinc",
        "waves.wgsl",
    ]
    for each in built[2:]:
        names = [function["name"] for function in each.shader.reflection["functions"]]
        assert names == ["wave", "wave_vec2", "look"]
    assert tint_errors([built[3].shader.code]) == [""]
    call = shadertoy("c = vec4(wave(p));")
    assert np.array_equal(
        render_untranslated(built[1].shader.code + call, version="450"),
        render_untranslated(LIBRARY + call, version="450"),
    )


def test_only_keeps_the_chosen_functions_under_the_same_names(write):
    source = write("some.glsl", "#include <shadergen/noise/value.glsl>\n" + LIBRARY)
    code = shadergen.generate(source, "wgsl", only=["valueNoise"]).code
    assert "fn valueNoise_vec2(" in code
    assert "fn some_cellKeys_vec2(" in code
    assert "wave" not in code
