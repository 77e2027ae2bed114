"""What only Godot has to do for programs and kernels. The conformance programs cover the rest."""

import numpy as np
import pytest

import shadergen
from shadergen.compile.driver import compile_program
from shadergen.compile.variant import Variant
from shadergen.run.godot_kernels import importer
from tests.helpers.drops import gap

FRAGMENT = "#version 300 es\nprecision highp float;\nin vec4 shade; out vec4 result;\nvoid main() {{ result = {}; }}"
VERTEX = "#version 300 es\n{}\nout vec4 shade;\nvoid main() {{ {} }}"
CAMERA = "uniform mat4 projectionMatrix, modelViewMatrix; in vec3 position;"
PROJECTED = "gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);"
RANDOM = np.random.default_rng(1)
CORNERS = np.array([[-1, -1, 0, 1], [2.7, -2, 0, 3], [0.1, 0.5, 0, 0.5]], "f4")


def uniform(*shape):
    return RANDOM.uniform(-1, 1, shape).astype("f4")


PROGRAMS = {
    "the usual channels": (
        f"{CAMERA} in vec3 normal; in vec2 uv, uv1; in vec4 tangent, color;",
        f"shade = vec4(0.4 + 0.2 * (normal + tangent.w * tangent.xyz) + 0.2 * vec3(uv, uv1.y), 0.5) * color; {PROJECTED}",
        {"mesh": "sphere"},
    ),
    "values that those cannot hold": (
        "in vec4 position, color; in vec3 normal;",
        "shade = 0.5 + 0.1 * color + 0.3 * normal.xyzx; gl_Position = position;",
        {"parameters": {"position": CORNERS, "color": 2 * uniform(3, 4), "normal": uniform(3, 3)}},
    ),
    "packed channels": (
        "in vec3 a, b, c, d; in float e; in ivec2 f; in vec3 place;",
        "shade = 0.5 + 0.1 * vec4(a + b - c * d, e + float(f.y)); gl_Position = vec4(place, 1.0);",
        {"parameters": {n: uniform(3, 3) for n in "abcd"} | {"e": uniform(3, 1), "f": np.arange(6).reshape(3, 2) - 3, "place": CORNERS[:, :3]}},
    ),
    "an attribute for each instance": (
        f"{CAMERA} in vec3 offset;",
        f"shade = vec4(0.5 + 0.5 * offset, 0.25); {PROJECTED} gl_Position.xyz += offset;",
        {"mesh": "cube", "instances": 3, "parameters": {"offset": uniform(3, 3)}},
    ),
    "a white mesh's instances": (
        f"{CAMERA} in vec3 color;",
        f"shade = vec4(color / float(1 + gl_InstanceID), 1.0); {PROJECTED} gl_Position.x += float(gl_InstanceID);",
        {"mesh": "cube", "instances": 3},
    ),
}  # fmt: skip


def program(write, declared, body, color="shade"):
    write("a.frag", FRAGMENT.format(color))
    return write("a.vert", VERTEX.format(declared, body))


@pytest.mark.parametrize("name", PROGRAMS)
def test_attributes_arrive_as_in_opengl(write, name):
    declared, body, settings = PROGRAMS[name]
    source = program(write, declared, body)
    wanted, drawn = (
        shadergen.render(source, target=t, size=(40, 30), **settings) for t in ("gles300", "godot")
    )
    assert gap(drawn, wanted) <= 1
    assert wanted[..., 3].mean() > 0.02


def test_derivatives_pair_rows_as_in_opengl_at_an_odd_height(write):
    color = "vec4(abs(dFdy(sin(gl_FragCoord.y))), 0.5 + 4.0 * dFdy(shade.y), gl_FrontFacing, 1.0)"
    source = program(
        write, "in vec3 position;", "gl_Position = shade = vec4(position, 1.0);", color
    )
    wanted, drawn = (
        shadergen.render(source, target=t, size=(8, 21), mesh="quad") for t in ("gles300", "godot")
    )
    assert gap(drawn, wanted) <= 1


def test_every_level_is_shown_and_what_is_clipped_is_still_read(write):
    level = "floor(gl_FragCoord.x) / 255.0"
    color = f"vec4({level}, 1.0 + {level}, -exp(9.0 * {level}), {level})"
    source = program(
        write, "in vec3 position;", "gl_Position = shade = vec4(position, 1.0);", color
    )
    shadergen.render_to_file(source, "a.npz", target="godot", size=(256, 2), mesh="quad")
    row, levels = np.load("a.npz")["result"][0], np.arange(256) / 255
    assert np.rint(255 * row[:, 0]).tolist() == list(range(256))
    assert row[:, 1:] == pytest.approx(
        np.stack([1 + levels, -np.exp(9 * levels), levels], -1), rel=1e-4
    )


