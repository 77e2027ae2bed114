"""The README and the example page of a web drop, after its sources have come one at a time."""

import re

import numpy as np
import pytest
from playwright.sync_api import Error

import shadergen
from tests.helpers.browser import centre, open_page, screenshot, serving
from tests.helpers.drop_programs import write_programs
from tests.helpers.sources import examples
from tests.helpers.web import BLANK, MODULES

SOURCES = {
    "dusk.glsl.jinja": """{% set dome = option("dome", false) %}
        uniform float red = 0.25; // @range(0, 1)
        vec4 effect(Inputs i) { return vec4(red, i.uv.x, {{ 1.0 if dome else 0.0 }}, 1.0); }""",
    "2 trails.glsl": """uniform sampler2D before; // @pass(fading-trail.glsl)
        vec4 effect(Inputs i) { return vec4(texture(before, i.uv).rgb, 1.0); }""",
    "status.glsl": """uniform vec3 tint = vec3(0.9, 0.2, 0.2); // @color @instance
        void material(Inputs i, inout Material m) { m.albedo = tint * i.sunLight; }""",
    "fog.glsl": "// @size 8\nvec4 field(vec3 p) { return vec4(p, 1.0); }",
    "tools.glsl": "float twice(float x) { return 2.0 * x; }",
}
TRAIL = """uniform sampler2D own; // @pass(fading-trail.glsl)
    vec4 effect(Inputs i) { return max(0.5 * texture(own, i.uv), i.uv.x); }"""
SHOWN = ["2-trails", "dusk", "fog-viewer", "status", "names"]
# What each README takes for granted. `render` shows what a snippet has made.
CANVASES = f"""for (const id of {SHOWN}) document.body.append(Object.assign(document.createElement("canvas"), {{ id }}));
    window.render = () => new Promise(requestAnimationFrame);"""
HOSTS = {
    "webgl": f"{CANVASES} window.gl = document.createElement('canvas').getContext('webgl2');",
    "webgpu": f"{CANVASES} window.device = await (await navigator.gpu.requestAdapter()).requestDevice();",
    "three": """const THREE = await import("three");
        window.renderer = THREE.WebGPURenderer ? await new THREE.WebGPURenderer().init() : new THREE.WebGLRenderer();
        document.body.append(renderer.domElement);
        renderer.setSize(16, 16);
        Object.assign(window, { mesh: new THREE.Mesh(new THREE.BoxGeometry()), directionalLight: new THREE.DirectionalLight() });
        window.scene = new THREE.Scene().add(mesh, directionalLight);
        const camera = new THREE.PerspectiveCamera();
        camera.position.set(0, 0.6, 9);
        window.render = async () => (await new Promise(requestAnimationFrame), renderer.render(scene, camera));""",
}
RUN = """async (code) => void (window.snippet = await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readmes")
    (folder / "node_modules").symlink_to(MODULES)
    write_programs(folder)
    for name, text in (SOURCES | {"fading-trail.glsl": TRAIL}).items():
        (folder / name).write_text(text)
    for engine in HOSTS:
        for name in (*SOURCES, "names.vert", "whole.glsl"):
            shadergen.drop(engine, [folder / name], folder / "src" / engine)
    with serving(folder) as url:
        yield folder, url


@pytest.fixture
def follow(site, browser):
    """Open a page as the README wants it, and give its sections and a way to run their code."""
    (folder, url), said = site, []
    with open_page(browser, "about:blank") as page:
        page.on("console", lambda line: line.type == "error" and said.append(line.text))

        def follow(engine, build="three/build/three.module.js"):
            (folder / "index.html").write_text(BLANK.replace("three/build/three.module.js", build))
            page.goto(url)
            page.evaluate(f"async () => {{ {HOSTS[engine]} }}")

            def run(code):
                exported = re.sub("const dispose", "export const dispose", code)
                page.evaluate(RUN, exported.replace('"./', f'"{url}/src/{engine}/'))
                page.evaluate("render()")

            return page, run, folder / "src" / engine / "README.md"

        yield follow
    assert said == []


DISPOSE = "Object.values(snippet).map((dispose) => dispose()).length"


@pytest.mark.parametrize("engine", HOSTS)
def test_the_snippets_work_together(follow, engine):
    page, run, readme = follow(engine)
    run("".join(examples(readme, "js")))
    assert page.evaluate(DISPOSE) == 6 == readme.read_text().count("```") / 2


@pytest.mark.parametrize("release", ["three", "three-oldest"])
def test_each_snippet_is_for_the_renderers_that_it_claims(follow, release):
    """`three` itself is mapped to the WebGPU build, and there is no `three/webgpu`."""
    page, run, readme = follow("three", f"{release}/build/three.webgpu.js")
    sections = re.findall(r"^## (.*?)```js\n(.*?)```", readme.read_text(), re.DOTALL | re.MULTILINE)
    refused = [code for about, code in sections if "only for `WebGLRenderer`" in about]
    for _, code in sections:
        if code in refused:
            with pytest.raises(Error, match=r"needs? three's WebGLRenderer"):
                run(code)
        else:
            run(code)
            page.evaluate(f"mesh.material = new mesh.material.constructor(), {DISPOSE}")
    assert (len(sections), len(refused)) == (6, 3)


@pytest.mark.parametrize("build", ["module", "webgpu"])
def test_a_skys_snippet_acts_on_the_sky(follow, build):
    page, run, readme = follow("three", f"three/build/three.{build}.js")
    (code,) = (each for each in examples(readme, "js") if "dusk.js" in each)
    run(code.replace("red: 0.25", "red: 1"))
    assert centre(page.locator("canvas"))[::2] == [255, 255]
    page.evaluate(f"{DISPOSE}, render()")
    assert centre(page.locator("canvas"))[::2] == [0, 0]
    assert page.evaluate("scene.children.length") == 2


@pytest.mark.parametrize("engine", HOSTS)
def test_the_example_page_shows_every_source_sharply(site, browser, engine):
    """three is two folders further up, as in an npm project."""
    settings = {"viewport": {"width": 100, "height": 900}, "device_scale_factor": 2}
    with open_page(browser, f"{site[1]}/src/{engine}/", **settings) as page:
        page.wait_for_selector("p#status", state="detached")
        canvases = page.locator("canvas").all()
        assert [each.get_attribute("id") for each in canvases] == SHOWN
        assert (
            np.min([screenshot(each)[..., :3].std(axis=(0, 1)).max() for each in canvases]) > 0.03
        )
        is_sharp = "(canvas) => canvas.width == 2 * canvas.clientWidth"
        assert all(each.evaluate(is_sharp) for each in canvases)


def test_a_source_that_fails_does_not_hide_the_others(site, browser):
    with browser.new_context(viewport={"width": 100, "height": 100}) as context:
        page = context.new_page()
        page.route("**/fog.ktx2", lambda route: route.fulfill(status=404))
        page.goto(f"{site[1]}/src/webgl/")
        page.wait_for_selector("p#status", state="detached")
        assert "fog.ktx2: status 404" in page.inner_text("body")
        assert page.locator("canvas").count() == len(SHOWN) - 1
