"""Lit materials, skies and nodes, in both of three.js's renderers."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import shadergen
from tests.helpers import drops
from tests.helpers.browser import open_page, screenshot, serving
from tests.helpers.drops import PICTURES, gap
from tests.helpers.materials import SUN, differences, write_materials
from tests.helpers.sources import ROOT

# The folders in node_modules of the newest release that is known to work, and of the oldest.
RELEASES = ("three", "three-oldest")
PAGE = """<!doctype html><link rel="icon" href="data:,"><body style="margin: 0; background: black">
<script type="importmap">{{"imports": {{"three": "/node_modules/{0}/build/three.module.js",
"three/webgpu": "/node_modules/{0}/build/three.webgpu.js"}}}}</script>"""
OWN = {
    "skin": """uniform sampler2D base; // @srgb
        vec4 effect(Inputs i) { return texture(base, i.uv); }""",
    "decal": """uniform sampler2D base; // @srgb
        void material(Inputs i, inout Material m) { m.emission = texture(base, i.uv).rgb; }""",
    "solid": """void material(Inputs i, inout Material m) {
        m.albedo = 0.5 + 0.5 * i.position;
        m.height = 0.02 * sin(10.0 * i.position.x) + 0.02 * sin(8.0 * i.position.z);
    }""",
    "bright": """vec3 RRTAndODTFit(vec3 x) { return 4.0 * x; }
        vec4 effect(Inputs i) { return vec4(RRTAndODTFit(vec3(i.uv, 0.05)), 1.0); }""",
}
DRAW = """async ([backend, size, scene, ...rest]) => {
    const scenes = await import("/three_scenes.js");
    // A new page for each would load three again, which takes longer than most scenes.
    await window.renderer?.dispose();
    window.renderer?.domElement.remove();
    const stage = await scenes.stage(backend, size);
    window.renderer = stage.renderer;
    await scenes[scene](stage, ...rest);
}"""
HILLS = """#include <shadergen/noise/perlin.glsl>
uniform float gain = 1.0;
struct Probe { float depth; };
Probe probe(float x) { return Probe(x); }
// @gradient
float height(vec2 p) { return gain * perlin(p); }"""
OTHER = "uniform ivec2 steps = ivec2(1, 8); float height(float x) { return x / float(steps.y); }"
KEYS = ("dusk", "volumetric", "knobs", "samplers", "cube")
NODES = ("webgpu", "fallback")
BACKENDS = ("classic", *NODES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    (folder / "node_modules").symlink_to(ROOT / "tests/node_modules")
    for release in RELEASES:
        (folder / f"{release}.html").write_text(PAGE.format(release))
    for name, text in OWN.items():
        (folder / f"{name}.glsl").write_text(text)
    shutil.copy(Path(__file__).with_name("three_scenes.js"), folder)
    drops.drop_pictures("three", folder, KEYS)
    (folder / "hills.glsl").write_text(HILLS)
    (folder / "other.glsl").write_text(OTHER)
    sources = [*write_materials(folder), folder / "hills.glsl", folder / "other.glsl"]
    sources += (folder / f"{name}.glsl" for name in OWN)
    shadergen.drop("three", sources, folder / "lit")
    for name in ("albedo", "normal", "orm", "emission"):
        shadergen.bake_to_file(folder / "pattern.glsl", folder / f"{name}.png", map=name, size=128)
    return folder


@pytest.fixture(scope="module", params=RELEASES)
def draw(folder, browser, request):
    def draw(backend, scene, *arguments, size=(96, 96)):
        said.clear()
        page.evaluate(DRAW, [backend, size, scene, *arguments])
        pixels = screenshot(page.locator("canvas"))
        assert said == []
        return pixels

    said = []
    with serving(folder) as url, open_page(browser, f"{url}/{request.param}.html") as page:
        page.on("console", lambda line: line.type == "error" and said.append(line.text))
        yield draw


@pytest.mark.parametrize("backend", NODES)
@pytest.mark.parametrize("key", KEYS)
def test_a_picture_as_a_node_draws_the_golden(folder, draw, backend, key):
    picture = PICTURES[key]
    options = {"time": picture.time, "resolution": picture.size}
    url = f"/{key}/{picture.name}.js"
    pixels = draw(backend, "picture", url, options, picture.parameters, size=picture.size)
    assert gap(pixels, drops.expected(key, folder)) <= 2


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_material_looks_like_threes_own_with_the_baked_maps(draw, backend):
    live = draw(backend, "square", "/lit/pattern.js")
    mean, most = differences(live, draw(backend, "square"))
    assert (mean < 1.5, most <= 4, live.std() > 0.1) == (True, True, True), (mean, most)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_displaced_ball_has_the_normals_and_the_shadow_of_its_shape(draw, backend):
    mean, most = differences(draw(backend, "ball", "/lit/shifted.js"), draw(backend, "ball"))
    assert (mean < 1, most <= 4) == (True, True), (mean, most)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_solid_relief_needs_no_uvs(draw, backend):
    turned = draw(backend, "tilted", "/lit/plain.js", np.arctan(0.5))
    assert gap(draw(backend, "tilted", "/lit/tilted.js", 0), turned) <= 1
    assert gap(draw(backend, "tilted", "/lit/blended.js", 0), turned) <= 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_sun_follows_the_light(draw, backend):
    wanted = drops.to_srgb(np.array([[*(0.5 + 0.5 * SUN), 1], [0.5, 0.25, 0.125, 1]]))
    assert gap(draw(backend, "sunlit", "/lit/sunlit.js")[48, [10, 80]], wanted) <= 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_sky_is_the_picture_but_for_its_grain(draw, backend):
    camera, size = (np.degrees(2 * np.arctan(0.42)), np.radians(22)), (96, 54)
    pixels = draw(backend, "sky", "/volumetric/volumetric-clouds.js", *camera, size=size)
    error = pixels - shadergen.render(
        "volumetric-clouds", size=size, time=1.5, parameters={"sun": (0.3, 0.05, -1)}
    )
    assert np.abs(error.reshape(3, 18, 6, 16, 4).mean(axis=(1, 3))).max() <= 2 / 255


@pytest.mark.parametrize("backend", NODES)
def test_two_libraries_are_nodes_of_one_material(folder, draw, backend):
    height, slope = shadergen.evaluate(
        folder / "hills.glsl", "heightGrad", [0.3, 1.6], parameters={"gain": 0.25}
    )
    pixels = draw(backend, "library", ["/lit/hills.nodes.js", "/lit/other.nodes.js"])
    assert pixels[48, 48, :3] == pytest.approx([height + 0.5, slope[1] + 0.5, 0.25], abs=1 / 255)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("name", "is_marked"), [("skin", True), ("skin", False), ("decal", True)])
def test_srgb_is_decoded_once(draw, backend, name, is_marked):
    pixels = draw(backend, "textured", f"/lit/{name}.js", is_marked)
    assert pixels[48, 48, 0] * 255 == pytest.approx(129, abs=1)


@pytest.mark.parametrize("curve", ["ACESFilmic", "AgX"])
def test_both_renderers_map_tones_alike(folder, draw, curve):
    classic, nodes = (draw(each, "toneMapped", "/lit/bright.js", curve) for each in BACKENDS[:2])
    assert gap(classic, nodes) <= 2
    assert gap(classic, shadergen.render(folder / "bright.glsl", size=96)) > 20


@pytest.mark.parametrize("then", ["/lit/plain.js", None])
def test_a_displaced_shadow_goes_with_its_material(draw, then):
    never_displaced = draw("classic", "ball", "/lit/plain.js")
    assert differences(draw("classic", "changed", "/lit/shifted.js", then), never_displaced)[1] <= 2


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_pattern_and_its_relief_stick_to_a_skinned_mesh(draw, backend):
    skinned, whole = (draw(backend, "posed", "/lit/solid.js", each) for each in (True, False))
    mean, most = differences(skinned, whole)
    assert (mean < 0.5, most <= 3, whole.std() > 0.1) == (True, True, True), (mean, most)