def test_a_vertex_shaders_long_loop_is_checked(write):
    body = "shade = vec4(0); for (int i = 0; i < rounds; i++) shade = cos(shade); gl_Position = vec4(position, 1.0);"
    source = program(write, "in vec3 position; uniform int rounds = 99;", body)
    drawn = shadergen.render(source, target="godot", size=(2, 2), mesh="quad")
    assert drawn == pytest.approx(0.739, abs=0.003)


@pytest.mark.parametrize(
    ("declared", "value", "given", "message"),
    [
        (
            "in int big;",
            "big",
            np.full((4, 1), 2**24 + 1),
            "'big' as floats, which cannot hold 16777217",
        ),
        (
            "in float big;",
            "big + float(gl_InstanceID)",
            uniform(2, 1),
            "'big' takes a copy .* gl_InstanceID would be wrong",
        ),
    ],
)
def test_values_that_godot_cannot_feed_are_refused(write, declared, value, given, message):
    source = program(write, declared, f"gl_Position = shade = vec4({value});")
    with pytest.raises(shadergen.RunError, match=message):
        shadergen.render(
            source, target="godot", mesh="quad", instances=2, parameters={"big": given}
        )


@pytest.mark.parametrize(
    ("declared", "body", "fragment", "message"),
    [
        (
            "in mat4 a; in mat3 b;",
            "shade = a[0] + b[0].x;",
            "out vec4 c; void main() { c = shade; }",
            "a.vert:2:20: .* no room for 'b'",
        ),
        (
            "out float many[20];",
            "many[0] = 1.0;",
            "in float many[20]; out vec4 c; void main() { c = vec4(many[3]); }",
            "a.vert:2:11: .* room for 17 varyings",
        ),
        (
            "",
            "",
            "out ivec4 c; void main() { c = ivec4(shade); }",
            "a.frag:3:11: .* no output of integers",
        ),
    ],
)
def test_what_godot_lacks_is_located(write, declared, body, fragment, message):
    source = program(write, declared, f"{body} gl_Position = shade;")
    write("a.frag", f"#version 300 es\nprecision highp float; in vec4 shade;\n{fragment}")
    with pytest.raises(shadergen.SourceError, match=message):
        shadergen.generate(source, "godot")


KERNELS = {
    "samplers": """layout(local_size_x = 8) in;
    layout(std430) buffer Results { uint count; vec3 results[]; };
    uniform sampler2D flat2D; // @filter(mipmap)
    uniform sampler3D volume; // @filter(mipmap)
    uniform samplerCube cube;
    uniform sampler2DArray layers; // @wrap(clamp)
    uniform isampler2D whole;
    uniform sampler2DShadow depths;
    uniform uint seed = 4000000000u;
    void main() {
        vec3 at = results[gl_LocalInvocationIndex];
        vec3 sum = textureLod(flat2D, at.xy, 1.0).rgb + textureLod(volume, at, 1.0).rgb + textureLod(cube, at, 0.0).rgb;
        sum += textureLod(layers, at + 1.0, 0.0).rgb + vec3(textureLod(whole, at.xy, 0.0)) + textureLod(depths, abs(at), 0.0);
        results[gl_LocalInvocationIndex] = sum;
        count = seed + uint(results.length());
    }""",
    "loop": """layout(local_size_x = 1) in;
    layout(std430) buffer Value { float value; };
    uniform int rounds;
    void main() { for (int i = 0; i < rounds; i++) value = cos(value); }""",
}


def test_kernels_read_every_sampler_and_an_endless_one_is_stopped(write):
    sources = {name: write(f"{name}.comp", text) for name, text in KERNELS.items()}
    # One start of Godot's editor imports them all.
    variants = (Variant(), Variant(checks_loops=True))
    programs = shadergen.describe(list(sources.values()))
    importer().take(
        [compile_program(p, "godot", variant=v).code for p in programs for v in variants]
    )
    given = {"Results": {"count": 0, "results": uniform(8, 3)}, "flat2D": uniform(4, 4, 4)}
    given |= {
        "volume": uniform(4, 4, 4, 4),
        "cube": uniform(6, 2, 2, 4),
        "layers": uniform(3, 2, 2, 4),
    }
    given |= {"whole": RANDOM.integers(-9, 9, (4, 4, 4)), "depths": abs(uniform(4, 4, 1))}
    wanted, found = (
        shadergen.run(sources["samplers"], target=target, parameters=given)["Results"]
        for target in ("glsl450", "godot")
    )
    assert found["count"] == 4_000_000_008
    assert found["results"] == pytest.approx(wanted["results"], abs=1e-3)
    endless = {"Value": np.zeros(1), "rounds": 2**31 - 1}
    with pytest.raises(shadergen.RunError, match=r"cut it short|did not finish within 1 s"):
        shadergen.run(sources["loop"], target="godot", parameters=endless, timeout=1)
