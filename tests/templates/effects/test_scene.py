"""The sunlit skies, the clouds' shadow and the built-in materials."""

import numpy as np
import pytest

import shadergen
from scripts.day_picture import draw_day
from scripts.materials_picture import draw_grounds
from shadergen.textures.readers import read_file
from tests.helpers.materials import differences

SKIES = {"volumetric-clouds": {}, "sky-clouds": {"sun": True, "overhead": True}}


def sky(name, sun, **parameters):
    given = {"sun": sun, **parameters}
    return shadergen.render(name, size=(96, 54), options=SKIES[name], parameters=given)[..., :3]


@pytest.mark.parametrize("name", SKIES)
def test_noon_is_blue_dusk_red_and_night_dark(name):
    noon, dusk, night = (
        sky(name, sun).mean(axis=(0, 1)) for sun in ((0, 1, 0), (0, 0.02, -1), (0, -1, 0))
    )
    assert noon[2] > noon[1] > noon[0] > 0.3
    assert dusk[0] > 1.15 * max(dusk[1:]) > 0.2
    assert 0 < night.max() < 0.05


def test_the_disc_is_where_the_sun_is_and_brighter_than_white(folder):
    parameters = {"sun": (1, 1, 0), "sunLight": 2, "coverage": 0}
    settings = {
        "size": (720, 360),
        "options": {"dome": True, "steps": 32},
        "parameters": parameters,
    }
    shadergen.render_to_file("volumetric-clouds", folder / "a.exr", **settings)
    red = read_file(folder / "a.exr").stored[..., 0]
    assert np.argwhere(red > 20).mean(axis=0) == pytest.approx([89.5, 179.5], abs=0.6)
    assert (red > 20).sum() < 12 and red.max() > 50


def test_clouds_are_brighter_on_the_side_of_the_sun():
    left, right = (sky("volumetric-clouds", (x, 0.2, 0))[:30, :, 0] for x in (-1, 1))
    cloud = (sky("volumetric-clouds", (0, 1, 0)) - sky("volumetric-clouds", (0, 1, 0), coverage=0))[
        :30, :, 0
    ] > 0.15
    left_edges, right_edges = (cloud & ~np.roll(cloud, step, axis=1) for step in (2, -2))
    assert (left - right)[left_edges].mean() > (left - right)[right_edges].mean() + 0.005


@pytest.mark.parametrize("sun", [(0, 1, 0), (0.6, 0.7, -0.4)])
def test_the_shadow_falls_where_a_cloud_hides_the_sun(write, sun):
    """Each pixel stands at its own place on the ground, and looks at the sun."""
    place = "vec3(9000.0 * i.uv.x, 0.0, 9000.0 * i.uv.y)"
    write(
        "seen.glsl",
        f"""#define effect clouds
        #include <shadergen/effects/volumetric-clouds.glsl>
        #undef effect
        vec4 effect(Inputs i) {{
            i.worldPosition = {place}; i.view = -i.sun; i.position.z = 1.0;
            return vec4(clouds(i).r / 30.0, cloudShadow(i.worldPosition, i), 0.0, 1.0);
        }}""",
    )
    pixels = shadergen.render(
        "seen.glsl", size=48, time=300, options={"dome": True}, parameters={"sun": sun}
    )
    seen, lit = pixels[..., 0].ravel(), pixels[..., 1].ravel()
    assert 0.1 < (lit < 0.5).mean() < 0.9
    assert np.corrcoef(seen, lit)[0, 1] > 0.8


@pytest.mark.parametrize("name", ["stone", "wood", "terrain"])
def test_a_material_repeats_only_in_its_maps(write, name):
    """The halves of the map lie three units apart along both axes."""
    write(
        "apart.glsl",
        f"""#include "{name}" as it
        Inputs moved(Inputs i) {{
            i.position.xy = fract(i.uv * vec2(2.0, 1.0)) + 3.0 * floor(2.0 * i.uv.x);
            i.worldPosition = i.position;
            return i;
        }}
        float displacement(Inputs i) {{ return {"it_displacement(moved(i))" if name == "terrain" else 0.0}; }}
        void material(Inputs i, inout Material m) {{ m = it(moved(i)); }}""",
    )

    def difference(**options):
        albedo = shadergen.bake("apart.glsl", map="albedo", size=(128, 64), options=options)
        return np.abs(albedo[:, :64] - albedo[:, 64:]).mean()

    assert difference() < 0.0005 < 0.01 < difference(it_tiling=False)


def test_chunks_of_terrain_look_like_one_mesh(folder):
    view = {"side": 2, "divisions": 64, "eye": 0.8, "pitch": 1.2}
    panels = [("terrain", {}, {"chunks": chunks, **view}) for chunks in (1, 4)]
    whole, chunks = draw_grounds(folder, panels, (96, 64), "gl_compatibility")
    mean, most = differences(whole, chunks)
    assert (mean < 0.2, most <= 1.01, whole[..., :3].std() > 0.05) == (True,) * 3, (mean, most)


@pytest.mark.parametrize("name", ["stone", "wood", "terrain"])
def test_no_material_spills(name):
    assert [cost.spills for cost in shadergen.cost(name)] == [0] * 4


def test_the_example_goes_through_a_day(folder):
    noon, night = draw_day(folder, (12, 0), (64, 32), "gl_compatibility", divisions=63)
    sky_, ground = noon[:8, :, :3].mean(axis=(0, 1)), noon[-8:, :, :3]
    assert sky_[2] > sky_[0] > 0.3 and ground.mean() > 0.2 and ground.std() > 0.03
    assert night[..., :3].max() < 0.1
