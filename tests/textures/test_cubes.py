"""Cube maps and panoramas."""

import shutil

import numpy as np
import OpenImageIO as oiio
import pytest

import shadergen
from tests.helpers import web
from tests.helpers.browser import open_page, serving
from tests.helpers.drops import to_srgb
from tests.helpers.godot import draw_jobs
from tests.helpers.sources import ROOT

ARROW = "vec4 field(vec3 p) { return vec4(0.5 + 0.5 * p, 1.0); }"
SKY = "vec4 effect(Inputs i) { return vec4((1.0 - i.view) * (1.0 + i.time), 1.0); }"
# Every direction, across all edges and corners of the cube.
RAY = "vec3(sin(6.2832 * uv.x) * sin(3.1416 * uv.y), cos(3.1416 * uv.y), cos(6.2832 * uv.x) * sin(3.1416 * uv.y))"
READER = f"uniform samplerCube sky; vec4 field(vec2 p) {{ vec2 uv = p + 0.5 / 64.0; return texture(sky, {RAY}); }}"


def arrows():
    v, u = (np.mgrid[:64, :64] + 0.5) / 64 * np.pi
    return 0.5 + 0.5 * np.dstack([np.sin(2 * u) * np.sin(v), np.cos(v), np.cos(2 * u) * np.sin(v)])


@pytest.mark.parametrize("suffix", ["ktx2", "dds", "png", "npy", "exr", "hdr"])
def test_a_cube_samples_as_its_field_does(write, suffix):
    for _ in range(2):  # the second replaces the first
        shadergen.bake_to_file(write("a.glsl", ARROW), f"a.{suffix}", size=48, cube=True)
    read = shadergen.bake(
        write("b.glsl", READER), size=64, format="rgba32f", parameters={"sky": f"a.{suffix}"}
    )
    assert np.abs(read[..., :3] - arrows()).max() < (0.012 if suffix in ("exr", "hdr") else 0.005)


@pytest.mark.parametrize("target", ["gles300", "glsl450", "wgsl", "godot", "js"])
def test_a_sky_keeps_its_light_on_every_target(write, target):
    field = shadergen.bake(write("a.glsl", ARROW), size=5, cube=True, format="rgba32f")
    sky = shadergen.bake(write("b.glsl", SKY), size=5, cube=True, time=2, target=target)
    assert sky.shape == (6, 5, 5, 4)
    assert np.abs(sky[..., :3] - 6 * field[..., :3]).max() < 0.005
    assert np.allclose(2 * field[:, 2, 2, :3] - 1, np.kron(np.eye(3), [[1], [-1]]), atol=1e-6)


def test_a_built_in_sky_gives_the_panorama_that_it_draws(folder):
    shadergen.bake_to_file("sky-clouds", "a.exr", size=32, cube=True, time=3, format="rgba32f")
    shadergen.render_to_file("sky-clouds", "b.exr", size=(64, 32), time=3, options={"dome": True})
    baked, drawn = (oiio.ImageBuf(name).get_pixels() for name in ("a.exr", "b.exr"))
    assert np.abs(baked - drawn).max() < 0.005


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("noise-2d -o a.dds", "--cube takes vec4 field(vec3)"),
        ("stone -o a.dds", "defines neither"),
        ("noise-3d --size 8x4 -o a.dds", "faces are square"),
        ("noise-3d --size 4096 -o a.dds", "at most 2048"),
        ("noise-3d --size 9x4 -o a.exr", "twice as wide"),
        ("signed.glsl --size 4 -o a.hdr", "from 0 up; write an .exr"),
    ],
)
def test_what_cannot_be_a_cube_is_refused(command, write, folder, arguments, message):
    write("signed.glsl", "vec4 field(vec3 p) { return vec4(p, 1.0); }")
    result = command("bake", "--cube", *arguments.split())
    assert result.returncode and message in result.stderr and not list(folder.glob("a.*"))


def camera_arrows():
    """What a camera with a view of 90 degrees sees, which looks along -z."""
    y, x = (np.mgrid[:32, :32] + 0.5) / 16 - 1
    rays = np.dstack([x, -y, -np.ones_like(x)])
    return 0.5 + 0.5 * rays / np.linalg.norm(rays, axis=-1, keepdims=True)


