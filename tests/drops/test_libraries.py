"""Dropped libraries, inside the engines' own shaders and scripts."""

import shutil

import numpy as np
import pytest

import shadergen
from shadergen.run.godot_process import launch, read_until
from tests.compile.test_libraries import LIBRARIES
from tests.helpers.browser import open_page, serving
from tests.helpers.sources import ROOT
from tests.helpers.web import BLANK, MODULES

PAINT = "uniform vec3 tint = vec3(0.5); // @color\nvec3 paint() { return tint; }\nfloat now() { return iTime; }"
HOSTS = """extends SceneTree
func shot(nodes: Array, size: int) -> Image:
	var view := SubViewport.new()
	view.size = Vector2i(size, size)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for node in nodes:
		view.add_child(node)
	root.add_child(view)
	await process_frame
	await RenderingServer.frame_post_draw
	return view.get_texture().get_image()
func _initialize():
	await create_timer(0.1).timeout
	for albedo in ["paint()", "vec3(float(now() == TIME && TIME > 0.0))", "vec3(float(abs(rock(vec2(0.3)) - moss(vec2(0.3)) - %f) < 1e-4))"]:
		var quad := MeshInstance3D.new()
		quad.mesh = QuadMesh.new()
		quad.position.z = -1
		quad.material_override = ShaderMaterial.new()
		var code := "shader_type spatial; render_mode unshaded;\\n"
		for name in ["paint", "rock", "moss"]:
			code += '#include "res://addon/' + name + '.gdshaderinc"\\n'
		var shader := Shader.new()
		shader.code = code + "void fragment() { ALBEDO = " + albedo + "; }"
		quad.material_override.shader = shader
		printerr("= ", (await shot([quad, Camera3D.new()], 16)).get_pixel(8, 8).r8)
	printerr("@end")
	quit()
"""


def numbers_from_godot(project, script, renderer):
    (project / "check.gd").write_text(script)
    with launch(project, "check.gd", headless=False, renderer=renderer) as godot:
        lines = read_until("@end", godot.read_line, 120)
    assert [line for line in lines if "ERROR" in line] == []
    return [int(line[2:]) for line in lines if line.startswith("= ")]


@pytest.mark.parametrize("renderer", ["gl_compatibility", "forward_plus"])
def test_three_in_one_godot_shader(write, folder, renderer):
    sources = [write(f"{name}.glsl", text) for name, text in (LIBRARIES | {"paint": PAINT}).items()]
    rock, moss = (shadergen.evaluate(f"{name}.glsl", name, [0.3, 0.3]) for name in LIBRARIES)
    shadergen.drop("godot", sources, "addon")
    write("project.godot", "config_version=5\n")
    found = numbers_from_godot(folder, HOSTS % (rock - moss), renderer)
    assert found == pytest.approx([128, 255, 255], abs=1)


def test_the_ball_rolls_on_the_ground_that_the_shader_draws(folder, monkeypatch):
    project = shutil.copytree(
        ROOT / "examples/terrain",
        folder / "game",
        ignore=shutil.ignore_patterns("addons", ".godot"),
    )
    monkeypatch.chdir(project)
    shadergen.drop_project()
    script = (ROOT / "tests/drops/terrain.gd").read_text()
    assert numbers_from_godot(project, script, "mobile") == [1, 1, 0, 1]


def test_three_keeps_the_defaults_and_its_twin_agrees(write, folder, browser):
    source = """uniform float gain = 0.5; uniform vec2 pair[2] = vec2[2](vec2(0.1), vec2(0.2, 0.3));
        uniform bool on = true; uniform mat3x2 warp = mat3x2(0, 0, 0, 0, 0, 0.75); uniform uint n = 4000000000u;
        vec4 tone(float x) { return vec4(gain * x, pair[1].y, on ? warp[2].y : 0.0, float(n % 7u) / 8.0); }"""
    shadergen.drop("three", [write("tone.glsl", source)], "addon")
    (folder / "node_modules").symlink_to(MODULES)
    write("index.html", BLANK)
    host = """async () => {
        const THREE = await import("three"), library = await import("/addon/tone.js");
        const fragmentShader = library.default + "void main() { gl_FragColor = tone(0.5); }";
        const material = new THREE.ShaderMaterial({fragmentShader, uniforms: {...library.uniforms}});
        const renderer = new THREE.WebGLRenderer(), pixel = new Float32Array(4);
        const target = new THREE.WebGLRenderTarget(1, 1, {type: THREE.FloatType});
        renderer.setRenderTarget(target);
        renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
        renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
        return [[...pixel], (await import("/addon/tone.cpu.js")).tone(0.5)];
    }"""
    with serving(folder) as url, open_page(browser, url) as page:
        assert np.allclose(page.evaluate(host), [0.25, 0.3, 0.75, 4000000000 % 7 / 8])


@pytest.mark.parametrize(
    ("engine", "files"),
    [
        ("godot", {"a.gd"}),
        *((engine, {"a.cpu.js", "a.cpu.d.ts"}) for engine in ("webgl", "webgpu", "three")),
        ("unity", {"a.cs"}),
        ("unreal", {"a.hpp"}),
    ],
)
def test_the_twin_comes_along_unless_it_needs_a_gpu(write, folder, engine, files):
    def names(code, output):
        shadergen.drop(engine, [write("a.glsl", f"float f(float x) {{ return {code}; }}")], output)
        return {path.name for path in (folder / output).iterdir()}

    with pytest.warns(shadergen.ShaderWarning, match="a.glsl:1:.* without a twin: .*derivatives"):
        alone = names("fwidth(x)", "alone")
    assert names("x", "both") - alone == files
