"""The WebGL, WebGPU and three.js drops, in Chromium."""

import subprocess

import numpy as np
import pytest
from playwright.sync_api import Error

import shadergen
from tests.helpers import drops
from tests.helpers.browser import centre, chromium, open_page, screenshot, serving
from tests.helpers.drop_programs import write_programs
from tests.helpers.drops import PICTURES, gap
from tests.helpers.sources import ROOT, examples
from tests.helpers.web import BLANK, MODULES, TSC, draw, lose

ENGINES = ("webgl", "webgpu", "three")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "node_modules").symlink_to(MODULES)
    (folder / "index.html").write_text(BLANK)
    for engine in ENGINES:
        (folder / engine).mkdir()
        drops.drop_pictures(engine, folder / engine)
    with serving(folder) as url, chromium() as browser:
        yield folder, lambda path="", **settings: open_page(browser, f"{url}/{path}", **settings)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("key", PICTURES)
def test_draws_the_golden(site, engine, key):
    (folder, visit), picture = site, PICTURES[key]
    with visit() as page:
        url = f"/{engine}/{key}/{picture.name}.js"
        pixels = draw(page, url, picture.size, picture.parameters, time=picture.time)
    assert gap(pixels, drops.expected(key, folder / engine)) <= 2


@pytest.mark.parametrize("name", ["leaf", "water"])
def test_a_swatch_has_its_holes_and_the_standard_scene(site, name):
    (folder, visit), source = site, ROOT / f"examples/game/sources/{name}.glsl"
    shadergen.drop("webgl", [source], folder / name)
    with visit() as page:
        pixels = draw(page, f"/{name}/{name}.js", (48, 48), time=1.5)
    assert gap(pixels, drops.premultiplied(shadergen.render(source, size=48, time=1.5))) <= 2


@pytest.mark.parametrize("key", ["sky", "knobs"])
def test_three_writes_linear_light_to_a_render_target(site, key):
    (folder, visit), picture = site, PICTURES[key]
    with visit() as page:
        draw(page, f"/three/{key}/{picture.name}.js", picture.size, time=picture.time)
        pixels = np.reshape(page.evaluate("linearPixels()"), (*picture.size[::-1], 4))[::-1]
    assert gap(drops.to_srgb(pixels), drops.expected(key, folder / "three")) <= 2


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("dimensions", "format_"),
    [
        (2, "rg8"),
        (2, "rg16f"),
        (2, "r32f"),
        (2, "rgba16f"),
        (3, "r8"),
        (3, "rgba8"),
        (3, "r16f"),
        (3, "rgba32f"),
    ],
)
def test_a_texture_is_the_same_loaded_or_generated(site, engine, dimensions, format_):
    folder, visit = site
    source, size = drops.grain(folder, dimensions), drops.SIZES[dimensions]
    texels = shadergen.bake(source, size=size, format=format_).reshape(-1, 6, 7, 4)[-1].clip(0, 1)
    reader = folder / "reader.glsl"
    place = "ivec2(p.x, 6.0 - p.y)" if dimensions == 2 else "ivec3(p.x, 6.0 - p.y, 4)"
    reader.write_text(f"""uniform sampler{dimensions}D t; // @bake({source.name})
        void mainImage(out vec4 c, vec2 p) {{ c = texelFetch(t, {place}, 0); }}""")
    shadergen.drop(engine, [source, reader], folder / engine / format_, size=size, format=format_)
    with visit() as page:
        for generate in (False, True):
            pixels = draw(page, f"/{engine}/{format_}/reader.js", (7, 6), generate=generate)
            assert gap(pixels[..., :3], texels[..., :3]) <= 1


@pytest.mark.parametrize("engine", ["webgl", "webgpu"])
def test_a_volume_is_generated_with_no_download(site, engine):
    folder, visit = site
    shadergen.drop(
        engine, ["cloud-noise"], folder / engine / "made", size=32, parameters={"frequency": 2}
    )
    (folder / engine / "made/cloud-noise.ktx2").unlink()
    with visit() as page:
        url = f"/{engine}/made/cloud-noise-viewer.js"
        pixels = draw(page, url, (64, 64), {"slice": 0.25}, generate=True)
    golden = np.tile(np.load(ROOT / "golden/cloud-noise.npy")[8], (2, 2, 1)) / 255
    # The viewer's pixel centres are texel centres here.
    assert gap(pixels[..., :3], golden[..., :3]) <= 2