@pytest.mark.parametrize("renderer", ["gl_compatibility", "forward_plus"])
def test_godot_reads_the_faces_and_the_panorama_as_they_are_meant(write, folder, renderer):
    write("project.godot", "config_version=5\n")
    shutil.copy(ROOT / "tests/drops/check.gd", folder)
    source, reading = write("a.glsl", ARROW), f"vec2 uv = UV; COLOR = texture(data, {RAY});"
    code = f"shader_type canvas_item; uniform samplerCube data; void fragment() {{ {reading} }}"
    jobs = {"exr": {"kind": "panorama", "size": (32, 32), "path": "res://a.exr"}}
    shadergen.bake_to_file(source, "a.exr", size=64, cube=True)
    for format_ in ("rgba16f", "bc7"):
        shadergen.bake_to_file(
            source, f"{format_}.dds", size=64, cube=True, format=format_, mipmaps=True
        )
        jobs[format_] = {
            "kind": "code",
            "size": (64, 64),
            "code": code,
            "texture": f"res://{format_}.dds",
        }
    drawn = draw_jobs(folder, "check.gd", jobs, renderer)
    seen = to_srgb(camera_arrows()[..., [0, 1, 2, 2]])[..., :3]
    # The Compatibility renderer takes every panorama for sRGB.
    assert (
        min(np.abs(drawn["exr"][..., :3] - each).max() for each in (seen, camera_arrows())) < 0.03
    )
    for format_ in ("rgba16f", "bc7"):
        assert np.abs(drawn[format_][..., :3] - arrows()).max() < 0.02


THREE = """async (url) => {
    const THREE = await import("three");
    const loaders = "/node_modules/three/examples/jsm/loaders";
    const [renderer, scene] = [new THREE.WebGLRenderer(), new THREE.Scene()];
    if (url.endsWith(".ktx2")) {
        const { KTX2Loader } = await import(`${loaders}/KTX2Loader.js`);
        scene.background = await new KTX2Loader().detectSupport(renderer).loadAsync(url);
        scene.background.isRenderTargetTexture = true;
    } else {
        const { HDRLoader } = await import(`${loaders}/HDRLoader.js`);
        scene.background = await new HDRLoader().loadAsync(url);
        scene.background.mapping = THREE.EquirectangularReflectionMapping;
        scene.backgroundRotation.y = -Math.PI / 2;
    }
    const [target, pixels] = [new THREE.WebGLRenderTarget(32, 32), new Uint8Array(32 * 32 * 4)];
    const camera = new THREE.PerspectiveCamera(90);
    renderer.setRenderTarget(target);
    return [0, 1, 2, 3].map((turns) => {
        camera.rotation.y = (turns * Math.PI) / 2;
        renderer.render(scene, camera);
        renderer.readRenderTargetPixels(target, 0, 0, 32, 32, pixels);
        return [...pixels];
    });
}"""


@pytest.mark.parametrize(("name", "format_"), [("a.ktx2", "bc7"), ("a.hdr", None)])
def test_three_shows_it_as_a_background(write, folder, browser, name, format_):
    write("index.html", web.BLANK)
    (folder / "node_modules").symlink_to(web.MODULES)
    shadergen.bake_to_file(write("a.glsl", ARROW), name, size=64, cube=True, format=format_)
    with serving(folder) as address, open_page(browser, address) as page:
        views = np.reshape(page.evaluate(THREE, name), (4, 32, 32, 4))[:, ::-1, :, :3] / 255
    wanted = camera_arrows()
    for view in views:
        assert np.abs(view - wanted).max() < 0.025
        wanted = np.dstack([wanted[..., 2], wanted[..., 1], 1 - wanted[..., 0]])


@pytest.mark.parametrize(
    "settings", [{"source": "sky-clouds", "cube": True}, {"source": "wood", "map": "albedo"}]
)
def test_a_colour_in_a_png_is_srgb_at_either_depth(folder, settings):
    for format_ in ("rgba8", "rgba16"):
        shadergen.bake_to_file(output=f"{format_}.png", size=8, format=format_, **settings)
    shallow, deep = (oiio.ImageBuf(f"{name}.png").get_pixels() for name in ("rgba8", "rgba16"))
    assert np.abs(shallow - deep).max() < 0.51 / 255
