"""Programs as users draw them: on meshes, and with arrays of their own."""

import numpy as np
import pytest
from PIL import Image

import shadergen

TARGETS = ("gles300", "glsl450", "wgsl", "spirv", "hlsl")
THREE = (
    "varying vec3 n;\nvoid main() { n = normal; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }",
    "varying vec3 n; uniform float time;\nvoid main() { gl_FragColor = vec4(0.5 + 0.5 * n - time, 1.0); }",
)
SEVERAL = (
    """in vec3 position; in uint id; in mat2 turn; in vec2 shift; in vec4 tint;
flat out uint tag; out vec4 paint;
void main() {
    tag = id + 100u * uint(gl_InstanceID);
    paint = tint;
    gl_Position = vec4(turn * position.xy + shift, position.z, 1.0);
}""",
    """flat in uint tag; in vec4 paint;
layout(location = 0) out vec4 color;
layout(location = 2) out uvec2 ids;
layout(location = 3) out float row;
void main() { color = paint; ids = uvec2(tag, gl_FrontFacing); row = gl_FragCoord.y; }""",
)
SAMPLERS = """uniform sampler2DArray layers; uniform isampler2D numbers; uniform usampler3D cells;
uniform sampler2DShadow depths; uniform sampler2DArrayShadow cascades; uniform samplerCubeShadow sky;
vec4 field(vec2 p) {
    p += 0.25;
    float shadows = texture(depths, vec3(p, 0.5)) + 2.0 * texture(cascades, vec4(p, 1.0, 0.5));
    shadows += 4.0 * texture(sky, vec4(p.x - 0.5, 0.0, 0.0, 0.5));
    return vec4(texture(layers, vec3(p, 1.0)).r, texture(numbers, p).r, texture(cells, vec3(p, 0.75)).r, shadows);
}"""


@pytest.fixture
def pair(write):
    def pair(vertex, fragment):
        write("a.frag", fragment)
        return write("a.vert", vertex)

    return pair


@pytest.mark.parametrize("target", TARGETS)
def test_attributes_instances_depth_and_several_outputs(pair, target):
    left = np.array([[-1, -1, 0], [0, -1, 0], [0, 1, 0], [-1, -1, 0], [-1, 1, 0], [0, 1, 0]])
    behind = np.array([[-1, -1, 0.5], [0, -1, 0.5], [0, 9, 0.5]])
    given = {"position": np.vstack([left, behind]), "id": np.arange(9), "tint": "2,-1,0.5"}
    given |= {"turn": np.tile(np.eye(2), (9, 1, 1)), "shift": [[0, 0], [1, 0]]}
    drawn = shadergen.render(
        pair(*SEVERAL), target=target, size=(4, 3), instances=2, parameters=given
    )
    assert {name: each.dtype.str for name, each in drawn.items()} == {
        "color": "<f4",
        "ids": "<u4",
        "row": "<f4",
    }
    assert drawn["color"] == pytest.approx(np.broadcast_to((2, -1, 0.5, 1), (3, 4, 4)))
    assert drawn["ids"][..., 0].tolist() == [[5, 5, 105, 105], [5, 2, 105, 102], [2, 2, 102, 102]]
    assert np.array_equal(drawn["ids"][..., 1], drawn["ids"][..., 0] % 100 == 2)
    assert drawn["row"][:, 0, 0].tolist() == [2.5, 1.5, 0.5]


@pytest.mark.parametrize("target", TARGETS[::2])
def test_the_camera_sees_a_round_sphere_at_any_size_and_in_strips(pair, target):
    picture = shadergen.render(pair(*THREE), target=target, size=(1000, 281))
    covered = picture[..., 3] == 1
    assert covered.any(0).sum() == pytest.approx(covered.any(1).sum(), abs=2)
    assert covered.any(1).sum() == pytest.approx(281 * 0.641, abs=2) and not picture[~covered].any()
    eye = np.array([1.4, 1.1, 3.0])
    assert picture[140, 500, :3] == pytest.approx(0.5 + 0.5 * eye / np.linalg.norm(eye), abs=0.01)


def test_the_camera_follows_the_matrices_that_are_set(pair):
    moved = np.eye(4)
    moved[3, 1] = 1
    picture = shadergen.render(
        pair(*THREE), size=32, mesh="cube", parameters={"modelMatrix": moved}
    )
    assert picture[:16, :, 3].any() and not picture[16:, :, 3].any()
    flat = {"viewMatrix": np.eye(4), "projectionMatrix": np.eye(4)}
    assert (
        shadergen.render("a.vert", size=4, mesh="plane", parameters=flat) == (0.5, 0.5, 1, 1)
    ).all()


def test_without_a_camera_the_quad_fills_the_picture_and_the_unfed_is_named(pair):
    vertex = "in vec2 a_pos; in vec2 a_uv; in vec4 extra; out vec4 v;\nvoid main() { v = vec4(a_uv, extra.zw); gl_Position = instanceMatrix * vec4(a_pos, 0, 1); }"
    with pytest.warns(shadergen.ShaderWarning) as caught:
        picture = shadergen.render(
            pair(vertex, "in vec4 v; void main() { gl_FragColor = v; }"), size=2
        )
    assert picture[0] == pytest.approx(np.array([[0.25, 0.75, 0, 1], [0.75, 0.75, 0, 1]]))
    (warning,) = caught
    assert (
        "a.vert:1:38: warning: nothing feeds the attribute 'extra', so it is (0, 0, 0, 1)"
        in str(warning.message)
    )