@pytest.mark.parametrize("engine", ["webgl", "webgpu"])
def test_follows_the_canvas_and_the_render_scale(site, engine):
    with site[1](device_scale_factor=2) as page:
        full = draw(page, f"/{engine}/sky/sky-clouds.js", (640, 360), time=1.5)
        assert page.evaluate("player.canvas.width") == 1280
        page.evaluate("player.renderScale = 0.25")
        page.wait_for_function("player.canvas.width == 320 && player.canvas.height == 180")
        error = screenshot(page.locator("canvas")) - full
        assert 10 * np.log10(1 / np.mean(error[..., :3] ** 2)) > 45
        page.evaluate("player.canvas.style.width = '100px'")
        page.wait_for_function("player.canvas.width == 50")
        page.evaluate("player.paused = false")
        page.wait_for_function("player.time > 1.6")


def test_a_canvas_without_css_keeps_its_size(site):
    with site[1](device_scale_factor=2) as page:
        sizes = page.evaluate("""async () => {
            const canvas = document.body.appendChild(document.createElement("canvas"));
            await (await import("/webgl/knobs/my-knobs.js")).mount(canvas);
            for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame);
            return [canvas.clientWidth, canvas.clientHeight, canvas.width, canvas.height];
        }""")
    assert sizes == [300, 150, 600, 300]


@pytest.mark.parametrize("engine", ["webgl", "webgpu"])
@pytest.mark.parametrize("style", ["width: 50%", "width: 50%; height: 25vw", "height: 25vw"])
def test_a_canvas_that_css_sizes_follows_the_window(site, engine, style):
    with site[1](viewport={"width": 400, "height": 600}) as page:
        page.evaluate(f"""async () => {{
            window.canvas = Object.assign(document.createElement("canvas"), {{ style: "{style}" }});
            await (await import("/{engine}/knobs/my-knobs.js")).mount(document.body.appendChild(canvas));
        }}""")
        for width in (800, 200):
            page.set_viewport_size({"width": width, "height": 600})
            page.wait_for_function(f"canvas.width == {width // 2} && canvas.height == {width // 4}")


SHAPES = """<style>
    canvas { width: 50% }
    .tall { aspect-ratio: 1 / 2 }
    @media (max-width: 300px) { canvas { aspect-ratio: 1 } }
</style>"""


@pytest.mark.parametrize("engine", ["webgl", "webgpu"])
@pytest.mark.parametrize(
    "tag", ["<canvas></canvas>", '<canvas width="40" height="20" style="color:red"></canvas>']
)
def test_a_canvas_follows_later_css_and_is_left_as_it_was(site, engine, tag):
    def has_shape(width, height):
        sides = "[canvas.clientWidth, canvas.clientHeight, canvas.width / 2, canvas.height / 2]"
        page.wait_for_function(f"String({sides}) == '{width},{height},{width},{height}'")

    with site[1](viewport={"width": 400, "height": 600}, device_scale_factor=2) as page:
        page.evaluate("(html) => document.body.insertAdjacentHTML('beforeend', html)", SHAPES + tag)
        page.evaluate(f"""async () => {{
            const {{ mount }} = await import("/{engine}/knobs/my-knobs.js");
            window.canvas = document.querySelector("canvas");
            const replaced = await mount(canvas, {{ paused: true }});
            window.player = await mount(canvas, {{ paused: true }});
            replaced.dispose();
            replaced.dispose();
        }}""")
        has_shape(200, 100)
        for width, shape in ((200, (100, 100)), (400, (200, 100))):
            page.set_viewport_size({"width": width, "height": 600})
            has_shape(*shape)
        page.evaluate("canvas.className = 'tall'")
        has_shape(200, 400)
        page.evaluate("canvas.removeAttribute('class')")
        has_shape(200, 100)
        page.evaluate("player.size = [7, 5]")
        page.wait_for_function("canvas.width == 7 && canvas.height == 5")
        assert page.evaluate("player.dispose(), canvas.outerHTML") == tag


@pytest.mark.parametrize("engine", ENGINES)
def test_a_colour_can_be_a_hex_number(site, engine):
    with site[1]() as page:
        text, number = (
            draw(page, f"/{engine}/sky/sky-clouds.js", (32, 18), {"zenith": each})
            for each in ("#2b2d6e", 0x2B2D6E)
        )
    assert gap(text, number) == 0 and text[..., 0].min() < 0.3


