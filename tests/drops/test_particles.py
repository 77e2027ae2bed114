"""examples/particles: its goldens, and its two hosts against `run` and `render`."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image

import shadergen
from shadergen.run.godot_process import import_project, launch, read_until
from tests.helpers.browser import open_page, serving
from tests.helpers.sources import ROOT

THREADS, LENGTH = 400, 250
# The particles that are born in the first step move on through the second.
STEPS = (1.5, 0.25)
SIZE = (192, 108)
NIGHT = np.array([8, 8, 20]) / 255
PARTICLE = np.dtype([("position", "<f4", 3), ("births", "<u4")])
IN_WEBGPU = """async (steps) => {
    const { flow, step, draw } = await import("/main.js");
    steps.forEach((delta) => step(delta));
    draw();
    const picture = document.querySelector("canvas").toDataURL().split(",")[1];
    const members = Object.values(await flow.read("Particles"));
    return [picture, ...members.map((numbers) => new Uint8Array(numbers.buffer).toBase64())];
}"""
IN_GODOT = f"""extends SceneTree
func _initialize():
	var scene: Node3D = load("res://main.tscn").instantiate()
	var view := SubViewport.new()
	view.size = 2 * Vector2i{SIZE}
	view.add_child(scene)
	root.add_child(view)
	var particles := scene.get_node("Particles")
	particles.process_mode = Node.PROCESS_MODE_DISABLED
	await process_frame
	for delta in {list(STEPS)}:
		particles.step(delta)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	await process_frame
	await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://picture.png")
	FileAccess.open("res://particles.raw", FileAccess.WRITE).store_buffer(particles.flow.get_bytes("Particles"))
	view.free()
	printerr("@end")
	quit()
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    dropped = shutil.ignore_patterns("addons", "web", ".godot")
    folder = tmp_path_factory.mktemp("particles") / "game"
    shutil.copytree(ROOT / "examples/particles", folder, ignore=dropped)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        shadergen.drop_project()
        yield folder


@pytest.fixture(scope="module")
def wanted(project):
    """The particles, and their picture with four samples for each of the page's pixels."""
    image, time = f"zeros:{THREADS}x{LENGTH}", 0
    state = {"Particles": np.zeros(THREADS * LENGTH, PARTICLE), "places": image, "motions": image}
    for delta in STEPS:
        before, time = state["Particles"], time + delta
        given = {**state, "time": time, "delta": delta}
        state = shadergen.run("sources/flow.comp", groups=(50, 32), parameters=given)
    particles = state.pop("Particles")
    moves = np.linalg.norm(particles["position"] - before["position"], axis=-1)
    assert len(particles) == 100_000 and np.median(moves[before["births"] > 0]) > 0.03
    cos, sin = np.cos(0.08 * time), np.sin(0.08 * time)
    state["modelMatrix"] = [[cos, 0, -sin, 0], [0, 1, 0, 0], [sin, 0, cos, 0], [0, 0, 0, 1]]
    size, vertices = (2 * SIZE[0], 2 * SIZE[1]), 3 * len(particles)
    pixels = shadergen.render("sources/sparks.vert", size=size, vertices=vertices, parameters=state)
    return particles, np.where(pixels[..., 3:], pixels[..., :3], NIGHT)


def require_alike(wanted, positions, births, png):
    particles, picture = wanted
    assert np.array_equal(births, particles["births"])
    assert np.abs(positions - particles["position"]).max() < 1e-3
    # The triangles are thinner than a pixel, so only the mean of many pixels can agree.
    shown = np.asarray(Image.open(png).convert("RGB")) / 255
    ours, theirs = (
        each.reshape(9, -1, 16, each.shape[1] // 16, 3).mean(axis=(1, 3))
        for each in (shown, picture)
    )
    assert theirs.max() > 0.3 and np.abs(ours - theirs).max() < 0.06


def test_its_goldens(project):
    report = shadergen.run_tests(targets=["glsl450", "wgsl"])
    assert [each.status for each in report.results] == ["passed"] * 4


def test_in_webgpu(project, wanted, browser):
    viewport = dict(zip(("width", "height"), SIZE, strict=True))
    with serving(project) as url, open_page(browser, "about:blank", viewport=viewport) as page:
        page.add_init_script("window.requestAnimationFrame = () => {}")
        page.goto(url)
        png, positions, births = map(base64.b64decode, page.evaluate(IN_WEBGPU, STEPS))
    positions, births = np.frombuffer(positions, "<f4"), np.frombuffer(births, "<u4")
    require_alike(wanted, positions.reshape(-1, 3), births, io.BytesIO(png))


def test_in_godot(project, wanted):
    (project / "check.gd").write_text(IN_GODOT)
    import_project(project)
    with launch(project, "check.gd", headless=False, renderer="mobile") as godot:
        lines = read_until("@end", godot.read_line, 120)
    assert [line for line in lines if "ERROR" in line] == []
    found = np.fromfile(project / "particles.raw", PARTICLE)
    require_alike(wanted, found["position"], found["births"], project / "picture.png")
