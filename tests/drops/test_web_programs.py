"""Programs in the WebGL, WebGPU and three.js drops, against `render`, on one page of Chromium."""

import json
import re
import shutil
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import Error

import shadergen
from tests.helpers.browser import open_page, screenshot, serving
from tests.helpers.drop_programs import CROWDED, DROPS, WOBBLE, share_off, write_programs
from tests.helpers.drops import premultiplied
from tests.helpers.web import BLANK, MODULES, lose

BARE = ("webgl", "webgpu")
ENGINES = (*BARE, "three")
SIZE = (96, 64)
# Playwright takes far longer over an array of numbers than over its JSON.
CALL = """async ([name, ...rest]) => JSON.stringify(await (await import("/program_scenes.js"))[name](...rest))"""
# Each module, and the source that it comes from.
MODULE_SOURCES = {
    "ball/wobble": "wöbble.vert",
    "box/names": "names.vert",
    "box/outputs": "outputs.vert",
    "crowd/crowd": "crowd.vert",
    "flat/textured": "textured.vert",
    "flat/picture": "picture.glsl",
    "cover/deep": "deep.glsl",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    (folder / "node_modules").symlink_to(MODULES)
    (folder / "index.html").write_text(BLANK)
    (folder / "oldest.html").write_text(BLANK.replace("/three/", "/three-oldest/"))
    shutil.copy(Path(__file__).with_name("program_scenes.js"), folder)
    write_programs(folder)
    for engine, (key, (sources, settings)) in product(ENGINES, DROPS.items()):
        with pytest.MonkeyPatch.context() as patch:
            if key != "ball":  # validating takes most of the time, and the browser does so too
                patch.setattr("shadergen.drops.engines.validate_drop", lambda *_: None)
            shadergen.drop(engine, [folder / s for s in sources], folder / engine / key, **settings)
    with serving(folder) as url:
        yield folder, url


@contextmanager
def calling(browser, url):
    """Give a function that calls one of program_scenes.js, and fails on any complaint of the GPU."""
    with open_page(browser, url) as page:
        said = []
        page.on("console", lambda line: said.append(line.text))

        def call(*arguments):
            said.clear()
            result = json.loads(page.evaluate(CALL, arguments))
            assert [line for line in said if re.search("INVALID|[Ee]rror|While|THREE", line)] == []
            return result

        yield call


@pytest.fixture(scope="module")
def call(site, browser):
    with calling(browser, site[1]) as call:
        yield call


@pytest.fixture(scope="module", params=["newest", "oldest"])
def call_three(request, site, browser, call):
    if request.param == "newest":
        yield call
    else:
        with calling(browser, f"{site[1]}/oldest.html") as call_oldest:
            yield call_oldest


def as_image(numbers):
    return np.reshape(numbers, (-1, *SIZE[::-1], 4)).squeeze()


def rendered(folder, module, size=SIZE, **more):
    settings = DROPS[module.split("/")[0]][1] | more
    return shadergen.render(folder / MODULE_SOURCES[module], size=size, time=1.5, **settings)


@cache
def expected(folder, module, size=SIZE):
    result = rendered(folder, module, size)
    return premultiplied(result["albedo"] if isinstance(result, dict) else result)[..., :3]


@pytest.mark.parametrize("engine", BARE)
@pytest.mark.parametrize("module", MODULE_SOURCES)
def test_a_canvas_shows_what_render_draws(site, call, engine, module):
    pixels = as_image(call("mounted", f"/{engine}/{module}.js", SIZE, {"time": 1.5}))
    assert share_off(pixels[..., :3], expected(site[0], module)) < 0.005


@pytest.mark.parametrize(
    ("module", "shape"),
    [
        ("ball/wobble", None),
        ("box/names", ["BoxGeometry"]),
        ("box/names", None),
        ("crowd/crowd", None),
        ("flat/picture", ["PlaneGeometry", 2, 2]),
        ("cover/deep", None),
    ],
)
def test_a_material_shows_what_render_draws(site, call, module, shape):
    pixels = as_image(call("inThree", f"/three/{module}.js", SIZE, {"time": 1.5}, shape))
    assert share_off(pixels[..., :3], expected(site[0], module)) < 0.005


def test_a_material_draws_as_the_untranslated_shader_material_does(call_three):
    views = call_three("besideShaderMaterial", "/three/ball/wobble.js", SIZE, *WOBBLE)
    for ours, theirs in zip(*map(as_image, views), strict=True):
        assert share_off(ours, theirs, limit=1.01 / 255) == 0


def test_each_release_of_three_takes_every_sampler(site, call_three):
    pixels = as_image(call_three("inThree", "/three/flat/textured.js", SIZE, {}, None))
    assert share_off(pixels[..., :3], expected(site[0], "flat/textured")) == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_two_copies_hide_each_other_in_several_outputs(site, call, engine):
    scene = f"twiceIn{engine.title()}"
    albedo, cell = as_image(call(scene, f"/{engine}/box/outputs.js", SIZE))
    behind = np.eye(4)
    behind[3, 2] = -2
    near, far = (
        rendered(site[0], "box/outputs", parameters={"modelMatrix": matrix})
        for matrix in (np.eye(4), behind)
    )
    is_near = near["albedo"][..., 3:] > 0
    assert (far["albedo"][..., 3:] > 0)[is_near].any() and far["albedo"][~is_near[..., 0]].any()
    assert share_off(albedo, np.where(is_near, near["albedo"], far["albedo"])) < 0.005
    assert share_off(cell, np.where(is_near, near["cell"], far["cell"]), limit=0) < 0.005


@pytest.mark.parametrize("engine", BARE)
def test_a_geometry_and_matrices_of_ones_own(site, call, engine):
    points = [[-1, -1, 0], [1, -1, 0], [0, 1, 0.5], [-1, -1, 0], [0, 1, 0.5], [-1.5, 1, 0]]
    uv = np.array(points)[:, :2] / 2 + 0.6
    view = np.eye(4)
    view[3, :3] = 0.2, 0, -3
    given = {"position": np.ravel(points).tolist(), "inNormal": [0, 1, 0], "st": uv.tolist()}
    options = {"parameters": {"viewMatrix": view.ravel().tolist()}}
    pixels = call("mounted", f"/{engine}/box/names.js", SIZE, options, {"attributes": given})
    arrays = {"a_pos": np.array(points), "inNormal": [0, 1, 0], "st": uv, "viewMatrix": view}
    wanted = rendered(site[0], "box/names", mesh=None, parameters=arrays)
    assert share_off(as_image(pixels)[..., :3], premultiplied(wanted)[..., :3]) < 0.005


def test_a_matrix_that_is_set_in_the_drop_stays(site, call):
    folder, squeezed = site[0], {"projectionMatrix": np.diag([0.5, 1, -0.1, 1])}
    shadergen.drop(
        "webgl", [folder / "names.vert"], folder / "set", mesh="cube", parameters=squeezed
    )
    wanted = premultiplied(rendered(folder, "box/names", parameters=squeezed))
    pixels = as_image(call("mounted", "/set/names.js", SIZE, {}))
    assert share_off(pixels[..., :3], wanted[..., :3]) < 0.005


@pytest.mark.parametrize(
    ("change", "rest", "message"),
    [
        ({"spot": None}, {}, "the geometry has no attribute 'spot'"),
        ({"spot": [1, 2, 3]}, {}, "'spot' has 3 numbers, which are not items of 2"),
        ({"level": [1, 2]}, {}, "'level' has 2 items, but there are 6 vertices"),
        ({"mixing": {"array": [1, 2, 3], "itemSize": 3}}, {}, "'mixing' takes items of 9"),
        ({"level": "high"}, {}, "'level' takes an array"),
        ({}, {"indices": [0, 1, 6]}, "an index is 6, but there are 6 vertices"),
        ({}, {"indices": [0, 1]}, "2 indices, but each three are a triangle"),
        ({}, {"instances": -1}, "'instances' takes a whole number"),
    ],
)
def test_a_wrong_geometry_is_named(call, change, rest, message):
    attributes = {name: CROWDED[name].tolist() for name in ("spot", "shade", "level")}
    attributes |= {"mixing": [1] * 9, "shift": [0, 0], **change}
    with pytest.raises(Error, match=message):
        call("mounted", "/webgpu/crowd/crowd.js", SIZE, {}, {"attributes": attributes, **rest})


@pytest.mark.parametrize(
    ("scene", "module", "options", "message"),
    [
        ("mounted", "webgl/cover/whole", {}, "a canvas cannot show whole"),
        ("inThree", "three/ball/wobble", {"renderer": {"isWebGPURenderer": 1}}, "WebGLRenderer"),
        ("inThree", "three/flat/picture", {"renderer": {"isWebGPURenderer": 1}}, "sampler2DArray"),
        ("skinned", "three/ball/wobble", {}, "three.js would define USE_SKINNING here"),
    ],
)
def test_what_cannot_be_drawn_says_so(call, scene, module, options, message):
    with pytest.raises(Error, match=message):
        call(scene, f"/{module}.js", SIZE, options)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_example_page_draws_what_render_does(site, browser, engine):
    folder, url = site
    viewport = {"width": 160, "height": 400}
    with open_page(browser, f"{url}/{engine}/box/", viewport=viewport) as page:
        page.wait_for_selector("#status", state="detached")
        if engine != "three":
            lose(page, engine)
        page.add_style_tag(
            content="#names { position: fixed; top: 0; width: 128px } h2, #outputs { opacity: 0 }"
        )
        pixels = premultiplied(screenshot(page.locator("#names")))
        assert share_off(pixels[..., :3], expected(folder, "box/names", (128, 72))) < 0.005


@pytest.mark.parametrize(
    ("engine", "source", "message"),
    [
        ("qt", "names.vert", "the qt drop cannot take names.vert, which is a program; those for"),
        ("unity", "deep.glsl", "the unity drop cannot take deep.glsl, which is a program"),
        ("unreal", "bare.comp", "cannot take bare.comp, which is a kernel; .*webgpu can"),
        ("webgl", "bare.comp", "the webgl drop cannot take bare.comp, which is a kernel"),
        ("three", "bare.comp", "the three drop cannot take bare.comp, which is a kernel"),
        (
            "godot",
            "own.gdshader",
            "own.gdshader is Godot's own shader, so there is nothing to drop",
        ),
        ("qt", "picture.glsl", "picture.glsl:1:30: error: the qt drop cannot feed sampler2DArray"),
        ("unity", "picture.glsl", "the unity drop cannot feed sampler2DArray; those for"),
        ("unreal", "picture.glsl", "the unreal drop cannot feed sampler2DArray"),
        ("three", "wide.vert", "wide.vert:1:11: error: three.js has no attribute of mat3x2"),
    ],
)
def test_what_an_engine_cannot_take_is_refused(folder, write, engine, source, message):
    write_programs(folder)
    write("own.gdshader", "shader_type canvas_item;")
    write("wide.vert", "in mat3x2 m; void main() { gl_Position = m[0].xyxy; }")
    write("wide.frag", "void main() { gl_FragColor = vec4(1); }")
    with pytest.raises(shadergen.ShadergenError, match=message):
        shadergen.drop(engine, [source], "out")
    assert not (folder / "out").exists()
