"""Dropped programs, kernels and samplers in a Godot project, against OpenGL."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import shadergen
from shadergen.run.godot_process import import_project
from tests.helpers.drops import gap, to_srgb
from tests.helpers.godot import draw_jobs

SIZE = (48, 32)
SAMPLERS = """uniform sampler2D photo;
uniform highp sampler2DArray layers;
uniform highp isampler2D whole;
uniform highp sampler2DShadow depths; // @filter(nearest)
vec3 sampled(vec2 at) {
    return 0.4 * textureLod(photo, at, 0.0).rgb + 0.2 * textureLod(layers, vec3(at, 1.0), 0.0).rgb
        + vec3(0.02 * float(textureLod(whole, at, 0.0).g), 0.2 * textureLod(depths, vec3(at, 0.5), 0.0), 0.0);
}
"""
SOURCES = {
    "card.vert": """varying vec2 at; varying vec3 shade;
    uniform vec3 tint = vec3(0.5, 0.2, 0.8); // @color
    void main() {
        at = uv;
        shade = tint * (0.2 + 0.1 * normalMatrix * normal + 0.02 * cameraPosition);
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }""",
    "card.frag": SAMPLERS
    + """varying vec2 at; varying vec3 shade;
    void main() {
        vec3 place = vec3(gl_FragCoord.xy / 400.0, fract(4.0 * gl_FragCoord.z) / 8.0);
        gl_FragColor = vec4(gl_FrontFacing ? shade + 0.8 * sampled(at) + place : vec3(0.0), 0.5);
    }""",
    "flat.glsl": SAMPLERS + "vec4 effect(Inputs i) { return vec4(sampled(i.uv), 1.0); }",
    "step.comp": SAMPLERS
    + """layout(local_size_x = 2) in;
    layout(std430) buffer Points { vec4 points[]; };
    layout(rgba32f) uniform image2D trail;
    uniform vec3 push;
    uniform mat3 turn;
    uniform float gain = 2.0; // A "quoted" label
    void main() {
        int i = int(gl_GlobalInvocationID.x);
        imageStore(trail, ivec2(i, 1), points[i]);
        points[i].xyz += gain * turn * push + sampled(vec2(0.1 + 0.2 * float(i)));
    }""",
}
RANDOM = np.random.default_rng(2)
TEXTURES = {
    "photo": RANDOM.random((2, 2, 4), "f4"),
    "layers": RANDOM.random((2, 2, 2, 4), "f4"),
    "whole": np.arange(16, dtype="i4").reshape(2, 2, 4),
    "depths": np.array([[[0.2], [0.8]], [[0.9], [0.7]]], "f4"),
}
MOVED = (1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, 0.5, 0, 0, 1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    sources = [folder / name for name in SOURCES if not name.endswith(".frag")]
    shadergen.drop("godot", sources, folder / "game/my addon", parameters=TEXTURES)
    # The README leaves it to the first lines of a kernel's class to show its use.
    shown = (folder / "game/my addon/step.gd").read_text().split("codeblock]")[1]
    lines = "".join(f"\t{line[3:]}\n" for line in shown.splitlines()[1:-1])
    example = f"static func run(bytes, width, height, groups_x, groups_y, groups_z):\n{lines}"
    (folder / "game/my addon/example.gd").write_text(example)
    (folder / "game/project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("stages.gd"), folder / "game")
    import_project(folder / "game")
    return folder


@pytest.fixture(scope="module", params=["gl_compatibility", "mobile"])
def drawn(request, project):
    demo = {"size": SIZE, "path": "res://my addon/card_demo.tscn"}
    jobs = {
        name: demo | {"material": f"res://my addon/{name}.tres"}
        for name in ("card", "card_blended")
    }
    jobs |= {"demo": demo, "flat": {"size": SIZE, "path": "res://my addon/flat.tres"}}
    if is_linear := request.param != "gl_compatibility":
        jobs["step"] = {"size": (4, 3), "path": "res://my addon/step.gd"}
    found = draw_jobs(project / "game", "stages.gd", jobs, request.param)
    found["card_blended"][..., :3] *= 2
    return {
        key: to_srgb(each) if is_linear and key != "step" else each for key, each in found.items()
    }


def test_a_programs_material_follows_the_camera_and_the_node(project, drawn):
    given = TEXTURES | {"modelMatrix": MOVED}
    wanted = shadergen.render(project / "card.vert", size=SIZE, mesh="quad", parameters=given)
    assert 0.1 < wanted[..., 3].mean() * 2 < 0.5
    assert gap(drawn["card_blended"], wanted) <= 2
    assert gap(drawn["card"], wanted * (1, 1, 1, 2)) <= 2


def test_the_demo_shows_the_front_of_a_sphere(drawn):
    assert drawn["demo"][16, 24].min() > 0.1
    assert not drawn["demo"][0, 0].any()


def test_a_picture_has_its_array_shadow_and_integer_textures(project, drawn):
    assert (
        gap(drawn["flat"], shadergen.render(project / "flat.glsl", size=SIZE, parameters=TEXTURES))
        <= 2
    )


@pytest.mark.parametrize("drawn", ["mobile"], indirect=True)
def test_a_kernels_class_keeps_its_buffers_from_step_to_step(project, drawn):
    given = TEXTURES | {"push": (1, 2, 3), "turn": (0, 1, 0, 0, 0, 1, 1, 0, 0)}
    state = {"Points": np.zeros((4, 4), "f4"), "trail": np.zeros((2, 4, 4), "f4")}
    for _ in range(2):
        state = shadergen.run(project / "step.comp", groups=2, parameters=given | state)
    assert drawn["step"] == pytest.approx(np.vstack([state["trail"], [state["Points"]]]), abs=1e-3)
    # The two pushes add up to (12, 4, 8), and the textures give the rest.
    assert (drawn["step"][2, :, :3] > (12, 4, 8)).all()
