"""The drops run a picture's passes by themselves, in Godot and in Chromium."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shadergen
from tests.helpers.browser import centre, chromium, open_page, screenshot, serving
from tests.helpers.drops import gap
from tests.helpers.godot import draw_jobs
from tests.helpers.sources import ROOT, examples
from tests.helpers.toys import life, write_toys
from tests.helpers.web import BLANK, MODULES, draw, lose

ENGINES = ("webgl", "webgpu", "three")
GOLDEN = np.asarray(Image.open(ROOT / "golden/reaction-diffusion.png")) / 255
BLURRED = """uniform sampler2D t; // @pass(show.glsl) @filter(mipmap)
void main() { gl_FragColor = vec4(textureLod(t, vec2(0.5), 9.0).rrr, 1.0); }"""
# Counts what a page has made and not yet freed.
TALLY = """() => {
    window.alive = new Set();
    const wrap = (owner, name, note) => {
        const original = owner.prototype[name];
        owner.prototype[name] = function (...given) { const made = original.apply(this, given); note(made, given[0] ?? this); return made; };
    };
    for (const kind of ["Texture", "Framebuffer", "Program"]) {
        wrap(WebGL2RenderingContext, `create${kind}`, (made) => alive.add(made));
        wrap(WebGL2RenderingContext, `delete${kind}`, (_, gone) => alive.delete(gone));
    }
    for (const [kind, type] of [["Texture", GPUTexture], ["Buffer", GPUBuffer]]) {
        wrap(GPUDevice, `create${kind}`, (made) => alive.add(made));
        wrap(type, "destroy", (_, gone) => alive.delete(gone));
    }
}"""
# As on most phones.
WITHOUT_FLOAT_FILTERS = """() => {
    const { getExtension } = WebGL2RenderingContext.prototype, { requestDevice } = GPUAdapter.prototype;
    WebGL2RenderingContext.prototype.getExtension = function (name) { return name === "OES_texture_float_linear" ? null : getExtension.call(this, name); };
    GPUAdapter.prototype.requestDevice = function () { return requestDevice.call(this); };
}"""
FINE = """uniform sampler2D sharp; // @bake(fine.glsl) @filter(nearest)
uniform sampler2D smooth_; // @bake(finer.glsl) @filter(mipmap)
void mainImage(out vec4 c, vec2 p) { c = vec4(texture(sharp, p / 16.0).x, textureLod(smooth_, p / 16.0, 0.5).yz, 1.0); }"""
REDRAW = "() => window.three ? three.draw() : player.draw()"
RESIZE = """([width, height]) => {
    Object.assign(document.querySelector("canvas").style, { width: `${width}px`, height: `${height}px` });
    window.three?.renderer.setSize(...(player.resolution = [width, height]));
}"""


def drop(engine, folder, *more):
    write_toys(folder)
    names = "show", "ledger", "counter", "levels", "panorama", *more
    sources = [folder / f"{name}.glsl" for name in names]
    given = {"start": folder / "start.npy"}
    shadergen.drop(engine, [*sources, "reaction-diffusion"], folder / "out", parameters=given)


@pytest.fixture(scope="module", params=["gl_compatibility", "forward_plus", "mobile"])
def godot(request, tmp_path_factory):
    project = tmp_path_factory.mktemp("passes")
    (project / "project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("passes.gd"), project)
    drop("godot", project)
    scenes = {
        "life": ((47, 37), "show", "show", 10),
        "ledger": ((7, 5), "show", "ledger", 2.05, {"gain": 5.0}),
        "golden": ((160, 90), "show", "reaction-diffusion", 5),
        "levels": ((32, 16), "show", "levels", 0.1),
        "panorama": ((32, 16), "show", "panorama", 0.1),
        "resized": ((60, 72), "resized", "show"),
        "resized_levels": ((64, 32), "resized", "levels"),
        "reset": ((20, 24), "reset_and_run"),
        "pressed": ((8, 8), "pressed"),
        "freed": ((64, 64), "freed"),
    }
    jobs = {
        key: {"size": size, "scene": scene, "arguments": rest}
        for key, (size, scene, *rest) in scenes.items()
    }
    return draw_jobs(project, "passes.gd", jobs, request.param)


def test_godot_keeps_the_state_exactly(godot):
    assert (np.rint(godot["life"][..., 0]) == life((47, 37), 600)).all()
    assert godot["ledger"].min() == 1
    assert gap(godot["golden"], GOLDEN) <= 2


def test_godot_makes_mipmaps_and_cubes(godot):
    for name in ("levels", "panorama"):
        assert godot[name].min(axis=(0, 1)).tolist() == [1, 1, 1, 1], name


def test_godot_survives_a_resize_and_a_reset(godot):
    assert (np.rint(godot["resized"][1::3, 1::3, 0]) == life((20, 24), 60)).all()
    assert godot["resized_levels"].min() == 1
    assert (np.rint(godot["reset"][..., 0]) == life((20, 24), 30)).all()


def test_godot_gives_each_press_to_one_frame(godot):
    assert godot["pressed"][0, 0, :3] == pytest.approx([0.75, 0.6, 0.2], abs=0.01)


@pytest.fixture(scope="module", params=ENGINES)
def visit(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "node_modules").symlink_to(MODULES)
    (folder / "index.html").write_text(BLANK)
    (folder / "blurred.glsl").write_text(BLURRED)
    (folder / "floats.glsl").write_text(FINE)
    for name in ("fine", "finer"):
        field = "// @size 4\n// @format rgba32f\nvec4 field(vec2 p) { return p.xyxy; }"
        (folder / f"{name}.glsl").write_text(field)
    drop(request.param, folder, "blurred", "floats")
    with serving(folder) as url, chromium() as browser:

        def visit():
            return open_page(browser, url)

        visit.folder, visit.engine = folder, request.param
        yield visit


def board(page):
    page.evaluate(REDRAW)
    return np.rint(screenshot(page.locator("canvas").last)[..., 0])


@pytest.mark.parametrize("is_phone", [False, True])
def test_a_page_keeps_the_state_exactly(visit, is_phone):
    with visit() as page:
        if is_phone:
            page.evaluate(WITHOUT_FLOAT_FILTERS)
        wanted = shadergen.render(visit.folder / "floats.glsl", size=16)
        assert gap(draw(page, "/out/floats.js", (16, 16)), wanted) <= 2
        assert (
            np.rint(draw(page, "/out/show.js", (47, 37), time=10)[..., 0]) == life((47, 37), 600)
        ).all()
        assert draw(page, "/out/ledger.js", (7, 5), time=2.05).min() == 1
        assert gap(draw(page, "/out/reaction-diffusion.js", (160, 90), time=5), GOLDEN) <= 2
        for name in ("levels", "panorama"):
            assert draw(page, f"/out/{name}.js", (32, 16), time=0.1).min() == 1, name
        blurred = draw(page, "/out/blurred.js", (32, 32), time=0.1)
        assert blurred[0, 0, 0] == pytest.approx(life((32, 32), 6).mean(), abs=1 / 255)


def test_a_page_survives_a_resize_and_a_reset_and_frees_all(visit):
    with visit() as page:
        page.evaluate(TALLY)
        draw(page, "/out/show.js", (10, 12), time=0.1)
        page.evaluate("player.set({ born: 1 })")  # which would show, if the past ran again
        page.evaluate(RESIZE, (30, 36))
        assert (board(page)[1::3, 1::3] == life((10, 12), 6)).all()
        page.evaluate("player.set({ born: 3 }); player.reset()")
        assert (board(page) == life((30, 36), 0)).all()
        page.evaluate("player.time = 0.5")
        assert (board(page) == life((30, 36), 30)).all()
        page.evaluate("player.dispose()")
        # A renderer of three's keeps four empty textures and three framebuffers of its own.
        assert page.evaluate("alive.size <= (window.three ? 7 : 0)"), page.evaluate(
            "[...alive].map(String)"
        )


def test_a_long_past_never_runs_again(visit):
    with visit() as page:
        draw(page, "/out/show.js", (10, 12), time=10.1)
        lose(page, visit.engine)
        assert (board(page) == life((10, 12), 0)).all() and page.evaluate("player.time") == 0
        page.evaluate("player.time = 1")
        page.evaluate(REDRAW)
        page.evaluate(RESIZE, (20, 24))
        page.evaluate(f"player.paused = false; ({REDRAW})(); player.paused = true")
        frames = round(60 * page.evaluate("player.time"))
        assert frames <= 3 and (board(page) == life((20, 24), frames)).all()


def test_passes_that_keep_no_state_follow_a_resize_and_a_setting_at_any_time(visit):
    with visit() as page:
        draw(page, "/out/levels.js", (16, 8), time=700)
        page.evaluate(RESIZE, (32, 16))
        assert board(page).all() and page.evaluate("player.time") == 700
        assert page.evaluate("document.querySelector('canvas').width") == 32
        page.evaluate("player.set({ rise: 0 })")
        assert not board(page).any()


# The example of the docs, and a way to see what its material shows.
OWN_MATERIAL = """const renderer = new THREE.WebGLRenderer();
    const [scene, camera] = [new THREE.Scene(), new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1)];
    const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2));
    scene.add(mesh);
    document.body.append(renderer.domElement);
    renderer.setAnimationLoop = (draw) => (window.three = { renderer, draw });
    %s
    window.player = trail;"""


@pytest.mark.parametrize("visit", ["three"], indirect=True)
@pytest.mark.parametrize(("release", "is_phone"), [("three", False), ("three-oldest", True)])
def test_a_material_of_ones_own_reads_a_pass(visit, release, is_phone):
    (example,) = examples("docs/passes.md", "js")
    example = example.replace("./trail.js", "/out/show.js").replace("passes.trail", "passes.life")
    script = f'import * as THREE from "three";{OWN_MATERIAL % example}'
    (visit.folder / "own.html").write_text(BLANK.replace("/three/", f"/{release}/"))
    with visit() as page:
        page.goto(f"{page.url}own.html")
        if is_phone:
            page.evaluate(WITHOUT_FLOAT_FILTERS)
        page.add_script_tag(content=script, type="module")
        page.wait_for_function("window.player")
        page.evaluate("player.paused = true")
        # An odd and an even frame lie in different textures, and a resize replaces both.
        for size, frames in (((20, 24), 5), ((20, 24), 6), ((9, 30), 3)):
            page.evaluate(RESIZE, size)
            page.evaluate(f"player.time = {frames / 60}")
            assert (board(page) == life(size, frames)).all()


def test_a_page_gives_each_press_to_one_frame(visit):
    with visit() as page:
        draw(page, "/out/counter.js", (16, 16))
        page.mouse.move(5, 5)
        keys, mouse = page.keyboard, page.mouse
        for act in (
            lambda: keys.press("a"),
            lambda: keys.press("a"),
            lambda: keys.down("a"),
            mouse.down,
        ):
            act()
            page.evaluate(REDRAW)
            page.evaluate("player.time += 0.1")
            page.evaluate(REDRAW)
        clicks = 0 if page.evaluate("Boolean(window.three)") else 51
        assert centre(page.locator("canvas")) == pytest.approx([191, 153, clicks], abs=1)