def test_vertices_need_no_attributes(pair):
    vertex = "void main() { int n = gl_VertexID; gl_Position = vec4(n / 3 - 1 + int(n % 3 == 1), n % 3 == 2 ? 99 : -1, 0, 1); }"
    pair(vertex, "void main() { gl_FragColor = vec4(1); }")
    rows = [shadergen.render("a.vert", size=2, vertices=n)[0, :, 3].tolist() for n in (None, 6)]
    assert rows == [[1, 0], [1, 1]]


@pytest.mark.parametrize("target", ["gles300", "hlsl"])
def test_an_animation(pair, target):
    frames = shadergen.render(pair(*THREE), target=target, size=9, frames=3, fps=10)
    assert np.diff(frames[:, 4, 4, 2]) == pytest.approx([-0.1, -0.1], abs=1e-5)


def test_the_command_writes_a_picture_or_named_outputs(command, pair):
    pair(*THREE)
    assert (
        command("render", "a.vert", "--mesh", "cube", "--size", 32, "-o", "a.png").returncode == 0
    )
    assert len(Image.open("a.png").getcolors()) == 4  # three faces and the background
    shadergen.render_to_file("a.vert", "a.npz", size=9, time=3)
    assert np.load("a.npz")["gl_FragColor"][4, 4, 0] < -2
    listed = command("list", "a.vert").stdout
    assert "position=FILE.npy" in listed and "by default the camera's projectionMatrix" in listed


@pytest.mark.parametrize("target", TARGETS)
def test_array_shadow_and_integer_samplers(write, target):
    texels, sky = np.array([[1, 2], [3, 4]]), np.array([1.0, 0, 0, 0, 0, 0]).reshape(6, 1, 1)
    given = {"layers": np.array([0 * texels, texels], float), "numbers": -texels, "sky": sky}
    given |= {
        "cells": [texels, 70000 * texels],
        "depths": texels / 5,
        "cascades": [texels / 5, 1 - texels / 5],
    }
    baked = shadergen.bake(
        write("a.glsl", SAMPLERS), target=target, size=2, format="rgba32f", parameters=given
    )
    assert np.array_equal(baked, np.stack([texels, -texels, 70000 * texels, [[2, 6], [1, 5]]], -1))
    with pytest.warns(shadergen.ShaderWarning):
        assert (
            shadergen.bake("a.glsl", target=target, size=2, format="rgba32f") == (0, 0, 0, 7)
        ).all()


def test_those_samplers_read_image_files(write):
    Image.fromarray(np.array([[10, 20, 30, 40], [50, 60, 70, 80]], "u1")).save("strip.png")
    given = {"layers": "strip.png", "numbers": "strip.png"}
    with pytest.warns(shadergen.ShaderWarning):
        baked = shadergen.bake(
            write("a.glsl", SAMPLERS), size=2, format="rgba32f", parameters=given
        )
    assert 255 * baked[..., 0] == pytest.approx(np.array([[70, 80], [30, 40]]))
    assert baked[..., 1].tolist() == [[60, 80], [20, 40]]
    with pytest.raises(shadergen.UsageError, match="isampler2D 'numbers' takes int32 values"):
        shadergen.bake("a.glsl", parameters={"numbers": np.zeros((2, 2))})


@pytest.mark.parametrize("target", ["gles300", "wgsl"])
def test_an_endless_loop_in_the_vertex_stage_is_found(pair, target):
    vertex = "uniform int end = 1; out float n;\nvoid main() { n = 0.0; for (int i = 0; i != end; i += 2) { n += 0.1; } gl_Position = vec4(position, 1); }"
    pair(vertex, "in float n; void main() { gl_FragColor = vec4(n); }")
    with pytest.raises(shadergen.RunError, match="is a loop endless"):
        shadergen.render("a.vert", target=target, size=8)
    assert shadergen.render(
        "a.vert", target=target, size=8, parameters={"end": 10}
    ) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"parameters": {"position": np.zeros((4, 3))}},
            "'position' has 4 vertices, but without a mesh",
        ),
        (
            {"parameters": {"position": np.zeros((3, 5))}},
            r"'position' is vec3, .* \[vertex, 3\], not float64 \[3, 5\]",
        ),
        ({"parameters": {"position": np.zeros(9)}}, r"\[vertex, 3\], not float64 \[9\]"),
        ({"parameters": {"id": np.zeros(3)}}, "'id' takes uint32 values, not float64"),
        (
            {"parameters": {"id": [1, 2, 3]}, "mesh": "quad"},
            "'id' has 3 rows, but the mesh quad has 4 vertices",
        ),
        ({"mesh": "shpere"}, "did you mean 'sphere'"),
        ({"mesh": "cube", "vertices": 3}, "does not go with --mesh"),
        ({"instances": 0}, "bad number of instances '0'"),
        ({"vertices": 3 * 2**24}, "bad number of vertices"),
        ({"target": "js"}, "is a program, and js cannot take one"),
        ({"frames": 2}, "only one colour can be animated"),
        ({}, r"\(color, ids, row\), which a .png cannot hold; write an .npz"),
    ],
)
@pytest.mark.filterwarnings("ignore::shadergen.ShaderWarning")
def test_a_wrong_request_is_named(pair, folder, settings, message):
    with pytest.raises(shadergen.UsageError, match=message):
        shadergen.render_to_file(pair(*SEVERAL), "a.png", **settings)
    assert not (folder / "a.png").exists()


def test_a_picture_takes_no_mesh():
    with pytest.raises(
        shadergen.UsageError,
        match="'mesh' is for a program or a Godot shader, and sky-clouds is a picture",
    ):
        shadergen.render("sky-clouds", mesh="cube")