# `start(options)` mounts the sky or makes its material, and `player` is one that it has given.
MISTAKES = {
    "player.set({ coverage: 1, scael: 1 })": "no parameter named 'scael'; there are scale, coverage",
    "player.get('covrage')": "no parameter named 'covrage'.*did you mean 'coverage'",
    "player.set({ coverage: '0.5' })": "'coverage' takes 1 number.*not the string \"0.5\"",
    "player.set({ coverage: undefined })": "'coverage' takes 1 number.*not undefined",
    "player.set({ coverage: 1, zenith: [1, 2] })": r"'zenith' takes 3 number.*or a colour.*not \[1, 2\]",
    "player.set({ coverage: 1, zenith: [255, 0, 0] })": "'zenith' is a colour.*0 to 1.*divide them by 255",
    "player.set({ zenith: 'red' })": 'a colour such as "#3873d1".*not the string "red"',
    "player.set('coverage', 1)": "'parameters' must be an object.*not the string",
    "player.time = '2'": "'time' must be a number of seconds, not the string",
    "start({ coverage: 1 })": "'coverage' is a parameter, so it goes in",
    "start({ paramters: {} })": "no option named 'paramters'; did you mean 'parameters'",
    "start({ renderScale: 0 })": "'renderScale' must be a number above 0, not 0",
    "start({ textures: { sky: null } })": "no texture named 'sky'; there are none",
}
CANVAS_MISTAKES = {
    "module.mount(null)": "'canvas' must be a <canvas> element, not null; check the selector",
    "module.mount('#sky')": "must be a <canvas> element, not the string",
    "module.mount(document.body)": "must be a <canvas> element, not a <body>",
    "module.mount(document.createElement('canvas').getContext('2d').canvas)": "already has another kind of context",
}
THREE_MISTAKES = {
    "start(three.renderer)": "'options' must be an object.*not a WebGLRenderer",
    "start({ sun: [0, 1, 0] })": "'sun' must be a DirectionalLight",
    "player.resolution = 64": r"'resolution' must be \[width, height\], not 64",
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_mistake_is_named_and_changes_nothing(site, engine):
    url = f"/{engine}/sky/sky-clouds.js"
    with site[1]() as page:
        before = draw(page, url, (32, 18))
        for code, message in (
            MISTAKES | (THREE_MISTAKES if engine == "three" else CANVAS_MISTAKES)
        ).items():
            with pytest.raises(Error, match=message):
                page.evaluate(f"""async () => {{
                    const module = await import("{url}");
                    const start = module.createMaterial ?? ((options) => module.mount(document.createElement("canvas"), options));
                    await ({code});
                }}""")
        page.evaluate("(window.three ?? player).draw()")
        assert gap(screenshot(page.locator("canvas")), before) == 0
        assert page.evaluate("player.set({ zenith: [4, 2, 1] }), player.get('zenith')") == [4, 2, 1]


@pytest.mark.parametrize("engine", ENGINES)
def test_it_draws_again_after_a_lost_context_or_device(site, engine):
    (folder, visit), picture = site, PICTURES["samplers"]
    with visit() as page:
        draw(page, f"/{engine}/samplers/samplers.js", picture.size, time=picture.time)
        for _ in range(2):
            lose(page, engine)
            assert (
                gap(screenshot(page.locator("canvas")), drops.expected("samplers", folder / engine))
                <= 2
            )


def test_the_example_in_the_docs(site):
    (example,) = examples("docs/engines.md", "js")
    page_text = (
        f'<canvas id="canvas"></canvas><script type="module">{example}window.done = sky;</script>'
    )
    (site[0] / "webgl/sky/docs.html").write_text(page_text)
    with site[1]("webgl/sky/docs.html") as page:
        page.wait_for_function("window.done?.canvas.width == 75")


def test_the_types_accept_right_use_and_refuse_wrong(site):
    folder = site[0]
    shadergen.drop("three", ["stone"], folder / "three/stone")
    write_programs(folder)
    for engine, sources in {
        "webgl": ["names.vert"],
        "webgpu": ["crowd.vert", "flock.comp", "paint.comp"],
        "three": ["textured.vert"],
    }.items():
        shadergen.drop(engine, [folder / each for each in sources], folder / engine / "stages")
    (folder / "stages.ts").write_text("""
        import * as names from "./webgl/stages/names.js";
        import * as crowd from "./webgpu/stages/crowd.js";
        import * as flock from "./webgpu/stages/flock.js";
        import * as paint from "./webgpu/stages/paint.js";
        import * as textured from "./three/stages/textured.js";
        import * as layers from "./three/stages/textured-layers.js";
        import { DataArrayTexture, Mesh } from "three";
        declare const canvas: HTMLCanvasElement, device: GPUDevice, pass: GPURenderPassEncoder, buffer: GPUBuffer;
        const player = await names.mount(canvas, { geometry: await names.loadGeometry(), parameters: { viewMatrix: new Float32Array(16) } });
        player.setGeometry({ attributes: { position: [[0, 0, 0]], st: { array: [0, 0], itemSize: 2 } }, indices: [0, 0, 0] });
        // @ts-expect-error
        player.setGeometry({ attributes: { st: 3 } });
        const program = await crowd.create(device, { targets: ["rgba16float"], depthStencil: null, geometry: { attributes: { spot: { buffer } } } });
        program.draw(pass, { size: [8, 8] });
        // @ts-expect-error
        program.draw(pass);
        const own: DataArrayTexture = await layers.load();
        new Mesh(await textured.loadGeometry(), await textured.createMaterial({ textures: { layers: own } }));
        const kernel = await flock.create({ buffers: { Flock: 8, Winds: [[0, 1, 0]] }, parameters: { step: 1 } });
        const ages: Int32Array = (await kernel.read("Flock"))["birds.age"];
        kernel.write("Flock", { moves: 1, "birds.age": ages });
        // @ts-expect-error
        kernel.write("Flock", { ages });
        // @ts-expect-error
        await flock.create({ buffers: { Flock: 3 } });
        declare const painter: paint.Kernel;
        painter.images.heat.createView();
    """)
    (folder / "use.ts").write_text("""
        import * as gl from "./webgl/knobs/my-knobs.js";
        import * as gpu from "./webgpu/volumetric/volumetric-clouds.js";
        import * as noise from "./webgpu/volumetric/cloud-noise.js";
        import * as three from "./three/sky/sky-clouds.js";
        import * as volume from "./three/volumetric/cloud-noise.js";
        import * as lit from "./three/stone/stone.js";
        import * as nodes from "./three/stone/stone.nodes.js";
        import { Data3DTexture, DirectionalLight, Mesh } from "three";
        declare const canvas: HTMLCanvasElement, device: GPUDevice;
        const player = await gl.mount(canvas, { parameters: { on: false, tint: "#fff", "lamp.at": [0, 1] } });
        // @ts-expect-error
        player.set({ on: "yes" });
        const shapeVolume = await noise.generate(device, { size: 64, parameters: { frequency: 2 } });
        await gpu.mount(canvas, { device, textures: { shapeVolume } });
        new Mesh(undefined, await three.createMaterial({ parameters: { coverage: 0.2 } }));
        const stone = await lit.createMaterial({ sun: new DirectionalLight(), parameters: { scale: 2 } });
        stone.applyTo(new Mesh()).castShadow = stone.roughness > 0;
        const sky = await three.createSky();
        sky.material.set({ coverage: sky.get("coverage")[0] });
        sky.paused = true;
        sky.dispose();
        export const node = (await nodes.createNodes({ time: 1 })).nodes.colorNode;
        export const loaded: Data3DTexture = await volume.load();
    """)
    result = subprocess.run(
        [*TSC, "use.ts", "stages.ts"], cwd=folder, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "")


def test_imouse_has_shadertoys_signs(site):
    folder, visit = site
    (source := folder / "mouse.glsl").write_text(
        "void mainImage(out vec4 c, vec2 p) { c.rgb = vec3(0.5 + iMouse.zw / 255.0, iMouse.x / 255.0); }"
    )
    shadergen.drop("webgl", [source], folder / "webgl/mouse")

    def shown():
        page.evaluate("player.draw()")
        return centre(page.locator("canvas").last)

    with visit(has_touch=True) as page:
        draw(page, "/webgl/mouse/mouse.js", (64, 64))
        page.mouse.move(10, 44)
        page.mouse.down()
        page.evaluate("player.draw()")
        page.mouse.move(30, 44)
        assert shown() == pytest.approx([137.5, 107.5, 30], abs=1)
        page.mouse.up()
        page.mouse.move(50, 44)
        assert shown() == pytest.approx([117.5, 107.5, 30], abs=1)
        # A finger drags too, and does not scroll the page.
        page.evaluate("document.body.style.width = '5000px'")
        touch = page.context.new_cdp_session(page)
        for kind, x in (("touchStart", 60), ("touchMove", 40), ("touchMove", 20), ("touchMove", 5)):
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 44}]}
            )
        page.wait_for_function("player.get('iMouse')[0] == 5")
        assert page.evaluate("[player.get('iMouse')[2], scrollX]") == [60, 0]
