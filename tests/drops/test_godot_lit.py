"""Lit materials and the sunlit sky, in all three of Godot's renderers."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import shadergen
from tests.helpers import drops
from tests.helpers.drops import gap
from tests.helpers.godot import draw_jobs
from tests.helpers.materials import SUN, differences, write_materials

SKY = "res://sky/volumetric-clouds_sky.tres"
SUNS = {
    "noon": [0.1, 1, 0],
    "dusk": [0.3, 0.03, -1],
    "night": [0.1, -1, 0],
    "ahead": [0.25, 0.75, -1],
}
SCENES = {
    "live": ("square", "res://lit/pattern.tres"),
    ".png": ("square", "", ".png"),
    ".dds": ("square", "", ".dds"),
    "displaced": ("ball", "res://lit/shifted.tres"),
    "ball": ("ball", ""),
    "tilted": ("tilted", "res://lit/tilted.tres", 0),
    "blended": ("tilted", "res://lit/blended.tres", 0),
    "turned": ("tilted", "res://lit/plain.tres", np.arctan(0.5)),
    "sunlit mesh": ("sunlit", "res://lit/sunlit_spatial.tres", False),
    "sunlit sky": ("sunlit", "res://lit/sunlit_sky.tres", True),
    "dusk": ("sky", SKY, SUNS["dusk"], 1, False),
    "dimmed": ("sky", SKY, SUNS["ahead"], 4, False),
    **{f"{hour} ball": ("sky", SKY, SUNS[hour], 1, True) for hour in ("noon", "dusk", "night")},
    "demo": ("whole", "res://lit/shifted_demo.tscn"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("lit")
    (project / "project.godot").write_text(
        "config_version=5\n[rendering]\nlights_and_shadows/directional_shadow/size=1024\n"
    )
    shutil.copy(Path(__file__).with_name("lit.gd"), project)
    shadergen.drop("godot", write_materials(project), project / "lit", also=["mesh", "sky"])
    shadergen.drop("godot", ["volumetric-clouds"], project / "sky")
    for name in ("albedo", "normal", "orm", "emission"):
        for suffix in (".png", ".dds"):
            shadergen.bake_to_file(
                project / "pattern.glsl", project / (name + suffix), map=name, size=128
            )
    return project


@pytest.fixture(scope="module", params=["gl_compatibility", "forward_plus", "mobile"])
def drawn(request, project):
    jobs = {
        key: {"scene": scene, "arguments": arguments, "size": (96, 54 if scene == "sky" else 96)}
        for key, (scene, *arguments) in SCENES.items()
    }
    return draw_jobs(project, "lit.gd", jobs, request.param) | {"renderer": request.param}


@pytest.mark.parametrize("suffix", [".png", ".dds"])
def test_a_material_looks_like_godots_own_with_the_baked_maps(drawn, suffix):
    mean, most = differences(drawn["live"], drawn[suffix])
    assert (mean < 1.5, most <= 4, drawn["live"].std() > 0.1) == (True, True, True), (mean, most)


def test_a_displaced_ball_has_the_normals_and_the_shadow_of_its_shape(drawn):
    mean, most = differences(drawn["displaced"], drawn["ball"])
    assert (mean < 1, most <= 4) == (True, True), (mean, most)


def test_a_solid_relief_needs_no_uvs(drawn):
    assert gap(drawn["tilted"], drawn["turned"]) <= 1
    assert gap(drawn["blended"], drawn["turned"]) <= 1


@pytest.mark.parametrize("key", ["sunlit mesh", "sunlit sky"])
def test_the_sun_follows_the_light(drawn, key):
    wanted = drops.to_srgb(np.array([[*(0.5 + 0.5 * SUN), 1], [0.5, 0.25, 0.125, 1]]))
    # A panorama starts straight ahead.
    assert gap(drawn[key][48, [80, 10] if "sky" in key else [10, 80]], wanted) <= 2


def blurred(pixels):
    return pixels.reshape(3, 18, 6, 16, 4).mean(axis=(1, 3))


def test_the_sky_is_the_picture_but_for_its_grain(drawn):
    wanted = shadergen.render(
        "volumetric-clouds", size=(96, 54), time=1.5, parameters={"sun": SUNS["dusk"]}
    )
    assert gap(blurred(drawn["dusk"]), blurred(wanted)) <= 2


def test_the_sky_keeps_light_above_1(drawn):
    quarter = drops.to_srgb(np.full(4, 0.25))[0]
    assert drawn["dimmed"][..., :3].max() > quarter + 0.2


def test_the_sky_gives_the_ambient_light(drawn):
    noon, dusk, night = (drawn[f"{hour} ball"][18, 48, :3] for hour in ("noon", "dusk", "night"))
    assert noon[2] > noon[0] > 0.25
    assert dusk[0] / dusk[2] > 1.1 * noon[0] / noon[2]
    assert night.max() < 0.06 < dusk.max() < noon.max()


def test_the_demo_scene_shows_something(drawn):
    assert drawn["demo"][..., 0].std() > 0.05
